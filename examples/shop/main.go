// Command shop serves a small bookshop on loopback, for books.toml to harvest.
package main

import (
	"flag"
	"fmt"
	"html/template"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
)

const (
	books   = 60
	perPage = 8
)

type book struct {
	ID                 int
	ISBN, Title, Price string
}

func bookOf(id int) book {
	subject := []string{"Go", "C++ & friends", "数据库"}[id%3]
	price := fmt.Sprintf("¥%d.50", 20+id)
	if id%20 == 0 {
		price = "sold out"
	}
	return book{id, strconv.Itoa(9780000000000 + id), fmt.Sprintf("%s, volume %d", subject, id/3+1), price}
}

func main() {
	addr := flag.String("addr", "127.0.0.1:8210", "where to listen")
	flag.Parse()
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatalf("%v; choose another port with -addr", err)
	}
	results := template.Must(template.New("").Parse(`<!doctype html><title>Results</title>
<table id="results"><tr><th>ISBN<th>Title<th>Price
{{range .}}<tr><td>{{.ISBN}}<td><a href="/book?id={{.ID}}">{{.Title}}</a><td class="price">{{.Price}}
{{end}}</table>`))

	http.HandleFunc("/search", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		var shown []book
		for id, found := 0, 0; id < books; id++ {
			if b := bookOf(id); strings.Contains(b.Title, r.FormValue("q")) {
				if found/perPage+1 == page {
					shown = append(shown, b)
				}
				found++
			}
		}
		if err := results.Execute(w, shown); err != nil {
			log.Print(err)
		}
	})
	http.HandleFunc("/book", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.FormValue("id"))
		fmt.Fprintf(w, "<!doctype html><script>var book = {published: '2024年3月%d日'}</script>", 1+id%28)
	})
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
