package parse

import (
	"strings"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/segments"
)

// followDownloads adds the links of the fields that download. The user has asked for these
// files by name, so the URL filter, which is there to keep files out of a crawl, does not apply.
func (p *Parser) followDownloads(c *segments.Content, found Found) {
	for _, name := range found.Downloads {
		column := found.Index(name)
		for _, row := range found.Rows {
			for _, url := range append([]string{row[column].Text}, row[column].List...) {
				if strings.HasPrefix(url, "http") {
					link := segments.Outlink{From: c.URL, To: url, Segment: c.Segment, Depth: c.Depth + 1, Kind: kindName(document.Asset)}
					p.links = append(p.links, link)
				}
			}
		}
	}
}

// savedFile returns the row that says where a downloaded file lies.
func savedFile(c *segments.Content) extract.Result {
	if c.SavedAs == "" {
		return extract.Result{}
	}
	return extract.Result{Applied: true, Seen: 1, Rows: []dynrow.Row{{{Valid: true, Text: c.Requested}, {Valid: true, Text: c.SavedAs}}}}
}
