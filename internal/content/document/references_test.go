package document

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The two scanners must agree on what is a link, however the markup is broken.
func TestReferencesAreTheLinksThatParseFinds(t *testing.T) {
	pieces := []string{
		"<a href=/a>", "<A HREF='b#x' rel=nofollow>", `<a href="?q=&amp;r">`, "<a href=#own>", "</a>", "<area href=//other.test>",
		"<img src=c.png>", "<img srcset='d.png 1x,e.png 2x'>", "<link rel=stylesheet href=f.css>", "<base href=/base/>",
		"<script src=g.js>", "</script>", "<template>", "</template>", "<textarea>", "</textarea>", "<!--", "-->",
		"<p id=own>", "<a href='", "<", ">", "text", "\xff", "<a href=http://[>", "<a href=mailto:x>",
	}
	random, parser := rand.New(rand.NewPCG(3, 4)), NewParser(Options{Assets: true})
	for range 3000 {
		page := "<!doctype html>"
		for range random.IntN(12) {
			page += pieces[random.IntN(len(pieces))]
		}
		in := Input{URL: "http://site.test/dir/page", ContentType: "text/html; charset=utf-8", Body: []byte(page)}
		var got, want []string
		for _, l := range parser.Parse(t.Context(), in).Links {
			if l.Rejected != RejectedScheme {
				want = append(want, l.URL)
			}
		}
		found, _ := parser.References(in)
		for _, r := range found.Links {
			if r.URL != "" && !slices.Contains(got, r.URL) {
				got = append(got, r.URL)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s\nhas the references %s\nand the links %s", page, strings.Join(got, " "), strings.Join(want, " "))
		}
	}
}
