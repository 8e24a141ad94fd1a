package fetch

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/login"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/parse"
)

// Session is what fetches within one process can share.
type Session struct {
	Client *httpclient.Client
	// Web is Client wrapped in the layers that the settings ask for: logins and rendering.
	Web    httpclient.Doer
	Tools  *parse.Tools
	Logins *login.Logins
	// Getenv gives the secrets of a harvest's headers.
	Getenv func(string) string
	// Tabs starts a browser for a harvest, the first time that it is called, and returns what makes its tabs.
	Tabs func() (func() render.Tab, error)
	// closers undo what was added to Client.
	closers []func()
	noted   sync.Map
	note    func(string)
	// forOneSegment is set if Run made the session itself, as it does for the fetch
	// command. A driver with rounds of its own passes in a session that outlives them.
	forOneSegment bool
}

// NewSession returns a Session, which the caller closes.
func NewSession(env stage.Env) (*Session, error) {
	tools, err := parse.NewTools(env, stage.RuleFlags{})
	if err != nil {
		return nil, err
	}
	s := &Session{Client: env.Client(), Tools: tools, Getenv: env.Getenv, note: env.Note}
	if err := s.addLayers(env); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// addLayers wraps the client in the logins, and those in the browser, so that the
// browser's requests are logged in too.
func (s *Session) addLayers(env stage.Env) (err error) {
	loginEnv := login.Env{Settings: env.Settings, Now: env.Now, Getenv: env.Getenv, Note: env.Note}
	proxies, err := login.Proxies(loginEnv)
	if err != nil {
		return err
	}
	s.Client.SetHostProxies(proxies)
	if s.Logins, err = login.New(loginEnv, s.Client); err != nil {
		return err
	}
	if s.Logins.NeedsBrowser() {
		chromium, err := env.NewBrowser(s.Client)
		if err != nil {
			s.Logins.Close()
			return err
		}
		// Logins are rare, so a browser is not kept waiting for the next.
		var one sync.Mutex
		s.Logins.Browser = func(ctx context.Context, doer httpclient.Doer, form render.Form) (render.Landing, error) {
			one.Lock()
			defer one.Unlock()
			defer chromium.Close()
			return chromium.Login(ctx, doer, form)
		}
	}
	s.closers = append(s.closers, s.Logins.Close)
	s.Web = s.Logins.Web()
	plain := s.Web
	s.Tabs = sync.OnceValues(func() (func() render.Tab, error) { return s.openTabs(env, plain) })
	if err := s.addBrowser(env); err != nil {
		return err
	}
	if s.Web != plain {
		s.Web = s.Logins.Watch(s.Web)
	}
	return nil
}

// Job returns a fetcher's job with all that the session decides filled in.
func (s *Session) Job(env stage.Env) polite.Job {
	job := polite.Job{Settings: env.Settings, Client: s.Client, Web: s.Web, Rules: s.Tools.Rules, Now: env.Now, Note: s.noteOnce}
	job.QueuePolicy = env.Plugins.Chosen(env.Settings.Queue.Policy).QueuePolicy
	if s.Logins.Active() {
		job.Refuses = s.Logins.Refuses
	}
	// A URL that lacks a login is deferred. A driver never tries a URL twice in one
	// run, so a token wait will do, and the next command can try at once. A shell loop
	// of the stages needs updatedb's usual wait, or it would never end.
	if !s.forOneSegment {
		job.LoginWait = time.Millisecond
	}
	return job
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
