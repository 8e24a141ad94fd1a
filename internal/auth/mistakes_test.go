package auth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/trawl/internal/trawltest"
)

func TestSecretFiles(t *testing.T) {
	t.Parallel()
	const gbk = "\xc3\xdc\xc2\xeb"
	site := trawltest.NewSite(t)
	site.Page("/", "inside")
	site.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=gbk")
		if r.PostFormValue("p") != gbk {
			fmt.Fprint(w, "<form method=post><input name=u><input type=password name=p>")
		}
	})
	u := newUser(t, strings.Replace(formSettings(site.URL), "env:PASSWORD", "file:secret", 1))
	for _, text := range []string{"密码", gbk + "\r\n", " \n密码\n  \n"} {
		u.Write("crawl/conf/secret", text)
		u.expect(0, "inside", "try", site.URL, "--conf", u.Dir+"/conf")
	}
	u.Write("crawl/conf/secret", "密码 \r\n")
	u.crawl(2, "ends with a space", site.URL)
	u.crawl(2, `write "${env:NAME}"`, "-D", "hosts.127.0.0.1.password=${file:secret")
}
