// Package likeness tells what a page without records is: the end of a search's results, a
// captcha or an error in their place, or something else. It compares the page with
// others of the same job.
package likeness

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/trawl/internal/content/extract"
)

// Look is what is kept of a page to compare others with.
type Look struct {
	// Marks are sorted hashes of the page's frame: its kinds of element, or its JSON members.
	Marks []uint16 `json:"marks"`
	// Parts has those, and hashes of the page's pieces of text. It is nil if there are too many to keep.
	Parts []uint16 `json:"parts,omitempty"`
	// Holder is the mark of the table or list that has the rows, or 0.
	Holder uint16 `json:"holder,omitempty"`
	// Status has the members by which a JSON reply says how the request went, and where it was redirected.
	Status string `json:"status,omitempty"`
	// Signs has the words of refusal on the page, and NothingFound is set by a notice that says so.
	Signs        []string `json:"signs,omitempty"`
	NothingFound bool     `json:"nothing_found,omitempty"`

	// These are not kept.
	isBrief, isShell, hasHeader bool
	refusedBy                   string
}

const (
	// keptMarks is the size of the sample of Marks that is kept.
	keptMarks = 24
	maxParts  = 500
	// A page with less text than briefText is a notice. With less than shellText it may be waiting for its scripts.
	briefText, shellText = 400, 200
)

// Sighting is a page, and how a harvest came by it.
type Sighting struct {
	Page *extract.Page
	// Keyword is left out of the page's words, as it may repeat them.
	Keyword string
	// Rows counts the page's items, of which FirstRow is the first, if they are elements.
	Rows     int
	FirstRow *html.Node
	// RedirectedTo is the page's path, if another was asked for.
	RedirectedTo string
	// WasPromised says that the page before had a link or a cursor to it.
	WasPromised bool
}

// Of describes a page.
func Of(seen Sighting) Look {
	page, keyword, rows := seen.Page, seen.Keyword, seen.Rows
	look := Look{Holder: holderOf(seen.FirstRow)}
	var words string
	frame := map[string]int{}
	if root := page.Tree(); root != nil {
		words = look.readMarkup(root, frame)
		look.Parts = partsOf(root, keyword)
		if row := seen.FirstRow; row != nil {
			delete(frame, markOf(row))
			for n := range row.Descendants() {
				delete(frame, markOf(n))
			}
		}
	} else if members := page.Members(2); members != nil {
		words = look.readJSON(members, frame)
	} else {
		words = page.Source()
	}
	for mark, count := range frame {
		// What comes once for each row would be missing from an empty page.
		if rows < 2 || count < rows {
			look.Marks = append(look.Marks, hashOf(mark))
		}
	}
	slices.Sort(look.Marks)
	if path := seen.RedirectedTo; path != "" {
		look.Status += "redirect " + strings.Map(dropDigit, path)
		if refusalPath.MatchString(path) {
			look.refusedBy = "address " + path
		}
	}
	look.isBrief = utf8.RuneCountInString(words) < briefText
	words = strings.ToLower(words)
	if keyword = strings.ToLower(keyword); isTelling(keyword) {
		words = strings.ReplaceAll(words, keyword, " ")
	}
	look.Signs = slices.Compact(slices.Sorted(slices.Values(refusalWords.FindAllString(words, -1))))
	// That a link leads away to a page with nothing on it is how a lapsed session shows.
	look.NothingFound = nothingFound.MatchString(words) && (!seen.WasPromised || seen.RedirectedTo == "")
	return look
}

// readMarkup counts a document's kinds of element, and returns its words.
func (l *Look) readMarkup(root *html.Node, frame map[string]int) string {
	words := []string{extract.TextOf(root)}
	hasScript, hasVacancy := false, false
	for n := range root.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		for _, a := range n.Attr {
			if (a.Key == "src" || a.Key == "name" || a.Key == "action") && challengeName.MatchString(a.Val) {
				words = append(words, "captcha")
			}
		}
		switch n.DataAtom {
		case atom.Html, atom.Head, atom.Body, atom.Meta:
			continue
		case atom.Title:
			words = append(words, extract.TextOf(n))
		case atom.Th:
			l.hasHeader = true
		case atom.Script:
			hasScript = true
			if words[0] == "" && n.FirstChild != nil { // all that the page does is to show an alert, say
				words = append(words, n.FirstChild.Data[:min(len(n.FirstChild.Data), shellText)])
			}
		case atom.Div, atom.Ul, atom.Tbody, atom.Table, atom.Main, atom.Section:
			hasVacancy = hasVacancy || isVacant(n)
		}
		frame[markOf(n)]++
	}
	l.isShell = hasScript && (hasVacancy || utf8.RuneCountInString(words[0]) < shellText)
	return strings.Join(words, " ")
}

// isVacant reports whether an element looks like the place where scripts will put the rows.
func isVacant(n *html.Node) bool {
	if n.DataAtom != atom.Tbody && !placeForRows.MatchString(nameOf(n)) {
		return false
	}
	text := extract.TextOf(n)
	return text == "" || loading.MatchString(text)
}

// readJSON counts a reply's members, and returns its words.
func (l *Look) readJSON(members []extract.Member, frame map[string]int) string {
	var words []string
	for _, m := range members {
		frame[m.Path]++
		words = append(words, m.Text)
		if statusMember.MatchString(m.Path) && len(m.Text) < 20 {
			said := strings.TrimPrefix(m.Path, "$.") + " " + m.Text
			l.Status += said + ";"
			if refusalStatus.MatchString(m.Text) {
				l.refusedBy = said
			}
		}
	}
	return strings.Join(words, " ")
}

// String returns the look as it is stored.
func (l Look) String() string {
	l.Marks = l.Marks[:min(len(l.Marks), keptMarks)]
	text, _ := json.Marshal(l) // text and numbers cannot fail
	return string(text)
}

// share returns how much of a stored look's frame another has.
func (l Look) share(other Look) float64 {
	if len(l.Marks) == 0 {
		return 1
	}
	shared := 0
	for _, mark := range l.Marks {
		if _, found := slices.BinarySearch(other.Marks, mark); found {
			shared++
		}
	}
	return float64(shared) / float64(len(l.Marks))
}
