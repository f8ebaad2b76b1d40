//go:build cgo

package ferrokern

import (
	"runtime"
	"sync"
	"unsafe"
)

// resource is C memory that is freed when it is closed, or collected, and no call is using it.
// A nil one stands for memory that needs no freeing.
type resource struct {
	name  string
	start unsafe.Pointer
	free  func()

	mutex  sync.Mutex
	users  int
	closed bool
}

func newResource(name string, start unsafe.Pointer, free func()) *resource {
	r := &resource{name: name, start: start, free: free, users: 1}
	runtime.SetFinalizer(r, (*resource).close)
	return r
}

func (r *resource) address() unsafe.Pointer {
	if r == nil {
		return nil
	}
	return r.start
}

func (r *resource) acquire() error {
	if r == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return invalid("the %s is closed", r.name)
	}
	r.users++
	return nil
}

func (r *resource) release() {
	if r == nil {
		return
	}
	r.mutex.Lock()
	r.users--
	last := r.users == 0
	r.mutex.Unlock()
	if last {
		r.free()
	}
}

func (r *resource) close() {
	if r == nil {
		return
	}
	r.mutex.Lock()
	first := !r.closed
	r.closed = true
	r.mutex.Unlock()
	if first {
		r.release()
	}
}
