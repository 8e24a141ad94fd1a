package e2e

import (
	"debug/buildinfo"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/internal/version"
)

// Built as a release, Trawl's own packages cannot come from the tests' build cache. So
// they are not optimised, and the two tests that need them take turns, to compile them once.
const releaseFlags = "-gcflags=example.com/trawl/...=-N -l -dwarf=false"

var buildingRelease sync.Mutex

// crawlsWith checks that the trawl in bin crawls a site, and that it is the full build.
func crawlsWith(t *testing.T, c *trawltest.Crawl, bin string) {
	t.Helper()
	sh := newShell(t, c, bin)
	assert.Equal(t, "the program", strings.TrimSpace(sh.run("command -v trawl")), filepath.Join(bin, "trawl"))
	sh.run("trawl crawl --index -D fetch.delay=0 " + star(t, 2).URL)
	assert.Equal(t, "URLs", len(c.Records()), 3)
	assert.Contains(t, sh.run("trawl search crawl front"), "1 page")
}

func TestDistArchiveWorksOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "it links two large programs")
	c := trawltest.New(t)
	sh := newShell(t, c, t.TempDir())
	// Without its usual flags, make dist shares the build cache with the tests.
	sh.run(fmt.Sprintf(`make -C '%s' dist DIST="$PWD/dist" PLATFORMS=%s/%s DISTFLAGS=`, testenv.Root(t), runtime.GOOS, runtime.GOARCH))
	archive := fmt.Sprintf("trawl_%s_%s_%s.tar.gz", version.Number, runtime.GOOS, runtime.GOARCH)
	assert.Equal(t, "checksums", sh.run("cd dist; $(command -v sha256sum || echo shasum -a 256) -c SHA256SUMS"), archive+": OK\n")
	sh.run("mkdir local; tar -xzf dist/" + archive + " --strip-components=1 -C local")

	crawlsWith(t, c, filepath.Join(sh.dir, "local/bin"))
	for name, parts := range map[string][]string{
		"man/man1/trawl.1":                     {`trawl\-worker(1)`, `\-\-conf DIR`},
		"man/man1/trawl-crawl.1":               {`\-\-max\-pages N`, `\-\-temporal ADDR`, ".SH EXAMPLES"},
		"bash-completion/completions/trawl":    {"__start_trawl"},
		"zsh/site-functions/_trawl":            {"#compdef trawl"},
		"fish/vendor_completions.d/trawl.fish": {"complete -c trawl"},
		"doc/trawl/LICENSE":                    {source(t, "LICENSE")},
		"doc/trawl/THIRD_PARTY_LICENSES":       {"github.com/spf13/cobra: LICENSE"},
	} {
		assert.Contains(t, sh.run("cat local/share/"+name), parts...)
	}
	assert.Contains(t, sh.run("local/bin/trawl __complete crawl --max-p"), "--max-pages") // what those scripts ask
	assert.Contains(t, sh.try(t.Context(), "go tool nm local/bin/trawl").Stderr, "no symbols")
}

func TestGoInstallOfATaggedVersion(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "it unpacks every dependency, and compiles Trawl's packages again")
	c, bin := trawltest.New(t), t.TempDir()
	sh := newShell(t, c, bin)
	release := module.Version{Path: "example.com/trawl", Version: "v" + version.Number}
	publish(t, c, release)
	// The usual module cache is the proxy for the dependencies, and an empty one takes its place.
	buildingRelease.Lock()
	defer buildingRelease.Unlock()
	sh.run(fmt.Sprintf(`GOPROXY="file://$PWD/proxy,file://$(go env GOMODCACHE)/cache/download" GOMODCACHE="$PWD/modules" \
		GOSUMDB=off GONOPROXY=none GOBIN='%s' \
		go install -modcacherw %q -ldflags='-s -w' example.com/trawl/cmd/trawl@%s`, bin, releaseFlags, release.Version))

	crawlsWith(t, c, bin)
	info, err := buildinfo.ReadFile(filepath.Join(bin, "trawl"))
	if err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, "the installed version", info.Main.Version, release.Version)
	assert.Contains(t, info.String(), godebugSettings(t)...)
}

// go install PACKAGE@VERSION refuses a replace, and passes over the godebug lines of go.mod.
func TestGoModSuitsGoInstall(t *testing.T) {
	assert.Equal(t, "directives", regexp.MustCompile(`(?m)^(replace|exclude)\b`).FindAllString(source(t, "go.mod"), -1), nil)
	for _, setting := range godebugSettings(t) {
		assert.Contains(t, source(t, "cmd/trawl/main.go"), "//go:debug "+setting)
		assert.Contains(t, source(t, "cmd/fetch/main.go"), "//go:debug "+setting)
	}
}

func godebugSettings(t *testing.T) (settings []string) {
	for _, line := range regexp.MustCompile(`(?m)^godebug (\S+)$`).FindAllStringSubmatch(source(t, "go.mod"), -1) {
		settings = append(settings, line[1])
	}
	if len(settings) == 0 {
		t.Fatal("go.mod has no godebug line")
	}
	return settings
}

// publish writes the checkout as a release into a module proxy, the folder "proxy" beside the crawl.
func publish(t *testing.T, c *trawltest.Crawl, release module.Version) {
	t.Helper()
	dir := "proxy/" + release.Path + "/@v/"
	c.Write(dir+"list", release.Version+"\n")
	c.Write(dir+release.Version+".info", fmt.Sprintf(`{"Version": %q}`, release.Version))
	c.Write(dir+release.Version+".mod", source(t, "go.mod"))

	tree := os.DirFS(testenv.Root(t))
	var files []zip.File
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files = append(files, treeFile{tree, path})
		case slices.Contains([]string{".git", ".cache", "bin", "crawl", "dist"}, path):
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var archive strings.Builder
	if err := zip.Create(&archive, release, files); err != nil {
		t.Fatal(err)
	}
	c.Write(dir+release.Version+".zip", archive.String())
}

// treeFile implements zip.File.
type treeFile struct {
	tree fs.FS
	path string
}

func (f treeFile) Path() string                 { return f.path }
func (f treeFile) Lstat() (fs.FileInfo, error)  { return fs.Lstat(f.tree, f.path) }
func (f treeFile) Open() (io.ReadCloser, error) { return f.tree.Open(f.path) }
