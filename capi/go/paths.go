package ferrokern

// #include "dispatch.h"
import "C"

import "context"

// FloydWarshall replaces the arc weights of a square matrix by shortest distances. Row i, column j
// is from i to j, and NoEdge marks a missing arc. After an error the matrix is as it was.
//
// predecessors is nil, or has n * n elements for ShortestPath to read.
func FloydWarshall[T Weight](c *Context, dist Matrix[T], predecessors []int32) (Report, error) {
	return FloydWarshallContext(context.Background(), c, dist, predecessors)
}

// FloydWarshallContext is FloydWarshall that ends early when ctx is done. See also WithProgress.
func FloydWarshallContext[T Weight](ctx context.Context, c *Context, dist Matrix[T], predecessors []int32) (Report, error) {
	matrix, err := dist.array()
	if err != nil {
		return Report{}, err
	}
	return c.solve(ctx, matrix, optionalRow(predecessors))
}

// FloydWarshallBatch solves count graphs of n x n that lie back to back, as do their predecessors.
// A bad graph does not spoil the others: see Error.Graphs.
func FloydWarshallBatch[T Weight](c *Context, count, n int, dist []T, predecessors []int32) (Report, error) {
	return FloydWarshallBatchContext(context.Background(), c, count, n, dist, predecessors)
}

// FloydWarshallBatchContext is FloydWarshallBatch that ends early when ctx is done.
func FloydWarshallBatchContext[T Weight](ctx context.Context, c *Context, count, n int, dist []T, predecessors []int32) (Report, error) {
	return c.solveBatch(ctx, count, n, row(dist), optionalRow(predecessors))
}

// DeviceFloydWarshall is FloydWarshall, and returns when done. After any error but ErrInvalidInput
// the distances are unspecified.
func DeviceFloydWarshall[T Weight](dist *Buffer[T], predecessors *Buffer[int32]) error {
	return DeviceFloydWarshallContext(context.Background(), dist, predecessors)
}

// DeviceFloydWarshallContext is DeviceFloydWarshall that ends early when ctx is done.
func DeviceFloydWarshallContext[T Weight](ctx context.Context, dist *Buffer[T], predecessors *Buffer[int32]) error {
	_, err := dist.owningContext().solve(ctx, dist.array(), predecessors.optional())
	return err
}

// DeviceFloydWarshallBatch is FloydWarshallBatch, and returns when done.
func DeviceFloydWarshallBatch[T Weight](count, n int, dist *Buffer[T], predecessors *Buffer[int32]) error {
	return DeviceFloydWarshallBatchContext(context.Background(), count, n, dist, predecessors)
}

// DeviceFloydWarshallBatchContext is DeviceFloydWarshallBatch that ends early when ctx is done.
func DeviceFloydWarshallBatchContext[T Weight](ctx context.Context, count, n int, dist *Buffer[T], predecessors *Buffer[int32]) error {
	_, err := dist.owningContext().solveBatch(ctx, count, n, dist.array(), predecessors.optional())
	return err
}

// MinPlus lowers each cell (i, j) of product to the least a(i, k) + b(k, j). NoEdge, NaN and overflow
// are as in FloydWarshall.
func MinPlus[T Weight](c *Context, a, b, product Matrix[T]) (Report, error) {
	var arrays [3]array
	for i, matrix := range []Matrix[T]{a, b, product} {
		var err error
		if arrays[i], err = matrix.array(); err != nil {
			return Report{}, err
		}
	}
	return c.minPlus(arrays[0], arrays[1], arrays[2])
}

// DeviceMinPlus is MinPlus, and returns when done.
func DeviceMinPlus[T Weight](a, b, product *Buffer[T]) error {
	_, err := product.owningContext().minPlus(a.array(), b.array(), product.array())
	return err
}

// ShortestPath lists the vertices from one to another, both included, or nil if there is no path.
func ShortestPath(predecessors []int32, n, from, to int) ([]int32, error) {
	if err := row(predecessors).checkPredecessors(1, n); err != nil {
		return nil, err
	}
	if from < 0 || to < 0 {
		return nil, invalid("there is no path from %d to %d: vertices count from 0", from, to)
	}
	path := make([]int32, n)
	var length C.size_t
	var outcome C.fk_error
	C.fk_shortest_path(C.size_t(n), (*C.int32_t)(row(predecessors).start), C.size_t(from), C.size_t(to),
		(*C.int32_t)(row(path).start), &length, &outcome)
	return append([]int32(nil), path[:length]...), failure(&outcome)
}

func (c *Context) minPlus(a, b, product array) (Report, error) {
	return c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.minplus(context, a.operand(), b.operand(), product.operand(), outcome)
	}, a, b, product)
}

func (c *Context) solve(ctx context.Context, dist, predecessors array) (Report, error) {
	if dist.rows != dist.cols {
		return Report{}, invalid("dist must be square, but is %d x %d", dist.rows, dist.cols)
	}
	if err := predecessors.checkPredecessors(1, dist.rows); err != nil {
		return Report{}, err
	}
	return c.callWatched(watch(ctx), func(context *C.fk_context, watcher C.uintptr_t, outcome *C.fk_error) {
		C.solve(context, dist.operand(), predecessors.operand(), C.operand{}, watcher, outcome)
	}, dist, predecessors)
}

func (c *Context) solveBatch(ctx context.Context, count, n int, dist, predecessors array) (Report, error) {
	if err := dist.checkGraphs("dist", count, n); err != nil {
		return Report{}, err
	}
	if err := predecessors.checkPredecessors(count, n); err != nil || n == 0 {
		return Report{}, err
	}
	if count > 0 {
		dist.rows, dist.cols, dist.stride = count*n, n, n
	}
	statuses, graphFailed := make([]int32, count), false
	ran, err := c.callWatched(watch(ctx), func(context *C.fk_context, watcher C.uintptr_t, outcome *C.fk_error) {
		C.solve(context, dist.operand(), predecessors.operand(), row(statuses).operand(), watcher, outcome)
		graphFailed = C.fk_detail(outcome, C.FK_DETAIL_GRAPH) >= 0
	}, dist, predecessors)
	if graphFailed {
		first := err.(*Error)
		for _, status := range statuses {
			first.Graphs = append(first.Graphs, kind(status))
		}
	}
	return ran, err
}
