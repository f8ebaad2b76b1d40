package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"

	"ferrokern"
)

type service struct {
	context     *ferrokern.Context
	maxBytes    int64
	maxVertices int
	// network is nil if none was loaded.
	network *namedNetwork
}

func (s service) handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/add", endpoint(s.maxBytes, s.add))
	routes.Handle("/paths", endpoint(s.maxBytes, s.paths))
	if s.network != nil {
		routes.Handle("/route", endpoint(s.maxBytes, s.route))
		routes.Handle("/distances", endpoint(s.maxBytes, s.distances))
	}
	return routes
}

// number is a float64 that refuses null in a request, and gives null for infinity in an answer.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return errors.New("a value is not a finite number")
	}
	*n = number(value)
	return nil
}

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

type addRequest struct{ A, B []number }

func (s service) add(_ context.Context, request addRequest) (object, error) {
	if request.A == nil || request.B == nil {
		return nil, badRequest("a and b are both needed")
	}
	sum := make([]number, len(request.A))
	ran, err := ferrokern.Add(s.context, request.A, request.B, sum)
	for i, value := range sum {
		if math.IsInf(float64(value), 0) {
			return nil, badRequest("the sum at index %d overflows", i)
		}
	}
	return object{"sum": sum, "backend": ran.Backend.String()}, err
}

type ends struct{ From, To *int }

func (e ends) check(name string, n int) error {
	for _, vertex := range []*int{e.From, e.To} {
		if vertex == nil || *vertex < 0 || *vertex >= n {
			return badRequest("%s needs a from and a to between 0 and %d", name, n-1)
		}
	}
	return nil
}

type pathsRequest struct {
	Vertices int
	Arcs     []struct {
		ends
		Weight *number
	}
	Route *ends
}

// weights lays the arcs out as a matrix. Of parallel arcs, the lightest counts.
func (request pathsRequest) weights() ([]number, error) {
	n := request.Vertices
	weights, noEdge := make([]number, n*n), ferrokern.NoEdge[number]()
	for i := range weights {
		weights[i] = noEdge
	}
	for i, arc := range request.Arcs {
		if err := arc.check(fmt.Sprint("arc ", i), n); err != nil {
			return nil, err
		}
		if arc.Weight == nil {
			return nil, badRequest("arc %d needs a weight", i)
		}
		if cell := &weights[*arc.From*n+*arc.To]; *arc.Weight < *cell {
			*cell = *arc.Weight
		}
	}
	return weights, nil
}

func (s service) paths(ctx context.Context, request pathsRequest) (object, error) {
	n, route := request.Vertices, request.Route
	if n < 1 || n > s.maxVertices {
		return nil, badRequest("vertices must be between 1 and %d", s.maxVertices)
	}
	var predecessors []int32
	if route != nil {
		if err := route.check("route", n); err != nil {
			return nil, err
		}
		predecessors = make([]int32, n*n)
	}
	dist, err := request.weights()
	if err != nil {
		return nil, err
	}
	matrix := ferrokern.Matrix[number]{Data: dist, Rows: n, Cols: n}
	ran, err := ferrokern.FloydWarshallContext(ctx, s.context, matrix, predecessors)
	if err != nil {
		return nil, err
	}

	answer := object{"backend": ran.Backend.String()}
	if route != nil {
		answer["distance"] = dist[*route.From*n+*route.To]
		answer["path"], err = ferrokern.ShortestPath(predecessors, n, *route.From, *route.To)
		return answer, err
	}
	answer["distances"] = inRows(dist, n)
	return answer, nil
}

func inRows(cells []number, count int) [][]number {
	rows := make([][]number, count)
	for i := range rows {
		width := len(cells) / count
		rows[i] = cells[i*width : (i+1)*width]
	}
	return rows
}
