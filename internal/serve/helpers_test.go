package serve_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"example.com/trawl/internal/test/trawltest"
)

// running is a trawl serve on a free port of loopback.
type running struct {
	t *testing.T
	// url has no final slash.
	url string
	// stop returns what it wrote to stderr.
	stop func() string
}

func start(t *testing.T, c *trawltest.Crawl, args ...string) *running {
	t.Helper()
	url, stop := c.Serve(args...)
	return &running{t, url, stop}
}

// try takes headers as names and values.
func (s *running) try(path string, headers ...string) (int, string) {
	s.t.Helper()
	r, err := http.NewRequest("GET", s.url+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func (s *running) get(path string) string {
	s.t.Helper()
	code, body := s.try(path)
	if code != http.StatusOK {
		s.t.Fatalf("%s: %d %s", path, code, body)
	}
	return body
}

func (s *running) page(path string) *goquery.Document {
	s.t.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(s.get(path)))
	if err != nil {
		s.t.Fatal(err)
	}
	return doc
}

// texts returns the text of each match on a page, with its spaces made single.
func (s *running) texts(path, selector string) []string {
	s.t.Helper()
	return s.page(path).Find(selector).Map(func(_ int, e *goquery.Selection) string { return strings.Join(strings.Fields(e.Text()), " ") })
}

// all returns the matches on a page and on every next one.
func (s *running) all(path, selector string) (texts []string) {
	s.t.Helper()
	for path != "" {
		doc := s.page(path)
		texts = append(texts, doc.Find(selector).Map(func(_ int, e *goquery.Selection) string { return e.Text() })...)
		path = doc.Find("a[rel=next]").AttrOr("href", "")
	}
	return texts
}

func api[T any](s *running, path string) (result T) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.get("/api/"+path)), &result); err != nil {
		s.t.Fatalf("%s: %v", path, err)
	}
	return result
}
