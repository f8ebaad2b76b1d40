package ferrokern_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	fk "ferrokern"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err, kind error, words string) *fk.Error {
	t.Helper()
	details := &fk.Error{}
	if !errors.Is(err, kind) || !errors.As(err, &details) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q that says %q", err, kind, words)
	}
	return details
}

func errorOf[T any](_ T, err error) error { return err }

// chain has the arcs 0>1:4, 1>2:3 and 0>2:9; solvedChain is its answer.
func chain[T fk.Weight]() []T {
	x := fk.NoEdge[T]()
	return []T{0, 4, 9, x, 0, 3, x, x, 0}
}

func solvedChain[T fk.Weight]() []T {
	solved := chain[T]()
	solved[2] = 7
	return solved
}

// mixedBatch is a chain, a graph with a negative cycle at vertex 1, and a chain.
func mixedBatch[T fk.Weight]() []T {
	graphs := append(append(chain[T](), chain[T]()...), chain[T]()...)
	graphs[9+4] = -1
	return graphs
}

func checkAdd[T fk.AddElement](t *testing.T) {
	a := []T{1, 2, 3}
	must(t, errorOf(fk.Add(nil, a, []T{10, 20, 30}, a)))
	equal(t, a, []T{11, 22, 33})
}

func checkMean[T fk.MeanElement](t *testing.T) {
	matrix := fk.Matrix[T]{Data: []T{1, 2, 3, 99, 4, 5, 6}, Rows: 2, Cols: 3, Stride: 4}
	for over, want := range map[fk.Over][]float64{
		fk.All: {3.5}, fk.EachRow: {2, 5}, fk.EachColumn: {2.5, 3.5, 4.5},
	} {
		means := make([]float64, len(want))
		must(t, errorOf(fk.Mean(nil, matrix, over, means)))
		equal(t, means, want)
	}
}

func checkPaths[T fk.Weight](t *testing.T) {
	dist, predecessors := chain[T](), make([]int32, 9)
	must(t, errorOf(fk.FloydWarshall(nil, fk.Matrix[T]{Data: dist, Rows: 3, Cols: 3}, predecessors)))
	equal(t, dist, solvedChain[T]())
	for ends, want := range map[[2]int][]int32{{0, 2}: {0, 1, 2}, {2, 0}: nil, {1, 1}: {1}} {
		path, err := fk.ShortestPath(predecessors, 3, ends[0], ends[1])
		must(t, err)
		equal(t, path, want)
	}

	graphs := mixedBatch[T]()
	first := fails(t, errorOf(fk.FloydWarshallBatch(nil, 3, 3, graphs, nil)), fk.ErrNegativeCycle, "graph 1")
	equal(t, first.Graphs, []error{nil, fk.ErrNegativeCycle, nil})
	equal(t, first.Row, 1)
	equal(t, graphs[18:], solvedChain[T]())
}

func TestEveryElementType(t *testing.T) {
	type minutes int32
	for _, check := range []func(*testing.T){
		checkAdd[uint8], checkAdd[int32], checkAdd[int64], checkAdd[float32], checkAdd[float64],
		checkMean[uint8], checkMean[uint16], checkMean[int32], checkMean[float32], checkMean[float64],
		checkPaths[int32], checkPaths[float32], checkPaths[float64], checkPaths[minutes],
	} {
		check(t)
	}
}

func TestWeightedMean(t *testing.T) {
	times, means := square(solvedChain[int32](), 3), make([]float64, 3)
	options := fk.MeanOptions[float32]{FiniteOnly: true, Counted: make([]float64, 3)}
	must(t, errorOf(fk.MeanWith(nil, times, fk.EachRow, means, options)))
	equal(t, options.Counted, []float64{3, 2, 1})
	options.Weights = fk.Matrix[float32]{Data: []float32{1, 1, 2}, Rows: 1, Cols: 3}
	must(t, errorOf(fk.MeanWith(nil, times, fk.EachRow, means, options)))
	equal(t, means, []float64{4.5, 2, 0})
	equal(t, options.Counted, []float64{4, 3, 2})
	options.Weights.Data[1] = -1
	equal(t, fails(t, errorOf(fk.MeanWith(nil, times, fk.EachRow, means, options)), fk.ErrInvalidInput, "weight").Column, 1)
}

func TestBadSizesNeverReachC(t *testing.T) {
	six, one := make([]float32, 6), make([]float64, 1)
	for _, m := range []fk.Matrix[float32]{
		{Rows: 3, Cols: 3}, {Rows: -2, Cols: 3}, {Rows: 2, Cols: -3}, {Rows: 2, Cols: 3, Stride: 2},
		{Rows: 2, Cols: 3, Stride: 4}, {Rows: math.MaxInt/2 + 2, Cols: 4},
	} {
		m.Data = six
		fails(t, errorOf(fk.Mean(nil, m, fk.All, one)), fk.ErrInvalidInput, "do not hold")
	}
	wide, square := fk.Matrix[float32]{Data: six, Rows: 2, Cols: 3}, fk.Matrix[float32]{Data: six, Rows: 2, Cols: 2}
	for words, err := range map[string]error{
		"one length":   errorOf(fk.Add(nil, six, six[1:], six)),
		"overlaps":     errorOf(fk.Add(nil, six[:5], six[:5], six[1:])),
		"2 means":      errorOf(fk.Mean(nil, wide, fk.EachRow, one)),
		"over is 9":    errorOf(fk.Mean(nil, wide, 9, one)),
		"nothing":      errorOf(fk.Mean(nil, fk.Matrix[float32]{Cols: 5}, fk.All, one)),
		"square":       errorOf(fk.FloydWarshall(nil, wide, nil)),
		"predecessors": errorOf(fk.FloydWarshall(nil, square, []int32{})),
		"2 x 2 x 2":    errorOf(fk.FloydWarshallBatch(nil, 2, 2, six, nil)),
		"from 0":       errorOf(fk.ShortestPath([]int32{-1}, 1, -1, 0)),
		"no vertex 1":  errorOf(fk.ShortestPath([]int32{-1}, 1, 0, 1)),
		"backend is 9": errorOf(fk.NewContext(fk.Options{Backend: 9})),
	} {
		fails(t, err, fk.ErrInvalidInput, words)
	}
	must(t, errorOf(fk.Add[int32](nil, nil, nil, nil)))
}

func TestGoroutinesShareAContextAndKeepTheirOwnErrors(t *testing.T) {
	c, err := fk.NewContext(fk.Options{})
	must(t, err)
	defer c.Close()
	solve := func(weights ...float64) error {
		return errorOf(fk.FloydWarshall(c, fk.Matrix[float64]{Data: weights, Rows: 2, Cols: 2}, nil))
	}
	var group sync.WaitGroup
	for id := int64(0); id < 64; id++ {
		group.Add(1)
		go func(id int64) {
			defer group.Done()
			for round := int64(0); round < 20; round++ {
				switch id {
				case 7:
					fails(t, solve(0, math.NaN(), 1, 0), fk.ErrInvalidInput, "row 0, column 1")
				case 8:
					fails(t, solve(0, 1, 1, -1), fk.ErrNegativeCycle, "negative cycle")
				default:
					out := make([]int64, 2)
					equal(t, errorOf(fk.Add(c, []int64{id, id << 40}, []int64{round, 1}, out)), nil)
					equal(t, out, []int64{id + round, id<<40 + 1})
				}
			}
		}(id)
	}
	group.Wait()
}

func TestCloseDuringCalls(t *testing.T) {
	c, err := fk.NewContext(fk.Options{Backend: fk.CPU, Threads: 2})
	must(t, err)
	working, last := make(chan fk.Report), make(chan error)
	for i := 0; i < 8; i++ {
		go func() {
			a := make([]int32, 1<<16)
			ran, err := fk.Add(c, a, a, a)
			working <- ran
			for err == nil {
				_, err = fk.Add(c, a, a, a)
			}
			last <- err
		}()
	}
	for i := 0; i < 8; i++ {
		equal(t, <-working, fk.Report{Backend: fk.CPU})
	}
	must(t, c.Close())
	must(t, c.Close())
	for i := 0; i < 8; i++ {
		fails(t, <-last, fk.ErrInvalidInput, "context is closed")
	}
}

func ExampleFloydWarshall() {
	x := fk.NoEdge[float64]()
	dist := []float64{0, 4, 9, x, 0, 3, x, x, 0}
	_, err := fk.FloydWarshall(nil, fk.Matrix[float64]{Data: dist, Rows: 3, Cols: 3}, nil)
	fmt.Println(dist[2], err)
	// Output: 7 <nil>
}
