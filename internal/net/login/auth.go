// Package login keeps a crawl logged in. It is a layer around an httpclient.Doer
// that adds each site's credentials, notices when a login has lapsed, and then logs
// in again or stops the site. It also keeps the cookies between commands.
//
// Each site has a semaphore that works as a read-write lock. Requests share it,
// and whatever changes the login holds it exclusively. So no answer to a request
// made under the old login can arrive after the new login.
package login

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
)

// Logins holds the logins of all sites. It is safe for concurrent use.
type Logins struct {
	// Browser sends the forms of sites whose login is "browser".
	Browser BrowserFunc

	env    Env
	client *httpclient.Client
	jar    *jar
	// opened says that the jar has its folder. Its path may still be empty, as on S3.
	opened bool
	// active says that some site has a login.
	active            atomic.Bool
	logout, notLogout []*regexp.Regexp
	// tables has the sites with a login in their [hosts] table, by its key.
	tables   map[string]*site
	nearMiss sync.Once

	// A login runs under this context, not under that of the request which needed
	// it: a login that was cancelled halfway would have to send the password again.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// exported has the sites whose login is auth.cookies_file alone, by host.
	exported map[string]*site
	saveErr  string
}

// New reads the secrets and the cookies that the settings name. The caller
// closes the result, before the client.
func New(env Env, client *httpclient.Client) (*Logins, error) {
	l := &Logins{env: env, client: client, jar: &jar{client: client}, tables: map[string]*site{}, exported: map[string]*site{}}
	for _, pattern := range env.Settings.Auth.Logout {
		l.logout = append(l.logout, regexp.MustCompile(pattern)) // conf has checked it
	}
	for _, pattern := range env.Settings.Auth.NotLogout {
		l.notLogout = append(l.notLogout, regexp.MustCompile(pattern))
	}
	for _, key := range slices.Sorted(maps.Keys(env.Settings.Hosts)) {
		s, err := l.newSite(key, env.Settings.Hosts[key])
		if err != nil {
			return nil, err
		}
		if s.Login+s.LoginURL+s.LoggedIn+s.LoggedOut != "" || s.jsonSigns.isSet() || len(s.secrets.headers) > 0 {
			l.tables[key] = s
		}
	}
	skipped, err := l.readExport()
	if err != nil {
		return nil, err
	}
	if len(skipped) > 0 {
		env.Note(fmt.Sprintf("auth.cookies_file: left out as not a cookie: %s (%d in all)", strings.Join(skipped[:min(len(skipped), 3)], ", "), len(skipped)))
	}
	l.active.Store(len(l.tables) > 0 || env.Settings.Auth.CookiesFile != "")
	l.life, l.end = context.WithCancel(context.Background())
	return l, nil
}

func (l *Logins) readExport() (skipped []string, _ error) {
	if l.env.Settings.Auth.CookiesFile == "" {
		return nil, nil
	}
	path := pathOf(l.env, l.env.Settings.Auth.CookiesFile)
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("auth.cookies_file: %w; check the path, which counts from the conf folder", err)
	}
	e, err := parseExport(text)
	if err != nil {
		return nil, fmt.Errorf("auth.cookies_file: %s: %w", path, err)
	}
	l.jar.setExport(e.cookies)
	return e.skipped, nil
}

// Borrow starts from the cookies that a crawl folder keeps, and saves none.
// Call it before any request.
func (l *Logins) Borrow(dir string) error { return l.open(dir, true) }

// Keep starts from the cookies that a crawl folder keeps, and saves them there at
// each checkpoint. Call it before any request. A second call does nothing.
func (l *Logins) Keep(dir string) error {
	if l.opened {
		return nil
	}
	if err := l.open(dir, false); err != nil {
		return err
	}
	l.running.Go(func() {
		ticker := time.NewTicker(max(l.env.Settings.Fetch.Checkpoint, time.Second))
		defer ticker.Stop()
		for {
			select {
			case <-l.life.Done():
				return
			case <-ticker.C:
				l.Save()
			}
		}
	})
	return nil
}

func (l *Logins) open(dir string, readOnly bool) error {
	l.opened = true
	j := l.jar
	j.path = jarPath(dir, l.env.Getenv)
	j.readOnly = readOnly
	j.withCookies = l.env.Settings.Auth.KeepCookies
	if err := j.sync(l.life); errors.Is(err, errDamaged) {
		l.env.Note(j.path + " is damaged; going on without the cookies that it held")
	} else if err != nil {
		return fmt.Errorf("%w; run this as the file's owner, or delete it to start without its cookies", err)
	}
	if j.hasImports() {
		l.active.Store(true)
	}
	return nil
}

// Save writes the cookies if they have changed. A crawl can do without them, so
// a failure is only a note.
func (l *Logins) Save() {
	if l.jar.changed() {
		l.sync()
	}
}

func (l *Logins) sync() {
	ctx, cancel := context.WithTimeout(context.Background(), l.env.Settings.Fetch.Timeout+time.Second)
	defer cancel()
	if err := l.jar.sync(ctx); err != nil && !errors.Is(err, errDamaged) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.saveErr != err.Error() {
			l.saveErr = err.Error()
			l.env.Note("the cookies could not be saved for the next command: " + l.saveErr)
		}
	}
}

// Close ends any login under way and saves the cookies.
func (l *Logins) Close() {
	l.end()
	l.running.Wait()
	l.Save()
}

// Active reports whether any site has a login.
func (l *Logins) Active() bool { return l.active.Load() }

// Covers reports whether a URL is asked for under a login.
func (l *Logins) Covers(address string) bool { return l.siteOf(address) != nil }

// siteOf returns nil for a URL whose host has no login.
func (l *Logins) siteOf(address string) *site {
	if !l.Active() {
		return nil
	}
	host := urlkey.Host(address)
	digest := l.jar.take(host)
	if s := l.tables[l.env.Settings.HostKey(host)]; s != nil || digest == "" {
		return s
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.exported[host]
	if s == nil {
		s, _ = l.newSite(strings.Clone(host), l.env.Settings.Host(host)) // New has read this table's secrets
		l.exported[s.name] = s
	}
	return s
}

// noteNearMiss warns, once, if a host has no login but the same name with or without "www." has one.
func (l *Logins) noteNearMiss(host string) {
	twin, cut := strings.CutPrefix(host, "www.")
	if !cut {
		twin = "www." + host
	}
	remedy := fmt.Sprintf("name it in the table: [hosts.%q]", host)
	if l.tables[l.env.Settings.HostKey(twin)] == nil {
		if l.jar.take(twin) == "" {
			return
		}
		remedy = "export its cookies too"
	}
	l.nearMiss.Do(func() {
		l.env.Note(fmt.Sprintf("%s is fetched without the login of %s, which is another host; if it needs one, %s", host, twin, remedy))
	})
}

// Refuses returns the error that a URL would get without being asked for, or nil.
func (l *Logins) Refuses(address string) *httpclient.Error {
	s := l.siteOf(address)
	if s == nil {
		return nil
	}
	if err := l.refusesLogout(address); err != nil {
		return err
	}
	return s.stopped()
}

func (l *Logins) refusesLogout(address string) *httpclient.Error {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(address) }
	switch {
	case slices.ContainsFunc(l.notLogout, matches):
	case slices.ContainsFunc(l.logout, matches):
		return &httpclient.Error{Kind: httpclient.Logout, Message: "it matches auth.logout"}
	case looksLikeLogout(address):
		return &httpclient.Error{Kind: httpclient.Logout, Message: "it looks like a logout link; if it is not, match it with auth.not_logout"}
	}
	return nil
}

// SharesSession reports whether all requests for a URL's site are one visitor's,
// whatever httpclient.Session they name.
func (l *Logins) SharesSession(address string) bool {
	s := l.siteOf(address)
	return s != nil && s.usesCookies(address)
}

// Troubles says, for each site that has URLs put off for want of a login, why.
func (l *Logins) Troubles() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var all []string
	for _, s := range slices.Concat(slices.Collect(maps.Values(l.tables)), slices.Collect(maps.Values(l.exported))) {
		s.mu.Lock()
		if s.trouble != "" {
			all = append(all, s.name+": "+s.trouble)
		}
		s.mu.Unlock()
	}
	slices.Sort(all)
	return all
}
