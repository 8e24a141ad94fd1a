// Package paging turns a keyword and a page number into a request, and finds
// in a page how to ask for the next. docs/harvest-job-file.md is the reference for its keys.
package paging

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/text/tomlfile"
	"example.com/trawl/internal/text/units"
)

// Request is what a job asks of a site. Segments store it, so it holds nothing
// of where keywords come from or where records go.
type Request struct {
	URL     string `json:"url"`
	Charset string `json:"charset,omitempty"`
	// A request with a Form or with JSON is a POST.
	Form []FormField `json:"form,omitempty"`
	// JSON is the text of the body, with its placeholders.
	JSON string `json:"json,omitempty"`
	// Paging is nil if a keyword has one page.
	Paging *Paging `json:"paging,omitempty"`
	// Variables names the job's own placeholders. Set it before the keys are read.
	Variables []string `json:"variables,omitempty"`
	Start     *Start   `json:"start,omitempty"`
	// Fill is the [form] table.
	Fill    *Fill    `json:"fill,omitempty"`
	Browser *Browser `json:"browser,omitempty"`

	// These say how to ask, and not for what.
	Headers []Header `json:"headers,omitempty"`
	Pace    Pace     `json:"pace,omitzero"`

	places map[string]string // "file:line" by key; nil if not read from TOML
}

// Pace takes the place of fetch.delay and fetch.per_queue, where it is set.
type Pace struct {
	Delay    *time.Duration `json:"delay,omitempty"`
	PerQueue int            `json:"per_queue,omitempty"`
}

// FormField is a field of a form. A name may come more than once.
type FormField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Paging is the [paging] table.
type Paging struct {
	First       int64          `json:"first"`
	Step        int64          `json:"step"`
	Next        *extract.Field `json:"next,omitempty"`
	Cursor      *extract.Field `json:"cursor,omitempty"`
	FirstCursor *string        `json:"first_cursor,omitempty"`
	FirstURL    string         `json:"first_url,omitempty"`
	LinkHeader  bool           `json:"link_header,omitempty"`
	Click       string         `json:"click,omitempty"`

	// These say where to stop, and change no request.
	More     *extract.Field `json:"more,omitempty"`
	Expect   *extract.Field `json:"expect,omitempty"`
	Total    *extract.Field `json:"total,omitempty"`
	MaxEmpty *int           `json:"max_empty,omitempty"`
	MaxPages int            `json:"max_pages,omitempty"`
	EndOn    []int          `json:"end_on,omitempty"`
}

// ID is 8 hex digits that change with whatever changes the requests.
func (r Request) ID() string {
	r.Headers, r.Pace = nil, Pace{}
	if r.Paging != nil {
		p := *r.Paging
		p.More, p.Expect, p.Total, p.MaxEmpty, p.MaxPages, p.EndOn = nil, nil, nil, nil, 0, nil
		r.Paging = &p
	}
	if c, err := charsetOf(r.Charset); err == nil {
		r.Charset = c.name // one of its many labels
	}
	text, _ := json.Marshal(r) // text and numbers cannot fail
	return shortHash(text)
}

// ChecksID changes with paging.expect and paging.total. It is "" without either.
func (r Request) ChecksID() string {
	if r.Paging == nil || r.Paging.Expect == nil && r.Paging.Total == nil {
		return ""
	}
	text, _ := json.Marshal([]*extract.Field{r.Paging.Expect, r.Paging.Total}) // text and numbers cannot fail
	return shortHash(text)
}

func shortHash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:4])
}

// errorf starts an error with a key and its place.
func (r Request) errorf(key, format string, args ...any) error {
	err := fmt.Errorf("%s: %w", key, fmt.Errorf(format, args...))
	table, _, _ := strings.Cut(key, ".")
	if place := cmp.Or(r.places[key], r.places[table]); place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// Keys returns the keys at the top of a job file that fill in r.
func (r *Request) Keys() tomlfile.Keys {
	r.places = map[string]string{}
	return r.placed("", tomlfile.Keys{
		"url":       tomlfile.String(&r.URL),
		"charset":   tomlfile.String(&r.Charset),
		"post":      r.readPost("post", &r.Form, &r.JSON),
		"paging":    r.readPaging,
		"start":     r.readStart,
		"form":      r.readFill,
		"browser":   r.readBrowser,
		"headers":   r.readHeaders,
		"delay":     tomlfile.Plain(r.Pace.readDelay),
		"per_queue": tomlfile.Plain(r.Pace.readPerQueue),
	})
}

func (p *Pace) readDelay(v tomlfile.Value) error {
	delay, err := units.ParseDuration(v.Text)
	if err != nil || delay < 0 {
		return errors.New(`expected the pause between two requests, such as "2s" or "500ms"`)
	}
	p.Delay = &delay
	return nil
}

func (p *Pace) readPerQueue(v tomlfile.Value) (err error) {
	if p.PerQueue, err = strconv.Atoi(v.Text); err != nil || p.PerQueue < 1 {
		return errors.New("expected how many requests may be under way at once, from 1 up")
	}
	return nil
}

// placed wraps each key's setter so that it records the key's file and line in r.places.
func (r *Request) placed(prefix string, keys tomlfile.Keys) tomlfile.Keys {
	for name, set := range keys {
		keys[name] = func(entries []tomlfile.Entry, depth int) error {
			r.places[prefix+name] = entries[0].Place
			return set(entries, depth)
		}
	}
	return keys
}

func (r *Request) readPaging(entries []tomlfile.Entry, depth int) error {
	p := &Paging{First: 1, Step: 1}
	r.Paging = p
	return tomlfile.Bind(entries, depth, r.placed("paging.", tomlfile.Keys{
		"first":        tomlfile.Int(&p.First),
		"step":         tomlfile.Int(&p.Step),
		"next":         field(&p.Next, false),
		"cursor":       field(&p.Cursor, true),
		"first_cursor": tomlfile.Plain(p.readFirstCursor),
		"more":         field(&p.More, true),
		"expect":       field(&p.Expect, false),
		"first_url":    tomlfile.String(&p.FirstURL),
		"link_header":  tomlfile.Bool(&p.LinkHeader),
		"click":        tomlfile.String(&p.Click),
		"total":        field(&p.Total, false),
		"max_empty": func(entries []tomlfile.Entry, depth int) error {
			p.MaxEmpty = new(int)
			return tomlfile.Int(p.MaxEmpty)(entries, depth)
		},
		"max_pages": tomlfile.Int(&p.MaxPages),
		"end_on":    tomlfile.Plain(p.readEndOn),
	}))
}

// field reads a field. With isPath, plain text is a JSON path even without its $.
func field(into **extract.Field, isPath bool) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		f, err := extract.ReadField(entries, depth)
		if isPath && len(entries[0].Path) == depth && entries[0].Value.Kind == tomlfile.Text && f.CSS != "" {
			f.CSS, f.JSON = "", f.CSS
		}
		*into = &f
		return err
	}
}

func (p *Paging) readFirstCursor(v tomlfile.Value) error {
	if !v.Is(tomlfile.Text, tomlfile.Integer) {
		return errors.New(`expected text in quotes or a whole number, such as "*" or 0`)
	}
	p.FirstCursor = &v.Text
	return nil
}

func (p *Paging) readEndOn(v tomlfile.Value) error {
	if v.Kind != tomlfile.List {
		v.Items = []tomlfile.Value{v}
	}
	for _, item := range v.Items {
		status, err := strconv.Atoi(item.Text)
		if item.Kind != tomlfile.Integer || err != nil {
			return errors.New("expected a list of HTTP statuses without quotes, such as [404]")
		}
		if status/100 != 4 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests {
			return fmt.Errorf("%d cannot mean that the pages have run out; use statuses from 400 to 499, other than 408 and 429", status)
		}
		p.EndOn = append(p.EndOn, status)
	}
	return nil
}
