package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// event is a line of go test -json. Test is empty in an event of a whole package.
type event struct {
	Action  string
	Package string
	Test    string
	Output  string
}

// report prints what go test prints without -v, and keeps count.
type report struct {
	out     io.Writer
	running map[string]*packageRun
	// skips holds the names of the skipped tests, by reason.
	skips map[string][]string
	// failures names the failed tests, each with its first messages, and the packages that failed outside any test.
	failures []string

	passed, failed, skipped int
}

// packageRun is a package whose tests are still running.
type packageRun struct {
	// output lacks that of the tests that have passed or been skipped.
	output    []event
	hasFailed bool
}

func newReport(out io.Writer) *report {
	return &report{out: out, running: map[string]*packageRun{}, skips: map[string][]string{}}
}

// read takes events until they end. A line that is no event is printed as it is.
func (r *report) read(events io.Reader) error {
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) == nil {
			r.add(e)
		} else {
			fmt.Fprintf(r.out, "%s", line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *report) add(e event) {
	if e.Package == "" {
		fmt.Fprint(r.out, e.Output) // the compiler's
		return
	}
	p := r.running[e.Package]
	if p == nil {
		p = &packageRun{}
		r.running[e.Package] = p
	}
	switch e.Action {
	case "output":
		if !progressLine.MatchString(e.Output) {
			p.output = append(p.output, e)
		}
	case "pass", "fail", "skip":
		if e.Test == "" {
			r.endPackage(p, e)
		} else {
			r.endTest(p, e)
		}
	}
}

var (
	progressLine = regexp.MustCompile(`^=== (RUN|PAUSE|CONT|NAME) `)
	loggedLine   = regexp.MustCompile(`^\s+\S+\.go:\d+: (.+)`)
)

func (r *report) endTest(p *packageRun, e event) {
	name := e.Package + " " + e.Test
	switch e.Action {
	case "fail":
		r.failed++
		r.failures = append(r.failures, name+p.firstMessages(e.Test))
		p.hasFailed = true
		return
	case "skip":
		r.skipped++
		reason := p.skipReason(e.Test)
		r.skips[reason] = append(r.skips[reason], name)
	case "pass":
		r.passed++
	}
	p.output = slices.DeleteFunc(p.output, func(line event) bool { return line.Test == e.Test })
}

// skipReason returns the last message that a test logged.
func (p *packageRun) skipReason(test string) string {
	for _, line := range slices.Backward(p.output) {
		match := loggedLine.FindStringSubmatch(line.Output)
		if line.Test == test && match != nil {
			return match[1]
		}
	}
	return "no reason given"
}

// firstMessages returns the first line of each, indented. The whole output of a test may be too long to find them in.
func (p *packageRun) firstMessages(test string) string {
	const most = 5
	var messages []string
	for _, line := range p.output {
		if line.Test == test && loggedLine.MatchString(line.Output) && len(messages) < most {
			messages = append(messages, fmt.Sprintf("\n    %.200s", strings.TrimSpace(line.Output)))
		}
	}
	return strings.Join(messages, "")
}

// endPackage prints nothing for a package without tests, whose action is skip.
func (r *report) endPackage(p *packageRun, e event) {
	delete(r.running, e.Package)
	for _, line := range p.output {
		if e.Action == "fail" || strings.HasPrefix(line.Output, "ok ") {
			fmt.Fprint(r.out, line.Output)
		}
	}
	if e.Action == "fail" && !p.hasFailed {
		r.failed++
		r.failures = append(r.failures, e.Package)
	}
}

func (r *report) printSummary() {
	if r.skipped > 0 {
		fmt.Fprintln(r.out, "\nSkipped:")
	}
	for _, reason := range slices.Sorted(maps.Keys(r.skips)) {
		fmt.Fprintf(r.out, "  %s\n", reason)
		for _, name := range slices.Sorted(slices.Values(r.skips[reason])) {
			fmt.Fprintf(r.out, "    %s\n", name)
		}
	}
	if len(r.failures) > 0 {
		fmt.Fprintln(r.out, "\nFailed:")
	}
	for _, name := range slices.Sorted(slices.Values(r.failures)) {
		fmt.Fprintf(r.out, "  %s\n", name)
	}
	fmt.Fprintf(r.out, "\n%d passed, %d failed, %d skipped\n", r.passed, r.failed, r.skipped)
}
