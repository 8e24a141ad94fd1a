package document

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/charset"
)

// Parser parses one document at a time.
type Parser struct{ opts Options }

// PDFReader holds the PDF engine that parsers share.
type PDFReader struct{}

// NewPDFReader returns a reader that starts on the first PDF.
func NewPDFReader() *PDFReader { return &PDFReader{} }

// Close stops the engine.
func (r *PDFReader) Close() {}

// NewParser returns a parser for one goroutine.
func NewParser(opts Options) *Parser { return &Parser{opts} }

// Close releases the parser's buffers.
func (p *Parser) Close() {}

// MediaType returns the essence of a body's type.
func MediaType(contentType string, body []byte) string {
	if contentType == "" {
		contentType = http.DetectContentType(body)
	}
	essence, _, _ := mime.ParseMediaType(contentType)
	return essence
}

// DecodeHTML returns the page as UTF-8.
func DecodeHTML(in Input) string {
	r, err := charset.NewReader(bytes.NewReader(in.Body), in.ContentType)
	if err != nil {
		return ""
	}
	b, _ := io.ReadAll(r)
	return strings.ToValidUTF8(string(b), "\uFFFD")
}

// Parse reads one body.
func (p *Parser) Parse(_ context.Context, in Input) Document {
	doc := Document{Kind: KindOther, Signature: fmt.Sprintf("%x", xxh3.Hash128(in.Body).Bytes())}
	base, err := url.Parse(in.URL)
	if err != nil || MediaType(in.ContentType, in.Body) != "text/html" {
		return doc
	}
	dom, err := goquery.NewDocumentFromReader(strings.NewReader(DecodeHTML(in)))
	if err != nil {
		doc.Error = err.Error()
		return doc
	}
	dom.Find("script,style,template").Remove()
	doc.Kind, doc.Title = KindHTML, dom.Find("title").First().Text()
	doc.Text = strings.Join(strings.Fields(dom.Find("body").Text()), " ")
	doc.Signature = fmt.Sprintf("%x", xxh3.HashString128(doc.Title+"\n"+doc.Text).Bytes())
	seen := map[string]bool{in.URL: true}
	for _, a := range dom.Find("a[href]").EachIter() {
		u, err := base.Parse(a.AttrOr("href", ""))
		if err != nil || !strings.HasPrefix(u.Scheme, "http") {
			continue
		}
		u.Fragment = ""
		if target := u.String(); !seen[target] {
			seen[target] = true
			doc.Links = append(doc.Links, Link{URL: target, Anchor: a.Text()})
		}
	}
	return doc
}
