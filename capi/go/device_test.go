package ferrokern_test

import (
	"errors"
	"os"
	"testing"

	fk "ferrokern"
)

func gpu(t *testing.T) *fk.Context {
	c, err := fk.NewContext(fk.Options{Backend: fk.CUDA})
	if errors.Is(err, fk.ErrUnavailable) && os.Getenv("FERROKERN_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func uploaded[T fk.Element](t *testing.T, c *fk.Context, data []T) *fk.Buffer[T] {
	buffer, err := fk.NewBuffer[T](c, 1, len(data))
	must(t, err)
	must(t, buffer.Upload(data))
	return buffer
}

func contents[T fk.Element](t *testing.T, buffer *fk.Buffer[T]) []T {
	data := make([]T, buffer.Rows()*buffer.Cols())
	must(t, buffer.Download(data))
	return data
}

func TestDeviceAddAndCopy(t *testing.T) {
	c := gpu(t)
	a, b := uploaded(t, c, []uint8{1, 200}), uploaded(t, c, []uint8{10, 100})
	must(t, fk.DeviceAdd(a, b, a))
	must(t, b.CopyFrom(a))
	must(t, c.Synchronize())
	equal(t, contents(t, b), []uint8{11, 44})

	fails(t, a.Upload([]uint8{1}), fk.ErrInvalidInput, "cannot copy")
	fails(t, fk.DeviceAdd(a, nil, a), fk.ErrInvalidInput, "one length")
	fails(t, errorOf(fk.NewBuffer[int64](c, 1<<40, 1<<40)), fk.ErrInvalidInput, "no buffer")
	must(t, b.Close())
	fails(t, fk.DeviceAdd(a, b, a), fk.ErrInvalidInput, "buffer is closed")
}

func TestDeviceMeanOfAPitchedBuffer(t *testing.T) {
	c := gpu(t)
	matrix, err := fk.NewPitchedBuffer[uint16](c, 2, 3)
	must(t, err)
	must(t, matrix.Upload([]uint16{1, 2, 3, 4, 5, 6}))
	means := uploaded(t, c, make([]float64, 3))
	must(t, fk.DeviceMean(matrix, fk.EachColumn, means))
	equal(t, contents(t, means), []float64{2.5, 3.5, 4.5})

	means = uploaded(t, c, make([]float64, 2))
	options := fk.DeviceMeanOptions[int32]{Weights: uploaded(t, c, []int32{3, 0, 1}), Counted: uploaded(t, c, make([]float64, 2))}
	must(t, fk.DeviceMeanWith(matrix, fk.EachRow, means, options))
	equal(t, contents(t, means), []float64{1.5, 4.5})
	equal(t, contents(t, options.Counted), []float64{4, 4})
}

func TestDevicePaths(t *testing.T) {
	c := gpu(t)
	dist, err := fk.NewPitchedBuffer[float32](c, 3, 3)
	must(t, err)
	must(t, dist.Upload(chain[float32]()))
	predecessors := uploaded(t, c, make([]int32, 9))
	must(t, fk.DeviceFloydWarshall(dist, predecessors))
	equal(t, contents(t, dist), solvedChain[float32]())
	equal(t, contents(t, predecessors), []int32{-1, 0, 1, -1, -1, 1, -1, -1, -1})

	graphs := uploaded(t, c, mixedBatch[int32]())
	first := fails(t, fk.DeviceFloydWarshallBatch(3, 3, graphs, nil), fk.ErrNegativeCycle, "graph 1")
	equal(t, first.Graphs, []error{nil, fk.ErrNegativeCycle, nil})
	equal(t, contents(t, graphs)[18:], solvedChain[int32]())
}
