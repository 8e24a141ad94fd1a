package serve_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

// metricsOf returns each sample, as Prometheus's own parser reads it.
func metricsOf(s *running) map[string]float64 {
	s.t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(s.get("/metrics")))
	if err != nil {
		s.t.Fatal(err)
	}
	samples := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			key := name
			for _, label := range m.GetLabel() {
				key += fmt.Sprintf("{%s=%q}", label.GetName(), label.GetValue())
			}
			if _, twice := samples[key]; twice || m.GetGauge() == nil || family.GetHelp() == "" {
				s.t.Errorf("%s comes twice, is no gauge, or has no help", key)
			}
			samples[key] = m.GetGauge().GetValue()
		}
	}
	return samples
}

func serveDoc(t *testing.T) string {
	t.Helper()
	doc, err := os.ReadFile(testenv.Root(t) + "/docs/serve.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(doc)
}

func TestSyncTargetsAndTheMetrics(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	s := start(t, c)
	assert.Equal(t, "before the crawl", metricsOf(s)[`trawl_state{state="empty"}`], 1)
	c.Crawl(site.URL, "--depth", "1")
	behind, current := t.TempDir()+`/a "潮汐" \ <b>`, t.TempDir()+"/b.jsonl"
	c.Run("sync", c.Dir, "--to", behind)
	c.Crawl()
	c.Run("sync", c.Dir, "--to", current, "--cursor", "nightly")
	c.Advance(time.Hour)

	assert.Equal(t, "the overview", s.texts("/", "#sync .badge"), []string{"1 version behind", "up to date"})
	assert.Equal(t, "the page", s.texts("/sync", "#sync .url"), []string{behind, current + " (cursor nightly)"})
	assert.Equal(t, "the changes", len(s.texts(s.page("/").Find("#sync a").AttrOr("href", ""), ".changes .badge")) >= 2, true)
	got := metricsOf(s)
	for name, want := range map[string]float64{
		`trawl_state{state="done"}`: 1, `trawl_state{state="running"}`: 0, `trawl_urls{status="fetched"}`: 3, "trawl_links": 6,
		fmt.Sprintf("trawl_sync_versions_behind{target=%q}", behind):                 1,
		fmt.Sprintf(`trawl_sync_lag_seconds{target="%s (cursor nightly)"}`, current): 0,
	} {
		if value, there := got[name]; !there || value != want {
			t.Errorf("%s is %v, want %v", name, value, want)
		}
	}
	assert.Equal(t, "the lag is an hour", got[fmt.Sprintf("trawl_sync_lag_seconds{target=%q}", behind)] >= 3600, true)

	doc := serveDoc(t)
	for _, m := range regexp.MustCompile(`# TYPE (\w+)`).FindAllStringSubmatch(s.get("/metrics"), -1) {
		if !strings.Contains(doc, "`"+m[1]+"`") {
			t.Errorf("serve.md lacks %s", m[1])
		}
	}
}
