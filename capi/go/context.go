// Package ferrokern finds shortest paths, min-plus products, means and sums, on an NVIDIA GPU or on
// the CPU. It links libferrokern statically through cgo, and needs no CUDA toolkit.
//
// Any goroutine may call any function at any time, without locking its thread. A nil *Context is
// the process's default one, which the variables FERROKERN_BACKEND, FERROKERN_DEVICE and
// FERROKERN_THREADS set up.
package ferrokern

// #cgo pkg-config: ferrokern-static
// #include <ferrokern.h>
import "C"

import "unsafe"

// Backend is where calls on slices run.
type Backend int32

const (
	// Default is what FERROKERN_BACKEND says, or else Auto.
	Default Backend = C.FK_BACKEND_DEFAULT
	// Auto takes whichever is faster for the call, and the CPU if the GPU fails.
	Auto Backend = C.FK_BACKEND_AUTO
	// CPU never loads the driver.
	CPU Backend = C.FK_BACKEND_CPU
	// CUDA never falls back: it fails and says why.
	CUDA Backend = C.FK_BACKEND_CUDA
)

// String returns the name that FERROKERN_BACKEND takes.
func (b Backend) String() string {
	switch b {
	case Auto:
		return "auto"
	case CPU:
		return "cpu"
	case CUDA:
		return "cuda"
	}
	return "default"
}

// DefaultDevice is the GPU that FERROKERN_DEVICE names, or else the first.
const DefaultDevice = -1

// GPUCount returns the number of GPUs that the driver sees, and 0 if there is no working driver.
func GPUCount() int {
	return int(C.fk_gpu_count())
}

// Options are the settings of a Context. The zero value is ready to use.
type Options struct {
	Backend Backend
	// Device counts GPUs from 0, or is DefaultDevice.
	Device int
	// Threads is the number of CPU threads; 0 means FERROKERN_THREADS, or else one for each processor.
	Threads int
}

// Context is a back end, a GPU and CPU threads.
type Context struct {
	handle *resource
}

// NewContext makes a context. With CUDA it opens the GPU, and fails if it cannot.
func NewContext(options Options) (*Context, error) {
	var created *C.fk_context
	var outcome C.fk_error
	C.fk_context_create(C.int32_t(options.Backend), C.size_t(options.Device),
		C.size_t(options.Threads), &created, &outcome)
	if err := failure(&outcome); err != nil {
		return nil, err
	}
	destroy := func() { C.fk_context_destroy(created) }
	return &Context{newResource("context", unsafe.Pointer(created), destroy)}, nil
}

// Options returns the context's settings, with the defaults filled in.
func (c *Context) Options() (Options, error) {
	var backend C.int32_t
	var device, threads C.size_t
	_, err := c.call(func(context *C.fk_context, outcome *C.fk_error) {
		C.fk_context_settings(context, &backend, &device, &threads, outcome)
	})
	return Options{Backend(backend), int(device), int(threads)}, err
}

// Close frees the context once the calls that are using it have returned. Later calls fail.
func (c *Context) Close() error {
	c.resource().close()
	return nil
}

func (c *Context) resource() *resource {
	if c == nil {
		return nil
	}
	return c.handle
}

// call runs one C function while the context and the arrays are kept from being freed.
func (c *Context) call(function func(*C.fk_context, *C.fk_error), arrays ...array) (Report, error) {
	resources := []*resource{c.resource()}
	for _, a := range arrays {
		resources = append(resources, a.owner)
	}
	for _, r := range resources {
		if err := r.acquire(); err != nil {
			return Report{}, err
		}
		defer r.release()
	}
	var outcome C.fk_error
	function((*C.fk_context)(c.resource().address()), &outcome)
	return report(&outcome), failure(&outcome)
}

// Version returns the library's version, such as "0.1.0".
func Version() string {
	return C.GoString(C.fk_version())
}
