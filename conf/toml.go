package conf

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// An entry is one statement of a file or one -D, not yet matched to a field.
type entry struct {
	place string // "file:line" or "-D key"
	path  []string
	value value
}

type value struct {
	kind  kind
	text  string
	items []value
}

type kind int

const (
	untyped kind = iota // from -D: the field decides how to read it
	text
	integer
	float
	boolean
	date
	list
	table   // opens a table; its keys follow as entries
	element // opens one more table of a list
)

// readTOML flattens a document into entries. It walks the syntax tree because
// the decoder does not say which line a key came from.
func readTOML(doc []byte, place func(line int) string) ([]entry, error) {
	var discard map[string]any
	if err := toml.Unmarshal(doc, &discard); err != nil {
		return nil, syntaxError(err, string(doc), place)
	}
	w := walker{place: place}
	for i, c := range doc {
		if c == '\n' {
			w.newlines = append(w.newlines, i)
		}
	}
	var parser unstable.Parser
	var section []string
	for parser.Reset(doc); parser.NextExpression(); {
		node := parser.Expression()
		switch node.Kind {
		case unstable.Table:
			section = w.add(w.key(nil, node), value{kind: table})
		case unstable.ArrayTable:
			section = w.add(w.key(nil, node), value{kind: element})
		default:
			w.value(w.key(section, node), node.Value())
		}
	}
	return w.entries, parser.Error()
}

// quotedInput matches the part of a go-toml message that quotes the document,
// which could be a piece of a header value.
var quotedInput = regexp.MustCompile(`(?s)( but got|:)? (U\+[0-9A-F]{4}|strconv\.).*`)

func syntaxError(err error, doc string, place func(line int) string) error {
	line := 1
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = decode.Position()
	}
	cause := printable(quotedInput.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), ""))
	remedy := `write key = value, with text, durations and sizes in straight quotes, as in delay = "2s"`
	switch {
	case strings.Contains(cause, "already"):
		remedy = "keep one of the two"
	case strings.Contains(cause, "escape"):
		remedy = "put text that has backslashes in 'single quotes'"
	case strings.Contains(cause, "UTF-8"):
		remedy = "save the file as UTF-8"
	case strings.Contains(cause, "carriage return"):
		remedy = "save the file with LF or CRLF line ends"
	case hasOddSpace(doc, line):
		remedy = "the line has a no-break or invisible space: type it again"
	}
	return fmt.Errorf("%s: not valid TOML: %s; %s", place(line), cause, remedy)
}

// hasOddSpace finds what text pasted from a web page brings along unseen.
func hasOddSpace(doc string, line int) bool {
	lines := strings.Split(doc, "\n")
	return line <= len(lines) && strings.ContainsFunc(lines[line-1], func(r rune) bool {
		return r != ' ' && unicode.In(r, unicode.Zs, unicode.Cf)
	})
}

type walker struct {
	place    func(line int) string
	newlines []int
	entries  []entry
}

func (w *walker) key(parent []string, node *unstable.Node) entry {
	path, offset := slices.Clone(parent), 0
	for part := node.Key(); part.Next(); {
		path, offset = append(path, string(part.Node().Data)), int(part.Node().Raw.Offset)
	}
	before, _ := slices.BinarySearch(w.newlines, offset)
	return entry{place: w.place(before + 1), path: path}
}

func (w *walker) add(e entry, v value) []string {
	e.value = v
	w.entries = append(w.entries, e)
	return e.path
}

func (w *walker) value(e entry, node *unstable.Node) {
	switch {
	case node.Kind == unstable.InlineTable:
		w.inline(e, table, node)
	case isTableList(node):
		w.add(e, value{kind: list})
		for item := node.Children(); item.Next(); {
			w.inline(e, element, item.Node())
		}
	default:
		w.add(e, plainValue(node))
	}
}

func (w *walker) inline(e entry, k kind, node *unstable.Node) {
	w.add(e, value{kind: k})
	for pair := node.Children(); pair.Next(); {
		w.value(w.key(e.path, pair.Node()), pair.Node().Value())
	}
}

func isTableList(node *unstable.Node) bool {
	for item := node.Children(); item.Next(); {
		if item.Node().Kind != unstable.InlineTable {
			return false
		}
	}
	return node.Kind == unstable.Array
}

func plainValue(node *unstable.Node) value {
	v := value{kind: date, text: string(node.Data)}
	switch node.Kind {
	case unstable.String:
		v.kind = text
	case unstable.Bool:
		v.kind = boolean
	case unstable.Integer:
		v.kind, v.text = integer, strings.ReplaceAll(v.text, "_", "")
	case unstable.Float:
		v.kind, v.text = float, strings.ReplaceAll(v.text, "_", "")
	case unstable.InlineTable:
		v.kind = table
	case unstable.Array:
		v.kind = list
		for item := node.Children(); item.Next(); {
			v.items = append(v.items, plainValue(item.Node()))
		}
	}
	return v
}
