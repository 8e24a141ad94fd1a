package seeds

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"

	"example.com/trawl/internal/text/textfile"
	"example.com/trawl/internal/url/urlnorm"
)

func read(text string, paths ...string) (seeds []Seed, problems []Problem, err error) {
	err = Reader{}.Read(paths, iotest.OneByteReader(strings.NewReader(text)),
		func(s Seed) error { seeds = append(seeds, s); return nil },
		func(p Problem) { problems = append(problems, p) })
	return seeds, problems, err
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func TestSavedFormsGiveTheSameSeeds(t *testing.T) {
	want := []Seed{
		{URL: "http://example.test/a", Score: 2.5, HasScore: true, Metadata: map[string]string{"note": "é, x=1"}},
		{URL: "https://example.com/", Interval: time.Hour, Fixed: true},
	}
	for _, text := range []string{
		"http://example.test/a\tnutch.score=2.5\tnote=é, x=1\n\n# note\n example.com \tnutch.fetchInterval.fixed=3600\tnutch.fetchInterval=5",
		"URL\n\"http://example.test/a\"\tNutch.Score = 2.5\t note=é, x=1\t\n\ufeffexample.com\tnutch.fetchInterval.fixed=3600\n",
		"note,URL,nutch.score,nutch.fetchInterval.fixed\n\"é, x=1\", http://example.test/a,2.5\n,,,\n# note\n,example.com,,3600,,\n",
		"sep=;\n\"Url\";note;nutch.score;nutch.fetchInterval.fixed\nhttp://example.test/a;é, x=1;2.5;\n# a \"note\nurl;note\nexample.com;;;3600\n",
		"\tnote\t url\tnutch.score\tnutch.fetchInterval.fixed\n0\té, x=1\thttp://example.test/a\t2.5\n1\t\texample.com\t\t3600\n",
	} {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		utf16, _ := xunicode.UTF16(xunicode.LittleEndian, xunicode.UseBOM).NewEncoder().String(crlf)
		for _, saved := range []string{text, "\ufeff" + crlf, strings.ReplaceAll(text, "\n", "\r"), utf16, gzipped(utf16)} {
			got, problems, err := read(saved, "-")
			for i := range got {
				got[i].File, got[i].Line = "", 0
			}
			if !reflect.DeepEqual(got, want) || problems != nil || err != nil {
				t.Errorf("%q gives %+v, %+v, %v", saved, got, problems, err)
			}
		}
	}
}

func TestProblems(t *testing.T) {
	const u = "http://a.test/"
	for _, c := range []struct{ text, reason string }{
		{"#\nMy seeds", "not a URL"},
		{"#\nhttp://[", "invalid"},
		{"#\nhttp://a.test,Title", "invalid"},
		{"#\n" + u + " nutch.score=2", "invalid"},
		{"#\n" + u + " # note", "invalid"},
		{"#\nftp://a.test/", "scheme"},
		{"#\n" + u + "caf\xe9", "not UTF-8"},
		{"#\n" + u + strings.Repeat("x", urlnorm.MaxLength), "too long"},
		{"#\n" + u + strings.Repeat("x", 3*textfile.MaxLine), "too long"},
		{"#\nhttp://me:secret@a.test/", "credentials kept"},
		{"#\nhttp://me:secret?/x@[/\x1b[2J", "invalid"},
		{"#\nme:secret@a.test", "not a URL"},
		{"#\nftp://a.test/?key=secret", "scheme"},
		{"#\n" + u + "a b", "space kept"},
		{"#\n" + u + "\tnutch.score=1,5", "bad score kept"},
		{"#\n" + u + "\tnutch.score=NaN", "bad score kept"},
		{"#\n" + u + "\tnutch.fetchInterval=1d", "bad interval kept"},
		{"#\n" + u + "\tTitle", "bad field kept"},
		{"#\n" + u + "\tt=\xe9", "not UTF-8 kept"},
		{"url,n\n" + u + "a,b,c", "bad row"},
		{"#\n" + u + ",,", "separator kept"},
		{"url,,\n" + u + ",,,x", "bad row"},
		{"url,n\n,b", "bad row"},
		{"url,n\n" + u + `,5" disk`, "bad row kept"},
	} {
		seeds, problems, err := read(c.text+"\r\n"+u+"last\n", "-")
		reason, kept := strings.CutSuffix(c.reason, " kept")
		if err != nil || len(problems) != 1 || len(seeds) == 0 {
			t.Fatalf("%.60q gives %d seeds, %+v, %v", c.text, len(seeds), problems, err)
		}
		p, last := problems[0], seeds[len(seeds)-1]
		if p.File != "stdin" || p.Line != 2 || p.Reason != reason || p.Kept != kept || kept != (len(seeds) == 2) || last.Line != 3 {
			t.Errorf("%.60q gives %+v and %d seeds", c.text, p, len(seeds))
		}
		if strings.Contains(p.Message+seeds[0].URL, "secret") || strings.ContainsFunc(p.Message, unicode.IsControl) || len(p.Message) > 250 {
			t.Errorf("unsafe message %q", p.Message)
		}
	}
}

func TestLostRowsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"url,n\na.com,\"open\nhttp://b.com,x\nc.com,5\"\n": "look like rows",
		"7z\x03\x04\x00\nb\x00\n":                          "not text",
	} {
		if _, problems, _ := read(text, "-"); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%q gives %+v", text, problems)
		}
	}
}

func TestAnUnclosedQuoteCostsNoOtherSeed(t *testing.T) {
	for _, later := range []int{2, 3000} {
		rows := strings.Repeat("b.com,"+strings.Repeat("x", 1000)+"\n", later)
		seeds, problems, err := read(gzipped("# mine\nurl,n\na.com,\"open\n"+rows), "-")
		if err != nil || len(seeds) != 1+later || seeds[later].Line != 3+later {
			t.Fatalf("with %d later rows: %d seeds, %v", later, len(seeds), err)
		}
		if len(problems) != 1 || problems[0].Line != 3 || !strings.Contains(problems[0].Message, "stray quote") {
			t.Errorf("with %d later rows: %+v", later, problems)
		}
	}
}

func TestFromArg(t *testing.T) {
	for text, want := range map[string]string{
		"example.com":            "https://example.com/",
		"Example.test:8080/a#b":  "https://example.test:8080/a",
		"example.com?u=http://x": "https://example.com/?u=http://x",
		"localhost:8080":         "https://localhost:8080/",
		"intranet:81/":           "https://intranet:81/",
		"127.0.0.1:81":           "https://127.0.0.1:81/",
		"[::1]:81":               "https://[::1]:81/",
		"bücher.de":              "https://xn--bcher-kva.de/",
		" HTTP://intranet ":      "http://intranet/",
	} {
		if seed, err := FromArg(text); seed.URL != want {
			t.Errorf("%q gives %q, %v; want %q", text, seed.URL, err, want)
		}
	}
	for _, text := range []string{"", "url", "seeds.txt", "./seeds", "/a.com", "and/or", "2024", "1.5", "10:30", "12/25/2026", "Note:", "e.g.", "me@a.com", "see a.com", "a.com is good"} {
		if seed, err := FromArg(text); err == nil {
			t.Errorf("%q gives %q", text, seed.URL)
		}
	}
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"c": "c.test", "a": "a.test", "b/x.gz": gzipped("b.test"), ".hidden": "h.test", ".git/x": "h.test"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(dir, filepath.Join(dir, "loop")); err != nil {
		t.Fatal(err)
	}
	seeds, problems, err := read("d.test", dir, "-")
	var got []string
	for _, s := range seeds {
		got = append(got, s.URL)
	}
	want := []string{"https://a.test/", "https://b.test/", "https://c.test/", "https://d.test/"}
	if !slices.Equal(got, want) || len(problems) != 1 || problems[0].Reason != "not a file" || err != nil {
		t.Errorf("got %v, %+v, %v", got, problems, err)
	}
}

func TestErrors(t *testing.T) {
	if _, _, err := read("", "http://me:secret@a.test/"); !errors.Is(err, os.ErrNotExist) || strings.Contains(err.Error(), "secret") {
		t.Errorf("missing file: %v", err)
	}
	for _, text := range []string{"http://a.test/long", "url,n\nhttp://a.test/long"} {
		whole := gzipped(text)
		if seeds, _, err := read(whole[:len(whole)-14], "-"); err == nil || seeds != nil {
			t.Errorf("cut gzip: %+v, %v", seeds, err)
		}
		stop := errors.New("stop")
		if err := (Reader{}).Read([]string{"-"}, strings.NewReader(text), func(Seed) error { return stop }, nil); !errors.Is(err, stop) {
			t.Errorf("callback's error: %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("# x\nhttp://u:p@a.test/\tnutch.score=1\tk=v\r\nexample.com:81/x")
	f.Add("title\nn;URL;nutch.fetchInterval\n\"a\nb\";a.com;5\n")
	f.Fuzz(func(t *testing.T, text string) {
		seeds, problems, _ := read(text, "-")
		for _, s := range seeds {
			if normal, _ := urlnorm.Parse(s.URL); normal != s.URL || normal == "" || s.Line < 1 {
				t.Fatalf("bad seed %+v", s)
			}
		}
		for _, p := range problems {
			if p.Reason == "" || strings.ContainsFunc(p.Message, unicode.IsControl) {
				t.Fatalf("bad problem %+v", p)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const lines = 100_000
	for name, form := range map[string][2]string{
		"urls":  {"", "https://www.site%d.example.com/docs/index.html\n"},
		"hosts": {"", "site%d.example.org\n"},
		"csv":   {"rank,url\n", "7,https://www.site%d.example.com/docs/\n"},
	} {
		text := []byte(form[0])
		for i := range lines {
			text = fmt.Appendf(text, form[1], i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := (Reader{}).Read([]string{"-"}, bytes.NewReader(text), func(Seed) error { return nil }, func(p Problem) { b.Fatal(p) }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*lines)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
