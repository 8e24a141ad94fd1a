package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestDuckDBReadsEveryTable(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private")
	site.File("/", "text/html", "<html lang=fr><meta charset=windows-1252><title>Caf\xe9</title>"+
		`<meta property="article:published_time" content="2026-01-02T03:04:05Z"><link rel=canonical href="/">`+
		`<p>Menu <a href="/gone">Old</a> <a href="/private">Staff</a> <a href="mailto:a@example.test">Mail</a>`)
	c := trawltest.New(t)
	inject(c, site.URL+"/\tteam=blue")
	c.Crawl()

	// The last segment has no page, so its tables of pages have no rows.
	const stamp = ", segment VARCHAR, fetched_at TIMESTAMPTZ"
	for folder, columns := range map[string]string{
		"crawldb/current": "url VARCHAR, host VARCHAR, status VARCHAR, depth INTEGER, score DOUBLE, next_fetch TIMESTAMPTZ, " +
			"last_fetch TIMESTAMPTZ, last_change TIMESTAMPTZ, interval_s BIGINT, retries INTEGER, http_status INTEGER, " +
			"signature VARCHAR, via VARCHAR, segment VARCHAR, metadata MAP",
		"segments/*/crawl_generate": "url VARCHAR, partition INTEGER",
		"segments/*/crawl_fetch": "url VARCHAR, outcome VARCHAR, http_status INTEGER, fetched_at TIMESTAMPTZ, elapsed_ms BIGINT, " +
			"location VARCHAR, error VARCHAR, headers MAP",
		"segments/*/content": "url VARCHAR, content_type VARCHAR, body BLOB, truncated BOOLEAN" + stamp,
		"segments/*/parse_data": "url VARCHAR, title VARCHAR, charset VARCHAR, lang VARCHAR, published TIMESTAMPTZ, " +
			"canonical VARCHAR, signature VARCHAR, relevance DOUBLE, error VARCHAR" + stamp,
		"segments/*/parse_text": "url VARCHAR, text VARCHAR" + stamp,
		"segments/*/outlinks":   "from_url VARCHAR, to_url VARCHAR, anchor VARCHAR, rejected VARCHAR",
		"linkdb/current":        "to_url VARCHAR, from_url VARCHAR, anchor VARCHAR",
	} {
		dirs, _ := filepath.Glob(filepath.Join(c.Dir, folder))
		assert.Equal(t, "folders of "+folder, len(dirs), 1+strings.Count(folder, "*"))
		for _, dir := range dirs {
			if _, err := os.Stat(filepath.Join(dir, "_SUCCESS")); err != nil {
				t.Error(err)
			}
			have := c.SQL(fmt.Sprintf("SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM '%s/*.parquet')", dir))
			spell := strings.NewReplacer("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE", "MAP", "MAP(VARCHAR, VARCHAR)")
			for column := range strings.SplitSeq(columns, ", ") {
				if !slices.Contains(have, spell.Replace(column)) {
					t.Errorf("%s lacks %s; it has %q", dir, column, have)
				}
			}
		}
	}

	for _, tc := range []struct{ columns, folder, want string }{
		{
			"url, host, status, depth, score, interval_s, http_status, via, metadata['team'], last_fetch IS NULL, next_fetch > now()", "crawldb/current",
			"/|127.0.0.1|fetched|0|1.0|86400|200|NULL|blue|false|true; /gone|127.0.0.1|gone|1|0.5|2592000|404|/|NULL|false|true; " +
				"/private|127.0.0.1|denied|1|0.5|2592000|NULL|/|NULL|true|true",
		},
		{"url, partition", "segments/*/crawl_generate", "/|0; /gone|0; /private|0"},
		{
			"url, outcome, http_status, location, headers['content-type'], fetched_at BETWEEN now() - INTERVAL 1 HOUR AND now()", "segments/*/crawl_fetch",
			"/|success|200|NULL|text/html|true; /gone|gone|404|NULL|text/plain; charset=utf-8|true; /private|denied|NULL|NULL|NULL|true",
		},
		{"url, content_type, body[50:52], truncated", "segments/*/content", `/|text/html|af\xE9|false`},
		{"url, title, charset, lang, published = '2026-01-02 03:04:05+00', canonical, relevance, error", "segments/*/parse_data", "/|Café|windows-1252|fr|true|/|NULL|NULL"},
		{"url, text", "segments/*/parse_text", "/|Menu Old Staff Mail"},
		{"from_url, to_url, anchor, rejected", "segments/*/outlinks", "/|/gone|Old|NULL; /|/private|Staff|NULL; /|mailto:a@example.test|Mail|scheme"},
		{"to_url, from_url, anchor", "linkdb/current", "/gone|/|Old; /private|/|Staff"},
	} {
		rows := c.SQL(fmt.Sprintf("SELECT %s FROM 'crawl/%s/*.parquet' ORDER BY ALL", tc.columns, tc.folder))
		assert.Equal(t, tc.folder, strings.ReplaceAll(strings.Join(rows, "; "), site.URL, ""), tc.want)
	}
}
