package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// crowd sends five requests to a service that takes two at once, and that holds each until released.
func crowd(patience time.Duration) (entered, release chan struct{}, statuses chan int) {
	entered, release, statuses = make(chan struct{}, 5), make(chan struct{}), make(chan int)
	handler := limited(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		entered <- struct{}{}
		<-release
	}), 2, patience)
	for i := 0; i < 5; i++ {
		go func() {
			recorder := httptest.NewRecorder()
			handler.ServeHTTP(recorder, httptest.NewRequest("POST", "/", nil))
			statuses <- recorder.Code
		}()
	}
	return entered, release, statuses
}

func expectStatuses(t *testing.T, statuses chan int, count, want int) {
	t.Helper()
	for i := 0; i < count; i++ {
		if got := <-statuses; got != want {
			t.Errorf("got status %d, want %d", got, want)
		}
	}
}

func TestRequestsPastTheLimitGet503(t *testing.T) {
	_, release, statuses := crowd(0)
	expectStatuses(t, statuses, 3, http.StatusServiceUnavailable)
	close(release)
	expectStatuses(t, statuses, 2, http.StatusOK)
}

func TestRequestsPastTheLimitWaitTheirTurn(t *testing.T) {
	entered, release, statuses := crowd(time.Hour)
	<-entered
	<-entered
	select {
	case <-entered:
		t.Error("three requests ran at once")
	case <-time.After(50 * time.Millisecond):
	}
	close(release)
	expectStatuses(t, statuses, 5, http.StatusOK)
}
