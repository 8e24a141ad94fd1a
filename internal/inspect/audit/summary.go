package audit

import (
	"fmt"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/text/display"
)

// countFaults counts what is known to be wrong.
func countFaults(s auditstore.Summary) (n int) {
	for problem, count := range s.Faults {
		if problem != auditstore.Unchecked {
			n += count
		}
	}
	return n
}

// closingLines are what the command says after its report.
func closingLines(s auditstore.Summary, opts Options) []string {
	lines := append([]string{Verdict(s)}, Gaps(s)...)
	if s.Faults[auditstore.BrokenLink] > 0 && !opts.Recheck {
		lines = append(lines, "answers are remembered for a while; once you have mended a target, --recheck asks again")
	}
	return lines
}

// Verdict sums an audit up in one line.
func Verdict(s auditstore.Summary) string {
	found := "no problems"
	if n := countFaults(s); n > 0 {
		found = display.Plural(n, "problem")
	}
	unchecked := s.Faults[auditstore.Unchecked]
	return display.Join("; ",
		fmt.Sprintf("%s in %s with %s", found, display.Plural(s.Pages, "page"), display.Plural(s.Links, "link")),
		display.If(unchecked > 0, "could not check "+display.Plural(unchecked, "URL")),
		display.If(s.Redirected > 0, display.Plural(s.Redirected, "link")+" through one redirect"),
		"asked for "+display.Plural(s.Asked, "URL"))
}

// Gaps says what an audit has left out, and how to get at it.
func Gaps(s auditstore.Summary) (lines []string) {
	add := func(n int, noun string, rest ...string) {
		if n > 0 {
			lines = append(lines, "left out "+display.Plural(n, noun)+" "+strings.Join(rest, "; "))
		}
	}
	add(s.Outside, "link", "to outside hosts", "--outside checks them")
	add(s.Unfetched, "URL", "that the crawl has not fetched yet, with any links on them", "trawl crawl goes on")
	add(s.Bodiless, "page", "in whole or in part, as their content was deleted", "trawl refetch and trawl crawl bring it back")
	add(s.UnreadLinks, "link", "past parse.max_links")
	return lines
}
