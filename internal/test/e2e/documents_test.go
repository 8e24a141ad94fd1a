package e2e

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const officeFiles = "../../content/document/office/testdata/"

func officeFile(t *testing.T, name string) string {
	t.Helper()
	body, err := os.ReadFile(officeFiles + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

// exportedMarkdown returns the files of a Markdown export by the last part of their URL.
func exportedMarkdown(t *testing.T, c *trawltest.Crawl) map[string]string {
	dir := t.TempDir() + "/notes"
	c.Run("export", c.Dir, "pages", "--format", "markdown", "--to", dir)
	address := regexp.MustCompile(`(?m)^url: "?([^"\n]+)`)
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		if match := address.FindSubmatch(text); match != nil {
			files[path.Base(string(match[1]))] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// tableOf returns the rows of the Markdown tables in a text, without padding and emphasis.
func tableOf(markdown string) (rows []string) {
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "|") && strings.Trim(line, "|-: \n") != "" {
			rows = append(rows, strings.NewReplacer(" ", "", "*", "", "\n", "").Replace(line))
		}
	}
	return rows
}

func TestOneDocumentInEachFormatGivesTheSameWordsAndTable(t *testing.T) {
	const (
		link  = "https://almanac.example/tides?year=2020&port=7"
		words = "Springs and neaps Spring tides follow the full moon as the almanac says 大潮出现在满月之后 Check the gauge Note the wind swell " +
			"Heights Port Metres Share Day Dover 6.7 12.25% 2020-03-11 青岛 4.1 7.75% 2020-03-12"
	)
	table := []string{"|Port|Metres|Share|Day|", "|Dover|6.7|12.25%|2020-03-11|", "|青岛|4.1|7.75%|2020-03-12|"}
	names := strings.Fields(`tides.md pandoc-tides.docx pandoc-tides.odt pandoc-tides.pptx pandoc-tides.epub libreoffice-tides.docx
		libreoffice-tides.xlsx libreoffice-tides.pptx libreoffice-tides.odt libreoffice-tides.ods libreoffice-tides.odp libreoffice-tides.epub`)
	site := testsite.New(t)
	site.Page("/", "Documents", names...)
	for _, name := range names {
		site.File("/"+name, "application/octet-stream", officeFile(t, name))
	}
	c := trawltest.New(t)
	if summary := c.Crawl(site.URL + "/"); strings.Contains(summary, "without text") || strings.Contains(summary, "errors") {
		t.Error(summary)
	}
	exported := exportedMarkdown(t, c)
	word := regexp.MustCompile(`[\pL\d]+(?:[.-]\d+)*%?`)
	// byName takes a query for a URL and one value.
	byName := func(query string) map[string][]string {
		values := map[string][]string{}
		for _, row := range c.SQL(query) {
			url, value, _ := strings.Cut(row, "|")
			values[path.Base(url)] = append(values[path.Base(url)], value)
		}
		return values
	}
	properties := byName("SELECT url, concat_ws('|', kind, title, author, published::DATE) FROM 'crawl/segments/*/parse_data/*.parquet'")
	links := byName("SELECT from_url, to_url FROM 'crawl/segments/*/outlinks/*.parquet'")
	texts := map[string]string{}
	for line := range strings.Lines(c.Run("export", c.Dir, "pages")) {
		var page struct {
			URL      string `json:"url"`
			MainText string `json:"main_text"`
		}
		if err := json.Unmarshal([]byte(line), &page); err != nil {
			t.Fatal(err)
		}
		texts[path.Base(page.URL)] = page.MainText
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			kind := strings.Replace(path.Ext(name)[1:], "md", "markdown", 1)
			assert.Equal(t, "properties", properties[name], []string{kind + "|Tides of the estuary|Harbour Office|2020-03-14"})
			assert.Equal(t, "links", links[name], []string{link})

			// Each format has its own title page.
			body := texts[name][max(strings.Index(texts[name], "Springs"), 0):]
			assert.Equal(t, "words", strings.Join(word.FindAllString(body, -1), " "), words)
			assert.Equal(t, "table", tableOf(exported[name]), table)
		})
	}
}

func TestSummariesCountTheDocumentsWithoutText(t *testing.T) {
	good := officeFile(t, "pandoc-tides.docx")
	files := map[string]string{
		"good.docx": good, "cut.docx": good[:3000], "cut-later.docx": good[:4000], "copy-of-cut.docx": good[:3000],
		"locked.odt": officeFile(t, "encrypted.odt"), "old.doc": officeFile(t, "libreoffice-tides.doc"),
	}
	site := testsite.New(t)
	site.Page("/", "Documents", append(slices.Collect(maps.Keys(files)), "letter")...)
	site.File("/letter", "application/rtf", `{\rtf1 Dear}`)
	for name, body := range files {
		site.File("/"+name, "application/octet-stream", body)
	}
	type summary struct {
		NoText map[string]int `json:"no_text"`
	}
	want := summary{map[string]int{"docx": 3, "odt": 1, "doc": 1, "application/rtf": 1}}
	const line = "documents without text: 3 docx, 1 application/rtf, 1 doc, 1 odt"

	c := trawltest.New(t)
	assert.Contains(t, c.Crawl(site.URL+"/"), line, "3 cannot read the DOCX")
	other := trawltest.New(t)
	assert.Equal(t, "crawl", trawltest.JSON[summary](other, "crawl", "--dir", other.Dir, site.URL+"/"), want)

	segment := filepath.Join(c.Segments, c.SQL("SELECT segment FROM 'crawl/segments/*/parse_data/*.parquet' WHERE kind = 'odt'")[0])
	assert.Contains(t, c.Run("parse", "--force", segment), line)
	assert.Equal(t, "parse", trawltest.JSON[summary](c, "parse", "--force", segment), want)

	// Files that give no text are alike only if their bytes are.
	other.Run("dedup", other.Dir)
	assert.Equal(t, "duplicates", other.SQL("SELECT count(*) FROM 'crawl/crawldb/current/*.parquet' WHERE duplicate_of IS NOT NULL"), []string{"1"})
}
