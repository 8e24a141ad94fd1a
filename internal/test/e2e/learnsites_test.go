package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"text/template"

	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/test/testsite"
)

type shelvedBook struct {
	ID                         int
	Title, Author, Date, Price string
}

func shelvedBooks() (books []shelvedBook) {
	for i := range 13 {
		books = append(books, shelvedBook{
			ID: 100 + 7*i, Title: fmt.Sprintf("中国%c代历史研究文集", []rune("夏商周秦汉晋隋唐宋辽元明清")[i]),
			Author: []string{"鲁迅", "老舍", "Lin Yutang"}[i%3], Date: fmt.Sprintf("2024-03-%02d", i+9), Price: fmt.Sprintf("%d.5", 20+i),
		})
	}
	return books
}

// shelf is one page of books, as the templates see it. Next is 0 on the last page.
type shelf struct {
	Rows                                     []shelvedBook
	Query                                    string
	Page, Before, Next, Pages, Offset, Total int
}

var askedPage = regexp.MustCompile(`(?:index_|offset=|\bp=|page=|pageNo=|cursor=c|Page%24)(\d+)`)

func shelfFor(r *http.Request, site string, gbk bool) shelf {
	const perPage = 5
	s := shelf{Query: r.FormValue("word"), Page: 1}
	if gbk {
		s.Query, _ = simplifiedchinese.GBK.NewDecoder().String(s.Query)
	}
	if m := askedPage.FindStringSubmatch(r.URL.Path + r.Form.Encode()); m != nil {
		s.Page, _ = strconv.Atoi(m[1])
		if strings.HasPrefix(m[0], "offset") {
			s.Page = s.Page/perPage + 1
		} else if strings.HasPrefix(m[0], "index") || site == "zero" {
			s.Page++
		}
	}
	if site == "gopage" && r.Method != http.MethodPost || site == "sized" && !r.Form.Has("pageNo") {
		s.Page = 1
	}
	found := slices.DeleteFunc(shelvedBooks(), func(b shelvedBook) bool { return !strings.Contains(b.Title, s.Query) })
	s.Total, s.Pages = len(found), (len(found)+perPage-1)/perPage
	if site == "endless" {
		s.Page = min(s.Page, s.Pages)
	}
	s.Page = max(s.Page, 1)
	s.Before, s.Offset = s.Page-1, min((s.Page-1)*perPage, len(found))
	s.Rows = found[s.Offset:min(s.Offset+perPage, len(found))]
	if s.Page < s.Pages {
		s.Next = s.Page + 1
	}
	return s
}

// library serves the books with one of the templates in testdata/learn.
func library(t *testing.T, name string, gbk bool) *testsite.Site {
	var serial atomic.Int64
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"add":    func(a, b int) int { return a + b },
		"mul":    func(a, b int) int { return a * b },
		"serial": func() int64 { return serial.Add(1) },
		"odd":    func(n int) bool { return n%2 == 1 },
	}).ParseFiles(filepath.Join("testdata", "learn", "sites.tmpl")))
	site := testsite.New(t)
	site.Status("/robots.txt", http.StatusNotFound)
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var page strings.Builder
		var err error
		switch s := shelfFor(r, name, gbk); {
		case strings.HasPrefix(r.URL.Path, "/book/"):
			id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/book/"))
			err = templates.ExecuteTemplate(&page, "book", shelvedBooks()[(id-100)/7])
		case name == "government" && len(s.Rows) == 0:
			w.WriteHeader(http.StatusNotFound)
		default:
			if name == "rows" && s.Next > 0 {
				w.Header().Set("Link", fmt.Sprintf(`</?cursor=c%d>; rel="next"`, s.Next))
			}
			err = templates.ExecuteTemplate(&page, name, s)
		}
		body, charset := page.String(), "utf-8"
		if gbk && err == nil {
			body, err = simplifiedchinese.GBK.NewEncoder().String(body)
			charset = "gbk"
		}
		if err != nil {
			t.Error(err)
		}
		w.Header().Set("Content-Type", "text/html; charset="+charset)
		if name == "feed" {
			w.Header().Set("Content-Type", "application/atom+xml")
		}
		fmt.Fprint(w, body)
	}))
	return site
}
