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
	return MeanWith(c, m, over, out, MeanOptions[float64]{})
}

// MeanOptions weight the cells of a mean, or leave some out. A mean in which nothing counts is NaN.
type MeanOptions[W Weight] struct {
	// Weights has a weight for each cell, one row for all rows, or one column for all columns. A weight
	// of 0 leaves its cell out, even an infinite one. The zero value gives each cell a weight of 1.
	Weights Matrix[W]
	// FiniteOnly leaves out the cells that are NaN, infinite or NoEdge.
	FiniteOnly bool
	// Counted, if it is not nil, gets the weight that each mean counted.
	Counted []float64
}

// MeanWith is Mean with options.
func MeanWith[T MeanElement, W Weight](c *Context, m Matrix[T], over Over, out []float64, options MeanOptions[W]) (Report, error) {
	var weights array
	matrix, err := m.array()
	if given := options.Weights; err == nil && (given.Data != nil || given.Rows != 0 || given.Cols != 0) {
		weights, err = given.array()
	}
	if err != nil {
		return Report{}, err
	}
	return c.mean(matrix, over, row(out), weights, options.FiniteOnly, optionalRow(options.Counted))
}

func (c *Context) add(a, b, out array) (Report, error) {
	if a.len() != out.len() || b.len() != out.len() || !a.dense() || !b.dense() || !out.dense() {
		return Report{}, invalid("add needs arrays of one length with no padding, but a has %d, "+
			"b has %d and out has %d elements", a.len(), b.len(), out.len())
	}
	return c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.add(context, a.operand(), b.operand(), out.operand(), outcome)
	}, a, b, out)
}

func (c *Context) mean(a array, over Over, out, weights array, finiteOnly bool, counted array) (Report, error) {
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
		C.mean(context, a.operand(), C.int32_t(over), out.operand(), weights.operand(), C._Bool(finiteOnly),
			counted.operand(), outcome)
	}, a, out, weights, counted)
}
