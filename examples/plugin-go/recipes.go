package main

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"example.com/trawl/plugin"
)

// recipes reads a site's own document type, and keeps out of its print views.
func recipes() plugin.Plugin {
	return plugin.Plugin{
		Name:   "recipes",
		Filter: skipPrintViews,
		Parser: &plugin.Parser{Types: []string{"application/vnd.recipe+json", ".recipe"}, Parse: parseRecipe},
	}
}

func skipPrintViews(address string) (reason string, err error) {
	u, err := url.Parse(address)
	if err == nil && u.Query().Has("print") {
		reason = "a print view"
	}
	return reason, err
}

func parseRecipe(_ context.Context, content plugin.Content) (plugin.Document, error) {
	var recipe struct {
		Name    string
		Steps   []string
		SeeAlso []string `json:"see_also"`
	}
	err := json.Unmarshal(content.Body, &recipe)
	doc := plugin.Document{Title: recipe.Name, Text: strings.Join(recipe.Steps, "\n")}
	for _, link := range recipe.SeeAlso {
		doc.Links = append(doc.Links, plugin.Link{URL: link})
	}
	return doc, err
}
