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
	matrix, err := m.array()
	if err != nil {
		return Report{}, err
	}
	return c.mean(matrix, over, row(out))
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
		C.mean(context, a.operand(), C.int32_t(over), out.operand(), outcome)
	}, a, out)
}
