package ferrokern

// #include "network.h"
import "C"

import (
	"context"
	"unsafe"
)

// Rows is some rows of a result. The next block reuses its slices.
type Rows[T Weight] struct {
	// First is the place of the first row's source among the query's sources.
	First     int
	Distances Matrix[T]
	// Sums has one matrix for each value of the query's Along.
	Sums []Matrix[float64]
}

// Rows gives take the result of Distances in blocks of rows, in order, so that the whole need not fit
// in memory. If take returns an error, Rows ends with it. An empty result has no blocks.
func (n *Network[T]) Rows(ctx context.Context, query Query, take func(Rows[T]) error) (Report, error) {
	rows, w := Rows[T]{Sums: make([]Matrix[float64], len(query.Along))}, watch(ctx)
	w.takeRows = func(block *C.fk_rows) error {
		rows.First = int(block.first)
		rows.Distances = copiedInto(rows.Distances.Data, block.distances)
		for i, sums := range unsafe.Slice(block.sums, block.sum_count) {
			rows.Sums[i] = copiedInto(rows.Sums[i].Data, sums)
		}
		return take(rows)
	}
	return n.ask(w, query, func(request C.request, outcome *C.fk_error) { C.give_rows(request, outcome) })
}

// copiedInto copies an array of the library's, so that no slice points to memory that C will free.
func copiedInto[T Element](room []T, from C.fk_array) Matrix[T] {
	rows, cols := int(from.rows), int(from.cols)
	return Matrix[T]{Data: append(room[:0], unsafe.Slice((*T)(from.data), rows*cols)...), Rows: rows, Cols: cols}
}

// Route is a shortest path.
type Route[T Weight] struct {
	Distance T
	// Vertices has both ends, and Arcs has the numbers of the arcs between them.
	Vertices, Arcs []int32
}

// Route finds a shortest path by one search. It returns nil if there is none.
func (n *Network[T]) Route(from, to int) (*Route[T], error) {
	vertices, arcs := make([]int32, n.vertices), make([]int32, n.vertices)
	var length C.size_t
	var distance C.double
	_, err := n.ask(watch(context.Background()), Query{}, func(request C.request, outcome *C.fk_error) {
		C.find_route(request, C.size_t(from), C.size_t(to), row(vertices).operand(), row(arcs).operand(),
			&length, &distance, outcome)
	})
	if err != nil || length == 0 {
		return nil, err
	}
	return &Route[T]{T(distance), append([]int32{}, vertices[:length]...), append([]int32{}, arcs[:length-1]...)}, nil
}

// Within is compressed sparse rows: the pairs of source i are those from Offsets[i] up to Offsets[i+1].
type Within[T Weight] struct {
	Offsets []int64
	// Columns has each pair's place among the query's targets.
	Columns   []int32
	Distances []T
	Report    Report
}

// Within lists the pairs within the query's Limit, in time and memory that follow their number.
func (n *Network[T]) Within(ctx context.Context, query Query) (Within[T], error) {
	var found *C.fk_within
	ran, err := n.ask(watch(ctx), query, func(request C.request, outcome *C.fk_error) {
		C.find_within(request, &found, outcome)
	})
	if err != nil {
		return Within[T]{}, err
	}
	defer C.fk_within_destroy(found)
	return Within[T]{copiedInto[int64](nil, found.offsets).Data, copiedInto[int32](nil, found.columns).Data,
		copiedInto[T](nil, found.distances).Data, ran}, nil
}

// Statistics sums up the distances from each source to the targets that it reaches.
type Statistics struct {
	// Reached, Sum and Largest have an element for each source.
	Reached      []int64
	Sum, Largest []float64
	// Demand is nil unless a demand matrix was given.
	Demand *DemandStatistics
	Report Report
}

// DemandStatistics is the distances, weighted by the trips between each source and target.
type DemandStatistics struct {
	// Total is all trips, and Unreachable is those whose target is unreachable.
	Total, Unreachable float64
	// WeightedMean is the mean distance of the others, or NaN if there are none.
	WeightedMean float64
}

// Statistics sums up the distances without keeping them. demand is nil, or has the trips from each
// source to each target, row by row.
func (n *Network[T]) Statistics(ctx context.Context, query Query, demand []float64) (Statistics, error) {
	sources, targets := n.shape(query)
	reached, sum, largest := make([]int64, sources), make([]float64, sources), make([]float64, sources)
	var figures C.demand_figures
	ran, err := n.ask(watch(ctx), query, func(request C.request, outcome *C.fk_error) {
		C.sum_up(request, row(reached).operand(), row(sum).operand(), row(largest).operand(),
			optionalRow(demand).shaped(sources, targets).operand(), &figures, outcome)
	})
	if err != nil {
		return Statistics{}, err
	}
	found := Statistics{Reached: reached, Sum: sum, Largest: largest, Report: ran}
	if demand != nil {
		found.Demand = &DemandStatistics{float64(figures.total), float64(figures.unreachable), float64(figures.weighted_mean)}
	}
	return found, nil
}
