package cluster

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestCrawlOutlivesItsClient(t *testing.T) {
	t.Parallel()
	const rounds, held = 20, 18
	r, site, c := newRig(t), testsite.New(t), trawltest.New(t)
	for i := range rounds + 5 {
		site.Page(fmt.Sprint("/", i), "A page", fmt.Sprint("/", i+1), "/skip")
	}
	asked, release := make(chan bool, 1), make(chan bool)
	site.Handle(fmt.Sprint("/", held), func(w http.ResponseWriter, _ *http.Request) {
		asked <- true
		<-release
		fmt.Fprintf(w, "<!doctype html><a href=/%d>on</a>", held+1)
	})
	conf := filepath.Dir(c.Write("conf/skip.star", "def filter(url):\n    return not url.endswith('/skip')\n"))
	first := r.start("crawl", site.URL+"/0", "--dir", c.Dir, "--depth", fmt.Sprint(rounds), "--conf", conf, "-D", "fetch.delay=0")
	first.says("no worker is on the task queue")
	first.says("waiting for a worker")
	must(t, os.RemoveAll(conf))
	r.workers(1)
	first.says("round 2: fetched 1 URL")
	must(t, first.Process.Signal(os.Interrupt))
	assert.Contains(t, first.exits(130), "the workers go on")

	until(t, "the crawl has gone on", func() bool { return len(asked) > 0 })
	served, _ := c.Serve()
	until(t, "serve shows the worker's fetch, with no client there", func() bool {
		page := c.Get(served + "/api/queues")
		return strings.Contains(page, `"command":"crawl","stage":"fetch"`) && strings.Contains(page, `"state":"fetching"`)
	})
	assert.Contains(t, c.Get(served+"/metrics"), `trawl_state{state="running"} 1`, fmt.Sprint("trawl_pages ", held))
	second := r.start("crawl", "--dir", c.Dir)
	second.says("attached")
	job := c.Write("job.toml", "url = '"+site.URL+"/0'\nrecords.rows.fields.text = 'p'\n")
	assert.Contains(t, r.start("harvest", job, "--dir", c.Dir).exits(2), "a crawl or another job is running")
	assert.Contains(t, r.local("crawl", "--dir", c.Dir).exits(2), "another command is writing")
	close(release)
	assert.Contains(t, second.exits(0), "round 20: fetched 1 URL", "20 success", "Stopped at --depth")
	assert.Contains(t, c.Get(served), "Stopped at a limit")
	if got := c.SQL("SELECT DISTINCT rule FROM 'crawl/segments/*/outlinks/*.parquet' WHERE to_url LIKE '%/skip'"); len(got) != 1 || !strings.HasPrefix(got[0], "plugin skip:") {
		t.Errorf("the script gave %q", got)
	}
	h := historyOf(t, r, c.Dir)
	if h.Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId() == "" {
		t.Errorf("one history holds all %d events", len(h.Events))
	}
	h.replays(t)
}

func TestHostsGoAtTheirOwnPaceOnWorkers(t *testing.T) {
	t.Parallel()
	r, web, c := newRig(t), newSynthetic(t, 4, 20), trawltest.New(t)
	seeds := c.Write("seeds.txt", web.seeds())
	c.Crawl("--seeds", seeds, byLevels)
	web.keptDelay(t, 0)

	r.workers(2)
	dir, conf := filepath.Join(t.TempDir(), "crawl"), c.Write("conf/trawl.toml", "[hosts.\"127.0.9.1\"]\ndelay = \"400ms\"\n")
	r.start("crawl", "--dir", dir, "--seeds", seeds, "--conf", filepath.Dir(conf), "-D", "fetch.delay=20ms", "--partitions", "2", "--strict").exits(0)
	web.keptDelay(t, 20*time.Millisecond)
	samePages(t, c, dir)
	if got := c.SQL("SELECT count(linked_from) > 0 FROM '" + dir + "/segments/*/crawl_fetch/*.parquet'"); got[0] != "true" {
		t.Error("no worker followed a link")
	}
}

func TestHarvestWithALogin(t *testing.T) {
	t.Parallel()
	const token = "t0ken-of-the-workers"
	r, site, c := newRig(t), testsite.New(t), trawltest.New(t)
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		if q.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		} else if fmt.Fprint(w, "<!doctype html><meta charset=utf-8>"); q.FormValue("page") < "4" {
			fmt.Fprintf(w, "<p><b>%s%s</b>", q.FormValue("q"), q.FormValue("page"))
		}
	}))
	bare := *r
	r.env = append(slices.Clone(r.env), "TOKEN="+token)
	r.workers(2)
	c.Write("keywords.txt", "红楼梦\ntea\n")
	job := c.Write("job.toml", "url = '"+site.URL+"/find?q={keyword}&page={page}'\nkeywords = 'keywords.txt'\nsink = 'sqlite:rows.db'\n"+
		"paging.first = 1\n[records.rows]\neach = 'p'\nkey = ['name']\nfields.name = 'b'\n")
	args := []string{"harvest", job, "--dir", c.Dir, "-D", "fetch.delay=0", "-D", `hosts."127.0.0.1".login=bearer`, "-D", `hosts."127.0.0.1".token=${env:TOKEN}`}
	assert.Contains(t, bare.start(args...).exits(0), "Harvested 6 records from 8 pages", "2 of 2 finished", "6 rows written")
	if got := c.SQL("SELECT string_agg(name ORDER BY name) FROM 'crawl/segments/*/records/rows/*.parquet'"); got[0] != "tea1,tea2,tea3,红楼梦1,红楼梦2,红楼梦3" {
		t.Errorf("got %q", got)
	}
	if payloads := historyOf(t, r, c.Dir).payloads(t); strings.Contains(payloads, token) || strings.Contains(payloads, "tea") {
		t.Errorf("payloads: %s", payloads)
	}
	assert.Contains(t, bare.start(args...).exits(0), "Nothing is left to harvest")
	assert.Contains(t, bare.start(append(args, "--refresh", "--keyword", "tea")...).exits(0), "Harvested 3 records")
}

func TestMistakes(t *testing.T) {
	t.Parallel()
	r, site, c := newRig(t), testsite.New(t), trawltest.New(t)
	r.workers(1)
	for want, p := range map[string]*process{
		"--cancel is for a cluster":          r.local("crawl", "--cancel"),
		"takes the server's host and port":   r.local("worker", "--temporal", "http://"+r.address),
		"cannot reach Temporal":              r.local("worker", "--temporal", strings.TrimPrefix(site.URL, "http://")),
		`has no namespace "nowhere"`:         r.start("worker", "--namespace", "nowhere"),
		"takes its settings from each crawl": r.start("worker", "-D", "fetch.delay=0"),
		"takes a name in ASCII":              r.local("worker", "--temporal", r.address, "--task-queue", "队列"),
		"is not a folder":                    r.start("worker", "--conf", "nowhere"),
		"names no bucket":                    r.start("crawl", site.URL, "--dir", "s3:/bucket/crawl"),
		"holds no crawl":                     r.start("crawl"),
		"seeds.txt does not exist":           r.start("crawl", "--seeds", "seeds.txt"),
		"at least 2s":                        r.start("crawl", site.URL, "--worker-timeout", "1s"),
		"looks like a secret":                r.start("crawl", site.URL, "-D", "hosts.a.test.headers.X-Api-Key=k"),
		"no seed could be fetched":           r.start("crawl", site.URL, "--dir", c.Dir, "-D", "fetch.delay=0"),
		"NOT_SET is not set":                 r.start("crawl", site.URL, "-D", "hosts.a.test.login=bearer", "-D", "hosts.a.test.token=${env:NOT_SET}"),
	} {
		assert.Contains(t, p.exits(2), want)
	}
}

func TestTLSKeyAndNamespace(t *testing.T) {
	t.Parallel()
	const key = "k3y-for-temporal"
	r, site, c := newRig(t), testsite.New(t), trawltest.New(t)
	site.Page("/", "Home")
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.address})
	plain := &http.Transport{Protocols: new(http.Protocols)}
	plain.Protocols.SetUnencryptedHTTP2(true)
	behind.Transport, behind.ErrorHandler = plain, func(http.ResponseWriter, *http.Request, error) {}
	gate := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		if q.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		behind.ServeHTTP(w, q)
	}))
	gate.EnableHTTP2 = true
	gate.StartTLS()
	t.Cleanup(gate.Close)
	direct := *r
	authority := c.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gate.Certificate().Raw})))
	r.address = gate.Listener.Addr().String()
	r.env = append(r.env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+authority, "TEMPORAL_NAMESPACE="+testenv.OtherNamespace, "TEMPORAL_API_KEY=wr0ng")
	if said := r.start("worker").exits(2); !strings.Contains(said, "TEMPORAL_API_KEY") || strings.Contains(said, "wr0ng") {
		t.Errorf("with a wrong key: %s", said)
	}
	r.env = append(r.env, "TEMPORAL_API_KEY="+key)
	r.workers(1)
	assert.Contains(t, r.start("crawl", site.URL, "--dir", c.Dir, "-D", "fetch.delay=0").exits(0), "1 success")
	direct.namespace = testenv.OtherNamespace
	historyOf(t, &direct, c.Dir).replays(t)
}
