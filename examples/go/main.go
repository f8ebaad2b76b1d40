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
	flag.Parse()

	context, err := ferrokern.NewContext(ferrokern.Options{})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	server := http.Server{
		Handler:      service{context, *maxBytes, *maxVertices}.handler(),
		ReadTimeout:  30 * time.Second,
		WriteTimeout: 2 * time.Minute,
	}
	log.Fatal(server.Serve(listener))
}
