package ferrokern

// #include <ferrokern.h>
import "C"

import (
	"errors"
	"fmt"
)

// The kinds of failure, for errors.Is.
var (
	ErrInvalidInput  = errors.New("invalid input")
	ErrUnavailable   = errors.New("no usable driver or GPU")
	ErrOutOfMemory   = errors.New("out of memory")
	ErrNegativeCycle = errors.New("negative cycle")
	ErrOverflow      = errors.New("a distance overflows")
	ErrDriver        = errors.New("the driver failed")
	ErrInternal      = errors.New("a bug in ferrokern")
)

var kinds = map[int32]error{
	C.FK_OK:             nil,
	C.FK_INVALID_INPUT:  ErrInvalidInput,
	C.FK_UNAVAILABLE:    ErrUnavailable,
	C.FK_OUT_OF_MEMORY:  ErrOutOfMemory,
	C.FK_NEGATIVE_CYCLE: ErrNegativeCycle,
	C.FK_OVERFLOW:       ErrOverflow,
	C.FK_DRIVER:         ErrDriver,
}

func kind(status int32) error {
	if err, known := kinds[status]; known {
		return err
	}
	return ErrInternal
}

// Error is every failure, for errors.As.
type Error struct {
	// Kind is one of the Err variables, or the Err of the context.Context that ended the call.
	Kind    error
	Message string
	// DriverCode is the CUresult behind the message, or 0.
	DriverCode int
	// Row and Column are the cell of an invalid weight or of an overflow, and both are the vertex
	// of a negative cycle. Otherwise they are -1.
	Row, Column int
	// Graphs is set when a batch ran and some graphs failed. It has the Kind of each graph, which
	// is nil for those that are solved. The other fields then tell of the first failure.
	Graphs []error
}

func (e *Error) Error() string { return "ferrokern: " + e.Message }

// Unwrap returns Kind.
func (e *Error) Unwrap() error { return e.Kind }

// Report is how a call ran.
type Report struct {
	// Backend is CPU or CUDA.
	Backend Backend
	// FallbackReason is why the CPU ran when Auto had chosen the GPU; otherwise it is empty.
	FallbackReason string
	// Method is the one that found a Network's distances; otherwise it is AutoMethod.
	Method Method
}

func invalid(format string, values ...any) error {
	return &Error{Kind: ErrInvalidInput, Message: fmt.Sprintf(format, values...), Row: -1, Column: -1}
}

func failure(outcome *C.fk_error) error {
	if outcome.status == C.FK_OK {
		return nil
	}
	return &Error{
		Kind:       kind(int32(outcome.status)),
		Message:    C.GoString(&outcome.message[0]),
		DriverCode: int(outcome.driver_code),
		Row:        int(C.fk_detail(outcome, C.FK_DETAIL_ROW)),
		Column:     int(C.fk_detail(outcome, C.FK_DETAIL_COLUMN)),
	}
}

func report(outcome *C.fk_error) (ran Report) {
	if backend := C.fk_detail(outcome, C.FK_DETAIL_BACKEND); backend >= 0 {
		ran.Backend = Backend(backend)
	}
	if method := C.fk_detail(outcome, C.FK_DETAIL_METHOD); method >= 0 {
		ran.Method = Method(method)
	}
	if outcome.status == C.FK_OK {
		ran.FallbackReason = C.GoString(&outcome.message[0])
	}
	return ran
}
