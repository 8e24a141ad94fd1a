package seeds

import (
	"fmt"
	"strings"
	"testing"
)

func TestNamedColumnAndEncoding(t *testing.T) {
	const table = "Sites of 2024\n\nname;Home_Page\nA;http://a.test/?x=1,2\n;\nB;b.test\n"
	const both = "http://a.test/?x=1,2 map[name:A] 4|https://b.test/ map[name:B] 6"
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{Format{Column: "home page"}, table, both},
		{Format{Column: "2"}, table, both},
		{Format{Column: "2"}, "A,http://a.test/\n", "http://a.test/ map[] 1"},
		{Format{Column: "link"}, "link\nhttp://a.test/1,2\n", "http://a.test/1,2 map[] 2"},
		{Format{Column: "书", Encoding: "gbk"}, "\xca\xe9,n\nhttp://a.test/,\xca\xe9\n", "http://a.test/ map[n:书] 2"},
		{Format{Column: "书"}, "\xca\xe9,n\nhttp://a.test/,1\n", "--encoding gbk"},
		{Format{Column: "link"}, table, `no column "link"`},
		{Format{}, "\xd0\xcf\x11\xe0", "save it as .xlsx"},
	} {
		var got []string
		err := Reader{Format: c.format}.Read([]string{"-"}, strings.NewReader(c.text),
			func(s Seed) error { got = append(got, fmt.Sprint(s.URL, " ", s.Metadata, " ", s.Line)); return nil },
			func(p Problem) { got = append(got, p.Message) })
		if err != nil {
			got = append(got, err.Error())
		}
		if all := strings.Join(got, "|"); all != c.want && (len(got) != 1 || !strings.Contains(all, c.want)) {
			t.Errorf("%+v: got %s, want %s", c.format, all, c.want)
		}
	}
}
