package serve_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// stickAt names the variable that makes this binary a trawl which sticks at a file.
const stickAt = "TRAWL_TEST_STICK_AT"

// sticky is a disk that says so and hangs when it comes to write a file whose name has some part.
type sticky struct {
	storage.Disk
	part string
}

func (s sticky) stickAt(name string) {
	if strings.Contains(name, s.part) {
		fmt.Println("stuck")
		time.Sleep(time.Hour)
	}
}

// onRead, put ahead of a part, makes the disk stick at reading. It serves for index, which writes past the store.
const onRead = "read:"

func (s sticky) Open(name string) (storage.File, error) {
	if part, found := strings.CutPrefix(s.part, onRead); found {
		sticky{part: part}.stickAt(name)
	}
	return s.Disk.Open(name)
}

func (s sticky) Create(name string) (storage.Writer, error) {
	s.stickAt(name)
	return s.Disk.Create(name)
}

func (s sticky) Rename(from, to string) error {
	s.stickAt(to)
	return s.Disk.Rename(from, to)
}

// standInForTrawl returns only if this process is to run the tests.
func standInForTrawl() {
	if part := os.Getenv(stickAt); part != "" {
		world := cli.System()
		world.Store = sticky{part: part}
		os.Exit(cli.Run(context.Background(), world, full.Command, os.Args[1:]))
	}
}

// startStuck runs trawl as a process, in the folder that holds the crawl, until it sticks.
func startStuck(t *testing.T, c *trawltest.Crawl, part string, args []string) (kill func()) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], append(args, "-D", "fetch.delay=0")...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Dir(c.Dir), []string{stickAt + "=" + part, testenv.RaceOptions()}, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() } // it ends as it is told to
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "stuck\n" {
		kill()
		t.Fatalf("trawl %v did not come to %s: %s%s", args, part, line, &stderr)
	}
	return kill
}

func stateOf(s *running) status.State {
	return api[struct{ State status.State }](s, "overview").State
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// kill is a command line that is killed as it comes to a file. In it, @ is the latest segment.
type kill struct {
	// before are the lines that lead up to it, once the seed is injected.
	before      []string
	line, part  string
	stage, goOn string
	// inSegment says that the state must name the latest segment.
	inSegment bool
}

func kills() []kill {
	const crawl, generate, versions = "crawl --dir crawl", "generate crawl/crawldb crawl/segments", "/crawldb/versions/"
	const goOnCrawling, resume = "trawl crawl --dir $ -D fetch.delay=0", "trawl resume $ -D fetch.delay=0"
	all := []kill{
		{nil, crawl + " --top-n 5", "/crawl_fetch/", "fetch", "trawl crawl --dir $ --top-n 5 -D fetch.delay=0", true},
		{[]string{crawl}, "harvest job.toml", "/crawl_fetch/", "fetch", "trawl harvest HOME/job.toml --dir $ -D fetch.delay=0", true},
	}
	if !testenv.Full() {
		return all
	}
	parsed := []string{generate, "fetch @ --parse"}
	return append(all, []kill{
		{nil, "crawl --dir crawl URL/other", versions, "inject", goOnCrawling, false},
		{nil, crawl, "/crawl_generate/", "generate", goOnCrawling, false},
		{nil, crawl, "/parse_data/_SUCCESS", "parse", goOnCrawling, true},
		{nil, crawl, versions, "updatedb", goOnCrawling, true},
		{nil, crawl, "/linkdb/versions/", "linkdb", goOnCrawling, false},
		{nil, "inject crawl/crawldb more.txt", versions, "inject", "trawl inject $/crawldb HOME/more.txt -D fetch.delay=0", false},
		{nil, generate, "/crawl_generate/", "generate", resume, false},
		{[]string{generate}, "fetch @", "/crawl_fetch/", "fetch", resume, true},
		{[]string{generate, "fetch @"}, "parse @", "/parse_data/", "parse", resume, true},
		{parsed, "updatedb crawl/crawldb @", versions, "updatedb", resume, true},
		{append(parsed, "updatedb crawl/crawldb @"), "linkdb crawl/linkdb @", "/linkdb/versions/", "linkdb", resume, false},
		{[]string{generate}, "resume crawl", "/crawl_fetch/", "fetch", resume, true},
		{[]string{crawl}, "refetch crawl / --full", versions, "", "trawl refetch $ / --full -D fetch.delay=0", false},
		{[]string{crawl, "refetch crawl / --full", crawl}, "gc crawl --keep 0", "/segments/", "", "trawl gc $ --keep 0 -D fetch.delay=0", false},
		{[]string{crawl + " URL/copy"}, "dedup crawl", versions, "", "trawl dedup $ -D fetch.delay=0", false},
		{[]string{crawl}, "rank crawl", versions, "", "trawl rank $ -D fetch.delay=0", false},
		{[]string{crawl}, "index crawl", onRead + "/parse_text/", "index", "", false},
		{[]string{crawl}, "audit crawl", "/audit/", "", "", false},
		{[]string{crawl}, "rollback crawl", "/undone/", "", "trawl rollback $", false},
		{[]string{crawl}, "sync crawl --to out", "/sync/", "", "", false},
	}...)
}

func TestTheStateAfterAKillAtEveryStage(t *testing.T) {
	b, site := newTab(t), testsite.New(t)
	site.Page("/", "home")
	site.Page("/copy", "home")
	site.Page("/other", "another seed")
	site.Page("/find?q=a", "a record")
	for _, k := range kills() {
		t.Run(strings.Fields(k.line)[0]+" "+k.stage, func(t *testing.T) {
			b.t = t
			c := trawltest.New(t)
			job := "url = '" + site.URL + "/find?q={keyword}'\nkeywords = ['a']\nrecords.rows.fields.text = 'p'\n"
			home := filepath.Dir(c.Write("job.toml", job))
			c.Write("more.txt", site.URL+"/other")
			c.Run("inject", c.CrawlDB, c.Write("seeds.txt", site.URL))
			k.check(t, b, c, strings.NewReplacer("URL", site.URL, "HOME", home, "$", c.Dir))
		})
	}
}

func latestSegment(c *trawltest.Crawl) string {
	all, _ := filepath.Glob(c.Segments + "/2*") // the pattern is sound
	return append([]string{""}, all...)[len(all)]
}

func (k kill) check(t *testing.T, b *tab, c *trawltest.Crawl, names *strings.Replacer) {
	words := func(line string) []string {
		return strings.Fields(strings.ReplaceAll(names.Replace(line), "@", latestSegment(c)))
	}
	for _, line := range k.before {
		c.Run(words(strings.ReplaceAll(line, " crawl", " $"))...)
	}
	s, args := start(t, c), words(k.line)
	killIt := startStuck(t, c, k.part, args)
	await(t, "it shows as running", func() bool {
		state := stateOf(s)
		return state.Name == status.Running && state.Command == args[0] && state.Stage == k.stage
	})
	killIt()

	state := stateOf(s)
	assert.Equal(t, "the state in status", trawltest.JSON[status.Status](c, "status", c.Dir).State, state)
	b.open(s.url)
	if k.goOn == "" { // it has left nothing undone in the crawl
		assert.Equal(t, "the page", b.texts("#state .badge"), []string{"Done"})
		return
	}
	assert.Equal(t, "the page", b.texts("#state .badge, #state code"), []string{"Stopped", names.Replace(k.goOn)})
	if state.GoOn == "" || state.Stage != k.stage {
		t.Fatalf("the state is %+v", state)
	}
	if k.inSegment {
		b.shows("segment " + filepath.Base(latestSegment(c)))
	}
	assert.Equal(t, "the metric", metricsOf(s)[`trawl_state{state="stopped"}`], 1)

	c.Run(strings.Fields(state.GoOn)[1:]...)
	if after := stateOf(s); after.Name != status.Done && after.Name != status.StillDue {
		t.Errorf("after %s: %+v", state.GoOn, after)
	}
	if left, _ := filepath.Glob(c.Dir + "/.scratch/*"); len(left) > 0 {
		t.Errorf("signs are left: %v", left)
	}
	c.Run("check", c.Dir)
}

func TestResumeEndsTheStateOfAKilledCrawl(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	startStuck(t, c, "/crawl_fetch/", []string{"crawl", site.URL})()
	s := start(t, c)
	check := func(name, limit, goOn string) {
		t.Helper()
		state := stateOf(s)
		assert.Equal(t, "the state", []string{state.Name, state.Limit, state.GoOn}, []string{name, limit, goOn})
		if text := c.Run("status", c.Dir); !strings.Contains(text, name+": "+state.Detail) {
			t.Errorf("%+v is not in:\n%s", state, text)
		}
	}
	if err := os.RemoveAll(c.Dir + "/.scratch"); err != nil { // as after trawl copy, or an earlier release
		t.Fatal(err)
	}
	check(status.Stopped, "", "trawl crawl --dir "+c.Dir)
	c.Run("resume", c.Dir)
	check(status.StillDue, "", "trawl crawl --dir "+c.Dir)
	c.Crawl("--max-pages", "1")
	check(status.StillDue, "--max-pages", "trawl crawl --dir "+c.Dir)
	assert.Equal(t, "the page", s.texts("/", "#state .badge"), []string{"Stopped at a limit"})
	c.Crawl()
	check(status.Done, "", "")
	c.Advance(200 * 24 * time.Hour)
	check(status.Done, "", "")
}

func TestACrawlOfShortRoundsIsRunningThroughout(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	const pages = 15
	for i := range pages {
		site.Page(fmt.Sprint("/", i), fmt.Sprint("page ", i), fmt.Sprint("/", i+1))
	}
	s, ended := start(t, c), make(chan trawltest.Result, 1)
	go func() { ended <- c.Try("crawl", "--dir", c.Dir, site.URL+"/0") }()
	var states []string
	await(t, "it is done", func() bool {
		states = append(states, stateOf(s).Name)
		return states[len(states)-1] == status.Done
	})
	states = slices.DeleteFunc(slices.Compact(states), func(name string) bool { return name == status.Empty })
	assert.Equal(t, "the states", states, []string{status.Running, status.Done})
	assert.Equal(t, "the exit status", (<-ended).Status, 0)
}
