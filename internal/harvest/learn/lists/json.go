package lists

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/jsontree"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

var (
	listKey = tree.Pattern(`(?i)(items?|results?|rows|records|list|data|hits|docs|entries|products|` +
		`posts|edges|content|element)\W*$`)
	asideKey = tree.Pattern(`(?i)facet|filter|aggreg|menu|nav|breadcrumb|column|header|footer|links|` +
		`option|locale|countr|currenc|categor`)
)

// jsonSearch looks for the best array of records in the documents of a page.
type jsonSearch struct {
	examples []string
	isReply  bool
	doc      *jsontree.Document
	best     *List
}

func inJSON(page *extract.Page, examples []string) *List {
	s := jsonSearch{examples: examples, isReply: page.Tree() == nil}
	for _, s.doc = range jsontree.Documents(page) {
		s.visit(s.doc.Root, "$", 0)
	}
	if s.best != nil && !s.isReply && len(examples) == 0 && s.best.score < minScore {
		return nil
	}
	return s.best
}

func (s *jsonSearch) visit(v *jsontree.Value, path string, depth int) {
	const maxDepth = 12
	switch {
	case v.Kind == jsontree.String && s.isReply && strings.Count(v.Text, "</") > 3:
		s.considerHTML(v.Text, path)
	case depth > maxDepth || len(v.Items) == 0:
	case v.Kind == jsontree.Array:
		s.consider(v.Items, path)
		// An array of one is often just a wrapper.
		if len(v.Items) == 1 && holdsRecords(v.Items[0]) || len(s.examples) > 0 {
			s.visit(v.Items[0], path+"[0]", depth+1)
		}
	case isKeyedList(v):
		s.consider(v.Items, path+".*")
	default:
		for _, member := range v.Items {
			s.visit(member, jsontree.Path(path, member.Key), depth+1)
		}
	}
}

// isKeyedList reports whether an object holds records under their ids.
func isKeyedList(v *jsontree.Value) bool {
	isOther := func(member *jsontree.Value) bool { return member.Kind != jsontree.Object || !hasDigit(member.Key) }
	return len(v.Items) > 1 && !slices.ContainsFunc(v.Items, isOther)
}

func (s *jsonSearch) consider(items []*jsontree.Value, path string) {
	if len(items[0].Items) == 0 || len(items) == 1 && !s.isReply {
		return
	}
	var all strings.Builder
	score := 0.0
	for _, item := range items {
		text := wordsOf(item)
		all.WriteString(text)
		score += size(tree.Weight(text)) / 2
	}
	const sampleSize = 200
	found := membersOf(items[:min(len(items), sampleSize)], "$", nil)
	score *= min(float64(len(found))/4, 1)
	if last := path[strings.LastIndexAny(path, ".$"):]; asideKey().MatchString(last + s.doc.Source.Script) {
		score /= 8
	} else if listKey().MatchString(last) {
		score *= 2
	}
	if len(found) > 0 && showsAll(all.String(), s.examples) && (s.best == nil || score > s.best.score) {
		s.best = &List{Each: *s.doc.At(path), Columns: found[:min(len(found), 2*maxColumns)], Document: s.doc, score: score}
	}
}

// considerHTML looks for a list in the markup that a reply carries for a script to show.
func (s *jsonSearch) considerHTML(markup, path string) {
	root := extract.NewPage(extract.Input{ContentType: "text/html; charset=utf-8", Body: []byte(markup)}).Tree()
	if root == nil {
		return
	}
	if inner := inMarkup(root, s.examples, nil); inner != nil && (s.best == nil || inner.score > s.best.score) {
		s.best = &List{Each: *s.doc.At(path), Columns: inner.Columns, Document: s.doc, score: inner.score}
		s.best.Each.Then = &inner.Each
	}
}

// holdsRecords reports whether a value has an array of several objects somewhere in it.
func holdsRecords(v *jsontree.Value) bool {
	isRecords := v.Kind == jsontree.Array && len(v.Items) > 1 && v.Items[0].Kind == jsontree.Object
	return isRecords || slices.ContainsFunc(v.Items, holdsRecords)
}

var htmlTag = tree.Pattern(`</(em|b|font|span|mark|strong|p|div|a)>`)

func wordsOf(v *jsontree.Value) string {
	var text strings.Builder
	text.WriteString(v.Text + " ")
	for _, item := range v.Items {
		text.WriteString(wordsOf(item))
	}
	return text.String()
}

// wrapperKeys add nothing to the names of the values in them.
var wrapperKeys = []string{"node", "_source", "attributes", "fields", "item", "rendered"}

// membersOf returns a column for each plain value in some records, however deep. names are the keys that led to them.
func membersOf(values []*jsontree.Value, path string, names []string) (found []draft.Column) {
	const maxDepth = 4
	values = slices.DeleteFunc(slices.Clone(values), func(v *jsontree.Value) bool { return v.Kind == jsontree.Null })
	if len(values) == 0 || len(names) > maxDepth {
		return nil
	}
	c := draft.Column{Field: extract.Field{JSON: path}, Label: strings.Join(names, " ")}
	switch kind := values[0].Kind; {
	case kind == jsontree.Object || kind == jsontree.Array && path == "$":
		keys, members := byKey(values)
		for _, key := range keys {
			inner, innerNames := jsontree.Path(path, key), append(slices.Clone(names), key)
			if kind == jsontree.Array {
				inner, innerNames = fmt.Sprintf("$[%s]", key), nil
			} else if slices.Contains(wrapperKeys, key) && (len(members[key][0].Items) > 0 || names != nil) {
				innerNames = names
			}
			if !slices.Contains([]string{"@type", "@context", "__typename", "_links"}, key) {
				found = append(found, membersOf(members[key], inner, innerNames)...)
			}
		}
		return found
	case kind == jsontree.Array:
		c.JSON, c.Type = path+nameOfElements(values), dynrow.List
	case kind == jsontree.Bool:
		c.Type = dynrow.Bool
	default:
		c.StripTags = slices.ContainsFunc(values, func(v *jsontree.Value) bool { return htmlTag().MatchString(v.Text) })
	}
	return []draft.Column{c}
}

// byKey gathers the members of objects by their keys, and the elements of arrays by their positions.
func byKey(values []*jsontree.Value) (keys []string, members map[string][]*jsontree.Value) {
	members = map[string][]*jsontree.Value{}
	for _, v := range values {
		for i, member := range v.Items {
			key := member.Key
			if v.Kind == jsontree.Array {
				key = strconv.Itoa(i)
			}
			if members[key] == nil {
				keys = append(keys, key)
			}
			members[key] = append(members[key], member)
		}
	}
	return keys, members
}

// nameOfElements returns the steps to the name of each object in some arrays, or "".
func nameOfElements(arrays []*jsontree.Value) string {
	for _, array := range arrays {
		for _, key := range []string{"name", "title", "label"} {
			if len(array.Items) > 0 && array.Items[0].Member(key) != nil {
				return "[*]." + key
			}
		}
	}
	return ""
}
