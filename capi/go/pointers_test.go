package ferrokern_test

import (
	"testing"

	fk "ferrokern"
)

// record holds arrays beside a Go pointer, which cgo must not take for part of an argument.
type record struct {
	name          *string
	dist, product [9]float64
	predecessors  [9]int32
	mean          [1]float64
}

func newRecord() *record {
	r := &record{name: new(string)}
	copy(r.dist[:], chain[float64]())
	return r
}

func TestSlicesOfAStructThatHoldsAPointer(t *testing.T) {
	r := newRecord()
	must(t, errorOf(fk.FloydWarshall(nil, square(r.dist[:], 3), r.predecessors[:])))
	must(t, errorOf(fk.FloydWarshallBatch(nil, 1, 3, r.dist[:], r.predecessors[:])))
	must(t, errorOf(fk.ShortestPath(r.predecessors[:], 3, 0, 2)))
	must(t, errorOf(fk.MinPlus(nil, square(r.dist[:], 3), square(r.dist[:], 3), square(r.product[:], 3))))
	must(t, errorOf(fk.Add(nil, r.dist[:], r.dist[:], r.dist[:])))
	must(t, errorOf(fk.Mean(nil, fk.Matrix[float64]{Data: r.dist[:], Rows: 1, Cols: 2}, fk.All, r.mean[:])))
	equal(t, r.dist[2], 14.0)
	equal(t, r.mean[0], 4.0)
}

func TestCopiesOfAStructThatHoldsAPointer(t *testing.T) {
	r := newRecord()
	must(t, uploaded(t, gpu(t), r.dist[:]).Download(r.product[:]))
	equal(t, r.product, r.dist)
}

func TestQueriesOnAStructThatHoldsAPointer(t *testing.T) {
	r := newRecord()
	vertex := r.predecessors[:1]
	network, err := fk.NewNetwork(nil, 1, vertex, vertex, r.dist[1:2], vertex)
	must(t, err)
	query := fk.Query{Sources: vertex, Targets: vertex}
	must(t, errorOf(network.Distances(background, query, r.dist[2:3], nil)))
	must(t, errorOf(network.Statistics(background, query, r.dist[1:2])))
	equal(t, r.dist[2], 0.0)
}
