package nutch_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

// line runs a command line, in which CRAWL stands for the crawl folder.
func line(c *trawltest.Crawl, text string) trawltest.Result {
	return c.Try(strings.Fields(strings.ReplaceAll(text, "CRAWL", c.Dir))...)
}

func refused(t *testing.T, r trawltest.Result, parts ...string) {
	t.Helper()
	assert.Equal(t, "the status after "+r.Stderr, r.Status, 2)
	assert.Contains(t, r.Stderr, parts...)
}

// writeSite writes a nutch-site.xml of name=value pairs to a folder beside the crawl, and returns the folder.
func writeSite(c *trawltest.Crawl, dir string, pairs ...string) string {
	text := "<configuration>\n"
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", name, value)
	}
	return filepath.Dir(c.Write(dir+"/nutch-site.xml", text+"</configuration>\n"))
}

const password = "s3cr/t@:word"

// writers returns an index-writers.xml with a Solr writer and, as in Nutch's stock file, others that are off.
func writers(solrURL string) string {
	return `<writers xmlns="http://lucene.apache.org/nutch">
<writer id="solr_1" class="org.apache.nutch.indexwriter.solr.SolrIndexWriter"><parameters>
  <param name="url" value="` + solrURL + `"/><param name="auth" value="true"/>
  <param name="username" value="ada"/><param name="password" value="` + password + `"/>
</parameters><mapping><remove><field source="segment"/></remove></mapping></writer>
<writer id="csv_1" class="org.apache.nutch.indexwriter.csv.CSVIndexWriter"/>
<writer id="elastic_1" class="org.apache.nutch.indexwriter.elastic.ElasticIndexWriter"/>
</writers>`
}

// solr stands in for a core that wants a password.
type solr struct {
	url     string
	mu      sync.Mutex
	content map[string]string
}

func newSolr(t *testing.T) *solr {
	s := &solr{content: map[string]string{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL + "/solr/nutch"
	return s
}

func (s *solr) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if user, word, _ := r.BasicAuth(); user != "ada" || word != password {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if path.Base(r.URL.Path) != "update" {
		_ = r.ParseForm() // a bad form has no ids
		var docs []string
		for _, id := range r.Form["id"] {
			if _, held := s.content[id]; held {
				docs = append(docs, fmt.Sprintf(`{"id":%q}`, id))
			}
		}
		fmt.Fprintf(w, `{"response":{"numFound":%d,"docs":[%s]}}`, len(s.content), strings.Join(docs, ","))
		return
	}
	body, _ := io.ReadAll(r.Body) // a cut body is bad JSON
	var documents []struct{ ID, Content string }
	var commands struct{ Delete []string }
	if json.Unmarshal(body, &documents) != nil && json.Unmarshal(body, &commands) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	for _, d := range documents {
		s.content[d.ID] = d.Content
	}
	for _, id := range commands.Delete {
		delete(s.content, id)
	}
	fmt.Fprint(w, `{"responseHeader":{"status":0}}`)
}

// pages returns the content of each page by its path.
func (s *solr) pages(origin string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]string{}
	for id, content := range s.content {
		all[strings.TrimPrefix(id, origin)] = content
	}
	return all
}

func (s *solr) paths(origin string) []string { return slices.Sorted(maps.Keys(s.pages(origin))) }
