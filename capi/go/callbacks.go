package ferrokern

// #include <ferrokern.h>
import "C"

import (
	"context"
	"runtime/cgo"
)

type progressKey struct{}

// WithProgress returns a copy of ctx that makes the calls which are given it report the fraction of
// their work that is done. The fraction never falls and ends at 1. report runs on the goroutine that
// made the call. It may cancel ctx or panic, but must not call runtime.Goexit.
func WithProgress(ctx context.Context, report func(fraction float64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// watcher follows one call on behalf of a context.Context, and receives its callbacks.
type watcher struct {
	ctx      context.Context
	report   func(float64)
	takeRows func(*C.fk_rows) error
	// stoppedBy is why a callback ended the call.
	stoppedBy error
	// A panic must not unwind through C, so it ends the call and is raised again afterwards.
	panicked   bool
	panicValue any
}

func watch(ctx context.Context) *watcher {
	report, _ := ctx.Value(progressKey{}).(func(float64))
	return &watcher{ctx: ctx, report: report}
}

// shield runs the caller's code, and returns what a C callback does: 0 to go on.
func (w *watcher) shield(callback func() error) (stop C.int32_t) {
	w.panicked, stop = true, 1
	defer func() { w.panicValue = recover() }()
	if w.stoppedBy = callback(); w.stoppedBy == nil {
		w.stoppedBy = w.cancellation()
	}
	w.panicked = false
	if w.stoppedBy != nil {
		return 1
	}
	return 0
}

func (w *watcher) cancellation() error {
	if err := w.ctx.Err(); err != nil {
		return &Error{Kind: err, Message: err.Error(), Row: -1, Column: -1}
	}
	return nil
}

//export ferrokernProgress
func ferrokernProgress(fraction C.double, handle C.uintptr_t) C.int32_t {
	w := cgo.Handle(handle).Value().(*watcher)
	return w.shield(func() error {
		if w.report != nil {
			w.report(float64(fraction))
		}
		return nil
	})
}

//export ferrokernTakeRows
func ferrokernTakeRows(rows *C.fk_rows, handle C.uintptr_t) C.int32_t {
	w := cgo.Handle(handle).Value().(*watcher)
	return w.shield(func() error { return w.takeRows(rows) })
}

// callWatched is call for a C function that takes a watcher.
func (c *Context) callWatched(w *watcher, function func(*C.fk_context, C.uintptr_t, *C.fk_error), arrays ...array) (Report, error) {
	if err := w.cancellation(); err != nil {
		return Report{}, err
	}
	var handle cgo.Handle
	if w.report != nil || w.takeRows != nil || w.ctx.Done() != nil {
		handle = cgo.NewHandle(w)
		defer handle.Delete()
	}
	ran, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		function(context, C.uintptr_t(handle), outcome)
	}, arrays...)
	if w.panicked {
		panic(w.panicValue)
	}
	if w.stoppedBy != nil {
		return ran, w.stoppedBy
	}
	return ran, err
}
