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

// watcher follows one call on behalf of a context.Context.
type watcher struct {
	ctx    context.Context
	report func(float64)
	// A panic must not unwind through C, so it ends the call and is raised again afterwards.
	panicked   bool
	panicValue any
}

// shield runs the caller's code, and returns what a C callback does: 0 to go on.
func (w *watcher) shield(callback func() (goOn bool)) (stop C.int32_t) {
	w.panicked, stop = true, 1
	defer func() { w.panicValue = recover() }()
	if callback() && w.ctx.Err() == nil {
		stop = 0
	}
	w.panicked = false
	return stop
}

//export ferrokernProgress
func ferrokernProgress(fraction C.double, handle C.uintptr_t) C.int32_t {
	w := cgo.Handle(handle).Value().(*watcher)
	return w.shield(func() bool {
		if w.report != nil {
			w.report(float64(fraction))
		}
		return true
	})
}

// callWatched is call for a C function that takes a watcher, and so ends early when ctx is done.
func (c *Context) callWatched(ctx context.Context, function func(*C.fk_context, C.uintptr_t, *C.fk_error), arrays ...array) (Report, error) {
	if ctx.Err() != nil {
		return Report{}, cancelled(ctx)
	}
	w := &watcher{ctx: ctx}
	w.report, _ = ctx.Value(progressKey{}).(func(float64))
	var handle cgo.Handle
	if w.report != nil || ctx.Done() != nil {
		handle = cgo.NewHandle(w)
		defer handle.Delete()
	}
	stopped := false
	ran, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		function(context, C.uintptr_t(handle), outcome)
		stopped = outcome.status == C.FK_CANCELLED
	}, arrays...)
	if w.panicked {
		panic(w.panicValue)
	}
	if stopped {
		return ran, cancelled(ctx)
	}
	return ran, err
}

func cancelled(ctx context.Context) error {
	return &Error{Kind: ctx.Err(), Message: ctx.Err().Error(), Row: -1, Column: -1}
}
