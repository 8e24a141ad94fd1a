package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/text/display"
)

const (
	formatText = "text"
	formatJSON = "json"
	formatCSV  = "csv"

	// pagesShown is how many pages of a fault the text lists without --all.
	pagesShown = 10
)

// output says how a report is printed.
type output struct {
	format string
	all    bool
	// only is empty for every problem.
	only []auditstore.Problem
}

// printer writes a report one finding at a time, to a writer that keeps its first error.
type printer interface {
	begin()
	finding(*auditstore.Finding)
	end()
}

func (o output) wants(p auditstore.Problem) bool {
	return len(o.only) == 0 || slices.Contains(o.only, p)
}

// chosen returns a summary without the problems that are not asked for.
func (o output) chosen(s auditstore.Summary) auditstore.Summary {
	s.Faults = maps.Clone(s.Faults)
	maps.DeleteFunc(s.Faults, func(p auditstore.Problem, _ int) bool { return !o.wants(p) })
	return s
}

func (o output) write(to io.Writer, summary auditstore.Summary, findings iter.Seq2[*auditstore.Finding, error]) error {
	w := bufio.NewWriter(to)
	var p printer
	switch o.format {
	case formatJSON:
		p = &jsonPrinter{w: w, summary: summary}
	case formatCSV:
		p = csvPrinter{w}
	default:
		p = &textPrinter{w: w, summary: summary, all: o.all}
	}
	p.begin()
	for f, err := range findings {
		if err != nil {
			return err
		}
		if o.wants(f.Problem) {
			p.finding(f)
		}
	}
	p.end()
	return w.Flush()
}

// textPrinter puts the pages of a fault under it, and the faults of a kind under a heading.
type textPrinter struct {
	w       *bufio.Writer
	summary auditstore.Summary
	all     bool
	// fault is the latest, and pages counts its findings so far.
	fault auditstore.Fault
	pages int
}

func (p *textPrinter) line(text string) { fmt.Fprintln(p.w, display.Line(text)) }

func (p *textPrinter) begin() {}

func (p *textPrinter) finding(f *auditstore.Finding) {
	if !p.fault.Same(&f.Fault) {
		p.end()
		p.beginFault(f.Fault)
	}
	p.pages++
	switch {
	case f.Problem == auditstore.MissingTitle, p.pages > pagesShown && !p.all:
	case f.Page == "":
		p.line("    a seed")
	default:
		isPlain := f.Kind == "" || f.Kind == string(document.UseLink)
		p.line("    on " + display.Join("  ", f.Page, explain.Quote(f.Anchor), display.If(!isPlain, "("+f.Kind+")")))
	}
}

func (p *textPrinter) beginFault(f auditstore.Fault) {
	if f.Problem != p.fault.Problem {
		if p.fault.Problem != "" {
			p.line("")
		}
		p.line(fmt.Sprintf("%s (%s)", f.Problem.Heading(), display.Number(p.summary.Faults[f.Problem])))
	}
	p.fault = f
	p.pages = 0
	switch f.Problem {
	case auditstore.RepeatedTitle:
		p.line("  " + explain.Quote(f.Detail))
	case auditstore.MissingTitle:
		p.line("  " + f.URL)
	default:
		p.line("  " + f.URL + "  " + f.Detail)
	}
	for _, url := range f.Redirects {
		p.line("    -> " + url)
	}
}

func (p *textPrinter) end() {
	if more := p.pages - pagesShown; more > 0 && !p.all {
		p.line(fmt.Sprintf("    and %s more; --all lists them", display.Number(more)))
	}
}

// jsonPrinter writes the summary's object, with the findings as its last field.
type jsonPrinter struct {
	w       *bufio.Writer
	summary auditstore.Summary
	comma   string
}

func compactJSON[T auditstore.Summary | *auditstore.Finding](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types have no value that fails
	return bytes.TrimSpace(text.Bytes())
}

func (p *jsonPrinter) begin() {
	fmt.Fprintf(p.w, `%s,"findings":[`, bytes.TrimSuffix(compactJSON(p.summary), []byte("}")))
}

func (p *jsonPrinter) finding(f *auditstore.Finding) {
	fmt.Fprintf(p.w, "%s\n%s", p.comma, compactJSON(f))
	p.comma = ","
}

func (p *jsonPrinter) end() { fmt.Fprintln(p.w, "]}") }

// csvPrinter quotes text as export does, so that a spreadsheet neither splits nor runs it.
type csvPrinter struct {
	w *bufio.Writer
}

func (p csvPrinter) begin() {
	fmt.Fprintln(p.w, "problem,url,detail,http_status,checked_at,redirects,page,anchor,kind")
}

func (p csvPrinter) finding(f *auditstore.Finding) {
	fmt.Fprintln(p.w, strings.Join([]string{
		string(f.Problem), csvText(f.URL), csvText(f.Detail), display.If(f.HTTPStatus > 0, strconv.Itoa(f.HTTPStatus)),
		display.Time(f.CheckedAt), csvText(strings.Join(f.Redirects, " ")), csvText(f.Page), csvText(f.Anchor), f.Kind,
	}, ","))
}

func (csvPrinter) end() {}

func csvText(text string) string {
	quoted := display.If(display.IsFormula(text), "'") + strings.ReplaceAll(display.Line(text), `"`, `""`)
	return display.If(text != "", `"`+quoted+`"`)
}
