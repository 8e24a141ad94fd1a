// Command collyshop harvests the benchmark's shop with Colly, into one CSV file.
// It takes the same fields as the job in records.go, and converts them alike.
package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"github.com/gocolly/colly/v2"
)

func main() {
	parallel := flag.Int("p", 16, "requests in flight")
	keywords := flag.Int("keywords", 1000, "keywords, numbered from 1")
	path := flag.String("o", "books.csv", "output file")
	flag.Parse()
	f, err := os.Create(*path)
	check(err)
	out := csv.NewWriter(f)

	c := colly.NewCollector(colly.Async(), colly.AllowURLRevisit(), colly.AllowedDomains("127.0.0.1"))
	c.DisableCookies()
	c.WithTransport(&http.Transport{MaxIdleConnsPerHost: *parallel})
	check(c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: *parallel}))
	visit := func(keyword string, page int) {
		check(c.Visit(fmt.Sprintf("%s/search?q=%s&page=%d", flag.Arg(0), keyword, page)))
	}

	var mu sync.Mutex
	records, read := 0, rowReader()
	c.OnHTML("html", func(e *colly.HTMLElement) {
		query := e.Request.URL.Query()
		rows := read(e, query.Get("q"), query.Get("page"))
		if page, _ := strconv.Atoi(query.Get("page")); len(rows) > 0 {
			visit(query.Get("q"), page+1)
		}
		mu.Lock()
		defer mu.Unlock()
		records += len(rows)
		check(out.WriteAll(rows))
	})
	c.OnError(func(_ *colly.Response, err error) { check(err) })
	for keyword := range *keywords {
		visit(strconv.Itoa(keyword+1), 1)
	}
	c.Wait()
	check(f.Close())
	fmt.Printf("records=%d\n", records)
}

// rowReader compiles the selectors once, which Colly's own helpers do not.
func rowReader() func(e *colly.HTMLElement, keyword, page string) [][]string {
	css := cascadia.MustCompile
	each, isbn, title, price, anchor := css("table#results tr:has(td)"), css("td:nth-child(1)"), css("td:nth-child(2)"), css("td.price"), css("a")
	idOf := regexp.MustCompile(`id=(\d+)`)
	return func(e *colly.HTMLElement, keyword, page string) (rows [][]string) {
		source, now := e.Request.URL.String(), time.Now().UTC().Format(time.RFC3339Nano)
		e.DOM.FindMatcher(each).Each(func(_ int, row *goquery.Selection) {
			text := func(m goquery.Matcher) string { return strings.TrimSpace(row.FindMatcher(m).Text()) }
			href := row.FindMatcher(anchor).AttrOr("href", "")
			link, err := e.Request.URL.Parse(href)
			check(err)
			amount, err := strconv.ParseFloat(strings.TrimPrefix(text(price), "¥"), 64)
			check(err)
			id, err := strconv.Atoi(idOf.FindStringSubmatch(href)[1])
			check(err)
			rows = append(rows, []string{text(isbn), text(title), strconv.FormatFloat(amount, 'f', -1, 64), link.String(), strconv.Itoa(id), source, keyword, page, now})
		})
		return rows
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
