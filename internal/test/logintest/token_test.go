package logintest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/trawl/internal/test/testsite"
)

// api answers each keyword with four pages, for a token that lasts ten requests.
type api struct {
	*testsite.Site
	header, prefix string
	refuse         http.HandlerFunc

	mu     sync.Mutex
	tokens []string
	left   int
	posts  int
}

func (a *api) serve(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.URL.Path == "/api/session":
		var sent struct{ Username, Password string }
		a.posts++
		if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.Username != "ada" || sent.Password != password || r.Header.Get(a.header) != "" {
			fmt.Fprint(w, `{"code": 1, "data": null}`)
			return
		}
		a.tokens, a.left = append(a.tokens, rand.Text()), 10
		fmt.Fprintf(w, `{"data": {"token": %q}}`, a.tokens[len(a.tokens)-1])
	case a.left == 0 || r.Header.Get(a.header) != a.prefix+a.tokens[len(a.tokens)-1]:
		a.refuse(w, r)
	default:
		a.left--
		page, _ := strconv.Atoi(r.FormValue("p"))
		fmt.Fprintf(w, `{"code": 0, "more": %v, "items": ["%s-%d"]}`, page < 4, r.FormValue("q"), page)
	}
}

func TestTokenIsRenewed(t *testing.T) {
	lapsedIn200 := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"code": 401, "data": null}`) }
	const get, post = `/search?q={keyword}&p={page}"`, `/search"` + "\npost.form = { q = '{keyword}', p = '{page}' }"
	for name, c := range map[string]struct {
		site              *api
		settings, request string
	}{
		"401":             {&api{header: "Authorization", prefix: "Bearer ", refuse: refusals()["401"]}, "", get},
		"a code in a 200": {&api{header: "X-Token", refuse: lapsedIn200}, "token_header = 'x-token'\nlogged_out = '$.code == 401'", post},
		"a body of one's own": {
			&api{header: "Authorization", prefix: "JWT ", refuse: lapsedIn200},
			"token_header = 'Authorization: JWT {token}'\nlogged_in = '$.items'\n" + `login_body = '{"Username": "{user}", "Password": "{password}"}'`, get,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := c.site
			site.Site = testsite.New(t)
			site.Status("/robots.txt", http.StatusNotFound)
			site.Otherwise(http.HandlerFunc(site.serve))
			settings := strings.NewReplacer("'form'", "'json'", "/login", "/api/session").Replace(formSettings(site.URL))
			u := newUser(t, settings+"per_queue = 4\ntoken_path = '$.data.token'\n"+c.settings)
			job := u.Write("job.toml", `keywords = { from = 1, to = 8 }
				url = "`+site.URL+c.request+`
				paging.more = "$.more"
				records.hits = { each = "$.items", fields.name = "$" }`)
			u.expect(0, "logged in again", "harvest", job, "--dir", u.Dir)
			same(t, "records", fmt.Sprint(u.SQL("SELECT count(DISTINCT name) FROM 'crawl/segments/*/records/hits/*.parquet'")), "[32]")
			if site.posts > 5 {
				t.Errorf("%d logins for 32 pages", site.posts)
			}
			if name != "401" {
				return
			}
			u.env["PASSWORD"], site.posts = "wrong", 0
			u.crawl(2, "has no token at token_path", site.URL+"/search")
			u.crawl(2, "not sent again", site.URL+"/search")
			same(t, "wrong passwords sent", site.posts, 1)
			u.keptSecret(append(site.tokens, password))
		})
	}
}
