// Package stage holds what all stages share: their environment, and their way of
// running tasks on one machine or on a cluster.
package stage

import (
	"errors"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/pluginhost"
	"example.com/trawl/internal/store/lru"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/url/urlrules"
	"example.com/trawl/internal/version"
)

// Env is all that a stage takes from outside: storage, settings, the clock and the network.
type Env struct {
	Store    storage.Store
	Settings *conf.Settings
	// SettingsFlags are the --conf and -D that were given, without secrets. A
	// report adds them to the commands that it suggests.
	SettingsFlags []string
	Now           func() time.Time
	// Sleep advances a clock that a test has put in Now, and is otherwise nil.
	// Stages do not call it directly, but through Wait.
	Sleep  func(time.Duration)
	Getenv func(string) string
	// Note tells the user something, in one line. It may be called from any goroutine.
	Note func(message string)
	// Resolver and Dialer are nil for the system's.
	Resolver   httpclient.Resolver
	Dialer     httpclient.Dialer
	Plugins    pluginhost.Set
	Components Components
	// Cluster is nil on one machine.
	Cluster Cluster
	// Pulse is the sign of life, which each stage tells that it has begun. It may be nil.
	Pulse *pulse.Pulse

	// compiled is nil unless KeepingRules made this Env.
	compiled *lru.Cache[rulesKey, *urlrules.Rules]
}

// rulesKey is what decides the URL rules within one process.
type rulesKey struct {
	settings *conf.Settings
	flags    RuleFlags
}

// KeepingRules returns an Env whose Rules compiles them only once, for a driver of many rounds.
func (e Env) KeepingRules() Env {
	e.compiled = &lru.Cache[rulesKey, *urlrules.Rules]{}
	return e
}

// Client returns an HTTP client for the settings, which the caller closes.
func (e Env) Client() *httpclient.Client {
	agent := e.Settings.Agent.Name + "/" + version.Number
	if contact := e.Settings.Agent.Contact; contact != "" {
		agent += " (+" + contact + ")"
	}
	return httpclient.NewClient(httpclient.Options{
		UserAgent: agent, Timeout: e.Settings.Fetch.Timeout, Threads: e.Settings.Fetch.Threads,
		Resolver: e.Resolver, Dialer: e.Dialer, Protocols: e.Plugins.Protocols(),
		AllowPrivate: e.Settings.Fetch.AllowPrivate,
	})
}

// RuleFlags are the flags that turn URL rules off.
type RuleFlags struct {
	NoFilter, NoNormalize bool
}

// Rules compiles the URL rules of the settings.
func (e Env) Rules(flags RuleFlags) (*urlrules.Rules, error) {
	if e.compiled == nil {
		return e.compileRules(flags)
	}
	key := rulesKey{e.Settings, flags}
	if rules, found := e.compiled.Get(key); found {
		return rules, nil
	}
	rules, err := e.compileRules(flags)
	if err == nil {
		e.compiled.Put(key, rules)
	}
	return rules, err
}

func (e Env) compileRules(flags RuleFlags) (*urlrules.Rules, error) {
	s := e.Settings
	rendered, err := renderedViews(s.Render)
	if err != nil {
		return nil, err
	}
	return urlrules.New(urlrules.Options{
		Filter: urlrules.File(s.URLFilter), Normalize: urlrules.File(s.URLNormalize),
		Assets: s.Filter.Assets, NoFilter: flags.NoFilter, NoNormalize: flags.NoNormalize,
		Plugins: e.Plugins.URLRules(), Schemes: e.Plugins.Schemes(), Rendered: rendered,
		Traps: urlrules.Traps{
			Enabled: s.Traps.Enabled, MaxURLLength: s.Traps.MaxURLLength, MaxRepeats: s.Traps.MaxRepeats,
			MaxQueryParams: s.Traps.MaxQueryParams, SessionParams: s.Traps.SessionParams, Allow: s.Traps.Allow,
		},
	})
}

// NothingError is the result of a command that found nothing to do or to show.
// It gives exit status 1.
type NothingError struct {
	Why string
}

func (e *NothingError) Error() string { return e.Why }

// IsNothing reports whether err is a NothingError.
func IsNothing(err error) bool {
	_, ok := errors.AsType[*NothingError](err)
	return ok
}
