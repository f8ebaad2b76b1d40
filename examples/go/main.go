// An HTTP service that adds vectors and finds shortest paths. Build it with
// PKG_CONFIG_PATH=PREFIX/lib/pkgconfig go build, and POST JSON:
//
//	/add    {"a": [1, 2], "b": [10, 20]}
//	/paths  {"vertices": 3, "arcs": [{"from": 0, "to": 1, "weight": 4}], "route": {"from": 0, "to": 1}}
//
// Without "route", /paths answers with every distance. An unreachable vertex has null.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"ferrokern"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	maxBytes := flag.Int64("max-bytes", 1<<20, "the size of the largest request")
	maxVertices := flag.Int("max-vertices", 1024, "the size of the largest graph")
	maxRequests := flag.Int("max-requests", 4, "how many requests are served at once")
	maxWait := flag.Duration("max-wait", 10*time.Second, "how long another waits before it gets 503")
	flag.Parse()
	if *maxRequests < 1 {
		log.Fatal("-max-requests must be at least 1")
	}

	context, err := ferrokern.NewContext(ferrokern.Options{Device: ferrokern.DefaultDevice})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	server := http.Server{
		Handler:        limited(service{context, *maxBytes, *maxVertices}.handler(), *maxRequests, *maxWait),
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    *maxWait + 30*time.Second,
		WriteTimeout:   *maxWait + 2*time.Minute,
	}
	log.Fatal(server.Serve(listener))
}
