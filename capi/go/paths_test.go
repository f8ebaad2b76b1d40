package ferrokern_test

import (
	"context"
	"testing"

	fk "ferrokern"
)

func square[T fk.Weight](data []T, n int) fk.Matrix[T] {
	return fk.Matrix[T]{Data: data, Rows: n, Cols: n}
}

func TestMinPlus(t *testing.T) {
	x := fk.NoEdge[int32]()
	a := fk.Matrix[int32]{Data: []int32{1, x, 99, -3, 5}, Rows: 2, Cols: 2, Stride: 3}
	b := fk.Matrix[int32]{Data: []int32{4, 0}, Rows: 2, Cols: 1}
	product := fk.Matrix[int32]{Data: []int32{2, x}, Rows: 2, Cols: 1}
	must(t, errorOf(fk.MinPlus(nil, a, b, product)))
	equal(t, product.Data, []int32{2, 1})
	fails(t, errorOf(fk.MinPlus(nil, b, a, product)), fk.ErrInvalidInput, "2 x 1")
}

func TestDeviceMinPlus(t *testing.T) {
	c := gpu(t)
	b, err := fk.NewPitchedBuffer[float32](c, 3, 3)
	must(t, err)
	must(t, b.Upload(chain[float32]()))
	product := uploaded(t, c, []float32{8, 8, 8})
	must(t, fk.DeviceMinPlus(uploaded(t, c, chain[float32]()[:3]), b, product))
	equal(t, contents(t, product), []float32{0, 4, 7})
}

// checkWatched runs a solve that is followed, one that is cancelled and one whose callback panics.
func checkWatched(t *testing.T, solve func(context.Context) error) {
	last := -1.0
	must(t, solve(fk.WithProgress(context.Background(), func(fraction float64) { last = fraction })))
	equal(t, last, 1.0)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	calls := 0
	ctx = fk.WithProgress(ctx, func(float64) { calls++; cancel() })
	fails(t, solve(ctx), context.Canceled, "canceled")
	fails(t, solve(ctx), context.Canceled, "canceled")
	equal(t, calls, 1)

	defer func() { equal(t, recover(), "in the callback") }()
	must(t, solve(fk.WithProgress(context.Background(), func(float64) { panic("in the callback") })))
}

func TestProgressAndCancelling(t *testing.T) {
	checkWatched(t, func(ctx context.Context) error {
		dist := chain[float64]()
		_, err := fk.FloydWarshallContext(ctx, nil, square(dist, 3), nil)
		equal(t, dist[2] == 7, err == nil)
		return err
	})
	checkWatched(t, func(ctx context.Context) error {
		return errorOf(fk.FloydWarshallBatchContext(ctx, nil, 1, 3, chain[int32](), nil))
	})
}

func TestProgressAndCancellingOnTheDevice(t *testing.T) {
	c := gpu(t)
	checkWatched(t, func(ctx context.Context) error {
		return fk.DeviceFloydWarshallBatchContext(ctx, 1, 3, uploaded(t, c, chain[float32]()), nil)
	})
}

func TestSettings(t *testing.T) {
	t.Setenv("FERROKERN_DEVICE", "4")
	c, err := fk.NewContext(fk.Options{Backend: fk.CPU, Device: fk.DefaultDevice, Threads: 3})
	must(t, err)
	defer c.Close()
	settings, err := c.Options()
	must(t, err)
	equal(t, settings, fk.Options{Backend: fk.CPU, Device: 4, Threads: 3})
	equal(t, fk.GPUCount() > 0, errorOf(fk.NewContext(fk.Options{Backend: fk.CUDA})) == nil)
}
