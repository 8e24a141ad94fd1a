package paging

import (
	"slices"

	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/text/tomlfile"
)

// Browser is the [browser] table. paging.click implies it.
type Browser struct {
	// Steps are taken once a page has loaded. Their Text may hold placeholders.
	Steps []render.Step `json:"steps,omitempty"`
}

type compiledBrowser struct {
	steps []render.Step
	texts []template // one for each step
}

func (r *Request) readBrowser(entries []tomlfile.Entry, depth int) error {
	b := new(Browser)
	r.Browser = b
	return tomlfile.Bind(entries, depth, tomlfile.Keys{"steps": tomlfile.Elements(b.readStep)})
}

func (b *Browser) readStep(entries []tomlfile.Entry, depth int) error {
	var s render.Step
	err := tomlfile.Bind(entries, depth, tomlfile.Keys{
		"type": tomlfile.String(&s.Type), "text": tomlfile.String(&s.Text), "enter": tomlfile.Bool(&s.Enter),
		"click": tomlfile.String(&s.Click), "wait_for": tomlfile.String(&s.WaitFor),
	})
	actions := slices.DeleteFunc([]string{s.Type, s.Click, s.WaitFor}, func(selector string) bool { return selector == "" })
	if err == nil && (len(actions) != 1 || s.Type == "" && (s.Text != "" || s.Enter)) {
		err = entries[0].Errorf(`a step does one thing; write { type = "#q", text = "{keyword}" }, { click = "#go" } or { wait_for = ".row" }`)
	}
	b.Steps = append(b.Steps, s)
	return err
}

func (p *Pager) compileBrowser(r Request) error {
	if r.Browser == nil && !p.Clicks() {
		return nil
	}
	p.browser = new(compiledBrowser)
	if r.Browser != nil {
		p.browser.steps = r.Browser.Steps
	}
	for _, step := range p.browser.steps {
		text, err := p.grammar.plain(step.Text)
		if err != nil {
			return r.errorf("browser", "%w", err)
		}
		p.browser.texts = append(p.browser.texts, text)
	}
	return nil
}

func (b *compiledBrowser) has(name string) bool {
	return slices.ContainsFunc(b.texts, func(t template) bool { return t.has(name) })
}

func (b *compiledBrowser) fill(v values) (steps []render.Step, err error) {
	steps = slices.Clone(b.steps)
	for i, text := range b.texts {
		if steps[i].Text, err = text.fill(v); err != nil {
			return nil, err
		}
	}
	return steps, nil
}
