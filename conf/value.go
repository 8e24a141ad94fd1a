package conf

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/andybalholm/cascadia"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"example.com/trawl/internal/text/tomlfile"
	"example.com/trawl/internal/text/units"
)

// setValue reads in as v's type, within what the field's tag allows.
func setValue(v reflect.Value, tag reflect.StructTag, in value) error {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return setValue(v.Elem(), tag, in)
	case reflect.Slice:
		return setList(v, tag, in)
	case reflect.String:
		s, err := readText(tag, in)
		v.SetString(s)
		return err
	case reflect.Bool:
		word := strings.ToLower(in.Text)
		if !in.Is(tomlfile.Boolean) || word != "true" && word != "false" {
			return errors.New("expected true or false, without quotes")
		}
		v.SetBool(word == "true")
		return nil
	}
	none, optional := tag.Lookup("none")
	if optional && strings.EqualFold(in.Text, "none") {
		return setNumber(v, tag, value{Text: none})
	}
	err := setNumber(v, tag, in)
	if err == nil {
		err = checkRange(v, tag)
	}
	if err != nil && optional {
		return fmt.Errorf(`%w, or "none" for no limit`, err)
	}
	return err
}

func setList(v reflect.Value, tag reflect.StructTag, in value) error {
	if !in.Is(tomlfile.List) {
		return errors.New(`expected a list, such as ["a", "b"]`)
	}
	if in.Kind == tomlfile.Untyped {
		// As a regular expression, ["a"] would be a class that matches most URLs.
		if in.Text == "[]" || strings.HasPrefix(in.Text, `["`) || strings.HasPrefix(in.Text, "['") {
			return errors.New("with -D, write a list as a,b without brackets or quotes")
		}
		in.Items = splitList(in.Text)
	}
	v.SetZero()
	for i, item := range in.Items {
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		if err := setValue(v.Index(i), tag, item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

func setNumber(v reflect.Value, tag reflect.StructTag, in value) error {
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		if !in.Is(tomlfile.Text, tomlfile.Integer, tomlfile.Float) {
			return errors.New(`expected a duration, such as "30s"`)
		}
		d, err := units.ParseDuration(in.Text)
		v.SetInt(int64(d))
		return err
	case tag.Get("is") == "size":
		if !in.Is(tomlfile.Text, tomlfile.Integer) {
			return errors.New(`expected a size, such as "32MiB"`)
		}
		n, err := units.ParseSize(in.Text)
		v.SetInt(n)
		return err
	case v.CanFloat():
		f, err := strconv.ParseFloat(in.Text, 64)
		if err != nil || !in.Is(tomlfile.Integer, tomlfile.Float) || math.IsNaN(f) || math.IsInf(f, 0) {
			return errors.New("expected a number such as 0.4, without quotes")
		}
		v.SetFloat(f)
		return nil
	}
	base := 10
	if in.Kind == tomlfile.Integer {
		base = 0 // TOML has 0x, 0o and 0b, and forbids the leading zero that Go reads as octal.
	}
	n, err := strconv.ParseInt(in.Text, base, v.Type().Bits())
	if errors.Is(err, strconv.ErrRange) {
		return errors.New("the number has too many digits; use a smaller one")
	}
	if err != nil || !in.Is(tomlfile.Integer) {
		return errors.New("expected a whole number, without quotes")
	}
	v.SetInt(n)
	return nil
}

func checkRange(v reflect.Value, tag reflect.StructTag) error {
	for _, side := range []struct {
		tag, problem, remedy string
		sign                 float64
	}{{"min", "small", "more", -1}, {"max", "large", "less", 1}} {
		limit, ok := tag.Lookup(side.tag)
		if !ok {
			continue
		}
		bound := reflect.New(v.Type()).Elem()
		if err := setNumber(bound, tag, value{Text: limit}); err != nil {
			return fmt.Errorf("the field's %s tag: %w", side.tag, err)
		}
		if (asFloat(v)-asFloat(bound))*side.sign > 0 {
			return fmt.Errorf("%s is too %s; use %s or %s", formatValue(v, withoutNone(tag)), side.problem, limit, side.remedy)
		}
	}
	return nil
}

// withoutNone lets a refused 0 be shown as 0.
func withoutNone(tag reflect.StructTag) reflect.StructTag {
	return reflect.StructTag(fmt.Sprintf("is:%q", tag.Get("is")))
}

func asFloat(v reflect.Value) float64 {
	return v.Convert(reflect.TypeFor[float64]()).Float()
}

// productToken is what RFC 9309, section 2.2.1, allows as a crawler's name, and
// digits, which the names of many crawlers have.
var (
	productToken    = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	writtenPassword = regexp.MustCompile(`^(\w+://)?[^:/]*:([^/@]|/[^/]).*@`)
	secretReference = regexp.MustCompile(`\$\{(env|file):[^}]+\}`)
)

// readText never quotes text that has no rule in its tag: header values come
// through here.
func readText(tag reflect.StructTag, in value) (string, error) {
	s := in.Text
	if !in.Is(tomlfile.Text) {
		return "", errors.New("expected text in quotes")
	}
	if strings.ContainsFunc(s, unicode.IsControl) {
		return "", errors.New("the value has a line break or another control character; remove it")
	}
	if strings.ContainsRune(s, unicode.ReplacementChar) {
		return "", errors.New("the value is not UTF-8; save or type it as UTF-8")
	}
	if name, ok := strings.CutPrefix(s, "plugin:"); ok && name != "" && tag.Get("is") == "pluggable" {
		return s, nil
	}
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
		return tomlfile.Word(s, words)
	}
	switch tag.Get("is") {
	case "token":
		if !productToken.MatchString(s) {
			return "", fmt.Errorf("robots.txt cannot name %q; use only letters, digits, - and _, and put the rest in agent.contact", s)
		}
	case "secret":
		if !secretReference.MatchString(s) {
			return "", errors.New(`a secret is not written in the settings; write "${env:NAME}" or "${file:PATH}", in single quotes in a shell`)
		}
	case "proxy":
		if writtenPassword.MatchString(secretReference.ReplaceAllString(s, "")) {
			return "", errors.New(`a password is not written in the settings; write "http://USER:${env:NAME}@HOST:PORT", in single quotes in a shell`)
		}
	case "url":
		if u, err := url.Parse(s); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
			return "", errors.New(`expected a whole URL with no user or password in it, such as "https://example.com/login"`)
		}
	case "regexp", "regexp-or-empty":
		if s == "" && tag.Get("is") == "regexp" {
			return "", errors.New("an empty regular expression matches every URL; write '.' if you mean that")
		}
		if _, err := regexp.Compile(s); err != nil {
			return "", fmt.Errorf("%w; use Go's syntax, which has no look-around or back-references", err)
		}
	case "host":
		return hostKey(s)
	case "selector":
		if _, err := cascadia.ParseGroup(s); err != nil {
			return "", fmt.Errorf(`%q is not a CSS selector (%w); write one such as "div.comments"`, s, err)
		}
	case "encoding":
		// The labels of the replacement encoding would turn a page into one U+FFFD.
		if e, err := htmlindex.Get(s); s != "" && (err != nil || e == encoding.Replacement) {
			return "", fmt.Errorf("unknown encoding %q; use a WHATWG label such as utf-8, windows-1252, shift_jis or gbk", s)
		}
	}
	return s, nil
}
