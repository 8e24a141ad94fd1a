// Command bench runs Trawl and its peers in turn and prints what each took.
// make bench builds what it needs; docs/performance.md explains each suite.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// bench is the surroundings of a run.
type bench struct {
	bin     string
	work    string // removed at the end
	openjdk string
	runs    int
	hosts   int // of the synthetic web
	many    int // hosts of the larger round
	urls    int // of the larger CrawlDB
	records int // of the larger harvest
	links   int // of the shorter chain
	nights  int

	postgresql, python, chinese string
	// extraction holds the labelled pages, and earlier is an earlier release's program, if any.
	extraction, earlier string
	// served is where the suite serve keeps its crawl, if it is to outlast the run.
	served string
}

type suite struct {
	name string
	run  func(*bench) error
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() (err error) {
	var b bench
	flag.StringVar(&b.bin, "bin", "bin", "folder of Trawl's programs, with those of this module in bench/")
	flag.StringVar(&b.openjdk, "openjdk", "/usr/share/doc/openjdk-17-jre-headless/api", "root of the OpenJDK manual (Debian's openjdk-17-doc)")
	flag.StringVar(&b.postgresql, "postgresql", "/usr/share/doc/postgresql-doc-15/html", "root of the PostgreSQL manual (postgresql-doc-15)")
	flag.StringVar(&b.python, "python", "/usr/share/doc/python3.11/html", "root of the Python manual (python3.11-doc)")
	flag.StringVar(&b.chinese, "chinese", "/usr/share/doc/debian-handbook/html/zh-CN", "root of a Chinese manual (debian-handbook)")
	flag.StringVar(&b.extraction, "extraction", "../shared/extraction", "folder of wcxb.tar.xz and trafilatura.tar.xz")
	flag.StringVar(&b.earlier, "earlier", "", "an earlier release's trawl program, for the suites parse and inject to compare with")
	flag.StringVar(&b.served, "served", "", "a folder in which the suite serve makes its crawl once, and finds it again")
	flag.IntVar(&b.runs, "runs", 3, "runs to take the median of")
	flag.IntVar(&b.hosts, "hosts", 1000, "hosts of the synthetic web, at 200 pages each")
	flag.IntVar(&b.many, "many", 1_000_000, "hosts of the larger round in the hosts suite; the smaller has a twentieth")
	flag.IntVar(&b.urls, "urls", 50_000_000, "URLs of the larger CrawlDB; the smaller has a tenth")
	flag.IntVar(&b.records, "records", 10_000_000, "records of the larger harvest; the smaller has a tenth")
	flag.IntVar(&b.links, "links", 2000, "pages of the shorter chain; the longer has ten times as many")
	flag.IntVar(&b.nights, "nights", 365, "nightly recrawls in the chain suite")
	flag.Parse()
	suites := []suite{{"openjdk", manual}, {"synth", synthetic}, {"latency", latency}, {"scale", scale}, {"hosts", manyHosts}, {"records", records}, {"rank", pageRank}}
	suites = append(suites, suite{"relevance", relevance}, suite{"index", indexManual}, suite{"index-synth", indexSynth}, suite{"cluster", cluster})
	suites = append(suites, suite{"downloads", downloads}, suite{"sync", syncSynth}, suite{"parse", parsing})
	suites = append(suites, suite{"polite", polite}, suite{"chain", chain}, suite{"inject", inject}, suite{"lean", lean})
	suites = append(suites, suite{"serve", serving})
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			return fmt.Errorf("no suite is called %q; docs/performance.md lists them", name)
		}
	}
	if b.bin, err = filepath.Abs(b.bin); err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp("", "trawl-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)

	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range suites {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			fmt.Printf("\n## %s\n\n", s.name)
			if err := s.run(&b); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func (b *bench) program(name string) string { return filepath.Join(b.bin, "bench", name) }
func (b *bench) trawlPath() string          { return filepath.Join(b.bin, "trawl") }
func (b *bench) path(name string) string    { return filepath.Join(b.work, name) }
