package changes

import (
	"slices"
	"strings"

	"example.com/trawl/internal/text/display"
)

const (
	// minLikeness is the share of their words that two lines must have in common to be versions of one.
	minLikeness = 0.3
	// pairWindow is how many lines of each side are compared with each other at a time.
	pairWindow = 100
)

// Row is a row of a diff that is laid out side by side. It has a Heading, a line
// that is the Same, or a line of one side or of both.
type Row struct {
	// Heading stands where lines are left out. It is the "@@" line of a hunk, or a remark.
	Heading  string
	Same     string
	Old, New []Piece
}

// Rows lays out unified hunks. A line stands beside its other version, and the words that differ are marked.
func Rows(diff string) (rows []Row) {
	var olds, nows []string
	flush := func() {
		rows = append(rows, sideBySide(olds, nows)...)
		olds, nows = nil, nil
	}
	for text := range strings.Lines(diff) {
		mark, rest := text[0], strings.TrimSuffix(text[1:], "\n")
		switch mark {
		case '-':
			olds = append(olds, rest)
		case '+':
			nows = append(nows, rest)
		case ' ':
			flush()
			rows = append(rows, Row{Same: rest})
		default:
			flush()
			rows = append(rows, Row{Heading: string(mark) + rest})
		}
	}
	flush()
	return rows
}

// sideBySide lays out some lines and those that replace them.
func sideBySide(olds, nows []string) (rows []Row) {
	for len(olds)+len(nows) > 0 {
		a, b := olds[:min(len(olds), pairWindow)], nows[:min(len(nows), pairWindow)]
		var done pair
		for _, p := range pairs(a, b) {
			rows = append(rows, unrelated(a[done.old:p.old], b[done.now:p.now])...)
			var row Row
			row.Old, row.New = markWords(a[p.old], b[p.now])
			rows, done = append(rows, row), pair{p.old + 1, p.now + 1}
		}
		// The lines after the last pair may have their partners in the next window.
		if isLast := len(a) == len(olds) && len(b) == len(nows); isLast || max(done.old, done.now) < pairWindow/2 {
			rows, done = append(rows, unrelated(a[done.old:], b[done.now:])...), pair{len(a), len(b)}
		}
		olds, nows = olds[done.old:], nows[done.now:]
	}
	return rows
}

// unrelated puts lines beside each other that have too little in common to mark any words.
func unrelated(olds, nows []string) []Row {
	rows := make([]Row, max(len(olds), len(nows)))
	for i, text := range olds {
		rows[i].Old = []Piece{{Text: text}}
	}
	for i, text := range nows {
		rows[i].New = []Piece{{Text: text}}
	}
	return rows
}

// pair is the places of two versions of a line.
type pair struct{ old, now int }

// pairs matches lines, keeping their order, so that the sum of their likeness is greatest.
func pairs(olds, nows []string) (found []pair) {
	if len(olds) == 0 || len(nows) == 0 {
		return nil
	}
	codes := wordCodes{}
	a, b := codes.bags(olds), codes.bags(nows)
	// best[i][j] is that sum for the lines from olds[i] and from nows[j] on.
	best := make([][]float64, len(a)+1)
	for i := range best {
		best[i] = make([]float64, len(b)+1)
	}
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if share := likeness(a[i], b[j]); share >= minLikeness {
				best[i][j] = max(best[i][j], share+best[i+1][j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch best[i][j] {
		case best[i+1][j]:
			i++
		case best[i][j+1]:
			j++
		default:
			found = append(found, pair{i, j})
			i++
			j++
		}
	}
	return found
}

// bags returns the words of each line, sorted and without the spaces.
func (c wordCodes) bags(lines []string) [][]rune {
	bags := make([][]rune, len(lines))
	for i, text := range lines {
		bags[i] = c.of(slices.DeleteFunc(splitWords(text), func(word string) bool { return word == " " }))
		slices.Sort(bags[i])
	}
	return bags
}

// likeness is the share of their words that two bags have in common. A short line
// that was only lengthened counts as alike, however much it has grown.
func likeness(a, b []rune) float64 {
	common := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			common++
			i++
			j++
		}
	}
	share := 2 * float64(common) / float64(max(1, len(a)+len(b)))
	if common > 1 && common == min(len(a), len(b)) {
		return max(share, minLikeness)
	}
	return share
}

// Unified writes rows as lines of a diff. With brackets, it marks words as git diff --word-diff does.
func Unified(rows []Row, brackets bool) string {
	var out strings.Builder
	side := func(mark string, pieces []Piece, open, shut string) {
		if pieces == nil {
			return
		}
		out.WriteString(mark)
		for _, p := range pieces {
			out.WriteString(display.If(brackets && p.Changed, open) + p.Text + display.If(brackets && p.Changed, shut))
		}
		out.WriteByte('\n')
	}
	for _, row := range rows {
		switch {
		case row.Heading != "":
			out.WriteString(row.Heading + "\n")
		case row.Old == nil && row.New == nil:
			out.WriteString(" " + row.Same + "\n")
		default:
			side("-", row.Old, "[-", "-]")
			side("+", row.New, "{+", "+}")
		}
	}
	return out.String()
}
