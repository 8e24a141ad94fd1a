package login

import (
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/sync/semaphore"

	"example.com/trawl/conf"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// exclusive is the full weight of a site's semaphore. Whoever acquires it shuts out every request.
const exclusive = math.MaxInt32

// recentPages is how many served pages are remembered as candidates for memory.Witness.
const recentPages = 3

// site is the hosts that share a login.
type site struct {
	conf.Host
	logins   *Logins
	name     string
	loginURL string
	// tokenRule is nil unless a JSON login gives a token.
	tokenRule *tokenRule
	jsonSigns jsonSigns
	access    *semaphore.Weighted
	// started says that the first login is done, or that none is needed.
	started  atomic.Bool
	warnHTTP sync.Once

	// The next four fields change only while the semaphore is held exclusively.

	// since is the time of the login in use.
	since time.Time
	// fresh says that this command made that login, rather than found it saved.
	fresh bool
	// proven says that the witness page was served under that login.
	proven bool
	// cookies is the digest of the exported cookies in use.
	cookies string

	mu      sync.Mutex
	secrets secrets
	state
}

// state is what a command has learnt of a site. It is guarded by site.mu.
type state struct {
	// token is the value of tokenRule's header. It is never saved.
	token string
	// generation counts the changes of credentials, such as new logins.
	generation int
	// served counts the pages served in this generation.
	served int
	// accepted says that the site has served something.
	accepted bool
	// futile says that a page was refused for no known reason, and logging in again did not help.
	futile bool
	// doubts counts such pages since the last page that was served.
	doubts int
	// putOff counts all the requests that were put off.
	putOff int
	// closed lists the URLs, without queries, that pages load but this account may not have.
	closed []string
	// trouble is why a URL was last put off.
	trouble string
	// stop is the error that every URL gets while the site is stopped: until
	// resume or, if that is zero, for the rest of the command.
	stop   *httpclient.Error
	resume time.Time
}

func (l *Logins) newSite(name string, h conf.Host) (_ *site, err error) {
	s := &site{Host: h, logins: l, name: name, access: semaphore.NewWeighted(exclusive)}
	if s.jsonSigns, err = takeJSONSigns(&s.Host); err == nil {
		s.tokenRule, err = newTokenRule(h)
	}
	if err == nil {
		_, err = secrets{}.loginBody(h)
	}
	if err != nil {
		return nil, fmt.Errorf("hosts.%q.%w", name, err)
	}
	for key, selector := range map[string]string{"login_form": s.LoginForm, "logged_in": s.LoggedIn, "logged_out": s.LoggedOut} {
		if _, err := cascadia.ParseGroup(selector); selector != "" && err != nil {
			return nil, fmt.Errorf("hosts.%q.%s is not a CSS selector: %w", name, key, err)
		}
	}
	if h.LoginURL != "" {
		if s.loginURL, err = urlnorm.Parse(h.LoginURL); err != nil {
			return nil, fmt.Errorf("hosts.%q.login_url: %w", name, err)
		}
		if s.logsIn() && !s.AllowHTTP && isExposed(s.loginURL) {
			return nil, fmt.Errorf("hosts.%q.login_url is plain http, where the password can be overheard; use https, or set allow_http = true", name)
		}
	}
	s.secrets, err = readSecrets(l.env, name, h)
	return s, err
}

// logsIn reports whether Trawl sends the password to login_url, and so can renew the login.
func (s *site) logsIn() bool { return s.Login == "form" || s.Login == "browser" || s.Login == "json" }

// hasPassword reports whether wrong credentials may lock an account.
func (s *site) hasPassword() bool { return s.logsIn() || s.Login == "basic" }

func (s *site) usesCookies(address string) bool {
	return s.logsIn() && s.tokenRule == nil || s.Headers["Cookie"] != "" || s.logins.jar.take(urlkey.Host(address)) != ""
}

func (s *site) memory() memory { return s.logins.jar.recall(s.name) }

func (s *site) remember(change func(*memory)) { s.logins.jar.remember(s.name, change) }

func (s *site) snapshot() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *site) change(edit func(*state)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.state)
}

func (s *site) credentials() secrets {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.secrets
}

func (s *site) stopped() *httpclient.Error {
	if st := s.snapshot(); st.resume.IsZero() || s.logins.env.Now().Before(st.resume) {
		return st.stop
	}
	return nil
}

func isPlain(address string) bool { return strings.HasPrefix(address, "http:") }

// isExposed reports whether a request can be read on its way.
func isExposed(address string) bool {
	host := urlkey.Host(address)
	addr, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return isPlain(address) && host != "localhost" && !addr.IsLoopback()
}

// withholds reports whether a header with a credential must not go to a URL over
// plain http. A value that is written out in the settings, rather than read from
// a variable or a file, is withheld only if the site is known to have https.
func (s *site) withholds(header, address string) bool {
	if s.AllowHTTP || !isPlain(address) {
		return false
	}
	value, given := s.Headers[header]
	return s.memory().HTTPS || isExposed(address) && (!given || reference.MatchString(value))
}

// addCredentials adds the site's credentials to a request, and reports whether it got them all.
func (s *site) addCredentials(req *httpclient.Request) (all bool) {
	headers := s.credentials().headers
	if token := s.snapshot().token; token != "" {
		headers = maps.Clone(headers)
		headers[s.tokenRule.header] = token
	}
	if len(headers) == 0 {
		return true
	}
	all = true
	req.Header = maps.Clone(req.Header)
	if req.Header == nil {
		req.Header = map[string]string{}
	}
	for name, value := range headers {
		if s.withholds(name, req.URL) {
			delete(req.Header, name)
			all = false
		} else {
			req.Header[name] = value
		}
	}
	if !all {
		s.warnHTTP.Do(func() {
			s.logins.env.Note(fmt.Sprintf("%s: its credentials are not sent over plain http; to send them, set allow_http = true in [hosts.%[1]q]", s.name))
		})
	}
	return all
}

// noteAnswer learns from an answer that showed no symptom of a lapse. rescued says
// that the same request showed one before the latest login.
func (s *site) noteAnswer(req *httpclient.Request, resp *httpclient.Response, rescued bool) {
	served := (resp.Status/100 == 2 || resp.Status == 304) && !s.isLoginPage(req.URL) && !isRobots(req) &&
		(req.Page || rescued || strings.Contains(resp.Header["content-type"], "json"))
	if served {
		s.change(func(st *state) {
			st.served++
			st.doubts = 0
			st.accepted = true
		})
	}
	// The witness page is requested again at each suspected lapse, so it must be a small GET.
	repeatable := served && req.Post == (httpclient.Post{}) && (req.Method == "" || req.Method == "GET") && len(resp.Body) < probeBytes
	if served || !isPlain(req.URL) {
		s.remember(func(m *memory) {
			m.HTTPS = m.HTTPS || !isPlain(req.URL)
			if served && (rescued || s.Login == "basic") {
				m.Refused = time.Time{}
			}
			if !repeatable {
				return
			}
			address, _, _ := strings.Cut(strings.Clone(req.URL), "#")
			if rescued {
				m.Witness = address
			} else if m.Witness == "" && !slices.Contains(m.Recent, address) {
				m.Recent = slices.Insert(m.Recent[:min(len(m.Recent), recentPages-1)], 0, address)
			}
		})
	}
}

func isRobots(req *httpclient.Request) bool {
	return !req.Page && urlkey.Path(req.URL) == "/robots.txt"
}
