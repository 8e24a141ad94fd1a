package fetch

import (
	"errors"

	"example.com/trawl/internal/stage"
)

// addBrowser puts rendering around s.Web, if the settings ask for it.
func (s *Session) addBrowser(env stage.Env) error {
	if r := env.Settings.Render; r.Mode != "never" || len(r.Patterns) > 0 {
		return errors.New("this build has no renderer; set render.mode to never")
	}
	return nil
}
