package httpclient

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// maxRetryAfter keeps arithmetic on a wait from overflowing; policy is the caller's.
const maxRetryAfter = 365 * 24 * time.Hour

// Response is a server's answer, whatever its status.
type Response struct {
	Status int
	// Header has lower-case names, valid UTF-8 and no secrets. Repeats are
	// joined by ", ", and those of x-robots-tag by "\n". A header that may have only one value has one.
	Header     map[string]string
	Location   string // as sent, with raw bytes percent-encoded
	Body       []byte // of a 2xx or a Verbatim request, content coding undone; valid until Release
	Truncated  bool   // Body is only the start of the page
	Cut        bool   // it is so because the rest was lost or damaged, not because of our limit
	Note       string // what was odd about the body
	WireBytes  int64  // of the body, before decoding
	SetCookie  bool   // the response changed the cookie jar
	RetryAfter time.Duration
	// Waited is the time that the exchange spent waiting for us, not for the host.
	Waited time.Duration
	// Verbatim is the header as sent, secrets and all, if the request asked for it.
	Verbatim http.Header
	// Loaded is the JSON that a rendered page loaded and that is to be kept.
	Loaded []Loaded

	lease *lease
}

// Loaded is a JSON document that a page's scripts asked for.
type Loaded struct {
	URL, Method, JSON string
}

// Release gives the body's memory back. Calling it again, on a copy too, does nothing.
func (r *Response) Release() {
	if r.lease != nil {
		r.lease.release()
	}
	r.Body, r.lease = nil, nil
}

func (r *Response) note(text string) {
	if r.Note != "" {
		r.Note += "; "
	}
	r.Note += text
}

func describe(in *http.Response) Response {
	settleFields(in.Header)
	header := make(map[string]string, len(in.Header))
	for name, values := range in.Header {
		name = strings.ToLower(name)
		if IsSecret(name) {
			continue
		}
		separator := ", "
		if name == "x-robots-tag" { // each line may address another crawler
			separator = "\n"
		}
		value := strings.Join(values, separator)
		if name == "content-disposition" && !utf8.ValidString(value) {
			value = escapeHighBytes(value) // a file's name, as in GBK, can then still be read
		}
		header[strings.ToValidUTF8(name, "\uFFFD")] = strings.ToValidUTF8(value, "\uFFFD")
	}
	return Response{
		Status:     in.StatusCode,
		Header:     header,
		Location:   in.Header.Get("Location"),
		RetryAfter: retryAfter(in.Header),
	}
}

// IsSecret reports whether a header or field, by its name in lower case, may hold a secret.
func IsSecret(name string) bool {
	for _, word := range [...]string{
		"cookie", "authorization", "authentication", "token", "secret", "password", "session", "api-key", "apikey", "csrf", "xsrf",
	} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// retryAfter reads seconds or a date. A date counts from the server's own
// clock where it gives one, so that a wrong clock does no harm.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, uint64(maxRetryAfter/time.Second))) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}

func escapeHighBytes(text string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}
