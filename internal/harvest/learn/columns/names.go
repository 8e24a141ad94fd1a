package columns

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// meanings are the words in class names that say what a value is, each with the name that it suggests.
var meanings = map[string]string{
	"title": "title", "tit": "title", "headline": "title", "heading": "title", "subject": "title", "name": "name",
	"author": "author", "byline": "author", "username": "author", "user": "author", "userlink": "author", "poster": "author",
	"date": "date", "time": "date", "published": "date", "posted": "date", "updated": "updated", "year": "year",
	"price": "price", "brand": "brand", "vendor": "brand", "rating": "rating", "score": "score", "votes": "votes",
	"summary": "summary", "excerpt": "summary", "abstract": "summary", "snippet": "summary", "intro": "summary",
	"description": "description", "desc": "description", "content": "content", "body": "content", "message": "content",
	"category": "category", "cat": "category", "tags": "tags", "tag": "tags", "source": "source", "status": "status",
	"views": "views", "replies": "replies", "comments": "comments", "comment": "comment", "location": "location", "size": "size",
}

// vague are the words in class names that say nothing of a value.
var vague = strings.Fields(`item items link links text txt inner outer wrap wrapper container box cell col column row value
	label block left right main list card btn button icon info meta el element default primary secondary small large
	new sm md lg xs xl bold muted red gray grey nofollow noopener noreferrer ugc span div
	num nums pic none all reset field inline normal light dark minor major sub top bottom`)

var kindsOfPrice = []string{"total", "unit", "old", "original", "pre", "market"}

// NameIn returns the name that some class names suggest, or "".
func NameIn(classes []string) (name string) {
	for _, class := range classes {
		class, _, _ = strings.Cut(class, "--") // what follows is a variant
		words := slices.DeleteFunc(tree.Words(class), func(word string) bool { return slices.Contains(vague, word) })
		if len(words) == 0 {
			continue
		}
		last := words[len(words)-1]
		if meaning := meanings[last]; meaning != "" {
			if len(words) > 1 && last == "name" {
				return cmp.Or(meanings[words[len(words)-2]], meaning)
			}
			if len(words) > 1 && last == "price" && slices.Contains(kindsOfPrice, words[len(words)-2]) {
				return words[len(words)-2] + " price"
			}
			return meaning
		}
		if name == "" && len(last) > 2 && !strings.ContainsAny(last, "0123456789") {
			name = last
		}
	}
	return name
}

// name gives each column a name that no other has, and that is not among the taken ones.
func name(all []*column, taken []draft.Column) {
	used := map[string]bool{}
	for _, added := range []string{"record_id", "source_url", "keyword", "page", "fetched_at", "rank", "first_seen", "last_seen"} {
		used[added] = true
	}
	for _, c := range taken {
		used[c.Name] = true
	}
	dropSharedLabel(all)
	// The columns that the page names, and the title, have the first choice.
	for _, first := range []bool{true, false} {
		for _, c := range all {
			if first != (c.Label != "" || c.Role != draft.Other) {
				continue
			}
			base := c.wantedName()
			switch {
			case used[base] && taken != nil:
				base = "detail_" + base
			case used[base] && c.Label != "" && c.isDate():
				base += "_date"
			}
			c.Name = base
			for i := 2; used[c.Name]; i++ {
				c.Name = fmt.Sprintf("%s_%d", base, i)
			}
			used[c.Name] = true
		}
	}
}

// dropSharedLabel drops the header of a cell that holds more than the title, such as its author, where there are better names.
func dropSharedLabel(all []*column) {
	i := slices.IndexFunc(all, func(c *column) bool { return c.Role == draft.Title && c.Label != "" })
	if i < 0 {
		return
	}
	title, label := all[i], all[i].Label
	for _, c := range all {
		if c == title || c.Label != label {
			continue
		}
		title.Label, title.Hint = "", "title"
		if c.isDate() || c.Hint != "" && c.Hint != "title" {
			c.Label = ""
		}
	}
}

func (c *column) isDate() bool { return strings.HasPrefix(string(c.Type), "date") }

func (c *column) wantedName() string {
	if label := identifier(c.Label); label != "" {
		return label
	}
	hint := identifier(c.Hint)
	switch {
	case c.Role == draft.Title && hint != "name":
		return "title"
	case c.Role == draft.Link:
		return "link"
	case c.isDate() && hint != "updated":
		return "date"
	case c.Type == dynrow.Float && money.MatchString(c.Sample) && !strings.HasSuffix(hint, "_price"):
		return "price"
	case hint != "":
		return hint
	case c.Type == dynrow.Int || c.Type == dynrow.Float:
		return "number"
	}
	return "text"
}

var startsWithDigit = regexp.MustCompile(`^\d`)

// identifier turns words into a field's name.
func identifier(words string) string {
	const maxBytes = 45 // which leaves room for a prefix and a number
	if words == "#" {
		return "number"
	}
	name := strings.Join(tree.Words(words), "_")
	if !strings.ContainsFunc(name, func(r rune) bool { return r < 0x2E80 && r != '_' }) {
		name = strings.ReplaceAll(name, "_", "") // 标 题 is spaced out for its looks
	}
	if startsWithDigit.MatchString(name) {
		name = "n" + name
	}
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), maxBytes)], ""), "_")
}
