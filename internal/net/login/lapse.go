package login

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/text/units"
	"example.com/trawl/internal/url/urlkey"
)

const (
	// maxDoubts is how many pages in a row may ask for a login before the site is stopped.
	maxDoubts = 3
	maxClosed = 64
	// outageWait is how long a site is stopped after its login page was out of reach.
	outageWait = 5 * time.Minute
)

// health says whether a login still works.
type health int

const (
	unknown health = iota
	holds
	lapsed
)

// handleSymptom finds out whether the login has lapsed, and renews it if so. It
// reports whether to try the request again. If not, and there is no error, the
// answer is passed on as it is. retried says that the request has already
// waited for new credentials.
func (t *turn) handleSymptom(a answer, retried bool) (again bool, err error) {
	if t.snapshot().generation != a.generation { // another request has renewed the login meanwhile
		return true, nil
	}
	if isRobots(&t.cause) && !t.started.Load() {
		_, err := t.start()
		return true, err
	} else if isRobots(&t.cause) && t.fresh {
		return false, nil
	}
	found, err := t.probe(a.symptom)
	if found != unknown && t.logsIn() && !t.memory().LoggedIn.IsZero() {
		t.remember(func(m *memory) { m.Refused = time.Time{} }) // the password has worked after all
	}
	switch {
	case err != nil && t.ctx.Err() != nil:
		return false, err
	case err != nil:
		return false, t.putOff("could not check the login: " + err.Error())
	case found == holds || found == unknown && a.symptom.weak:
		return false, t.accept(a, found)
	case t.refresh():
		return true, nil
	}
	return t.renew(found, t.lapse(t.cause.URL, a.symptom), retried)
}

// renew logs in again if that is possible and may help.
func (t *turn) renew(found health, problem string, retried bool) (again bool, _ error) {
	st := t.snapshot()
	// This command has logged in, but nothing shows that the login worked.
	unproven := t.fresh && st.served == 0 && !t.proven
	switch {
	case found == lapsed && t.Login == "basic":
		return false, t.refused(problem + "; " + t.remedy())
	case found == lapsed && !t.logsIn():
		return false, t.halt("the login has lapsed: "+problem+"; "+t.remedy(), 0)
	case unproven && (found == lapsed || t.memory().hasNoProbe()):
		return false, t.refused("the form was sent, but " + problem + "; " + t.remedy())
	case found == unknown && (!t.logsIn() || unproven || st.futile || retried):
		return false, t.doubt(problem + "; " + t.remedy() + ", or filter out the URL if it is closed to this account")
	case retried && st.served == 0:
		t.started.Store(false)
		t.since = t.memory().LoggedIn
		return false, &httpclient.Error{Kind: httpclient.Access, Message: "asking for it ends the login; match it with auth.logout"}
	}
	return true, t.logIn()
}

// accept passes an answer on, although it shows a symptom. It returns an error
// instead where a login form, or the redirect to one, would be stored as the page.
func (t *turn) accept(a answer, found health) error {
	t.change(func(st *state) {
		if found == holds {
			st.futile, st.doubts = false, 0
		}
		if !t.cause.Page && len(st.closed) < maxClosed {
			st.closed = append(st.closed, bare(t.cause.URL))
		}
	})
	if a.symptom.weak || !t.cause.Page || a.Status == http.StatusUnauthorized {
		return nil
	}
	return &httpclient.Error{Kind: httpclient.Access, Message: "the login holds, but this page " + a.symptom.what}
}

// hasNoProbe reports whether there is no page with which to test the login.
func (m memory) hasNoProbe() bool { return m.Witness == "" && len(m.Recent) == 0 }

// probe tells a lapsed login from a page that is closed to the account, by asking
// again for pages that were served before. A page that is still served shows that
// the login holds only if it is refused to a request without the login.
func (t *turn) probe(seen symptom) (health, error) {
	m, found := t.memory(), unknown
	for i, address := range slices.Concat([]string{m.Witness}, m.Recent) {
		if address == "" || i > 0 && address == m.Witness {
			continue
		}
		own, served, err := t.look(address, false)
		switch {
		case err != nil:
			return unknown, err
		case own.what == forbidden && seen.what == forbidden:
			// A withdrawn page often answers 403 too, so try the other pages before deciding.
			found = lapsed
			continue
		case own.what != "" && (!own.weak || own.to == seen.to):
			t.remember(func(m *memory) { m.Witness = address })
			return lapsed, nil
		case served && address == m.Witness:
			return holds, nil
		case served && seen.weak && found == unknown:
			return unknown, nil
		case served:
			if strangers, _, err := t.look(address, true); err != nil {
				return unknown, err
			} else if strangers.what != "" {
				t.remember(func(m *memory) { m.Witness = address })
				return holds, nil
			}
			continue
		}
		t.discard(address)
	}
	return found, nil
}

// discard stops using a page to test the login.
func (s *site) discard(address string) {
	s.remember(func(m *memory) {
		m.Recent = slices.DeleteFunc(m.Recent, func(u string) bool { return u == address })
		if m.Witness == address {
			m.Witness = ""
		}
	})
}

// look asks for a page, with the login or, as a stranger, without it. A page that
// fails for a reason of its own is not served, and shows no symptom either.
func (t *turn) look(address string, asStranger bool) (_ symptom, served bool, _ error) {
	req := httpclient.Request{URL: address}
	if asStranger {
		req.Session = &httpclient.Session{Apart: true}
	}
	resp, err := t.send(req, !asStranger)
	if _, down := errors.AsType[*outage](err); down && resp.Status != http.StatusInternalServerError || t.ctx.Err() != nil {
		return symptom{}, false, cmp.Or(t.ctx.Err(), err)
	}
	defer resp.Release()
	found := t.symptomOf(address, &resp, true)
	return found, found.what == "" && resp.Status/100 == 2, nil
}

// refresh reads the secrets and the exported cookies again, and reports whether
// the site's have changed. What cannot be read now stays as it was.
func (t *turn) refresh() bool {
	changed := false
	if now, err := readSecrets(t.logins.env, t.name, t.Host); err == nil {
		t.mu.Lock()
		changed = !reflect.DeepEqual(now.headers, t.secrets.headers)
		t.secrets = now
		t.mu.Unlock()
	}
	if _, err := t.logins.readExport(); err == nil {
		digest := t.logins.jar.take(urlkey.Host(t.cause.URL))
		if digest != "" && digest != t.cookies {
			changed = true
		}
		t.cookies = digest
	}
	if changed {
		t.nextGeneration()
	}
	return changed
}

func (s *site) nextGeneration() {
	s.change(func(st *state) {
		st.generation++
		st.served = 0
	})
}

func (s *site) lapse(address string, seen symptom) string { return bare(address) + " " + seen.what }

func (s *site) remedy() string {
	switch password := s.credentials().password; {
	case s.snapshot().token != "":
		return "the site gave a token, so check token_header"
	case s.hasPassword() && password != strings.TrimSpace(password):
		return "check the user and the password, which starts or ends with a space"
	case s.hasPassword():
		return "check the user and the password"
	case s.Login == "bearer":
		return "renew the token"
	case len(s.credentials().headers) > 0:
		return "renew the credentials in the host's headers"
	}
	return "log in with a browser and export its cookies to auth.cookies_file again"
}

// putOff returns the error that leaves one URL due.
func (s *site) putOff(why string) *httpclient.Error {
	s.change(func(st *state) {
		st.putOff++
		st.trouble = why
	})
	return &httpclient.Error{Kind: httpclient.Login, Message: why}
}

// doubt puts off a page when it is not clear whether the login has lapsed or the
// page is closed to the account. After maxDoubts in a row it stops the site.
func (s *site) doubt(why string) *httpclient.Error {
	s.change(func(st *state) {
		st.futile = true
		st.doubts++
	})
	many := s.snapshot().doubts >= maxDoubts
	// Some sites refuse a password without saying so. Record it as refused, so that
	// later commands do not lock the account by sending it again.
	if s.logsIn() && s.fresh && s.tokenRule == nil || s.Login == "basic" && many {
		s.remember(func(m *memory) {
			m.Mark = s.credentials().mark(s.Host)
			m.Refused = s.logins.env.Now().UTC()
		})
	}
	if many {
		return s.halt(why, 0)
	}
	return s.putOff(why)
}

// halt stops the site for a time, or with 0 for the rest of the command.
func (s *site) halt(why string, wait time.Duration) *httpclient.Error {
	err := s.putOff(why)
	s.change(func(st *state) {
		st.stop = err
		st.resume = time.Time{}
		if wait > 0 {
			st.resume = s.logins.env.Now().Add(wait)
		}
	})
	s.logins.env.Note(fmt.Sprintf("stopped fetching %s, whose URLs stay due: %s", s.name, why))
	return err
}

// refused stops the site, and keeps later commands from sending the same password.
func (s *site) refused(why string) *httpclient.Error {
	s.remember(func(m *memory) {
		m.Mark = s.credentials().mark(s.Host)
		m.Refused = s.logins.env.Now().UTC()
		m.LoggedIn = time.Time{}
	})
	s.logins.sync()
	return s.halt(why, 0)
}

// heldBack stops the site if it has lately refused these credentials. A command
// that saves no cookies is exempt, since the user runs it to test them.
func (s *site) heldBack() error {
	m, env := s.memory(), s.logins.env
	wait := env.Settings.Auth.Retry
	if s.logins.jar.readOnly || m.Refused.IsZero() || m.Mark != s.credentials().mark(s.Host) || env.Now().Sub(m.Refused).Abs() >= wait {
		return nil
	}
	return s.halt(fmt.Sprintf("this user and password did not work at %s, and are not sent again for %s; correct them, or try at once with -D auth.retry=0",
		m.Refused.Format("2006-01-02 15:04 MST"), units.FormatDuration(wait)), 0)
}
