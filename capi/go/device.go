package ferrokern

// #include "dispatch.h"
import "C"

import (
	"math"
	"unsafe"
)

// Buffer is a matrix in device memory; a plain array is one row. Work on buffers runs in order on
// the GPU's default stream.
type Buffer[T Element] struct {
	context *Context
	memory  array
}

// NewBuffer allocates a zeroed rows x cols matrix with no padding.
func NewBuffer[T Element](c *Context, rows, cols int) (*Buffer[T], error) {
	return allocate[T](c, rows, cols, false)
}

// NewPitchedBuffer is NewBuffer with rows padded to suit the GPU, which DeviceMean, DeviceMinPlus
// and the distances of DeviceFloydWarshall allow.
func NewPitchedBuffer[T Element](c *Context, rows, cols int) (*Buffer[T], error) {
	return allocate[T](c, rows, cols, true)
}

func allocate[T Element](c *Context, rows, cols int, pitched bool) (*Buffer[T], error) {
	memory := typed[T](array{rows: rows, cols: cols, stride: cols, onDevice: true})
	if rows < 0 || cols < 0 || float64(rows)*float64(cols) > math.MaxInt/16 {
		return nil, invalid("no buffer can be %d x %d", rows, cols)
	}
	var start unsafe.Pointer
	pitch := memory.pitch()
	if _, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		if pitched {
			C.fk_cuda_malloc_pitch(context, C.size_t(rows), pitch, &start, &pitch, outcome)
		} else {
			C.fk_cuda_malloc(context, C.size_t(rows)*pitch, &start, outcome)
		}
	}); err != nil {
		return nil, err
	}
	memory.start, memory.stride = start, int(pitch)/memory.elementBytes
	memory.owner = newResource("buffer", start, func() { C.fk_cuda_free(start, nil) })
	return &Buffer[T]{c, memory}, nil
}

// Rows returns the number of rows.
func (b *Buffer[T]) Rows() int { return b.array().rows }

// Cols returns the number of columns.
func (b *Buffer[T]) Cols() int { return b.array().cols }

// Upload fills the buffer from Rows * Cols elements with no padding.
func (b *Buffer[T]) Upload(from []T) error {
	return b.owningContext().copy(C.FK_HOST_TO_DEVICE, row(from), b.array())
}

// Download waits for earlier work, and copies the buffer to Rows * Cols elements with no padding.
func (b *Buffer[T]) Download(to []T) error {
	return b.owningContext().copy(C.FK_DEVICE_TO_HOST, b.array(), row(to))
}

// CopyFrom enqueues a copy of another buffer of the same shape.
func (b *Buffer[T]) CopyFrom(from *Buffer[T]) error {
	return b.owningContext().copy(C.FK_DEVICE_TO_DEVICE, from.array(), b.array())
}

// Close frees the memory once the calls that are using it have returned. Later calls fail.
func (b *Buffer[T]) Close() error {
	b.array().owner.close()
	return nil
}

// array describes a nil buffer as an empty one.
func (b *Buffer[T]) array() array {
	if b == nil {
		return typed[T](array{})
	}
	return b.memory
}

// optional describes a nil buffer as one left out.
func (b *Buffer[T]) optional() array {
	if b == nil {
		return array{}
	}
	return b.memory
}

func (b *Buffer[T]) owningContext() *Context {
	if b == nil {
		return nil
	}
	return b.context
}

func (c *Context) copy(direction C.int32_t, from, to array) error {
	switch {
	case from.len() == to.len() && !from.onDevice:
		from.rows, from.cols, from.stride = to.rows, to.cols, to.cols
	case from.len() == to.len() && !to.onDevice:
		to.rows, to.cols, to.stride = from.rows, from.cols, from.cols
	case from.rows != to.rows || from.cols != to.cols:
		return invalid("cannot copy %d x %d elements to %d x %d", from.rows, from.cols, to.rows, to.cols)
	}
	_, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.copy_rows(context, direction, C.size_t(to.cols*to.elementBytes), from.operand(), to.operand(), outcome)
	}, from, to)
	return err
}

// Synchronize waits until all that is enqueued is done.
func (c *Context) Synchronize() error {
	_, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.fk_cuda_synchronize(context, nil, outcome)
	})
	return err
}

// DeviceAdd enqueues Add.
func DeviceAdd[T AddElement](a, b, out *Buffer[T]) error {
	_, err := a.owningContext().add(a.array(), b.array(), out.array())
	return err
}

// DeviceMean enqueues Mean.
func DeviceMean[T MeanElement](m *Buffer[T], over Over, out *Buffer[float64]) error {
	return DeviceMeanWith(m, over, out, DeviceMeanOptions[float64]{})
}

// DeviceMeanOptions is MeanOptions in device memory. A nil buffer is left out.
type DeviceMeanOptions[W Weight] struct {
	Weights    *Buffer[W]
	FiniteOnly bool
	Counted    *Buffer[float64]
}

// DeviceMeanWith is MeanWith. With weights it returns when done, and otherwise it only enqueues.
func DeviceMeanWith[T MeanElement, W Weight](m *Buffer[T], over Over, out *Buffer[float64], options DeviceMeanOptions[W]) error {
	_, err := m.owningContext().mean(m.array(), over, out.array(), options.Weights.optional(), options.FiniteOnly,
		options.Counted.optional())
	return err
}
