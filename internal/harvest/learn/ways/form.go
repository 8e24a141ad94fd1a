package ways

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/url/urlkey"
)

var (
	queryName   = tree.Pattern(`(?i)^(q|s|k|w|wd|kw|qt)$|query|search|key_?word|key$|term|word`)
	searchWords = tree.Pattern(`(?i)search|find|query|[搜检檢]索|查[询詢找]|搜|関键|关键[词字]`)
	// A form with these words would write something, so it is never sent.
	writingWords = tree.Pattern(`(?i)subscri|newsletter|sign.?(up|in)|log.?in|register|comment|contact|e-?mail|订阅|登录|注册|留言`)
	tokenName    = tree.Pattern(`(?i)token|csrf|xsrf|nonce|viewstate|session|formhash|^sid$`)
)

func typeOf(input *html.Node) string { return strings.ToLower(tree.Attr(input, "type")) }

// searchBox returns the field of a page that is most likely to take a search, or nil.
func searchBox(root *html.Node) (best *html.Node) {
	most := 0
	for _, input := range tree.Select("form input[name]", root) {
		if merit := meritOfBox(input); merit > most {
			best, most = input, merit
		}
	}
	return best
}

func meritOfBox(input *html.Node) (merit int) {
	form, name := tree.Closest(input, "form"), tree.Attr(input, "name")
	own := name + tree.Hints(input) + tree.Attr(input, "placeholder")
	// ASP.NET has one form around the whole page, with its login box too.
	isWholePage := len(tree.Select("input[name=__VIEWSTATE]", form)) > 0
	if !slices.Contains([]string{"", "text", "search"}, typeOf(input)) || writingWords().MatchString(own) ||
		wouldWrite(form) && !isWholePage {
		return 0
	}
	button := buttonAfter(input)
	for _, sign := range []bool{
		typeOf(input) == "search" || queryName().MatchString(name) || searchWords().MatchString(own),
		button != nil && searchWords().MatchString(wordsOn(button)),
		searchWords().MatchString(tree.Hints(form) + tree.Attr(form, "action") + tree.Attr(form, "name")),
		!isPost(form),
	} {
		if sign {
			merit += 2
		}
	}
	if merit > 0 && tree.Closest(input, "header", "nav", "footer") == nil {
		merit += 3 // the page's own form, and not the one that the whole site has
	}
	return merit
}

// wouldWrite reports whether sending a form might log in, subscribe or post something.
func wouldWrite(form *html.Node) bool {
	return len(tree.Select("textarea, input[type=password], input[type=email], input[type=file]", form)) > 0 ||
		writingWords().MatchString(tree.Hints(form)+tree.Attr(form, "action"))
}

func isPost(form *html.Node) bool { return strings.EqualFold(tree.Attr(form, "method"), "post") }

func wordsOn(button *html.Node) string {
	return tree.Text(button) + tree.Attr(button, "value") + tree.Attr(button, "name") + tree.Attr(button, "alt") + tree.Hints(button)
}

// buttonAfter returns the first button that follows a field in its form, or nil.
func buttonAfter(input *html.Node) *html.Node {
	controls := tree.Select("input, button", tree.Closest(input, "form"))
	for _, n := range controls[slices.Index(controls, input):] {
		if kind := typeOf(n); kind == "submit" || kind == "image" || kind == "" && tree.Is(n, "button") {
			return n
		}
	}
	return nil
}

// Search returns the request that fills in a page's search form with a keyword. from is the request for that page.
func Search(page *extract.Page, from draft.Request, keyword string) (draft.Request, error) {
	if page.Tree() == nil || searchBox(page.Tree()) == nil {
		return from, errors.New("the page has no search form")
	}
	box := searchBox(page.Tree())
	form, name := tree.Closest(box, "form"), tree.Attr(box, "name")
	request := draft.Request{URL: from.URL, Keyword: keyword, Charset: CharsetOf(page)}
	if accepted := strings.ToLower(tree.Attr(form, "accept-charset")); strings.Contains(accepted, "utf-8") {
		request.Charset = ""
	} else if accepted != "" && !strings.ContainsAny(accepted, " ,") {
		request.Charset = accepted
	}
	action, err := page.Resolve(cmp.Or(tree.Attr(form, "action"), page.Address()))
	if err != nil {
		return from, errors.New("only a script can send its search form")
	}
	if urlkey.Host(action) != urlkey.Host(page.Address()) {
		return from, fmt.Errorf("its search form is sent to another host, %s", urlkey.Host(action))
	}
	isToken := func(n *html.Node) bool { return tokenName().MatchString(tree.Attr(n, "name")) }
	if isPost(form) || slices.ContainsFunc(tree.Select("input[name]", form), isToken) {
		request.Form = &draft.Form{Select: tree.Selector(form), Fields: []draft.FormField{{Name: name, Value: "{keyword}"}}}
		if button := buttonAfter(box); button != nil {
			request.Form.Submit = tree.Attr(button, "name")
		}
		return request, nil
	}
	action, _, _ = strings.Cut(action, "?")
	request.URL = draft.Literal(action) + "?" + queryOf(form, box)
	return request, nil
}

// CharsetOf returns the encoding in which a page's links and forms send text, or "" for UTF-8.
func CharsetOf(page *extract.Page) string {
	if name := page.Encoding(); page.Tree() != nil && !strings.HasPrefix(name, "utf-") {
		return name
	}
	return ""
}

// queryOf returns what a browser would send of a form, with {keyword} in the box.
func queryOf(form, box *html.Node) string {
	var pairs []string
	for _, n := range tree.Select("input[name]:not([disabled]), select[name]:not([disabled])", form) {
		value := draft.Escape(tree.Attr(n, "value"))
		switch kind := typeOf(n); {
		case n == box:
			value = "{keyword}"
		case tree.Is(n, "select"):
			options := append(tree.Select("option[selected]", n), tree.Select("option", n)...)
			if len(options) == 0 {
				continue
			}
			if value = draft.Escape(tree.Text(options[0])); tree.Has(options[0], "value") {
				value = draft.Escape(tree.Attr(options[0], "value"))
			}
		case kind == "checkbox" || kind == "radio":
			if value = cmp.Or(value, "on"); !tree.Has(n, "checked") {
				continue
			}
		case kind == "submit" && n != buttonAfter(box) || kind == "button" || kind == "reset" || kind == "image":
			continue
		}
		pairs = append(pairs, draft.Escape(tree.Attr(n, "name"))+"="+value)
	}
	return strings.Join(pairs, "&")
}
