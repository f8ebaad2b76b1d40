package main

import (
	"net/http"
	"time"
)

// limited serves at most atOnce requests at a time, which bounds the memory that they take. Another
// waits, with its body unread, and gets 503 if its turn has not come within patience.
func limited(handler http.Handler, atOnce int, patience time.Duration) http.HandlerFunc {
	turns := make(chan struct{}, atOnce)
	return func(w http.ResponseWriter, r *http.Request) {
		if !takeTurn(turns, patience, r.Context().Done()) {
			w.Header().Set("Retry-After", "1")
			reply(w, http.StatusServiceUnavailable, object{"error": "the service is busy: try again"})
			return
		}
		defer func() { <-turns }()
		handler.ServeHTTP(w, r)
	}
}

func takeTurn(turns chan<- struct{}, patience time.Duration, gone <-chan struct{}) bool {
	// A free turn is taken even with no patience, when the select below would choose at random.
	select {
	case turns <- struct{}{}:
		return true
	default:
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case turns <- struct{}{}:
		return true
	case <-timer.C:
	case <-gone:
	}
	return false
}
