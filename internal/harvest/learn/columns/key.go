package columns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/store/dynrow"
)

var (
	idName     = regexp.MustCompile(`^(id|uuid|guid|isbn|doi|sku|pmid|key|slug|code|sha|hash)$|(编号|代码|编码|[证书文案册记请开]号)$`)
	weakIDName = regexp.MustCompile(`id$|_(no|code|number)$`)
	rowNumber  = regexp.MustCompile(`^(number|rank|rank_2|position|index|序号|排名|序)$`)
	linkName   = regexp.MustCompile(`(^|_)(url|link|href|permalink)$`)
	lastDigits = regexp.MustCompile(`(\d+)\D*$`)
	// Such a link tells of the visit, or of the place in the list, as well as of the record.
	sessionLink = regexp.MustCompile(`(?i)jsessionid|phpsessid|[?&](sid|token|position|pos|rank)=|extra=page|thread-\d+-1-\d`)
)

// keyOf returns the column that best tells the records apart, or nil. A few pages cannot prove
// a column unique, and a wrong key loses rows, so it must also be of a kind that is meant to be.
func keyOf(all []*column) *column {
	// Rows with ids of their own may share a link, as the edits of one page do. If some lack the id, nothing is sure.
	if slices.ContainsFunc(all, func(c *column) bool { return c.isPartialID() }) {
		return nil
	}
	for _, isMeant := range []func(*column) bool{
		func(c *column) bool { return c.JSON != "" && (c.Name == "id" || c.Name == "uuid") },
		func(c *column) bool {
			return idName.MatchString(c.Name) && c.Role != draft.MarkupID && (c.JSON != "" || !c.countsRows())
		},
		func(c *column) bool { return c.isDataID() && !c.countsRows() },
		func(c *column) bool { return c.Role == draft.Link && !c.isUnsteady() },
		func(c *column) bool {
			return c.Type == dynrow.URL && IsLinkName(c.Name) && c.Role != draft.Link && !c.isUnsteady()
		},
		func(c *column) bool { return c.Role == draft.MarkupID && (c.Regex != "" || !c.countsRows()) },
		func(c *column) bool { return c == firstID(all) },
		func(c *column) bool { return idName.MatchString(c.Name) && c.Role != draft.MarkupID },
	} {
		for _, c := range all {
			if c.Type != dynrow.List && !c.Unsteady && !rowNumber.MatchString(c.Name) && isMeant(c) && c.isUnique(all) {
				return c
			}
		}
	}
	return nil
}

// firstID returns the column near the start of a record that is named like its id, as "article_id" is, or nil.
func firstID(all []*column) *column {
	for _, c := range all[:min(len(all), 3)] {
		if weakIDName.MatchString(c.Name) && !otherThing.MatchString(c.Name) && c.Role != draft.MarkupID {
			return c
		}
	}
	return nil
}

// isDataID reports whether a column is an id that the markup has for the site's scripts, such as data-id.
func (c *column) isDataID() bool { return c.Role == draft.MarkupID && c.Attr != "id" && c.Param == "" }

func (c *column) isPartialID() bool { return c.isDataID() && slices.Contains(c.texts, "") }

func (c *column) isUnsteady() bool {
	return c.Unsteady || c.Type == dynrow.URL && slices.ContainsFunc(c.texts, sessionLink.MatchString)
}

// isUnique reports whether every record has a value, and only copies of a record share it.
func (c *column) isUnique(all []*column) bool {
	firstWith := map[string]int{}
	for row, text := range c.texts {
		first, again := firstWith[text]
		differs := func(other *column) bool {
			return other.Role != draft.MarkupID && !other.isUnsteady() && other.texts[first] != other.texts[row]
		}
		if text == "" || again && slices.ContainsFunc(all, differs) {
			return false
		}
		firstWith[text] = row
	}
	return true
}

// countsRows reports whether a column just numbers the rows of this search: 1, 2, 3.
func (c *column) countsRows() bool {
	previous := 0
	for row, text := range c.texts {
		m := lastDigits.FindStringSubmatch(strings.TrimSpace(text))
		if m == nil {
			return false
		}
		n, _ := strconv.Atoi(m[1])
		if row == 0 && n > 2 || row > 0 && n != previous+1 {
			return false
		}
		previous = n
	}
	return true
}

// IsLinkName reports whether a column's name says that it leads to the record's own page.
func IsLinkName(name string) bool {
	return linkName.MatchString(name) && !otherThing.MatchString(name)
}

// otherThing is in the name of a link or an id that is not the record's own.
var otherThing = regexp.MustCompile(`image|img|pic|thumb|avatar|cover|icon|logo|author|user|owner|parent|categor|type|paid|valid`)
