package ferrokern

// #include "dispatch.h"
import "C"

// Over is which means to take of a matrix.
type Over int32

const (
	// All gives one mean, of every element.
	All Over = C.FK_ALL
	// EachRow gives a mean for each row.
	EachRow Over = C.FK_EACH_ROW
	// EachColumn gives a mean for each column.
	EachColumn Over = C.FK_EACH_COLUMN
)

// Add sets out[i] = a[i] + b[i]. Integers wrap. out may be a or b, but may not partly overlap them.
func Add[T AddElement](c *Context, a, b, out []T) (Report, error) {
	return c.add(row(a), row(b), row(out))
}

// Mean fills out with one mean, or with one for each row or column.
func Mean[T MeanElement](c *Context, m Matrix[T], over Over, out []float64) (Report, error) {
	matrix, err := row(m.Data).reshaped(m.Rows, m.Cols, m.Stride)
	if err != nil {
		return Report{}, err
	}
	return c.mean(matrix, over, row(out))
}

// FloydWarshall replaces the arc weights of a square matrix by shortest distances. Row i, column j
// is from i to j, and NoEdge marks a missing arc. After an error the matrix is as it was.
//
// predecessors is nil, or has n * n elements for ShortestPath to read.
func FloydWarshall[T Weight](c *Context, dist Matrix[T], predecessors []int32) (Report, error) {
	matrix, err := row(dist.Data).reshaped(dist.Rows, dist.Cols, dist.Stride)
	if err != nil {
		return Report{}, err
	}
	return c.solve(matrix, optionalRow(predecessors))
}

// FloydWarshallBatch solves count graphs of n x n that lie back to back, as do their predecessors.
// A bad graph does not spoil the others: see Error.Graphs.
func FloydWarshallBatch[T Weight](c *Context, count, n int, dist []T, predecessors []int32) (Report, error) {
	graphs, trees := row(dist), optionalRow(predecessors)
	if err := checkBatch(count, n, graphs, trees); err != nil || n == 0 {
		return Report{}, err
	}
	statuses := make([]int32, count)
	return c.solveBatch(n, graphs, trees, row(statuses), func() ([]int32, error) { return statuses, nil })
}

// ShortestPath lists the vertices from one to another, both included, or nil if there is no path.
func ShortestPath(predecessors []int32, n, from, to int) ([]int32, error) {
	tree := row(predecessors)
	if err := tree.checkPredecessors(1, n); err != nil {
		return nil, err
	}
	if from < 0 || to < 0 {
		return nil, invalid("there is no path from %d to %d: vertices count from 0", from, to)
	}
	path := make([]int32, n)
	var length C.size_t
	var outcome C.fk_error
	C.fk_shortest_path(C.size_t(n), (*C.int32_t)(tree.start), C.size_t(from), C.size_t(to),
		(*C.int32_t)(row(path).start), &length, &outcome)
	return append([]int32(nil), path[:length]...), failure(&outcome)
}

func (c *Context) add(a, b, out array) (Report, error) {
	if a.len() != out.len() || b.len() != out.len() || !a.dense() || !b.dense() || !out.dense() {
		return Report{}, invalid("add needs arrays of one length with no padding, but a has %d, "+
			"b has %d and out has %d elements", a.len(), b.len(), out.len())
	}
	return c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.add(context, a.onDevice, a.element, C.size_t(a.len()), a.start, b.start, out.start, outcome)
	}, a, b, out)
}

func (c *Context) mean(a array, over Over, out array) (Report, error) {
	means := 1
	switch over {
	case EachRow:
		means = a.rows
	case EachColumn:
		means = a.cols
	}
	if out.len() != means || !out.dense() {
		return Report{}, invalid("there are %d means, but out has %d elements", means, out.len())
	}
	return c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.mean(context, a.onDevice, a.element, C.size_t(a.rows), C.size_t(a.cols), a.start,
			a.pitch(), C.int32_t(over), out.start, outcome)
	}, a, out)
}

func (c *Context) solve(dist, predecessors array) (Report, error) {
	if dist.rows != dist.cols {
		return Report{}, invalid("dist must be square, but is %d x %d", dist.rows, dist.cols)
	}
	if err := predecessors.checkPredecessors(1, dist.rows); err != nil {
		return Report{}, err
	}
	return c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.solve(context, dist.onDevice, dist.element, C.size_t(dist.rows), dist.start, dist.pitch(),
			predecessors.start, outcome)
	}, dist, predecessors)
}

func checkBatch(count, n int, dist, predecessors array) error {
	if err := dist.checkGraphs("dist", count, n); err != nil {
		return err
	}
	return predecessors.checkPredecessors(count, n)
}

// solveBatch calls read, for the statuses in host memory, only if a graph has failed.
func (c *Context) solveBatch(n int, dist, predecessors, statuses array, read func() ([]int32, error)) (Report, error) {
	graphFailed := false
	ran, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.solve_batch(context, dist.onDevice, dist.element, C.size_t(statuses.len()), C.size_t(n),
			dist.start, predecessors.start, statuses.start, outcome)
		graphFailed = C.fk_detail(outcome, C.FK_DETAIL_GRAPH) >= 0
	}, dist, predecessors, statuses)
	if !graphFailed {
		return ran, err
	}
	listed, readErr := read()
	if readErr != nil {
		return ran, readErr
	}
	first := err.(*Error)
	for _, status := range listed {
		first.Graphs = append(first.Graphs, kind(status))
	}
	return ran, first
}
