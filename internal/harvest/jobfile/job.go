// Package jobfile reads job files: what to ask a site, for which keywords, which
// records to take from its answers and where to put them. docs/harvest-job-file.md is the
// reference.
package jobfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/sink"
	"example.com/trawl/internal/text/tomlfile"
	"example.com/trawl/internal/text/workbook"
)

// Job is a job file in which Load found no mistake.
type Job struct {
	// Name is one line with no slash, fit to name a file.
	Name     string
	Request  paging.Request
	Rules    extract.Rules
	Keywords Keywords
	// Sink is "" or a destination for sink.Set.Open. It may hold a password.
	Sink string
	// NoRules is the mistake of having no [records] block, which a plugin can make up for. It is nil if there is one.
	NoRules error
}

// loader is a job file being read.
type loader struct {
	path      string
	getenv    func(string) string
	sinks     sink.Set
	workbooks workbook.Library
	job       Job
	// top has the first entry of each key at the top of the file.
	top map[string]tomlfile.Entry
}

// Load reads a job and checks all that can be checked without asking the site
// or the sink. It reads a keyword file through, and has a keyword query
// checked by its database, but not run.
func Load(path string, getenv func(string) string, sinks sink.Set, workbooks workbook.Library) (*Job, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("job %q: %w; name a TOML file that describes the job", path, bare(err))
	}
	return Read(path, saved, getenv, sinks, workbooks)
}

// Read is Load for the text of a job file that would lie at path.
func Read(path string, saved []byte, getenv func(string) string, sinks sink.Set, workbooks workbook.Library) (*Job, error) {
	entries, err := tomlfile.Read(path, saved)
	if err != nil {
		return nil, err
	}
	l := loader{path: path, getenv: getenv, sinks: sinks, workbooks: workbooks, top: map[string]tomlfile.Entry{}}
	for _, e := range slices.Backward(entries) {
		l.top[e.Path[0]] = tomlfile.Entry{Place: e.Place, Path: e.Path[:1]}
	}
	if err := l.read(entries); err != nil {
		return nil, err
	}
	for _, check := range []func() error{l.checkName, l.checkRequest, l.job.Keywords.checkVariables, l.checkRules, l.job.Keywords.check} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return &l.job, nil
}

func (l *loader) read(entries []tomlfile.Entry) (err error) {
	j := &l.job
	j.Name = strings.TrimSuffix(filepath.Base(l.path), filepath.Ext(l.path))
	if err := l.readVariables(entries); err != nil {
		return err
	}
	keys := j.Request.Keys()
	keys["variables"] = func([]tomlfile.Entry, int) error { return nil } // they have been read
	keys["name"] = tomlfile.String(&j.Name)
	keys["sink"] = l.database(&j.Sink, l.sinks)
	keys["keywords"] = l.readKeywords
	keys["records"] = func(own []tomlfile.Entry, _ int) (err error) {
		j.Rules, _, err = extract.ReadRules(own)
		return err
	}
	if e, ok := l.top["follow"]; ok {
		return e.Errorf("a job follows only its pages and its records' details; use paging.next or [records.NAME.detail], or move this to trawl.toml")
	}
	// TOML puts a key that is added at the end of a file into the last table.
	for _, e := range entries {
		name := e.Path[len(e.Path)-1]
		inPaging := len(e.Path) == 2 && e.Path[0] == "paging" && keys[name] != nil
		inRecords := e.Path[0] == "records" && name == "sink" && l.sinks.Is(e.Value.Text)
		if inPaging || inRecords {
			return e.Errorf("%s belongs to the job itself; move it above the first [heading]", name)
		}
	}
	return tomlfile.Bind(entries, 0, keys)
}

// errorf starts an error at a key, or at the top of the file if that is absent.
func (l *loader) errorf(key, format string, args ...any) error {
	e, ok := l.top[key]
	if !ok {
		e = tomlfile.Entry{Place: l.path + ":1", Path: []string{key}}
	}
	return e.Errorf(format, args...)
}

func (l *loader) checkName() error {
	const maxBytes = 200
	name := l.job.Name
	if strings.Trim(name, ". ") == "" || len(name) > maxBytes || strings.ContainsAny(name, "/\\\ufffd") || strings.ContainsFunc(name, unicode.IsControl) {
		return l.errorf("name", `%.60q cannot name a job; give it a short name without slashes, as in name = "books"`, name)
	}
	return nil
}

func (l *loader) checkRequest() (err error) {
	if _, ok := l.top["url"]; !ok {
		return l.errorf("url", `the job has none; add one above the first [heading], as in url = "https://example.com/search?q={keyword}"`)
	}
	k := &l.job.Keywords
	if k.pager, err = l.job.Request.Compile(); err != nil {
		return err
	}
	if _, err := l.job.Request.WithSecrets(l.path, l.getenv); err != nil {
		return err
	}
	switch key := k.pager.KeywordKey(); {
	case key != "" && k.source == nil:
		return l.errorf(key, `there is a {keyword} but no keywords; add keywords = "keywords.txt" or a list above the first [heading]`)
	case key == "" && k.source != nil:
		return l.errorf("keywords", "the request has no {keyword}; put it in url or post, or remove the keywords")
	}
	return nil
}

func (l *loader) checkRules() error {
	if len(l.job.Rules.Records) == 0 {
		l.job.NoRules = l.errorf("records", "the job has none; add [records.NAME] and, under [records.NAME.fields], what to take from each page")
	}
	l.job.Rules.Variables = l.job.Request.Variables
	if _, err := l.job.Rules.DownloadFolder(); err != nil {
		return err
	}
	extractor, err := extract.Compile(l.job.Rules)
	if err != nil || l.job.Sink == "" {
		return err
	}
	for _, t := range extractor.Tables() {
		t.Table = recordset.NewLayout(t.Table, l.job.Rules.Variables).Table
		if t.Detail != nil {
			t.Columns = slices.Concat(t.Columns, t.Detail.Columns)
		}
		if err := l.sinks.Check(l.job.Sink, t.Table); err != nil {
			return l.errorf("sink", "%w", err)
		}
	}
	return nil
}

// beside resolves a path that the job file gives.
func (l *loader) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(l.path), path)
}

// bare strips an error of its operation and path, which the caller's message has.
func bare(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
