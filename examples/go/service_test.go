package main

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRequests(t *testing.T) {
	const chain = `{"vertices": 3, "arcs": [{"from": 0, "to": 1, "weight": 2}, {"from": 0, "to": 1, "weight": 7},
		{"from": 1, "to": 2, "weight": 0}]`
	network, err := newNamedNetwork(nil, []link{{"A", "B", 4}, {"B", "C", 3}, {"D", "E", 1}}, true)
	if err != nil {
		t.Fatal(err)
	}
	handler := service{nil, 300, 10, network}.handler()
	many := `{"sources": ["A"` + strings.Repeat(`,"A"`, 20) + `]}`
	for _, c := range []struct {
		path, request string
		status        int
		answer        string
	}{
		{"/add", `{"a": [1, 2.5], "b": [10, 20]}`, 200, `"sum":[11,22.5]`},
		{"/add", `{"a": [1], "b": []}`, 400, "one length"},
		{"/add", `{}`, 400, "both needed"},
		{"/add", `{"a": [null], "b": [1]}`, 400, "not a finite number"},
		{"/add", `{"a": [1e308], "b": [1e308]}`, 400, "overflows"},
		{"/add", `{"a": [], "b": []} 1`, 400, "more follows"},
		{"/add", `{"a": [` + strings.Repeat("1,", 200), 413, "300 bytes"},
		{"/paths", chain + `}`, 200, `"distances":[[0,2,2],[null,0,0],[null,null,0]]`},
		{"/paths", chain + `, "route": {"from": 0, "to": 2}}`, 200, `"distance":2,"path":[0,1,2]`},
		{"/paths", chain + `, "route": {"from": 2, "to": 0}}`, 200, `"distance":null,"path":null`},
		{"/paths", chain + `, "route": {"from": 3, "to": 0}}`, 400, "between 0 and 2"},
		{"/paths", `{"vertices": 1, "arcs": [{"from": 0, "to": 0}]}`, 400, "needs a weight"},
		{"/paths", `{"vertices": 1, "arcs": [{"from": 0, "to": 0, "weight": -1}]}`, 422, "negative cycle"},
		{"/paths", `{"vertices": 4000000000}`, 400, "between 1 and 10"},
		{"/paths", `{"vertices": 1, "edges": []}`, 400, "unknown field"},
		{"/route", `{"from": "C", "to": "A"}`, 200, `{"distance":7,"path":["C","B","A"]}`},
		{"/route", `{"from": "A", "to": "D"}`, 200, `{"distance":null,"path":null}`},
		{"/route", `{"from": "A", "to": "Z"}`, 400, `no vertex \"Z\"`},
		{"/distances", `{"sources": ["C", "A"], "targets": ["A", "B"], "limit": 4}`, 200, `"distances":[[null,3],[0,4]]`},
		{"/distances", `{"sources": ["B"]}`, 200, `"distances":[[4,0,3,null,null]]`},
		{"/distances", `{"sources": []}`, 200, `"vertices":["A","B","C","D","E"]`},
		{"/distances", many, 400, "more than 100 pairs"},
	} {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, httptest.NewRequest("POST", c.path, strings.NewReader(c.request)))
		if recorder.Code != c.status || !strings.Contains(recorder.Body.String(), c.answer) {
			t.Errorf("%s %s: got %d %s, want %d %s", c.path, c.request, recorder.Code, recorder.Body, c.status, c.answer)
		}
	}
}
