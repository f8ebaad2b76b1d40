package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"

	"ferrokern"
)

type object = map[string]any

var errBadRequest = errors.New("bad request")

func badRequest(format string, values ...any) error {
	return fmt.Errorf("%w: %s", errBadRequest, fmt.Sprintf(format, values...))
}

// endpoint serves a function from a JSON request to a JSON answer.
func endpoint[Request any](maxBytes int64, answer func(context.Context, Request) (object, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			reply(w, http.StatusMethodNotAllowed, object{"error": "use POST"})
			return
		}
		var request Request
		var body object
		err := decode(http.MaxBytesReader(w, r.Body, maxBytes), &request)
		if err == nil {
			body, err = answer(r.Context(), request)
		}
		if err != nil {
			body = object{"error": err.Error()}
		}
		reply(w, statusOf(err), body)
	}
}

func decode(body io.Reader, request any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if err == nil {
		if _, err = decoder.Token(); err == io.EOF {
			return nil
		} else if err == nil {
			return badRequest("more follows the JSON object")
		}
	}
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		return fmt.Errorf("%w: the limit is %d bytes", err, tooLarge.Limit)
	}
	return badRequest("%v", err)
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errBadRequest), errors.Is(err, ferrokern.ErrInvalidInput):
		return http.StatusBadRequest
	case errors.Is(err, ferrokern.ErrNegativeCycle), errors.Is(err, ferrokern.ErrOverflow):
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}
