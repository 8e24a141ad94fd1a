// Command shop serves search results for any numeric keyword: 20 pages of 50
// records, and then empty pages.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"strconv"
)

const pages, perPage = 20, 50

func main() {
	addr := flag.String("addr", "127.0.0.1:8211", "where to listen")
	flag.Parse()
	http.HandleFunc("/search", func(w http.ResponseWriter, r *http.Request) {
		keyword, _ := strconv.Atoi(r.FormValue("q"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		body := append(make([]byte, 0, 16<<10), `<!doctype html><meta charset="utf-8"><title>Results</title><a href="/">Home</a>
<table id="results"><tr><th>ISBN</th><th>Title</th><th>Price</th></tr>`...)
		for i := 0; i < perPage && page <= pages; i++ {
			id := (keyword*pages+page-1)*perPage + i
			// The multiplier scatters the keys, as a real site's are.
			mixed := id * 2654435761 % 10_000_000_000
			body = fmt.Appendf(body, "<tr><td>978%010d</td><td><a href=\"/book?id=%d\">第%d卷 A book about %x</a></td><td class=\"price\">¥%d.%02d</td></tr>\n",
				mixed, id, i+1, mixed, mixed%997, mixed%100)
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write(append(body, "</table>"...)) // the client counts what it gets
	})
	log.Fatal(http.ListenAndServe(*addr, nil))
}
