package plugin

import "context"

// Page is a parsed page. It and all that it holds are valid only during the call
// that is given it, and must not be changed.
type Page struct {
	URL, ContentType string
	// Body is as it was stored, in the encoding that Charset names.
	Body    []byte
	Charset string
	// Title and Text are UTF-8. Text is what is visible, one line to a block.
	Title, Text, Lang string
	// Depth is the number of links from a seed.
	Depth int
	// Links are the distinct links that passed the filters.
	Links []Link
	// Headline is the page's own title, without the site's name. MainText is Text
	// without menus, sidebars, footers and the like, and may be empty.
	Headline, MainText string
	// Keyword and Number, from 1, are those of a harvest's page of results. Number is 0 for any other page.
	Keyword string
	Number  int
}

// Link is a link of a page.
type Link struct {
	URL, Anchor string
	// Context is the text around the link. It is empty unless the crawl has a Scorer.
	Context string
}

// Scorer judges a page and its links, for generate.order = "topic".
type Scorer func(ctx context.Context, page *Page) (Scores, error)

// Scores are numbers from 0 to 1, and higher is better.
type Scores struct {
	Relevance float64
	// Priorities has one for each of the page's links. If it is empty, each link
	// takes the page's relevance.
	Priorities []float64
}
