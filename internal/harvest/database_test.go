package harvest_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/trawl/internal/test/testsite"
)

// database is a site that serves one table in every way that a job can ask for it, and
// plays every way of losing rows. The first part of a path chooses the way.
type database struct {
	*testsite.Site

	mu sync.Mutex
	// ids has the papers that each keyword finds, newest first.
	ids    map[string][]int
	titles map[int]string
	// sessions has what each visitor has asked for, by cookie.
	sessions map[string]*visitor
	// tokens has how many more requests each token is good for.
	tokens map[string]int
	// allowance is how many more requests get an answer, if it is not negative.
	allowance int
	// onRequest is called before each answer.
	onRequest func()
	asked     map[string]int
}

type visitor struct {
	keyword string
	page    int
}

func series(from, to int) (ids []int) {
	for id := from; id <= to; id++ {
		ids = append(ids, id)
	}
	return ids
}

func newDatabase(t *testing.T) *database {
	d := &database{
		Site: testsite.New(t), titles: map[int]string{}, sessions: map[string]*visitor{}, tokens: map[string]int{},
		asked: map[string]int{}, allowance: -1, onRequest: func() {},
		ids: map[string][]int{"茶": series(1, 11), "rice & 酒": series(21, 26), "one": {31}, "none": nil},
	}
	d.Status("/robots.txt", http.StatusNotFound)
	d.Otherwise(d)
	return d
}

func (d *database) change(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *database) title(id int) string {
	if title, edited := d.titles[id]; edited {
		return title
	}
	return fmt.Sprintf("论文 <%d>", id)
}

// table is the site's own, as lines of keyword, id and title.
func (d *database) table() (lines []string) {
	for keyword, ids := range d.ids {
		for _, id := range ids {
			lines = append(lines, fmt.Sprintf("%s|%d|%s", keyword, id, d.title(id)))
		}
	}
	slices.Sort(lines)
	return lines
}

// search is one request for a page of results.
type search struct {
	*database
	w       http.ResponseWriter
	r       *http.Request
	keyword string
	page    int
}

func (d *database) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onRequest()
	way, _, _ := strings.Cut(r.URL.Path[1:], "/")
	page, _ := strconv.Atoi(r.FormValue("page"))
	q := &search{d, w, r, r.FormValue("q"), max(page, 1)}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	d.asked[r.URL.RequestURI()]++
	switch serve := ways[way]; {
	case d.allowance == 0:
		q.write(wordless)
	case serve == nil:
		http.NotFound(w, r)
	default:
		d.allowance--
		serve(q)
	}
}

func (q *search) write(format string, args ...any) { fmt.Fprintf(q.w, format, args...) }

func (q *search) rows() []int {
	pages := slices.Collect(slices.Chunk(q.ids[q.keyword], perPage))
	if q.page < 1 || q.page > len(pages) {
		return nil
	}
	return pages[q.page-1]
}

func (q *search) hasMore() bool { return q.page*perPage < len(q.ids[q.keyword]) }

func (q *search) link(page int) string {
	return html.EscapeString(fmt.Sprintf("?q=%s&page=%d", url.QueryEscape(q.keyword), page))
}

func (q *search) nextLink() string {
	if !q.hasMore() {
		return ""
	}
	return `<a class=next href="` + q.link(q.page+1) + `">下一页</a>`
}

func (q *search) rowsAsHTML(ids []int) (rows string) {
	for _, id := range ids {
		rows += fmt.Sprintf(`<tr class=row><td>%d<td><a href="/paper/?page=%[1]d">%s</a><td><a class=pdf href="/file/get.php?page=%[1]d">PDF</a>`,
			id, html.EscapeString(q.title(id)))
	}
	return rows
}

// list writes a page in the site's template. Its box for logging in has a captcha on every page.
func (q *search) list(ids []int, below string) {
	q.write(`<title>检索</title><div id=top><a class=home href=/>首页</a><span class=login>验证码</span></div>`)
	q.write(`<p class=count>第 %d 页，每页 %d 条，共 %d 条</p>`, q.page, perPage, len(q.ids[q.keyword]))
	q.write(`<table id=results><tr><th>编号<th>题名<th>全文%s</table>%s<div id=foot>版权所有</div>`, q.rowsAsHTML(ids), below)
}

type paper struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
}

func (q *search) json(ids []int, more bool) {
	reply := struct {
		Code int     `json:"code"`
		Data []paper `json:"data"`
		More bool    `json:"more"`
	}{Data: []paper{}, More: more}
	for _, id := range ids {
		reply.Data = append(reply.Data, paper{id, q.title(id)})
	}
	_ = json.NewEncoder(q.w).Encode(reply) // the client may have been killed
}

// visitor returns the session of a request. Without one, it starts one if it may, and else returns nil.
func (q *search) visitor(mayStart bool) (_ *visitor, id string) {
	if cookie, err := q.r.Cookie("sid"); err == nil {
		return q.sessions[cookie.Value], cookie.Value
	}
	if !mayStart {
		return nil, ""
	}
	id = fmt.Sprint("s", len(q.sessions))
	q.sessions[id] = &visitor{}
	http.SetCookie(q.w, &http.Cookie{Name: "sid", Value: id, Path: "/"})
	return q.sessions[id], id
}

// isTroubled reports whether this is the page on which a way of losing rows plays its trick.
func (q *search) isTroubled() bool { return q.keyword == "茶" && q.page == 3 }

const (
	captcha = `<title>安全验证</title><form><p>访问过于频繁，请完成滑块验证<input name=answer></form>`
	// wordless is a refusal that does not say what it is.
	wordless = `<h1 class=x>Hm</h1><img src=/puzzle.png>`
)

// troubled serves a page in place of one of the results, as often as it is asked for or just once.
func troubled(page string, once bool) func(*search) {
	return func(q *search) {
		if q.isTroubled() && (!once || q.asked[q.r.URL.RequestURI()] == 1) {
			q.write("%s", page)
		} else {
			q.list(q.rows(), q.nextLink())
		}
	}
}

// withGap puts two empty pages after the first of a long keyword.
func withGap(serve func(q *search, ids []int, more bool)) func(*search) {
	return func(q *search) {
		shifted := *q
		switch {
		case q.keyword != "茶" || q.page == 1:
		case q.page <= 3:
			serve(q, nil, true)
			return
		default:
			shifted.page -= 2
		}
		serve(q, shifted.rows(), shifted.hasMore())
	}
}

// controlled has a control of some kind in place of the next link, and last on the last page.
func controlled(control, last string) func(*search) {
	return func(q *search) {
		if q.hasMore() {
			q.list(q.rows(), strings.ReplaceAll(control, "NEXT", q.link(q.page+1)))
		} else {
			q.list(q.rows(), last)
		}
	}
}

var ways = map[string]func(*search){
	"plain": func(q *search) { q.list(q.rows(), q.nextLink()) },

	"gap": withGap(func(q *search, ids []int, more bool) {
		q.list(ids, map[bool]string{true: `<a class=next href="` + q.link(q.page+1) + `">下一页</a>`}[more])
	}),
	"gap-json":     withGap((*search).json),
	"endless":      func(q *search) { q.list(q.rows(), `<a class=next href="`+q.link(q.page+1)+`">下一页</a>`) },
	"endless-json": func(q *search) { q.json(q.rows(), true) },

	"stuck": func(q *search) {
		q.page = 1
		q.json(q.rows(), q.hasMore())
	},

	"script":   controlled(`<a class=next href="javascript:go(2)">下一页</a>`, ""),
	"hash":     controlled(`<a class=next href="#">下一页</a>`, ""),
	"location": controlled(`<a class=next href="#" onclick="location.href='NEXT'">下一页</a>`, `<a class="next disabled" href="#">下一页</a>`),
	"inert":    controlled(`<a class=next href="NEXT">下一页</a>`, `<a class=next href="javascript:;">下一页</a>`),

	"captcha":       troubled(captcha, false),
	"captcha-once":  troubled(captcha, true),
	"wordless":      troubled(wordless, false),
	"wordless-once": troubled(wordless, true),
	"detour": func(q *search) {
		switch {
		case q.r.URL.Path == "/detour/x":
			q.list(nil, "")
		case q.isTroubled():
			http.Redirect(q.w, q.r, "x", http.StatusFound)
		default:
			q.list(q.rows(), q.nextLink())
		}
	},
	"code": func(q *search) {
		if q.isTroubled() {
			q.write(`{"code":429,"data":null}`)
		} else {
			q.json(q.rows(), q.hasMore())
		}
	},
	// The site stops at its second page, whatever it counts.
	"capped": func(q *search) {
		if q.page > 2 {
			q.page = 99
		}
		q.list(q.rows(), "")
	},
	// Its order is not stable, so that one row comes twice and another never.
	"unstable": func(q *search) {
		ids := slices.Clone(q.rows())
		if q.isTroubled() {
			ids[0]--
		}
		q.list(ids, q.nextLink())
	},
	// Its empty page has another template, and does not say what it is.
	"bare": func(q *search) {
		if len(q.rows()) == 0 {
			q.write(`<h2 class=sorry>:-(</h2>`)
		} else {
			q.list(q.rows(), "")
		}
	},

	"form":   serveForm,
	"aspnet": servePostBack,
	"token":  serveWithToken,
	"cookie": func(q *search) {
		switch v, id := q.visitor(q.r.URL.Path == "/cookie/home"); {
		case q.r.URL.Path == "/cookie/home":
		case v == nil || q.r.Header.Get("X-Xsrf-Token") != id || q.r.Header.Get("X-Api-Key") != "k3y-in-the-file":
			q.w.WriteHeader(http.StatusForbidden)
		default:
			q.json(q.rows(), q.hasMore())
		}
	},
	"static": func(q *search) {
		parts := strings.Split(q.r.URL.Path, "/")
		q.keyword = parts[2]
		if _, err := fmt.Sscanf(parts[3], "index_%d.html", &q.page); err == nil {
			q.page++
		}
		if parts[3] == "index_0.html" || q.page > 1 && len(q.rows()) == 0 {
			q.w.WriteHeader(http.StatusNotFound)
		}
		q.list(q.rows(), "")
	},
	"header": func(q *search) {
		if q.hasMore() {
			q.w.Header().Set("Link", fmt.Sprintf(`<?page=1>; rel="first", <%s>; rel="next"`, html.UnescapeString(q.link(q.page+1))))
		}
		q.json(q.rows(), false)
	},
	// Each keyword's papers are split between two years.
	"years": func(q *search) {
		year, _ := strconv.Atoi(q.r.FormValue("year"))
		own := slices.DeleteFunc(slices.Clone(q.ids[q.keyword]), func(id int) bool { return id%2 != year%2 })
		q.database = &database{ids: map[string][]int{q.keyword: own}}
		q.list(q.rows(), "")
	},
	"fragment": func(q *search) {
		_ = json.NewEncoder(q.w).Encode(map[string]string{"html": q.rowsAsHTML(q.rows())}) // the client may have been killed
	},

	"app":       func(q *search) { q.write("%s", application) },
	"app-api":   func(q *search) { q.json(q.rows(), q.hasMore()) },
	"app-limit": func(q *search) { q.write("%s", strings.Replace(application, "/app-api/", "/code/", 1)) },
	"app-gap":   func(q *search) { q.write("%s", strings.Replace(application, "/app-api/", "/gap-json/", 1)) },

	"paper": func(q *search) {
		if title := html.EscapeString(q.title(q.page)); strings.HasPrefix(title, "!") {
			q.write(`<h1>%s</h1>`, title)
		} else {
			q.write(`<h1>%s</h1><p class=abstract>About %[1]s</p>`, title)
		}
	},
	"file": func(q *search) {
		if q.r.URL.Path == "/file/get.php" {
			http.Redirect(q.w, q.r, fmt.Sprintf("/file/store.zip?page=%d", q.page), http.StatusFound)
			return
		}
		if q.page == 2 && q.asked[q.r.URL.RequestURI()] == 1 {
			q.w.Header().Set("Content-Type", "application/json")
			q.write(`{"code": 1, "msg": "下载过于频繁"}`)
			return
		}
		q.w.Header().Set("Content-Type", "application/octet-stream")
		q.w.Header().Set("Content-Disposition", "attachment; filename=../"+toGBK("报告 a:b")+".PDF")
		q.write("%%PDF-1.4 paper %d", q.page)
	},
}

// serveForm has a form in GBK with a token of the session, which then keeps the query.
func serveForm(q *search) {
	v, id := q.visitor(q.r.URL.Path == "/form/")
	switch {
	case q.r.URL.Path == "/form/":
		q.w.Header().Set("Content-Type", "text/html; charset=gbk")
		q.write(toGBK(`<form action=/login><input name=user></form><form method=post action=do><input type=hidden name=t value=%s>
			<input name=q><select name=in><option value=1>全文<option value=2>题名</select><input type=submit name=go value=检索></form>`), id)
		return
	case v == nil:
		q.write("<p>会话已过期")
		return
	case q.r.Method == http.MethodPost && q.r.FormValue("t") == id && q.r.FormValue("in") == "2" && fromGBK(q.r.FormValue("go")) == "检索":
		v.keyword = fromGBK(q.keyword)
	}
	q.keyword = v.keyword
	q.list(q.rows(), map[bool]string{true: fmt.Sprintf(`<a class=next href="more?page=%d">下一页</a>`, q.page+1)}[q.hasMore()])
}

// servePostBack pages as ASP.NET does, and takes only the state that it gave this visitor last.
func servePostBack(q *search) {
	v, id := q.visitor(true)
	state := func() string { return fmt.Sprint(id, "/", v.page) }
	switch {
	case q.r.Method == http.MethodGet:
		*v = visitor{}
	case q.r.FormValue("__VIEWSTATE") != state():
		q.w.WriteHeader(http.StatusBadRequest)
		return
	case q.r.FormValue("ctl00$go") != "":
		*v = visitor{q.r.FormValue("ctl00$q"), 1}
	case q.r.FormValue("__EVENTTARGET") == "ctl00$grid" && q.r.FormValue("__EVENTARGUMENT") == "Page$Next":
		v.page++
	}
	q.keyword, q.page = v.keyword, v.page
	q.write(`<form method=post action="./s.aspx"><input type=hidden name=__EVENTTARGET><input type=hidden name=__VIEWSTATE value="%s">
		<input name="ctl00$q" value="%s"><input type=submit name="ctl00$go" value=Go>`, state(), html.EscapeString(q.keyword))
	controlled(`<a class=next href="javascript:__doPostBack(&#39;ctl00$grid&#39;,&#39;Page$Next&#39;)">下一页</a>`, `<a class=next disabled>下一页</a>`)(q)
}

// serveWithToken gives out tokens that lapse after two requests.
func serveWithToken(q *search) {
	token := strings.TrimPrefix(q.r.Header.Get("Authorization"), "Bearer ")
	switch {
	case q.r.URL.Path == "/token/new" && q.r.Method == http.MethodPost:
		token = fmt.Sprint("t0ken-", len(q.tokens))
		q.tokens[token] = 2
		q.write(`{"data": {"token": %q}}`, token)
	case q.tokens[token] == 0:
		q.write(`{"code": 401, "msg": "token expired"}`)
	default:
		q.tokens[token]--
		q.json(q.rows(), q.hasMore())
	}
}

// application adds a page's rows to those before if its URL ends in ?more, and else shows them in their place.
const application = `<input id=q><button id=go>检索</button><table id=results><tbody></tbody></table><button id=on hidden>加载更多</button>
<script>
let page = 0;
async function load() {
  const reply = await (await fetch("/app-api/?q=" + encodeURIComponent(q.value) + "&page=" + ++page)).json();
  const body = results.tBodies[0];
  if (location.search !== "?more") body.replaceChildren();
  for (const paper of reply.data) {
    const row = body.insertRow();
    row.className = "row";
    row.insertCell().textContent = paper.id;
    row.insertCell().textContent = paper.title;
  }
  on.hidden = location.search === "?more" && !reply.more;
  on.disabled = !reply.more;
}
go.onclick = on.onclick = load;
</script>`
