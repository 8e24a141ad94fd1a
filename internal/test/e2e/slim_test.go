package e2e

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/trawl/internal/app"
	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const howToGetFull = "for the full one, run make, or go install without -tags slim"

func slimCrawl(t *testing.T) *trawltest.Crawl {
	c := trawltest.New(t)
	c.Program = app.Slim().Command
	return c
}

func TestSlimBuildLeavesOutTheHeavyModules(t *testing.T) {
	t.Parallel()
	heavy := []string{"go.temporal.io", "jackc/pgx", "modernc.org/sqlite", "blevesearch/bleve", "go-pdfium", "wazero", "chromedp", "excelize", "go-sql-driver"}
	for _, tags := range []string{"", "slim"} {
		out, err := exec.Command(testenv.Program(t, "go"), "list", "-buildvcs=false", "-deps", "-tags="+tags, "example.com/trawl/cmd/trawl").Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range heavy {
			assert.Equal(t, "-tags="+tags+" links "+module, strings.Contains(string(out), module), tags == "")
		}
	}
}

func TestSlimBuildRefusesWhatItLacks(t *testing.T) {
	t.Parallel()
	site, c := star(t, 1), slimCrawl(t)
	c.Crawl(site.URL)
	requests := len(site.Log())
	const records = "[records.pages.fields]\ntitle = 'title'\n"
	sinkJob := c.Write("sink.toml", "url = '"+site.URL+"'\nsink = 'postgres://u:secret@127.0.0.1:1/d'\n"+records)
	queryJob := c.Write("query.toml", "url = '"+site.URL+"?q={keyword}'\nkeywords = {database = 'sqlite:k.db', query = 'SELECT 1'}\n"+records)
	login := c.Write("login/trawl.toml", "[hosts.'127.0.0.1']\nlogin = 'browser'\nlogin_url = '"+site.URL+"/in'\nuser = 'ann'\npassword = '${env:WORD}'\n")
	c.World.Getenv = func(name string) string { return map[string]string{"WORD": "secret"}[name] }
	fresh := filepath.Join(t.TempDir(), "fresh")
	for _, test := range []struct {
		part string
		args []string
	}{
		{"cluster", []string{"worker", "--temporal", "127.0.0.1:1"}},
		{"cluster", []string{"crawl", site.URL, "--dir", fresh, "--temporal", "127.0.0.1:1"}},
		{"cluster", []string{"harvest", sinkJob, "--dir", fresh, "--cancel"}},
		{"search", []string{"index", c.Dir, "--rebuild"}},
		{"search", []string{"search", c.Dir, "front", "-page"}},
		{"search", []string{"crawl", site.URL, "--dir", fresh, "--index"}},
		{"the browser", []string{"crawl", site.URL, "--dir", fresh, "-D", "render.mode=auto"}},
		{"the browser", []string{"crawl", site.URL, "--dir", fresh, "--conf", filepath.Dir(login)}},
		{"the library for .xlsx", []string{"export", c.Dir, "urls", "--to", fresh + ".xlsx"}},
		{"drivers", []string{"harvest", sinkJob, "--dir", fresh}},
		{"drivers", []string{"harvest", queryJob, "--dir", fresh}},
	} {
		r := c.Try(test.args...)
		assert.Equal(t, strings.Join(test.args, " "), r.Status, 2)
		assert.Contains(t, r.Stderr, "slim build of Trawl, without "+test.part, howToGetFull)
		assert.Equal(t, "a password is shown", strings.Contains(r.Stderr, "secret"), false)
	}
	assert.Equal(t, "requests", len(site.Log()), requests)
	if _, err := os.Stat(fresh); err == nil {
		t.Error("a refused command made its crawl folder")
	}
	assert.Contains(t, c.Run("--version"), "slim build")
	assert.Equal(t, "trawl plugins lists pdf or sql", regexp.MustCompile(`pdf|sql`).MatchString(c.Run("plugins", c.Dir)), false)
}

func TestSlimBuildKnowsEveryCommandAndFlagOfTheFullOne(t *testing.T) {
	t.Parallel()
	sh := newShell(t, trawltest.New(t), programs(t))
	slim := app.Slim().Command(&cli.App{Console: new(cli.Console)})
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(sh.run("trawl --help"), -1)
	assert.Equal(t, "the help lists the commands", len(commands) > 20, true)
	for _, name := range commands {
		if name[1] == "help" || name[1] == "completion" { // cobra adds them when it runs
			continue
		}
		cmd, _, err := slim.Find(name[1:])
		if err != nil || cmd == slim {
			t.Fatalf("the slim build does not know the command %s", name[1])
		}
		own, _, _ := strings.Cut(sh.run("trawl help "+name[1]), "Global Flags:")
		for _, flag := range regexp.MustCompile(`(?m)^      --([a-z-]+)`).FindAllStringSubmatch(own, -1) {
			if !cmd.DisableFlagParsing && !cmd.FParseErrWhitelist.UnknownFlags && cmd.Flag(flag[1]) == nil {
				t.Errorf("the slim build does not know %s --%s", name[1], flag[1])
			}
		}
	}
}

func TestSlimBuildStoresPDFsForTheFullOneToRead(t *testing.T) {
	t.Parallel()
	const file = "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n" +
		"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R" +
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n" +
		"4 0 obj <</Length 35>> stream\nBT /F 12 Tf 20 200 Td (Tides) Tj ET\nendstream endobj\ntrailer <</Root 1 0 R>>"
	site, c := testsite.New(t), slimCrawl(t)
	site.Page("/", "front", "/a.pdf", "/b.pdf")
	site.File("/a.pdf", "application/pdf", file)
	site.File("/b.pdf", "application/pdf", file)
	r := c.Try("crawl", site.URL, "--dir", c.Dir)
	assert.Equal(t, "exit status", r.Status, 0)
	assert.Equal(t, "notes", strings.Count(r.Stderr, "PDF files are left unread"), 1)
	assert.Contains(t, r.Stderr, howToGetFull)
	assert.Equal(t, "errors", c.SQL(`SELECT count(*) FROM 'crawl/segments/*/parse_data/*.parquet' WHERE error LIKE '%slim build%'`), []string{"2"})

	c.Program = full.Command
	c.Run("parse", "--force", filepath.Join(c.Segments, c.Records()[site.URL+"/a.pdf"].Segment))
	c.Run("resume", c.Dir)
	assert.Equal(t, "texts", strings.Count(c.Run("export", c.Dir, "pages", "--format", "jsonl"), `"text":"Tides"`), 2)
}

func TestSlimBuildServesACrawlWithoutSearch(t *testing.T) {
	t.Parallel()
	c := slimCrawl(t)
	c.Crawl(star(t, 1).URL)
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	world := c.World
	world.Stdout, world.Stderr = stdout, io.Discard
	go func() {
		cli.Run(ctx, world, c.Program, []string{"serve", c.Dir, "--addr", "127.0.0.1:0"})
		stdout.Close()
	}()
	defer func() {
		stop()
		_, _ = io.Copy(io.Discard, printed) // ends when the server has
	}()
	address, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"search?q=front", "api/search?q=front"} {
		response, err := http.Get(strings.TrimSpace(address) + path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil {
			t.Fatal(err)
		}
		assert.Contains(t, string(body), "slim build of Trawl, without search", howToGetFull)
	}
}
