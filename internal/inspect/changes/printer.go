package changes

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// printer writes changes as they come, since a first crawl adds every page.
// out keeps its first error, so only each last write is checked.
type printer struct {
	out   *bufio.Writer
	json  bool
	words bool
	// opening is what starts a list in JSON. It is held back until the list has an item, or ends.
	opening string
}

// print writes the pages and the records, and returns the lines that sum them up.
func (p *printer) print(ctx context.Context, opts Options, onlyRecords bool) (notes []string, err error) {
	if p.opening = "{"; !onlyRecords {
		if notes, err = p.pages(ctx, opts); err != nil {
			return nil, err
		}
	}
	p.opening += `"records":[`
	reports, err := Records(ctx, opts, onlyRecords, func(c RecordChange) error { return p.record(c, opts.Diff) })
	if err != nil {
		return nil, err
	}
	for _, report := range reports {
		notes = append(notes, report.String())
	}
	if onlyRecords && len(reports) == 0 {
		notes = append(notes, "the crawl has no records")
	}
	p.endList("}\n")
	return notes, p.out.Flush()
}

func (p *printer) pages(ctx context.Context, opts Options) (notes []string, _ error) {
	p.opening += `"changes":[`
	opts.Each = p.change
	r, err := Run(ctx, opts)
	if err != nil {
		return nil, err
	}
	p.endList(fmt.Sprintf(`,"since":%q,"added":%d,"changed":%d,"removed":%d,`,
		r.Period.Start.UTC().Format(time.RFC3339Nano), r.Added, r.Changed, r.Removed))
	notes = append(notes, r.String())
	if r.Period.Idle {
		notes = append(notes, "that run fetched nothing; to choose an earlier one, run: "+shell.Command("changes", string(opts.Dir), "--runs"))
	}
	return notes, nil
}

func (p *printer) change(c Change) error {
	if p.words {
		c.Diff = Unified(Rows(c.Diff), true)
	}
	if p.json {
		return p.item(func(e *json.Encoder) error { return e.Encode(c) })
	}
	reason := display.If(c.Reason != "", "\t"+display.Line(c.Reason)) + display.If(c.Location != "", "\t"+display.Line(c.Location))
	_, err := fmt.Fprintf(p.out, "%s\t%s%s\n%s", c.Change, display.Line(c.URL), reason, display.Printable(c.Diff))
	if c.Note != "" {
		_, err = fmt.Fprintf(p.out, "\\ %s\n", c.Note)
	}
	return err
}

func (p *printer) record(c RecordChange, withValues bool) error {
	if p.json {
		return p.item(func(e *json.Encoder) error { return e.Encode(c) })
	}
	var names []string
	var values string
	for _, f := range c.Fields {
		names = append(names, f.Name)
		values += fmt.Sprintf("-%s: %s\n+%[1]s: %[3]s\n", f.Name, display.Line(f.Before), display.Line(f.After))
	}
	fields := display.If(names != nil, "\t"+strings.Join(names, ", "))
	_, err := fmt.Fprintf(p.out, "record %s\t%s\t%s%s\n%s", c.Change, c.Table, display.Line(c.Key), fields, display.If(withValues, values))
	return err
}

// item adds one to the JSON list that is being written.
func (p *printer) item(encode func(*json.Encoder) error) error {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encode(encoder); err != nil {
		return err
	}
	lead := ","
	if p.opening != "" {
		lead, p.opening = p.opening, ""
	}
	_, err := fmt.Fprintf(p.out, "%s\n%s", lead, bytes.TrimSpace(object.Bytes()))
	return err
}

// endList closes the JSON list that is being written, and adds what follows it.
func (p *printer) endList(after string) {
	if p.json {
		fmt.Fprint(p.out, p.opening, "]", after)
	}
	p.opening = ""
}
