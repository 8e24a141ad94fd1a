package export_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/trawl/internal/export"
	"example.com/trawl/internal/stage/inject"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestWorkbookAndJSONArray(t *testing.T) {
	site, c, dir := testsite.New(t), trawltest.New(t), t.TempDir()
	site.Page("/", "home", "/long")
	site.File("/long", "text/plain", strings.Repeat("many words\n", 4000))
	c.Crawl(site.URL + "/")
	for _, table := range []string{"urls", "pages", "links", "changes"} {
		book := trawltest.JSON[export.Report](c, "export", c.Dir, table, "--to", filepath.Join(dir, table+".xlsx"))
		c.Run("export", c.Dir, table, "--to", filepath.Join(dir, "rows.json"))
		var rows []json.RawMessage
		err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "rows.json"))), &rows)
		if err != nil || len(rows) == 0 || len(rows) != book.Rows || (book.CutCells > 0) != (table == "pages") {
			t.Errorf("%s: %d rows as JSON, %v; as a workbook, %+v", table, len(rows), err, book)
		}
	}
	seeds := trawltest.JSON[inject.Report](c, "inject", filepath.Join(dir, "db"), filepath.Join(dir, "links.xlsx"), "--column", "to url")
	if seeds.Added != 1 {
		t.Errorf("the workbook as seeds: %+v", seeds)
	}
}
