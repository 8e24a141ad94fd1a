// Package render says what a crawl asks of a browser. It stands apart from package
// browser, which drives Chromium, so that a build can leave that out.
package render

import (
	"context"
	"slices"

	"example.com/trawl/conf"
	"example.com/trawl/internal/net/httpclient"
)

// Browser runs pages that need their scripts. Its owner closes it.
type Browser interface {
	// Around returns a Doer that has inner fetch each page, and then renders those
	// that the settings pick.
	Around(ctx context.Context, inner httpclient.Doer) (httpclient.Doer, error)
	// Tabs returns a function that makes a Tab, whose requests inner makes. It starts
	// the browser, to find out now if it cannot.
	Tabs(ctx context.Context, inner httpclient.Doer) (func() Tab, error)
	// Login fills in and submits a form. doer makes every request.
	Login(ctx context.Context, doer httpclient.Doer, form Form) (Landing, error)
	Close()
}

// Wanted reports whether the settings may have any page rendered.
func Wanted(s conf.Render) bool {
	const never = "never"
	return s.Mode != never || slices.ContainsFunc(s.Patterns, func(p conf.RenderPattern) bool { return p.Mode != never })
}

// Form is a login form that needs its scripts.
type Form struct {
	// Request has the form's URL. Its Header, AllowPrivate and Insecure hold for that origin.
	Request httpclient.Request
	// Fields are filled in order, each as soon as it is there.
	Fields []Field
	// Submit is the name or CSS selector of a button. Empty presses Enter in the last field typed in.
	Submit string
}

// Field is a value for the control that has a name, or else matches a CSS selector.
type Field struct {
	Key, Value string
}

// Landing is where a form led.
type Landing struct {
	URL string
	// Status is that of the last document loaded.
	Status int
	// HTML is the DOM, in UTF-8.
	HTML string
}
