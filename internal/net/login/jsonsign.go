package login

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/net/httpclient"
)

// jsonSigns are logged_in and logged_out where they test a JSON reply, as "$.code == 401" does.
type jsonSigns struct{ in, out jsonSign }

// A jsonSign is a test of a JSON reply. The zero value never holds.
type jsonSign struct{ filter *extract.Selector }

// takeJSONSigns moves the signs that are for JSON out of h, where CSS selectors remain.
func takeJSONSigns(h *conf.Host) (signs jsonSigns, err error) {
	if signs.in, err = takeJSONSign("logged_in", &h.LoggedIn); err == nil {
		signs.out, err = takeJSONSign("logged_out", &h.LoggedOut)
	}
	return signs, err
}

func takeJSONSign(key string, setting *string) (jsonSign, error) {
	test, isJSON := strings.CutPrefix(strings.TrimSpace(*setting), "$")
	if !isJSON {
		return jsonSign{}, nil
	}
	*setting = ""
	filter, err := extract.CompileField(extract.Field{JSON: "$[?(@" + test + ")]"})
	if err != nil {
		return jsonSign{}, fmt.Errorf(`%s: expected a JSON path, alone or with one comparison, such as "$.code == 401"`, key)
	}
	return jsonSign{filter}, nil
}

func isJSON(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n\ufeff"), []byte("{"))
}

// holds puts the reply in an array, since a filter tests the elements of one.
func (s jsonSign) holds(resp *httpclient.Response) bool {
	if s.filter == nil || !isJSON(resp.Body) {
		return false
	}
	_, found := s.filter.First(jsonPage(slices.Concat([]byte("["), bytes.TrimPrefix(resp.Body, []byte("\ufeff")), []byte("]"))))
	return found
}

// symptom returns the what of a symptom in a JSON reply, or "".
func (s jsonSigns) symptom(resp *httpclient.Response) string {
	switch {
	case s.out.holds(resp):
		return "matches logged_out"
	case s.in.filter != nil && !resp.Truncated && !s.in.holds(resp):
		return lacksLoggedIn
	}
	return ""
}

func (s jsonSigns) isSet() bool { return s != jsonSigns{} }

func jsonPage(body []byte) *extract.Page {
	return extract.NewPage(extract.Input{ContentType: "application/json", Body: body})
}
