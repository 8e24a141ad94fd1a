package audit

import (
	"net/url"
	"strings"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// describePage adds an HTML page's places to its answer.
func describePage(a *auditstore.Answer, found *document.References, truncated bool) {
	var places urlkey.Set
	for _, name := range found.Places {
		places.Add(name)
	}
	a.IsHTML = !found.Refreshes // or the fragment may be meant for the next page
	a.Places = string(places.Bytes())
	if truncated {
		a.Doubt = "only the start of the page was read"
	}
}

// placeNamed returns the part of a fragment that has to name a place, or "" if none does.
// A text fragment, from ":~:" on, is sought in the text. A route such as "#/tides", or
// parameters such as "#page=2", are for a script to read.
func placeNamed(fragment string) string {
	name, _, _ := strings.Cut(fragment, ":~:")
	if name == "" || name[0] == '/' || name[0] == '!' || strings.Contains(name, "=") {
		return ""
	}
	return name
}

// hasPlace finds a place as the HTML standard does: by the fragment as a browser
// escapes it, and then with all escapes undone.
func (t *target) hasPlace(name string) bool {
	if t.places == nil {
		t.places = new(urlkey.SetOf([]byte(t.Places)))
	}
	if t.places.Has(name) || t.places.Has(urlnorm.EscapeFragment(name)) {
		return true
	}
	decoded, err := url.PathUnescape(name)
	return err == nil && (t.places.Has(decoded) || strings.EqualFold(decoded, "top"))
}
