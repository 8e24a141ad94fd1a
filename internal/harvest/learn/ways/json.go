package ways

import (
	"slices"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/jsontree"
	"example.com/trawl/internal/harvest/learn/tree"
)

// A member is a plain value that lies beside the records in their JSON.
type member struct {
	value *jsontree.Value
	rule  *extract.Field
	// words are those of its key, and path those of its parent's key too.
	words, path string
}

// members returns the plain values of the list's document, outside arrays, the shallowest first.
func (s Start) members() (all []member) {
	doc := s.List.Document
	if doc == nil {
		return nil
	}
	type object struct {
		*jsontree.Value
		path string
	}
	for queue := []object{{doc.Root, "$"}}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if parent.Kind != jsontree.Object || parent.path+".*" == s.List.Each.JSON {
			continue
		}
		for _, v := range parent.Items {
			path, words := jsontree.Path(parent.path, v.Key), strings.Join(tree.Words(v.Key), " ")
			if v.Kind == jsontree.Object {
				queue = append(queue, object{v, path})
			} else if v.Kind != jsontree.Array {
				all = append(all, member{v, doc.At(path), words, strings.Join(append(tree.Words(parent.Key), words), " ")})
			}
		}
	}
	return all
}

var (
	nextKey   = tree.Pattern(`(^| )next( page)?( url| link| href| uri)?$`)
	cursorKey = tree.Pattern(`^(next .*(cursor|token|id|key|marker|mark|offset)|(end |scroll )?cursor|` +
		`after|next|continuation( token)?|scroll id)$`)
	// Each member of such an object is a parameter of the next request.
	continuation = tree.Pattern(`^(continue|next|next page|next params) \w*(offset|\wcontinue|cursor|id)$`)
	moreKey      = tree.Pattern(`^(has ?(more|next)( page| pages| results)?|more)$`)
	cursorName   = tree.Pattern(`(?i)cursor|^after$|page_?token|marker|continuation`)
)

func (s Start) moreFlag() *member {
	for _, m := range s.members() {
		if moreKey().MatchString(m.words) && slices.Contains([]string{"true", "false", "0", "1"}, m.value.Text) {
			return &m
		}
	}
	return nil
}

// inJSON follows a link or a cursor that the reply gives.
func (s Start) inJSON() (all []Way) {
	for _, m := range s.members() {
		text := m.value.Text
		isLink := strings.HasPrefix(text, "http") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "?")
		switch {
		case nextKey().MatchString(m.path) && isLink:
			all = append(all, Way{Request: s.Request, Paging: draft.Paging{Next: m.rule}})
		case nextKey().MatchString(m.path) && text == "2":
			all = append(all, s.byGuess()...)
		case (cursorKey().MatchString(m.words) || continuation().MatchString(m.path)) && text != "" && text != "true":
			all = append(all, s.byCursor(m)...)
		}
	}
	return all
}

// byCursor guesses the parameter that takes a cursor.
func (s Start) byCursor(m member) (all []Way) {
	way := func(name, first string) Way {
		if first == "" && m.value.Kind == jsontree.Number {
			first = "0"
		}
		return Way{Request: with(s.Request, name, "{cursor}"), Paging: draft.Paging{Cursor: m.rule, FirstCursor: first}}
	}
	for _, pair := range parameters(s.Request.URL) {
		if cursorName().MatchString(pair[0]) {
			return []Way{way(pair[0], strings.ReplaceAll(pair[1], "%2A", "*"))}
		}
	}
	names := []string{m.value.Key, "cursor", "after"}
	if rest := strings.TrimLeft(strings.TrimPrefix(m.value.Key, "next"), "_-"); rest != "" && rest != m.value.Key {
		names = slices.Insert(names, 0, strings.ToLower(rest[:1])+rest[1:])
	}
	for i, name := range names {
		if plainName().MatchString(name) && !slices.Contains(names[:i], name) {
			all = append(all, way(name, ""))
		}
	}
	return all
}

var plainName = tree.Pattern(`^\w+$`)
