package status_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func stateOf(c *trawltest.Crawl) status.State {
	return trawltest.JSON[status.Status](c, "status", c.Dir).State
}

func TestACommandOnAnotherMachineIsStoppedOnceItFallsSilent(t *testing.T) {
	c := trawltest.New(t)
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", "http://site.test/"))
	now := time.Now()
	c.Write("crawl/.scratch/gc.x.alive", fmt.Sprintf(
		`{"command": "gc", "go_on": ["gc", "{DIR}", "--keep", "9d"],
		"machine": "far", "pid": 1, "space": "far", "updated": %q, "expires": %q}`,
		now.Format(time.RFC3339), now.Add(time.Hour).Format(time.RFC3339)))
	c.Write("crawl/.scratch/rank.x.alive", "") // as after a power cut
	if s := stateOf(c); s.Name != status.Running || s.Detail != "trawl gc is at work (process 1 on far)" {
		t.Errorf("while it is heard from: %+v", s)
	}
	c.Advance(time.Hour)
	c.Run("gc", c.Dir, "--dry-run")
	if s := stateOf(c); s.Name != status.Stopped || s.GoOn != "trawl gc "+c.Dir+" --keep 9d" {
		t.Errorf("once it is silent: %+v", s)
	}
	c.Run("gc", c.Dir, "--keep", "9d")
	if s := stateOf(c); s.Name != status.StillDue {
		t.Errorf("once it has been run again: %+v", s)
	}
}

func TestAnInterruptedHarvestGoesOnAsAHarvest(t *testing.T) {
	c, site := trawltest.New(t), testsite.New(t)
	ctx, interrupt := context.WithCancel(t.Context())
	site.Handle("/find?q=a", func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	job := c.Write("job.toml", "url = '"+site.URL+"/find?q={keyword}'\nkeywords = ['a']\nrecords.rows.fields.text = 'p'\n")
	c.TryContext(ctx, "harvest", job, "--dir", c.Dir, "--refresh", "--json", "-D", "hosts.site.test.headers.Authorization=sesame")
	harvest := "trawl harvest " + job + " --dir " + c.Dir
	s := stateOf(c)
	if !strings.HasPrefix(s.GoOn, harvest+" -D ") || strings.Contains(s.GoOn, "sesame") || strings.Contains(s.GoOn, "--refresh") {
		t.Errorf("with its sign: %+v", s)
	}
	if err := os.RemoveAll(c.Dir + "/.scratch"); err != nil {
		t.Fatal(err)
	}
	if s := stateOf(c); s.Name != status.Stopped || s.GoOn != harvest {
		t.Errorf("without its sign: %+v", s)
	}
	site.Status("/find?q=a", http.StatusInternalServerError)
	c.Try("harvest", job, "--dir", c.Dir)
	if s := stateOf(c); s.Name != status.Stopped || s.GoOn != harvest {
		t.Errorf("with a keyword left: %+v", s)
	}
	site.Page("/find?q=a", "a record")
	c.Advance(time.Hour)
	c.Run("harvest", job, "--dir", c.Dir)
	if _, err := os.Stat(c.Dir + "/.scratch"); stateOf(c).Name != status.Done || err == nil {
		t.Errorf("at the end: %+v, and of its sign: %v", stateOf(c), err)
	}
}
