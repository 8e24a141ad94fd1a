package seeds

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// maxShown is how many bytes of a line a message repeats.
const maxShown = 80

var (
	otherScheme = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*://|(?:mailto|tel|javascript|data|file):\S)`)
	// afterURL finds a comment, a field or another URL set off by spaces.
	afterURL = regexp.MustCompile(`[\s\pZ](?:#|[\w.]+=|(?i:https?://))`)
)

// parseURL returns a seed's normal form, or "". Either can come with a problem.
func parseURL(text string, schemes urlnorm.Schemes) (string, Problem) {
	text = unwrap(text)
	reject := func(reason, message string) (string, Problem) {
		return "", Problem{Reason: reason, Message: quote(text) + " " + message}
	}
	if isGarbled(text) {
		return reject("not UTF-8", "has lost characters; save it as UTF-8, or name its encoding, as in --encoding gbk")
	}
	spaced := hasSpace(text)
	if !hasPrefixFold(text, "http:") && !hasPrefixFold(text, "https:") && !schemes.Has(text) {
		if url, ok := parseBare(text); ok && !spaced {
			return url, Problem{}
		}
		if otherScheme.MatchString(text) {
			return reject("scheme", "cannot be crawled; use an http:// or https:// URL")
		}
		if strings.ContainsAny(text, ",;") {
			return reject("not a URL", "is not a URL; a table needs a header line with a column named url, or --column NAME")
		}
		return reject("not a URL", "is not a URL; write one like https://example.com/")
	}
	if spaced && afterURL.MatchString(text) {
		return reject("invalid", "has more after the URL; put fields after a tab, and comments and other URLs on their own lines")
	}
	url, err := schemes.Parse(text)
	switch {
	case errors.Is(err, urlnorm.ErrInvalid) && len(text) > urlnorm.MaxLength:
		return reject("too long", "is longer than 64 KiB; put one URL on each line")
	case err != nil || !isHostName(urlkey.Host(url)):
		return reject("invalid", "is not a valid URL; check its host and port")
	case hasUserInfo(text):
		return url, Problem{Reason: "credentials", Kept: true,
			Message: "the user name and password of " + quote(url) + " are dropped; remove them from the URL"}
	case spaced:
		return url, Problem{Reason: "space", Kept: true,
			Message: quote(text) + " is read as one URL; write a space in it as %20, or put a tab after it"}
	}
	return url, Problem{}
}

func viewOf(text string) string { return urlnorm.View(unwrap(strings.TrimSpace(text))) }

// unwrap removes the quotes of a one-column CSV, or the brackets of a mail.
func unwrap(text string) string {
	if n := len(text) - 1; n > 0 && (text[0] == '"' && text[n] == '"' || text[0] == '<' && text[n] == '>') {
		if inner := text[1:n]; !strings.ContainsAny(inner, `"<>`) {
			return strings.TrimSpace(inner)
		}
	}
	return text
}

// parseBare reads host[:port][/path] as an https URL. Nearly any word is a
// valid host, so it takes only what could hardly be anything else.
func parseBare(text string) (string, bool) {
	authority, hasPath := text, false
	if i := strings.IndexAny(text, `/\?#`); i >= 0 {
		authority, hasPath = text[:i], text[i] == '/'
	}
	if authority == "" || strings.HasSuffix(authority, ":") || strings.Contains(authority, "@") {
		return "", false
	}
	url, err := urlnorm.Parse("https://" + text)
	if err != nil {
		return "", false
	}
	host := strings.TrimSuffix(urlkey.Host(url), ".")
	if !isHostName(host) {
		return "", false
	}
	if host[0] == '[' || host == "localhost" {
		return url, true
	}
	if isDigit(host[len(host)-1]) {
		if _, err := netip.ParseAddr(host); err == nil {
			return url, strings.HasPrefix(text, host) // browsers also read 2024 and 1.5 as addresses
		}
	}
	hasPort := strings.Contains(authority, ":")
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 {
		return url, hasPort && hasPath
	}
	return url, hasPort || hasPath || hasKnownEnding(host, host[dot+1:])
}

// hasKnownEnding tells example.com from seeds.txt.
func hasKnownEnding(host, last string) bool {
	if slices.Contains([]string{"com", "test", "example", "invalid", "localhost", "local", "internal", "lan"}, last) {
		return true
	}
	suffix, icann := publicsuffix.PublicSuffix(host)
	return icann || suffix != last
}

// isHostName refuses hosts that the URL Standard allows and DNS does not, such
// as the "example.com,Title" of a table without a header.
func isHostName(host string) bool {
	if host == "" || host[0] == '.' {
		return false
	}
	for i := range len(host) {
		if c := host[i]; (c < 'a' || c > 'z') && !isDigit(c) && c != '.' && c != '-' && c != '_' {
			return host[0] == '['
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func hasSpace(s string) bool {
	for i := range len(s) {
		if s[i] <= ' ' || s[i] > '~' {
			return strings.ContainsFunc(s[i:], unicode.IsSpace)
		}
	}
	return false
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasUserInfo(url string) bool {
	before, _, found := strings.Cut(url, "@")
	if !found {
		return false
	}
	_, before, _ = strings.Cut(before, ":")
	return !strings.ContainsAny(strings.TrimLeft(before, `/\`), `/\?#`)
}

// quote makes a piece of a line safe to print. If it does not parse, a password
// can be anywhere before an "@", so all of that goes but a scheme. So does the
// query, where tokens travel.
func quote(text string) string {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		scheme := otherScheme.FindString(text)
		if !strings.HasSuffix(scheme, "://") {
			scheme = ""
		}
		text = scheme + "..." + text[at:]
	}
	if before, _, found := strings.Cut(text, "?"); found {
		text = before + "?..."
	}
	if len(text) > maxShown {
		text = strings.ToValidUTF8(text[:maxShown], "") + "..."
	}
	return strconv.Quote(text)
}
