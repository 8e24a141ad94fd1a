package login

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
)

// start readies a site for its first page.
func (t *turn) start() (_ bool, err error) {
	if t.started.Load() {
		return false, nil
	}
	t.cookies = t.logins.jar.take(urlkey.Host(t.cause.URL))
	switch {
	case t.logsIn():
		err = t.logIn()
	case t.Login == "basic":
		err = t.heldBack()
	}
	t.started.Store(err == nil)
	return false, err
}

// rejection is a site's answer that the credentials are wrong.
type rejection struct{ problem string }

func (r *rejection) Error() string { return r.problem }

// logIn gets a login other than the one in use: one that an earlier command or
// another partition's process has saved, or else a new one.
func (t *turn) logIn() error {
	l := t.logins
	if strings.HasPrefix(t.name, "*.") { // only the hosts of a wildcard can be spread over several partitions
		unlock, err := l.jar.lock(t.ctx, ".login"+t.name[1:]+".lock")
		if err != nil {
			return t.fail(err)
		}
		defer unlock()
	}
	l.sync()
	m, mark := t.memory(), t.credentials().mark(t.Host)
	switch {
	case m.Mark == mark && m.LoggedIn.After(t.since) && l.jar.withCookies && t.tokenRule == nil:
		t.since = m.LoggedIn
		t.fresh, t.proven = false, false
		t.nextGeneration()
		return nil
	case m.Mark != mark && !m.LoggedIn.IsZero(): // the session is perhaps another user's
		l.jar.forget(urlkey.Domain(urlkey.Host(t.cause.URL)))
		l.jar.forget(urlkey.Domain(urlkey.Host(t.loginURL)))
	}
	if err := t.heldBack(); err != nil {
		return err
	}
	if err := t.submit(); err != nil {
		return t.fail(err)
	}
	t.since = l.env.Now().UTC()
	t.fresh, t.proven = true, false
	t.remember(func(m *memory) {
		*m = memory{Mark: mark, LoggedIn: t.since, Witness: m.Witness, Recent: m.Recent, HTTPS: m.HTTPS}
	})
	t.nextGeneration()
	l.sync()
	if !t.started.Load() {
		l.env.Note("logged in to " + t.name)
	} else {
		l.env.Note("the login to " + t.name + " had lapsed; logged in again")
	}
	if m.Witness != "" {
		// If this fails, the request that waits will show what is wrong.
		_, t.proven, _ = t.look(m.Witness, false)
	}
	return nil
}

func (t *turn) submit() error {
	switch t.Login {
	case "browser":
		return t.submitInBrowser()
	case "json":
		return t.submitJSON()
	}
	return t.submitForm()
}

func (t *turn) fail(err error) error {
	if t.ctx.Err() != nil {
		return t.ctx.Err()
	}
	why := "could not log in: " + err.Error()
	if _, wrong := errors.AsType[*rejection](err); wrong {
		return t.refused(why + "; " + t.remedy())
	}
	if down, ok := errors.AsType[*outage](err); ok {
		return t.halt(why+"; run this again later", max(outageWait, down.retryAfter))
	}
	return t.halt(why, 0)
}

// mayReceive returns an error if the password must not be sent from a page to a URL.
func (s *site) mayReceive(from, to string) error {
	host := urlkey.Host(to)
	switch {
	case host != urlkey.Host(s.loginURL) && s.logins.env.Settings.HostKey(host) != s.name && !slices.Contains(s.LoginHosts, host):
		return fmt.Errorf("the password would go to another host, %s; if you trust it, add it to login_hosts", host)
	case !s.AllowHTTP && (isExposed(to) || isPlain(to) && (!isPlain(from) || !isPlain(s.loginURL))):
		return fmt.Errorf("the password would go over plain http, to %s; to allow that, set allow_http = true", bare(to))
	}
	return nil
}

// submitForm logs in as a browser without scripts would.
func (t *turn) submitForm() error {
	at, err := t.follow(httpclient.Request{URL: t.loginURL})
	if err != nil {
		return err
	}
	if at.page != nil && at.page.loginForm(t.Host) == nil {
		if t.isInside(at) {
			return nil
		}
		if f := at.page.userForm(t.Host); f != nil {
			if at, err = t.post(f, false); err != nil {
				return err
			}
		}
	}
	if at.page == nil {
		return fmt.Errorf("%s gave status %d and no HTML; check login_url", bare(at.url), at.status)
	}
	f := at.page.loginForm(t.Host)
	if f == nil {
		return fmt.Errorf("%s has no form with one field for a password; check login_url, login_form and password_field, or, %s", bare(at.url), tryBrowser)
	}
	at, err = t.post(f, true)
	// The site has answered the form, and where it leads next is no part of the login.
	if _, failed := errors.AsType[*httpclient.Error](err); failed && urlkey.Origin(at.url) != urlkey.Origin(f.action()) {
		return nil
	} else if err != nil {
		return err
	}
	return t.checkLanding(at, at.url == f.action())
}

// isInside reports whether asking for the login page led to one for members, as it
// does while the login holds.
func (t *turn) isInside(at landing) bool {
	if t.symptomInPage(at.page, at.size) != "" {
		return false
	}
	return t.LoggedIn != "" || at.page.linksToLogout() ||
		!t.isLoginPage(at.url) && !samePage(at.url, t.loginURL) && at.page.userForm(t.Host) == nil && t.logins.siteOf(at.url) == t.site
}

func (t *turn) post(f *form, withPassword bool) (landing, error) {
	post, err := f.fill(t.Host, t.credentials(), withPassword)
	if err == nil {
		err = t.mayReceive(t.loginURL, f.Page.URL)
	}
	if err == nil {
		err = t.mayReceive(f.Page.URL, f.action())
	}
	if err != nil {
		return landing{}, err
	}
	return t.follow(httpclient.Request{URL: f.action(), Post: post, Header: f.Enter().Headers()})
}

// checkLanding returns a rejection if the page that the form led to shows that the
// login failed. direct says that it is the answer to the form itself, with no redirect.
func (t *turn) checkLanding(at landing, direct bool) error {
	if at.status == http.StatusUnauthorized || at.status >= 400 && direct {
		return &rejection{fmt.Sprintf("%s answers the form with status %d", bare(at.url), at.status)}
	}
	if at.page == nil || at.status >= 400 {
		return nil
	}
	what := t.symptomInPage(at.page, at.size)
	// The answer to a form is often a bare notice, with nothing of the site's other pages.
	if what == "" || what == lacksLoggedIn && at.page.loginForm(t.Host) == nil {
		return nil
	}
	return &rejection{fmt.Sprintf("after the form, %s %s", bare(at.url), what)}
}
