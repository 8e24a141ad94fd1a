package tree

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// A Mark is something that an element's author wrote to say what it is, such as a class.
type Mark struct {
	// CSS selects it, as ".price" does, and Word is the name in it.
	CSS, Word string
	// Weak is set for a class that only says how the element looks.
	Weak bool
}

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)
	stateClass = regexp.MustCompile(`(?i)^(is|has|js|no)[-_]|(^|[-_])(active|current|selected|odd|even|alt|` +
		`first|last|hover|open|` +
		`visible|loaded|lazy|lazyload|lazyloaded|disabled|clearfix|unread)$|^(on|cur|row[0-2]|bg\d)$|^(tag|` +
		`category|status|format)-`)
	looksClass = regexp.MustCompile(`^[mp][trblxyse]?-(n?\d|auto|px|x*[sl]\b|sm|md|lg)|` +
		`^([wh]|min|max|gap|col|cols|text|font|bg|border|rounded|` +
		`shadow|flex|grid|d|z|` +
		`items|justify|align|self|space|leading|tracking|overflow|object|top|left|right|bottom|float|pull|order|opacity|line|` +
		`inline|transition|duration|cursor|whitespace|aspect|position|fw|fs|u|span|size|default|color|break|tmp)-|` +
		`^(flex|grid|block|inline|relative|absolute|hidden|border|rounded|shadow|truncate|group|col|left|right|center|bold|` +
		`small|large|clear|cf|fl|fr|uppercase|underline|transition|grow|container|wrapper|[a-z]{1,2}\d*)$`)
)

// Marks returns the marks of an element that are likely to last, the weak ones last.
func Marks(n *html.Node) []Mark {
	var strong, weak []Mark
	for class := range strings.FieldsSeq(withoutStyleHash(Attr(n, "class"))) {
		switch part := lastingPart(class); {
		case part != "":
			strong = append(strong, Mark{CSS: fmt.Sprintf("[class*=%s]", part), Word: strings.Trim(part, "_-")})
		case !identifier.MatchString(class) || isGenerated(class) || stateClass.MatchString(class):
		case looksClass.MatchString(class):
			weak = append(weak, Mark{CSS: "." + class, Word: class, Weak: true})
		default:
			strong = append(strong, Mark{CSS: "." + class, Word: class})
		}
	}
	for _, a := range n.Attr {
		if slices.Contains(markingAttributes, a.Key) && identifier.MatchString(a.Val) && !isGenerated(a.Val) {
			strong = append(strong, Mark{CSS: fmt.Sprintf("[%s=%s]", a.Key, a.Val), Word: a.Val})
		}
	}
	return append(strong, weak...)
}

var markingAttributes = []string{
	"itemprop", "slot", "data-field", "data-label", "data-ui", "data-hook",
	"data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-automation-id",
}

// SharedMarks returns the marks that all the nodes have.
func SharedMarks(nodes []*html.Node) []Mark {
	shared := Marks(nodes[0])
	for _, n := range nodes[1:] {
		if len(shared) == 0 {
			break
		}
		own := Marks(n)
		shared = slices.DeleteFunc(shared, func(m Mark) bool { return !slices.Contains(own, m) })
	}
	return shared
}

// ID returns the selector of an element's id, or "" if it has none that is likely to last.
func ID(n *html.Node) string {
	id := Attr(n, "id")
	if !identifier.MatchString(id) || isGenerated(strings.TrimPrefix(id, "ctl00_")) || numbered.MatchString(id) {
		return ""
	}
	return "#" + id
}

var numbered = regexp.MustCompile(`[-_]\d+$`)

// Tag returns the selector of an element's tag.
func Tag(n *html.Node) string {
	if !identifier.MatchString(strings.Replace(n.Data, ":", "", 1)) {
		return "*"
	}
	return strings.Replace(n.Data, ":", `\:`, 1) // XML has names such as dc:creator
}

// Quote writes text as a string of CSS.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

var camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// Words splits a name such as "productCard__title" into its words, in lower case.
func Words(name string) []string {
	name = strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2"))
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Hints returns the words of an element's classes, id and role, with a space before and after each.
func Hints(n *html.Node) string {
	return " " + strings.Join(Words(Attr(n, "class")+" "+Attr(n, "id")+" "+Attr(n, "role")+" "+Attr(n, "itemprop")), " ") + " "
}
