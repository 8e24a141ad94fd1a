package render

import (
	"context"

	"example.com/trawl/internal/net/httpclient"
)

// Tab shows one page after another, and stays open between them. It is for one
// goroutine at a time, and its owner closes it.
type Tab interface {
	// Play loads the request's URL, or goes on from the page before, and returns
	// the DOM as the body. An error is an *httpclient.Error, unless ctx has ended.
	Play(ctx context.Context, request httpclient.Request, script Script) (httpclient.Response, error)
	Close()
}

// Script is what a Tab does to come to a page.
type Script struct {
	Steps []Step
	// Next names the control that leads on. A response has MoreHeader if it can be pressed.
	Next string
	// Continues has Next pressed in the page before, in place of loading a URL.
	Continues bool
}

// MoreHeader is set in the response of a page whose Script.Next is there, and not disabled.
const MoreHeader = "x-trawl-more"

// Step is one of three actions. Each names a control, or gives a CSS selector.
type Step struct {
	// Type is the field that takes Text, and then the Enter key if Enter is set.
	Type  string `json:"type,omitempty"`
	Text  string `json:"text,omitempty"`
	Enter bool   `json:"enter,omitempty"`

	Click   string `json:"click,omitempty"`
	WaitFor string `json:"wait_for,omitempty"`
}
