package extract

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/url/urlnorm"
)

// Input is a fetched page.
type Input struct {
	URL         string
	ContentType string
	// Charset is a label that overrides what the page declares.
	Charset string
	Body    []byte
	// FetchedAt is what a time such as "2 hours ago" counts from.
	FetchedAt time.Time
}

// Page is a page as the rules see it. Each form of it is built once, when a rule
// first needs it. A Page is for one goroutine; values taken from it do not
// share memory with the body.
type Page struct {
	in  Input
	err error

	isDecoded, hasDOM, hasJSON, hasBase bool

	decoded charset.Decoded
	format  charset.Format
	text    string
	root    *html.Node
	values  []jsonValue
	base    *urlnorm.Base

	// These keep the cost of a rule linear in the size of the page.
	literals  map[literalKey]literals
	verdicts  map[verdictKey]bool
	positions map[*html.Node]position
	order     map[*html.Node]uint64
	fragments map[string]*html.Node
	grids     map[*html.Node]*grid
	// spent counts the bytes that filling in spans has taken.
	spent int

	search search
	buffer []byte
}

// NewPage returns a page that reads in.Body, which must not change meanwhile.
func NewPage(in Input) *Page { return &Page{in: in} }

// Err says why the page could not be read as the rules applied so far needed.
func (p *Page) Err() error { return p.err }

func (p *Page) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *Page) decode() []byte {
	if !p.isDecoded {
		var isText bool
		p.decoded, p.format, isText = document.Decode(document.Input{URL: p.in.URL, ContentType: p.in.ContentType, Charset: p.in.Charset, Body: p.in.Body})
		p.isDecoded = true
		if !isText {
			p.fail(errors.New("the page is not text"))
		} else if p.decoded.Cut {
			p.fail(errors.New("the page is too large as UTF-8"))
		}
	}
	return p.decoded.Text
}

func (p *Page) source() string {
	if p.text == "" {
		p.text = string(p.decode())
	}
	return p.text
}

// isMarkup looks at the text rather than the content type, since servers send JSON and scripts as text/html.
func (p *Page) isMarkup() bool {
	return bytes.HasPrefix(bytes.TrimLeft(p.decode(), " \t\r\n\ufeff"), []byte("<")) ||
		p.format == charset.HTML && scriptTag.Match(p.decode())
}

func (p *Page) isXML() bool { return p.format == charset.XML }

var scriptTag = regexp.MustCompile(`(?i)<script[\s>]`)

// dom returns nil if the page has none.
func (p *Page) dom() *html.Node {
	if p.hasDOM {
		return p.root
	}
	p.hasDOM = true
	var err error
	if text := p.decode(); p.isXML() {
		p.root, err = parseXML(text)
	} else {
		p.root, err = parseHTML(text)
	}
	if err != nil {
		p.root = nil
		p.fail(fmt.Errorf("the page's markup cannot be read: %w", err))
	}
	return p.root
}

func (p *Page) json() []jsonValue {
	if !p.hasJSON {
		var err error
		p.hasJSON = true
		if p.values, err = parseDocuments(p.source()); err != nil {
			p.fail(fmt.Errorf("the page is not JSON: %w", err))
		}
	}
	return p.values
}

type literalKey struct{ name, text string }

type literals struct {
	values []jsonValue
	err    error
}

// worthKeeping is the length from which a text is parsed only once.
const worthKeeping = 256

// parsed remembers what parse returns for a long text, which several fields
// are likely to read.
func (p *Page) parsed(key literalKey, parse func() ([]jsonValue, error)) ([]jsonValue, error) {
	if len(key.text) < worthKeeping {
		return parse()
	}
	l, ok := p.literals[key]
	if !ok {
		l.values, l.err = parse()
		remember(&p.literals, key, l)
	}
	return l.values, l.err
}

func remember[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// resolve returns a link's URL as parse gives it.
func (p *Page) resolve(href string) (string, error) {
	if !p.hasBase {
		p.base = p.findBase()
		p.hasBase = true
	}
	if p.base == nil {
		return urlnorm.Parse(href)
	}
	return p.base.Resolve(href)
}

func (p *Page) findBase() *urlnorm.Base {
	var enc encoding.Encoding
	p.decode()
	if p.format == charset.HTML {
		enc = p.decoded.QueryEncoding()
	}
	base, err := urlnorm.NewBase(p.in.URL, enc)
	if err != nil {
		return nil
	}
	if href, ok := p.baseHref(); ok {
		if url, err := base.Resolve(href); err == nil {
			if declared, err := urlnorm.NewBase(url, enc); err == nil {
				return declared
			}
		}
	}
	return base
}

func (p *Page) baseHref() (string, bool) {
	if p.format != charset.HTML || !p.hasDOM && !p.isMarkup() {
		return "", false
	}
	for n := p.dom(); n != nil; n = following(n, p.root) {
		if n.DataAtom == atom.Base {
			if href, ok := attribute(n, "href"); ok {
				return href, true
			}
		}
	}
	return "", false
}
