package ways

import (
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// A total is a number on the page that may count the rows of all pages.
type total struct {
	rule  *extract.Field
	count int
}

var (
	totalPatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?:共|找到|总计)\D{0,6}?([\d,]+)\s*[条个篇项件本套家部份條個筆]`),
		regexp.MustCompile(`共\s*\d+\s*页[\s/,，]*([\d,]+)\s*条`),
		regexp.MustCompile(`([\d,]+)\s*[条个项](?:相关|搜索)?(?:结果|记录)`),
		regexp.MustCompile(`(?:记录|结果|总条?)数[:：]?\s*([\d,]+)`),
		regexp.MustCompile(`\d\s*(?:-|–|—|to)\s*[\d,]+ (?:out )?of ([\d,]+)`),
		regexp.MustCompile(`(?i)([\d,]+) (?:results?|records?|items?|products?|entries|matches|hits)\b`),
		regexp.MustCompile(`(?i)\btotal(?: results| records| items)?:? ([\d,]+)`),
	}
	// These show that a number is a guess, a page's size, or a count of something else.
	notTotal = tree.Pattern(`(?i)\b(about|approximately|over|more than|top|next|previous|per page|cart|` +
		`bag|basket)\b|约|超过|[本全]站|今日|在线|[每本]页\D{0,3}\d+\s*条(记录|结果)$|` +
		`\d\+|total:? [\d,]+ pages`)
	totalKey = tree.Pattern(`^(total( ?(count|num|number|size|results?|records?|rows|items|elements|hits|entries))?|` +
		`(records?|results?|rows?|items?|all) ?(count|total)|num found|nb hits|count)$`)
)

func (s Start) totals() (all []total) {
	for _, m := range s.members() {
		if v, _ := valueOf(*m.rule, dynrow.Int, s.Page); v.Valid && (totalKey().MatchString(m.words) || m.path == "total value") {
			all = append(all, total{m.rule, int(v.Int)})
		}
	}
	if s.Page.Tree() == nil {
		return all
	}
	const maxBytes, maxTotals = 300, 5
	for _, n := range s.outside() {
		if len(all) == maxTotals || tree.Closest(n, "a", "aside", "label") != nil || !hasFewElements(n) {
			continue
		}
		text := tree.Text(n)
		for _, pattern := range totalPatterns {
			inChild := func(c *html.Node) bool { return pattern.MatchString(tree.Text(c)) }
			isHere := len(text) < maxBytes && pattern.MatchString(text) && !slices.ContainsFunc(tree.Children(n), inChild)
			if isHere && s.mayCount(n, text) && !s.isFar(n) {
				all = append(all, s.totalIn(n, pattern)...)
				break
			}
		}
	}
	return all
}

var rowRange = tree.Pattern(`(\d+)\s*(?:-|–|—|to)\s*(\d+) (?:out )?of`)

// mayCount reports whether the words of an element can be about this list.
func (s Start) mayCount(n *html.Node, text string) bool {
	if m := rowRange().FindStringSubmatch(text); m != nil {
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		if shown := to - from + 1; shown*10 > s.Rows*11 || shown*5 < s.Rows*4 {
			return false
		}
	}
	for up := n; up != nil && (len(s.List.Items) == 0 || !tree.Within(s.List.Items[0], up)); up = up.Parent {
		if otherPart().MatchString(tree.Hints(up)) {
			return false
		}
	}
	return !notTotal().MatchString(text)
}

// isFar reports whether an element shares only the whole page with the list, and much text lies
// between the two. Such a count is the whole site's, in its header or its footer.
func (s Start) isFar(n *html.Node) bool {
	if len(s.List.Items) == 0 {
		return false
	}
	first, last := s.List.Items[0], s.List.Items[len(s.List.Items)-1]
	shared := tree.Weight(tree.Text(tree.Around([]*html.Node{n, first})))
	if whole := tree.Weight(tree.Text(tree.Find(s.Page.Tree(), "body"))); shared*10 < whole*9 {
		return false
	}
	const muchText = 300
	return min(tree.WeightBetween(n, first), tree.WeightBetween(last, n)) > muchText
}

var otherPart = tree.Pattern(` (sidebar|widget|cart|minicart|basket|online|related|compare) `)

func hasFewElements(n *html.Node) bool {
	const few = 60
	count := 0
	for range tree.Elements(n) {
		if count++; count > few {
			return false
		}
	}
	return true
}

func (s Start) totalIn(n *html.Node, pattern *regexp.Regexp) []total {
	// The last of its kind is where a count below the rows stays, however many they are.
	last := tree.Plain(tree.Tag(n) + ":last-of-type")
	last.Cost += tree.PositionCost
	for _, o := range tree.Cheapest(append(tree.Options([]*html.Node{n}), last), 80) {
		if s.touchesRecords(o.CSS, n) {
			continue
		}
		rule := extract.Field{CSS: o.CSS, Regex: pattern.String()}
		if text, _ := valueOf(rule, dynrow.Text, s.Page); text.Text != pattern.FindStringSubmatch(tree.Text(n))[1] {
			continue
		}
		if v, _ := valueOf(rule, dynrow.Int, s.Page); v.Valid {
			return []total{{&rule, int(v.Int)}}
		}
	}
	return nil
}

// touchesRecords reports whether a selector comes to the records' text before it comes to n.
// A title may have words like those of a total.
func (s Start) touchesRecords(css string, n *html.Node) bool {
	for _, match := range tree.Select(css, s.Page.Tree()) {
		if match == n || len(s.List.Items) == 0 {
			break
		}
		if first := s.List.Items[0]; tree.Within(first, match) || tree.Within(match, first) {
			return true
		}
	}
	return false
}

// Counts reports whether a rule for the total gives more than 0 on a page.
func Counts(total *extract.Field, page *extract.Page) bool {
	v, _ := valueOf(*total, dynrow.Int, page)
	return v.Int > 0
}

// Total returns the rule for the site's own count and its value, or nil if no number agrees with
// what was seen: rows different rows on the pages, which with ended are all that there are.
func (s Start) Total(pages []*extract.Page, rows int, ended bool) (*extract.Field, int) {
	for _, t := range s.totals() {
		differs := func(page *extract.Page) bool {
			v, _ := valueOf(*t.rule, dynrow.Int, page)
			return int(v.Int) != t.count
		}
		if t.count >= rows && (!ended || t.count == rows) && !slices.ContainsFunc(pages, differs) && s.fitsPager(t.count) {
			return t.rule, t.count
		}
	}
	return nil, 0
}

var pageCount = tree.Pattern(`(?i)共\s*(\d+)\s*页|\d\s*/\s*(\d+)\s*页|page \d+ of (\d+)`)

// fitsPager reports whether so many rows would fill about as many pages as the page says that there are.
func (s Start) fitsPager(count int) bool {
	return count > (s.statedPages()-1)*s.Rows/2
}

// statedPages returns how many pages the words outside the records say that there are, or 0.
func (s Start) statedPages() int {
	if s.Page.Tree() == nil {
		return 0
	}
	v, _ := valueOf(extract.Field{CSS: "body", Regex: pageCount().String()}, dynrow.Int, s.Page)
	inRecord := func(n *html.Node) bool { return pageCount().MatchString(tree.Text(n)) }
	if slices.ContainsFunc(s.List.Items, inRecord) {
		return 0 // the length of a document
	}
	return int(v.Int)
}
