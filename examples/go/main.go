// An HTTP service that adds vectors and finds shortest paths. Build it with
// PKG_CONFIG_PATH=PREFIX/lib/pkgconfig go build, and POST JSON:
//
//	/add    {"a": [1, 2], "b": [10, 20]}
//	/paths  {"vertices": 3, "arcs": [{"from": 0, "to": 1, "weight": 4}], "route": {"from": 0, "to": 1}}
//
// Without "route", /paths answers with every distance. An unreachable vertex has null. With -network,
// it also answers about a network that it loads once:
//
//	/route      {"from": "Harbour", "to": "College"}
//	/distances  {"sources": ["Harbour"], "targets": ["Market", "College"], "limit": 10}
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"ferrokern"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	maxBytes := flag.Int64("max-bytes", 1<<20, "the size of the largest request")
	maxVertices := flag.Int("max-vertices", 1024, "the size of the largest graph, whose square also bounds the pairs of /distances")
	maxRequests := flag.Int("max-requests", 4, "how many requests are served at once")
	maxWait := flag.Duration("max-wait", 10*time.Second, "how long another waits before it gets 503")
	networkFile := flag.String("network", "", "a CSV file of links, with the columns from, to and a weight")
	weightColumn := flag.String("weight", "weight", "the name of that file's column of weights")
	twoWay := flag.Bool("two-way", false, "whether each of its links also runs the other way")
	flag.Parse()
	if *maxRequests < 1 {
		log.Fatal("-max-requests must be at least 1")
	}

	context, err := ferrokern.NewContext(ferrokern.Options{Device: ferrokern.DefaultDevice})
	if err != nil {
		log.Fatal(err)
	}
	answers := service{context: context, maxBytes: *maxBytes, maxVertices: *maxVertices}
	if *networkFile != "" {
		if answers.network, err = load(context, *networkFile, *weightColumn, *twoWay); err != nil {
			log.Fatalf("%s: %v", *networkFile, err)
		}
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	server := http.Server{
		Handler:        limited(answers.handler(), *maxRequests, *maxWait),
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    *maxWait + 30*time.Second,
		WriteTimeout:   *maxWait + 2*time.Minute,
	}
	log.Fatal(server.Serve(listener))
}

func load(context *ferrokern.Context, path, weightColumn string, twoWay bool) (*namedNetwork, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	links, err := readLinks(string(text), weightColumn)
	if err != nil {
		return nil, err
	}
	return newNamedNetwork(context, links, twoWay)
}
