package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadLinks(t *testing.T) {
	for text, want := range map[string]string{
		"from,to,weight\nA,Old Town,2.5\n":                                      "[{A Old Town 2.5}]",
		"\ufeffLinks\r\n\r\nWeight;\"TO\"; From\r\n2.5; Old Town ;A;\r\n;;\r\n": "[{A Old Town 2.5}]",
		"id\tfrom\tto\tweight\r\tA\tOld Town\t2.5":                              "[{A Old Town 2.5}]",
		"from,to,minutes\nA,B,1\n":                                              "no line is a header",
		"from,to,weight\n":                                                      "no links",
		"from,to,weight\nA,B,2,5\n":                                             "line 2: there are more fields",
		"from,to,weight\n\nA,B\n":                                               `line 3: the weight ""`,
		"from,to,weight\nA,,1\n":                                                "no name",
		"from,to,weight\nA,B,NaN\n":                                             "not a number",
		"from,to,weight\nCaf\xe9,B,1\n":                                         "UTF-8",
	} {
		if got := fmt.Sprint(readLinks(text, "weight")); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestANegativeCycleIsRefusedAtTheStart(t *testing.T) {
	_, err := newNamedNetwork(nil, []link{{"A", "B", 1}, {"C", "C", -1}}, false)
	if !strings.Contains(fmt.Sprint(err), `"C" is on a cycle`) {
		t.Errorf("got %v", err)
	}
}
