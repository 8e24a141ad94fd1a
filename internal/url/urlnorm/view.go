package urlnorm

import "strings"

// A view is a fragment by which an application picks what to show, such as
// "#/neaps" or "#!/neaps". When pages are rendered, a URL in normal form may
// have one at its end, and then names a page of its own.

// View returns the view that a link names, as a browser would escape it, or ""
// if it has no fragment or an ordinary one. "#/" and "#!/" name the page itself.
func View(href string) string {
	route := Route(href)
	if strings.Trim(route, "#!/") == "" {
		return ""
	}
	return EscapeFragment(route)
}

// EscapeFragment returns a fragment as a browser writes it in a URL.
func EscapeFragment(fragment string) string {
	escaped := make([]byte, 0, len(fragment))
	for _, c := range []byte(fragment) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>`", c) >= 0 {
			escaped = appendEscape(escaped, c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// Route returns a link's fragment if that starts with "#/" or "#!". It leaves
// out a second fragment, which names a place within the view.
func Route(href string) string {
	_, fragment, _ := strings.Cut(trim(href), "#")
	fragment, _, _ = strings.Cut(dropBreaks(fragment), "#")
	if !strings.HasPrefix(fragment, "/") && !strings.HasPrefix(fragment, "!") {
		return ""
	}
	return "#" + fragment
}

// CutView splits a URL in normal form into its document and its view, if it has one.
func CutView(url string) (document, view string) {
	i := strings.IndexByte(url, '#')
	if i < 0 || !strings.HasPrefix(url[i:], "#/") && !strings.HasPrefix(url[i:], "#!") {
		return url, ""
	}
	return url[:i], url[i:]
}
