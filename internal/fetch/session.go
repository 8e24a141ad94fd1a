package fetch

import (
	"slices"
	"sync"

	"example.com/trawl/internal/parsing"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/web"
)

// Session is what fetches within one process can share.
type Session struct {
	Client *web.Client
	// Web is Client, inside all that the settings add to it.
	Web   web.Doer
	Tools *parsing.Tools
	// closers undo what was added to Client.
	closers []func()
	noted   sync.Map
	note    func(string)
}

// NewSession returns a Session, which the caller closes.
func NewSession(env stage.Env) (*Session, error) {
	tools, err := parsing.NewTools(env, stage.RuleFlags{})
	if err != nil {
		return nil, err
	}
	s := &Session{Client: env.Client(), Tools: tools, note: env.Note}
	s.Web = s.Client
	if err := s.addBrowser(env); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close drops the session's connections.
func (s *Session) Close() {
	for _, undo := range slices.Backward(s.closers) {
		undo()
	}
	s.Client.Close()
	s.Tools.Close()
}

func (s *Session) noteOnce(message string) {
	if _, said := s.noted.LoadOrStore(message, true); !said {
		s.note(message)
	}
}
