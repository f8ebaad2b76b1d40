package ferrokern

// #include "network.h"
import "C"

import (
	"context"
	"math"
	"unsafe"
)

// Method is how a network's distances are found.
type Method int32

const (
	// AutoMethod takes whichever is expected to be fastest for the call.
	AutoMethod Method = C.FK_METHOD_AUTO
	// Dense is Floyd-Warshall on a full matrix.
	Dense Method = C.FK_METHOD_DENSE
	// Elimination is Floyd-Warshall that takes the vertices with the fewest neighbours first.
	Elimination Method = C.FK_METHOD_ELIMINATION
	// Sweeps passes over all arcs until nothing changes.
	Sweeps Method = C.FK_METHOD_SWEEPS
	// BreadthFirst searches from many sources at once, and needs arcs that all have one weight.
	BreadthFirst Method = C.FK_METHOD_BREADTH_FIRST
	// Dijkstra is one search for each source.
	Dijkstra Method = C.FK_METHOD_DIJKSTRA
)

var methodNames = map[Method]string{
	AutoMethod: "auto", Dense: "dense", Elimination: "elimination", Sweeps: "sweeps",
	BreadthFirst: "breadth-first", Dijkstra: "dijkstra",
}

// String returns the name that the command line takes.
func (m Method) String() string { return methodNames[m] }

// Query says which distances of a Network are wanted. The zero value asks for all of them.
type Query struct {
	// Sources and Targets are the vertices that paths start and end at, in any order and with repeats.
	// A nil slice means every vertex, and an empty one that is not nil means none.
	Sources, Targets []int32
	// Limit, if it is not nil, makes longer distances read as unreachable.
	Limit *float64
	// Along has further values to sum along each shortest path, such as a length and a toll. Each has
	// one element for each arc. They all follow the same path.
	Along  [][]float64
	Method Method
}

// shape returns the numbers of sources and targets.
func (n *Network[T]) shape(query Query) (sources, targets int) {
	count := func(vertices []int32) int {
		if vertices == nil {
			return n.vertices
		}
		return len(vertices)
	}
	return count(query.Sources), count(query.Targets)
}

// ask runs one C function on the network, which is kept from being freed, as are the outputs.
func (n *Network[T]) ask(w *watcher, query Query, function func(C.request, *C.fk_error), outputs ...array) (Report, error) {
	var values []float64
	for i, value := range query.Along {
		if len(value) != n.arcs {
			return Report{}, invalid("there are %d arcs, but Along[%d] has %d elements", n.arcs, i, len(value))
		}
		values = append(values, value...)
	}
	along := row(values).shaped(len(query.Along), n.arcs)
	request := C.request{network: C.uintptr_t(uintptr(n.handle.address())), sources: optionalRow(query.Sources).operand(),
		targets: optionalRow(query.Targets).operand(), along: along.operand(),
		limit: C.double(math.Inf(1)), method: C.int32_t(query.Method)}
	if query.Limit != nil {
		request.limit = C.double(*query.Limit)
	}
	return n.context.callWatched(w, func(context *C.fk_context, watcher C.uintptr_t, outcome *C.fk_error) {
		request.context, request.watcher = C.uintptr_t(uintptr(unsafe.Pointer(context))), watcher
		function(request, outcome)
	}, append(outputs, array{owner: n.handle})...)
}

// Distances fills out with a row for each source and a column for each target. NoEdge means unreachable.
// sums is nil unless the query has Along: it then gets such a matrix for each value, one after the other.
//
// Like every query, it ends early when ctx is done, and may then leave its outputs partly written.
func (n *Network[T]) Distances(ctx context.Context, query Query, out []T, sums []float64) (Report, error) {
	return n.table(ctx, query, row(out), optionalRow(sums))
}

// DeviceDistances is Distances into device memory, and returns when done.
func (n *Network[T]) DeviceDistances(ctx context.Context, query Query, out *Buffer[T], sums *Buffer[float64]) (Report, error) {
	return n.table(ctx, query, out.array(), sums.optional())
}

// Pairs sets out[i] to the distance from source i to target i. sums is as in Distances.
func (n *Network[T]) Pairs(ctx context.Context, query Query, out []T, sums []float64) (Report, error) {
	distances, stacked := row(out), optionalRow(sums).shaped(len(query.Along), len(out))
	return n.ask(watch(ctx), query, func(request C.request, outcome *C.fk_error) {
		C.fill_distances(request, 1, distances.operand(), stacked.operand(), outcome)
	})
}

// Predecessors fills out with a row for each source and a column for every vertex: the vertex before
// that one on a shortest path from the source, or -1. The query has no Targets and no Along.
func (n *Network[T]) Predecessors(ctx context.Context, query Query, out []int32) (Report, error) {
	return n.predecessors(ctx, query, row(out))
}

// DevicePredecessors is Predecessors into device memory, and returns when done.
func (n *Network[T]) DevicePredecessors(ctx context.Context, query Query, out *Buffer[int32]) (Report, error) {
	return n.predecessors(ctx, query, out.array())
}

func (n *Network[T]) table(ctx context.Context, query Query, out, sums array) (Report, error) {
	sources, targets := n.shape(query)
	out, sums = out.shaped(sources, targets), sums.shaped(len(query.Along)*sources, targets)
	return n.ask(watch(ctx), query, func(request C.request, outcome *C.fk_error) {
		C.fill_distances(request, 0, out.operand(), sums.operand(), outcome)
	}, out, sums)
}

func (n *Network[T]) predecessors(ctx context.Context, query Query, out array) (Report, error) {
	sources, _ := n.shape(query)
	return n.ask(watch(ctx), query, func(request C.request, outcome *C.fk_error) {
		C.fill_predecessors(request, out.shaped(sources, n.vertices).operand(), outcome)
	}, out)
}
