package lists

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

// A fact is a value that a pattern cuts out of a line such as "By Ann Lee | Leeds | 12 comments".
type fact struct {
	name    string
	pattern *regexp.Regexp
}

func countOf(name, words string) fact {
	return fact{name, regexp.MustCompile(`(?i)(\d[\d,]*) ?` + words)}
}

var (
	byline = fact{"author", regexp.MustCompile(`^(?:\w+ed )?[Bb]y (\p{Lu}[^\s,|]*(?: \p{Lu}[^\s,|]*)*)(?: on | in | ?[|,·•]|$)`)}
	counts = []fact{
		countOf("replies", "repl"), countOf("views", "view"), countOf("comments", "comment"), countOf("answers", "answer"),
		countOf("votes", "vote"), countOf("likes", "like"), countOf("reviews", "review"), countOf("downloads", "download"),
		countOf("回复", "[条个]回复"), countOf("浏览", "次浏览"), countOf("阅读", "次阅读"),
		countOf("评论", "[条个]评论"), countOf("评价", "[条人]评价"),
	}
)

// countName returns what the words after a number say that it counts, or "".
func countName(words string) string {
	for _, f := range counts {
		if f.pattern.MatchString("1" + words) {
			return f.name
		}
	}
	return ""
}

// addFacts adds the values in a line that has no markup and no labels. The whole line is a
// column as well, since a later record may have more or fewer of them.
func (t *template) addFacts(line draft.Column, texts []string) {
	const maxWeight = 90
	if len(texts) < 2 || tree.Weight(strings.Join(texts, "")) > maxWeight*len(texts) || labelsIn(texts) != nil {
		return
	}
	var named []fact
	for _, f := range append([]fact{byline}, counts...) {
		// A lone count needs no cutting here: its type does that.
		if allMatch(f.pattern, texts) && (f == byline || len(number().FindAllString(strings.ReplaceAll(texts[0], ",", ""), 2)) > 1) {
			named = append(named, f)
		}
	}
	isTaken := func(piece fact) bool {
		text := piece.pattern.FindStringSubmatch(texts[0])[1]
		return columns.HasDate(text) && !columns.IsDate(text) || actionWords().MatchString(text) ||
			slices.ContainsFunc(named, func(f fact) bool { return f.pattern.MatchString(text) })
	}
	for _, f := range append(slices.DeleteFunc(piecesOf(texts), isTaken), named...) {
		line.Regex, line.Hint = f.pattern.String(), f.name
		t.columns = append(t.columns, line)
	}
}

// piecesOf returns the parts of texts that all have one separator equally often.
func piecesOf(texts []string) (pieces []fact) {
	const maxSeparators = 6
	for _, separator := range []string{"|", "·", "•", "｜"} {
		count := strings.Count(texts[0], separator)
		// Without spaces, a dot is a part of a name, as in 马克·吐温.
		differs := func(text string) bool {
			return strings.Count(text, separator) != count || separator == "·" && strings.Count(text, " · ") != count
		}
		if count == 0 || count > maxSeparators || slices.ContainsFunc(texts, differs) {
			continue
		}
		for i := range count + 1 {
			pattern := fmt.Sprintf(`^(?:[^%[1]s]*[%[1]s]){%[2]d}\s*([^%[1]s]*)`, separator, i)
			pieces = append(pieces, fact{pattern: regexp.MustCompile(pattern)})
		}
		break
	}
	return pieces
}
