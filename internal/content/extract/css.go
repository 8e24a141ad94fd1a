package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// cssSelector leaves each compound, such as td.price, to cascadia, and follows
// the combinators itself. Cascadia remembers nothing between elements, which
// makes tr:nth-child(n+2), "table:has(th) tr" and "h2 ~ p" quadratic in the rows
// of a page; nor can it start from the item, as "> td" and "+ dd" do. The same
// holds for goquery, which hands whole selectors to cascadia.
type cssSelector struct {
	alternatives []complexSelector // the parts between commas
	// beside says which of the item's later siblings can hold a match: '+' for
	// the next one, '~' for all, and 0 for none.
	beside byte
}

// complexSelector is compounds joined by combinators, such as "table > tr td.price".
type complexSelector []compound

// compound is a selector without combinators, such as td.price:first-child.
type compound struct {
	// combinator leads to this compound. For the first it leads from the item,
	// and is 0 if there is none.
	combinator byte
	text       string // as it is written
	match      cascadia.Matcher
	nth        []nth
	costly     bool // it has a pseudo-class, which may read a whole subtree
}

// nth is :nth-child(an+b), or its -last- or -of-type form.
type nth struct {
	a, b         int
	last, ofType bool
}

func compileCSS(text string) (*cssSelector, error) {
	s, ok := splitCSS(text)
	if ok {
		return s, nil
	}
	whole, err := cascadia.ParseGroup(text)
	if err == nil {
		return &cssSelector{alternatives: []complexSelector{{{text: text, match: whole}}}}, nil
	}
	remedy := `write one such as "table#results td.price"`
	switch {
	case strings.Contains(text, "::"):
		remedy = `text is taken without ::text, and an attribute with attr = "href"`
	case strings.Contains(text, ":has(>"):
		remedy = "write :has(> x) as :haschild(x)"
	case strings.ContainsAny(text, "/@"):
		remedy = `give an XPath as { xpath = "..." }`
	}
	return nil, fmt.Errorf("%q is not a CSS selector: %s; %s", text, oneLine(err.Error()), remedy)
}

const cssSpace = " \t\r\n\f"

// splitCSS cuts a selector into compounds. It reports false if it cannot, whether
// or not the selector is valid.
func splitCSS(text string) (*cssSelector, bool) {
	if strings.Contains(text, "/*") {
		return nil, false
	}
	s := &cssSelector{alternatives: []complexSelector{nil}}
	var combinator byte
	for text = strings.TrimLeft(text, cssSpace); text != ""; text = strings.TrimLeft(text, cssSpace) {
		current := &s.alternatives[len(s.alternatives)-1]
		switch c := text[0]; {
		case strings.IndexByte(">+~,", c) < 0:
			if combinator == 0 && len(*current) > 0 {
				combinator = ' '
			}
			part, rest, ok := cutCompound(text)
			if !ok {
				return nil, false
			}
			part.combinator = combinator
			*current = append(*current, part)
			text = rest
			combinator = 0
		case combinator != 0 || c == ',' && len(*current) == 0:
			return nil, false
		case c == ',':
			s.alternatives = append(s.alternatives, nil)
			text = text[1:]
		default:
			combinator, text = c, text[1:]
		}
	}
	for _, c := range s.alternatives {
		if len(c) == 0 {
			return nil, false
		}
		s.beside = max(s.beside, c.beside())
	}
	return s, combinator == 0
}

func (c complexSelector) beside() byte {
	first := c[0].combinator
	switch {
	case first != '+' && first != '~':
		return 0
	case len(c) > 1 && (c[1].combinator == '+' || c[1].combinator == '~'):
		return '~'
	}
	return first
}

var (
	cssEscape = regexp.MustCompile(`(?s)^\\([0-9a-fA-F]{1,6}(\r\n|[ \t\r\n\f])?|.?)`)
	cssString = regexp.MustCompile(`(?s)^("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|.)`)
	cssNth    = regexp.MustCompile(`^:nth-(last-)?(child|of-type)\(\s*(?:(odd)|(even)|([+-]?)(\d{0,9})n(?:\s*([+-])\s*(\d{1,9}))?|(\d{2,9}))\s*\)`)
)

// cutCompound compiles the compound that text starts with.
func cutCompound(text string) (c compound, rest string, ok bool) {
	var kept strings.Builder // without the nth that are counted here
	rest = text
	for depth := 0; rest != "" && (depth > 0 || strings.IndexByte(cssSpace+">+~,", rest[0]) < 0); {
		size := 1
		switch rest[0] {
		case '\\':
			size = len(cssEscape.FindString(rest))
		case '"', '\'':
			size = len(cssString.FindString(rest))
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case ':':
			if m := cssNth.FindStringSubmatch(rest); m != nil && depth == 0 {
				c.nth = append(c.nth, nthOf(m))
				rest = rest[len(m[0]):]
				continue
			}
			c.costly = true
		}
		kept.WriteString(rest[:size])
		rest = rest[size:]
	}
	if _, err := cascadia.Parse(text[:len(text)-len(rest)]); err != nil {
		return c, "", false
	}
	match, err := cascadia.Parse(cmp.Or(kept.String(), "*"))
	c.text, c.match = text[:len(text)-len(rest)], match
	return c, rest, err == nil
}

func nthOf(m []string) nth {
	n := nth{last: m[1] != "", ofType: m[2] == "of-type"}
	switch { // the pattern has left only numbers that parse, or none for 0
	case m[3] != "":
		n.a, n.b = 2, 1
	case m[4] != "":
		n.a = 2
	case m[9] != "":
		n.b, _ = strconv.Atoi(m[9])
	default:
		n.a, _ = strconv.Atoi(m[5] + cmp.Or(m[6], "1"))
		n.b, _ = strconv.Atoi(m[7] + m[8])
	}
	return n
}

// each passes q the matches in an item, in document order.
func (s *cssSelector) each(q *search, item *html.Node) {
	for n := item.FirstChild; n != nil; n = following(n, item) {
		if n.Type == html.ElementNode && s.matches(q.page, n, item, false) && !q.element(n) {
			return
		}
	}
	for top := item.NextSibling; top != nil && s.beside != 0; top = top.NextSibling {
		for n := top; n != nil; n = following(n, top) {
			if n.Type == html.ElementNode && s.matches(q.page, n, item, true) && !q.element(n) {
				return
			}
		}
		if top.Type == html.ElementNode && s.beside == '+' {
			return
		}
	}
}
