package ferrokern

// #include "dispatch.h"
import "C"

import (
	"math"
	"reflect"
	"unsafe"
)

// Weight is an element that FloydWarshall takes.
type Weight interface{ ~int32 | ~float32 | ~float64 }

// AddElement is an element that Add takes.
type AddElement interface{ ~uint8 | ~int64 | Weight }

// MeanElement is an element that Mean takes.
type MeanElement interface{ ~uint8 | ~uint16 | Weight }

// Element is an element that a Buffer or a Matrix holds.
type Element interface{ AddElement | MeanElement }

var elements = map[reflect.Kind]C.int32_t{
	reflect.Uint8: C.FK_U8, reflect.Uint16: C.FK_U16, reflect.Int32: C.FK_I32,
	reflect.Int64: C.FK_I64, reflect.Float32: C.FK_F32, reflect.Float64: C.FK_F64,
}

// NoEdge returns the weight that means no edge and unreachable: +Inf, or math.MaxInt32.
func NoEdge[T Weight]() T {
	if reflect.TypeOf(T(0)).Kind() == reflect.Int32 {
		return math.MaxInt32
	}
	return T(math.Inf(1))
}

// Matrix is a row-major matrix at the start of Data.
type Matrix[T Element] struct {
	Data       []T
	Rows, Cols int
	// Stride is the number of elements from one row to the next; 0 means Cols.
	Stride int
}

func (m Matrix[T]) array() (array, error) {
	return row(m.Data).reshaped(m.Rows, m.Cols, m.Stride)
}

// array describes host or device memory of any element type. The zero value is one left out.
type array struct {
	start              unsafe.Pointer
	rows, cols, stride int
	element            C.int32_t
	elementBytes       int
	onDevice           bool
	owner              *resource
}

func typed[T Element](a array) array {
	a.element, a.elementBytes = elements[reflect.TypeOf(T(0)).Kind()], int(unsafe.Sizeof(T(0)))
	return a
}

func row[T Element](data []T) array {
	a := array{rows: 1, cols: len(data), stride: len(data)}
	if len(data) > 0 {
		a.start = unsafe.Pointer(&data[0])
	}
	return typed[T](a)
}

func optionalRow[T Element](data []T) array {
	if data == nil {
		return array{}
	}
	return row(data)
}

func (a array) len() int        { return a.rows * a.cols }
func (a array) dense() bool     { return a.rows <= 1 || a.stride == a.cols }
func (a array) pitch() C.size_t { return C.size_t(a.stride * a.elementBytes) }

// operand is the form in which an array is passed to C. dispatch.h says why.
func (a array) operand() C.operand {
	described := C.operand{data: (*C.char)(a.start), element: a.element, rows: C.size_t(a.rows),
		cols: C.size_t(a.cols), pitch_bytes: a.pitch()}
	if a.onDevice {
		described.memory = C.FK_DEVICE
	}
	return described
}

// reshaped views the start of a dense array as a matrix. No product here can overflow.
func (a array) reshaped(rows, cols, stride int) (array, error) {
	if stride == 0 {
		stride = cols
	}
	fits := rows == 0 || cols == 0 ||
		cols > 0 && stride >= cols && cols <= a.len() && rows-1 <= (a.len()-cols)/stride
	if rows < 0 || cols < 0 || !fits || !a.dense() {
		return a, invalid("%d elements in a row do not hold %d x %d with a stride of %d",
			a.len(), rows, cols, stride)
	}
	if rows <= 1 || cols == 0 {
		stride = cols
	}
	a.rows, a.cols, a.stride = rows, cols, stride
	return a, nil
}

// shaped gives a shape to one row of the right size. The C library judges any other array.
func (a array) shaped(rows, cols int) array {
	fits := a.cols == 0
	if cols > 0 {
		fits = a.cols%cols == 0 && a.cols/cols == rows
	}
	if a.rows == 1 && fits {
		a.rows, a.cols, a.stride = rows, cols, cols
	}
	return a
}

// checkGraphs checks that an array is exactly count dense n x n matrices.
func (a array) checkGraphs(name string, count, n int) error {
	fits := a.len() == 0
	if count > 0 && n > 0 {
		fits = a.len()/n/n == count && a.len() == count*n*n
	}
	if count < 0 || n < 0 || !fits || !a.dense() {
		return invalid("%s must be %d x %d x %d with no padding, but has %d elements",
			name, count, n, n, a.len())
	}
	return nil
}

func (a array) checkPredecessors(count, n int) error {
	if a == (array{}) {
		return nil
	}
	return a.checkGraphs("predecessors", count, n)
}
