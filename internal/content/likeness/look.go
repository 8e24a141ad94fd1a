// Package likeness tells what a page without records is: the end of a search's results, a
// captcha or an error in their place, or something else. It compares the page with
// others of the same job.
package likeness

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/trawl/internal/content/extract"
)

// Look is what is kept of a page to compare others with.
type Look struct {
	// Marks are sorted hashes of the page's frame: its kinds of element, or its JSON members.
	Marks []uint16 `json:"marks"`
	// Status has the members by which a JSON reply says how the request went.
	Status string `json:"status,omitempty"`
	// Signs has the words of refusal on the page, and NothingFound is set by a notice that says so.
	Signs        []string `json:"signs,omitempty"`
	NothingFound bool     `json:"nothing_found,omitempty"`

	// These are not kept.
	isBrief, isShell bool
	refusedBy        string
}

const (
	// keptMarks is the size of the sample of Marks that is kept.
	keptMarks = 24
	// A page with less text than briefText is a notice. With less than shellText it may be waiting for its scripts.
	briefText, shellText = 1000, 200
)

// Of describes a page with a number of rows. The keyword is left out of its words, as a page may repeat it.
func Of(page *extract.Page, keyword string, rows int) Look {
	var look Look
	var words string
	frame := map[string]int{}
	if root := page.Tree(); root != nil {
		words = look.readMarkup(root, frame)
	} else if members := page.Members(2); members != nil {
		words = look.readJSON(members, frame)
	} else {
		words = page.Source()
	}
	for mark, count := range frame {
		// What comes once for each row would be missing from an empty page.
		if rows < 2 || count < rows {
			look.Marks = append(look.Marks, uint16(xxh3.HashString(mark)))
		}
	}
	slices.Sort(look.Marks)
	look.isBrief = utf8.RuneCountInString(words) < briefText
	words = strings.ToLower(words)
	if keyword = strings.ToLower(keyword); isTelling(keyword) {
		words = strings.ReplaceAll(words, keyword, " ")
	}
	look.Signs = slices.Compact(slices.Sorted(slices.Values(refusalWords.FindAllString(words, -1))))
	look.NothingFound = nothingFound.MatchString(words)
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
		mark := n.Data
		for _, a := range n.Attr {
			switch a.Key {
			case "id", "class":
				mark += " " + strings.Map(dropDigit, a.Val)
			case "src", "name", "action":
				if challengeName.MatchString(a.Val) {
					words = append(words, "captcha")
				}
			}
		}
		switch n.DataAtom {
		case atom.Html, atom.Head, atom.Body, atom.Meta:
			continue
		case atom.Title:
			words = append(words, extract.TextOf(n))
		case atom.Script:
			hasScript = true
		case atom.Div, atom.Ul, atom.Tbody, atom.Table, atom.Main, atom.Section:
			hasVacancy = hasVacancy || isVacant(n, mark)
		}
		frame[mark]++
	}
	l.isShell = hasScript && (hasVacancy || utf8.RuneCountInString(words[0]) < shellText)
	return strings.Join(words, " ")
}

// isVacant reports whether an element looks like the place where scripts will put the rows.
func isVacant(n *html.Node, mark string) bool {
	text := extract.TextOf(n)
	return (n.DataAtom == atom.Tbody || placeForRows.MatchString(mark)) && (text == "" || loading.MatchString(text))
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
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
