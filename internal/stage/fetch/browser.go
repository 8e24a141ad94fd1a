package fetch

import (
	"context"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/stage"
)

// addBrowser puts rendering around s.Web, if the settings ask for it.
func (s *Session) addBrowser(env stage.Env) error {
	if !render.Wanted(env.Settings.Render) {
		if len(env.Settings.Render.KeepJSON) > 0 {
			s.noteOnce("render.keep_json has no effect while render.mode is never")
		}
		return nil
	}
	browser, err := env.NewBrowser(s.Client)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, browser.Close)
	s.Web, err = browser.Around(context.Background(), s.Web)
	return err
}

func (s *Session) openTabs(env stage.Env, web httpclient.Doer) (func() render.Tab, error) {
	browser, err := env.NewBrowser(s.Client)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, browser.Close)
	return browser.Tabs(context.Background(), web)
}
