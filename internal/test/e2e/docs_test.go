package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// docs lists the pages whose examples run, and whether each starts from a
// finished ./crawl of the demo site, from a running example shop, from a copy of
// the demo site that is served out of ./site, or from an empty folder.
//
// A page's blocks run in order in one bash -e, with https://example.com standing
// for the demo site and with pacing off:
//
//   - sh must succeed
//   - sql must succeed in DuckDB
//   - toml and xml must be accepted as trawl.toml and regex-normalize.xml
//   - json must have the keys of what the sh block before it printed
//   - "text output" must be lines that the sh block before it printed, in that
//     order, times and durations aside
//
// Any other label, such as "sh repository", is not run here.
var docs = map[string]struct{ crawled, shop, ownSite bool }{
	"README.md":            {},
	"docs/tutorial.md":     {ownSite: true},
	"docs/commands.md":     {},
	"docs/harvest.md":      {shop: true},
	"docs/learn.md":        {shop: true},
	"docs/settings.md":     {},
	"docs/nutch.md":        {},
	"docs/logins.md":       {},
	"docs/main-content.md": {},
	"docs/rendering.md":    {},
	"docs/topics.md":       {},
	"docs/freshness.md":    {},
	"docs/plugins.md":      {},
	"docs/patterns.md":     {},
	"docs/changes.md":      {crawled: true},
	"docs/format.md":       {crawled: true},
	"docs/inspecting.md":   {crawled: true},
	"docs/audit.md":        {},
	"docs/repair.md":       {crawled: true},
	"docs/duplicates.md":   {crawled: true},
	"docs/disk-space.md":   {crawled: true},
	"docs/politeness.md":   {crawled: true},
	"docs/urls.md":         {crawled: true},
	"docs/serve.md":        {crawled: true},
	"docs/search.md":       {crawled: true},
	"docs/sync.md":         {crawled: true},
	"docs/export.md":       {crawled: true},
}

var fence = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func TestDocExamples(t *testing.T) {
	t.Parallel()
	for name, doc := range docs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, c := demoSite(t), trawltest.New(t)
			if doc.crawled {
				c.Crawl(site.URL)
			}
			page := strings.ReplaceAll(source(t, name), "https://example.com", site.URL)
			if doc.shop {
				page = strings.ReplaceAll(page, "http://127.0.0.1:8210", exampleShop(t, c))
			}
			if doc.ownSite {
				page = strings.ReplaceAll(page, "http://127.0.0.1:8000", editableSite(t, c).URL)
			}
			script, shown := translate(page, t.TempDir())
			if script == "" {
				t.Fatal("the page has no example")
			}
			for word, program := range map[string]string{"duckdb": "duckdb", "render.mode": "chromium", "wget": "wget"} {
				if strings.Contains(script, word) {
					testenv.Program(t, program)
				}
			}
			sh := newShell(t, c, programs(t))
			sh.env = append(sh.env, "TRAWL_CONF="+filepath.Dir(c.Write("unpaced/trawl.toml", "fetch.delay = \"0\"\n")))
			sh.run("set -x\n" + script)
			checkShown(t, shown)
		})
	}
}

// checkShown compares what the examples printed, by the files that hold it, with what the page shows.
func checkShown(t *testing.T, shown map[string]shownOutput) {
	t.Helper()
	for file, want := range shown {
		got, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if want.label == "json" {
			assert.Equal(t, "keys of "+string(got), jsonKeys(t, string(got)), jsonKeys(t, want.text))
		} else {
			hasLines(t, string(got), want.text)
		}
	}
}

// editableSite copies the demo site to ./site, beside the crawl, and serves it from there.
func editableSite(t *testing.T, c *trawltest.Crawl) *testsite.Site {
	dir := filepath.Join(filepath.Dir(c.Dir), "site")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples/demo/site"))); err != nil {
		t.Fatal(err)
	}
	// Last-Modified counts whole seconds, so an edit must not fall in the second of the copy.
	earlier := time.Now().Add(-time.Hour)
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, earlier, earlier)
	})
	if err != nil {
		t.Fatal(err)
	}
	site := testsite.New(t)
	site.Otherwise(http.FileServer(http.Dir(dir)))
	return site
}

// exampleShop starts examples/shop, copies its job to the same path beside the crawl, and returns its origin.
func exampleShop(t *testing.T, c *trawltest.Crawl) (origin string) {
	program := filepath.Join(t.TempDir(), "shop")
	if out, err := exec.Command("go", "build", "-o", program, "example.com/trawl/examples/shop").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program, "-addr", "127.0.0.1:0")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
		_, err = fmt.Fscanln(stdout, &origin)
	}
	if err != nil {
		t.Fatal(err)
	}
	job := source(t, "examples/shop/books.toml")
	c.Write("examples/shop/books.toml", strings.Replace(job, "http://127.0.0.1:8210", origin, 1))
	c.Write("examples/shop/keywords.txt", source(t, "examples/shop/keywords.txt"))
	return origin
}

// shownOutput is a block that shows what a command prints.
type shownOutput struct{ label, text string }

// translate turns a page into a script that writes each block's output to a file
// in dir, and returns what the page shows for some of those files.
func translate(page, dir string) (script string, shown map[string]shownOutput) {
	shown = map[string]shownOutput{}
	var output string
	for i, block := range fence.FindAllStringSubmatch(page, -1) {
		label, text, before := block[1], block[2], output
		output = ""
		switch {
		case label == "sh":
			output = filepath.Join(dir, fmt.Sprint(i))
			script += fmt.Sprintf("{\n%s} > '%s'\n", text, output)
		case label == "sql":
			script += "duckdb -bail <<'END'\n" + text + "END\n"
		case label == "toml" || label == "xml":
			file := map[string]string{"toml": "trawl.toml", "xml": "regex-normalize.xml"}[label]
			script += fmt.Sprintf("conf=$(mktemp -d '%s/XXXX'); cat > $conf/%s <<'END'\n%sEND\n", dir, file, text) +
				"echo http://example.test/ | trawl inject $conf/db - --conf $conf\n"
		case label == "json" && before != "", label == "text output":
			shown[before] = shownOutput{label, text}
		}
	}
	return script, shown
}

var timeOrDuration = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z|\b(\d+(\.\d+)?(ms|[dhms]))+\b`)

// hasLines checks that got has each line of want, in order, with any times and durations.
func hasLines(t *testing.T, got, want string) {
	t.Helper()
	rest := slices.Collect(strings.Lines(timeOrDuration.ReplaceAllString(got, "TIME")))
	for line := range strings.Lines(timeOrDuration.ReplaceAllString(want, "TIME")) {
		i := slices.Index(rest, line)
		if i < 0 {
			t.Errorf("the page shows %q, but the command printed:\n%s", line, got)
			return
		}
		rest = rest[i+1:]
	}
}

func jsonKeys(t *testing.T, text string) []string {
	t.Helper()
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return keys(object)
}

// The commands that README.md gives for the repository have tests of their own.
func TestReadmeRepositoryCommands(t *testing.T) {
	var commands []string
	for _, block := range fence.FindAllStringSubmatch(source(t, "README.md"), -1) {
		for line := range strings.Lines(block[2]) {
			if command, _, _ := strings.Cut(line, "#"); block[1] == "sh repository" {
				commands = append(commands, strings.TrimSpace(command))
			}
		}
	}
	assert.Equal(t, "commands", commands, []string{"make demo", "make test", "go install ./cmd/trawl", "make", "make dist"})
}

// docPages returns the README and every page under docs, by their paths from the root.
func docPages(t *testing.T) []string {
	t.Helper()
	pages, err := fs.Glob(os.DirFS(testenv.Root(t)), "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no page under docs: %v", err)
	}
	return append(pages, "README.md")
}

// anchors returns the fragments that GitHub gives to the headings of a page.
func anchors(page string) []string {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\pL\pN _-]`)
	var all []string
	for _, m := range heading.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(m[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	code, relativeLink := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`\]\(([^:)]+)\)`)
	for _, page := range docPages(t) {
		prose := code.ReplaceAllString(fence.ReplaceAllString(source(t, page), ""), "")
		for _, m := range relativeLink.FindAllStringSubmatch(prose, -1) {
			file, anchor, hasAnchor := strings.Cut(m[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
				t.Errorf("%s links to %s, which is missing", page, m[1])
			} else if hasAnchor && !slices.Contains(anchors(source(t, target)), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, m[1], target)
			}
		}
	}
}

func TestDocIndexListsEveryPage(t *testing.T) {
	index := source(t, "docs/README.md")
	for _, page := range docPages(t) {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(index, "]("+name+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}

func TestDocsNameCodeThatExists(t *testing.T) {
	path := regexp.MustCompile("`(internal/[\\w./]+|\\w+/\\w+\\.go)`")
	for _, page := range docPages(t) {
		for _, m := range path.FindAllStringSubmatch(source(t, page), -1) {
			if _, err := os.Stat(filepath.Join(testenv.Root(t), m[1])); err != nil {
				t.Errorf("%s names %s, which is missing", page, m[1])
			}
		}
	}
}

func TestArchitectureNamesEveryInternalFolder(t *testing.T) {
	folders, err := os.ReadDir(filepath.Join(testenv.Root(t), "internal"))
	if err != nil {
		t.Fatal(err)
	}
	_, tree, _ := strings.Cut(source(t, "docs/architecture.md"), "\n## The tree\n")
	tree, _, _ = strings.Cut(tree, "\n## ")
	for _, folder := range folders {
		if folder.IsDir() && !strings.Contains(tree, "`"+folder.Name()+"`") {
			t.Errorf("the tree in docs/architecture.md lacks internal/%s", folder.Name())
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	sections, flag := strings.Split(source(t, "docs/commands.md"), "\n## "), regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+) `)
	common := sections[1]
	for _, name := range []string{"inject", "generate", "fetch", "parse", "updatedb", "linkdb", "resume", "crawl", "init"} {
		i := slices.IndexFunc(sections, func(s string) bool { return strings.HasPrefix(s, name+"\n") })
		flags := flag.FindAllStringSubmatch(trawltest.New(t).Run(name, "--help"), -1)
		if i < 0 || len(flags) == 0 {
			t.Fatalf("%s has no section, or no flags", name)
		}
		for _, m := range flags {
			if !strings.Contains(common+sections[i], "`"+m[1]) {
				t.Errorf("%s %s is not in docs/commands.md", name, m[1])
			}
		}
	}
}
