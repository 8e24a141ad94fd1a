package plugin

import "context"

// Parser reads some types of document, in place of the built-in parsers.
type Parser struct {
	// Types holds media types, such as "application/msword", and endings of a
	// URL's path, such as ".doc". An ending does not count for a response that is
	// declared as HTML, which is how sites answer with an error page.
	Types []string
	Parse func(ctx context.Context, content Content) (Document, error)
}

// Content is a stored response. Body must not be changed or kept.
type Content struct {
	URL, ContentType string
	Body             []byte
}

// Document is what a Parser found, in UTF-8.
type Document struct {
	Title, Text string
	// Links may be relative to the document's URL.
	Links []Link
	// HTML, if set, is read as a web page in place of Text and Links.
	HTML string
}
