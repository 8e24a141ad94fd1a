package seeds

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// newSeed reads the URL of a line, and reports what is wrong with it.
func (s source) newSeed(text string, line int) (Seed, bool) {
	url, problem := parseURL(strings.TrimSpace(text), s.Schemes)
	if problem.Reason != "" {
		s.report(line, problem)
	}
	return Seed{URL: url, View: viewOf(text), File: s.name, Line: line}, url != ""
}

// set gives a seed one of Nutch's reserved fields, or else metadata.
func (s source) set(seed *Seed, name, value string) {
	ignore := func(reason, want string) {
		s.report(seed.Line, Problem{Reason: reason, Kept: true, Message: name + " " + quote(value) + " is ignored; write " + want})
	}
	switch fixed := strings.EqualFold(name, "nutch.fetchInterval.fixed"); {
	case name == "":
	case strings.EqualFold(name, "nutch.score"):
		score, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsNaN(score) || score < 0 || score > math.MaxFloat32 {
			ignore("bad score", "a number from 0 up, such as 2.5")
			return
		}
		seed.Score, seed.HasScore = score, true
	case fixed || strings.EqualFold(name, "nutch.fetchInterval"):
		seconds, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, 32)
		if err != nil || seconds < 0 {
			ignore("bad interval", "whole seconds, such as 86400")
		} else if fixed || !seed.Fixed {
			// Nutch allows 0 for "at every chance", but here 0 means "not given".
			seed.Interval, seed.Fixed = time.Duration(max(seconds, 1))*time.Second, fixed
		}
	default:
		if isGarbled(name) || isGarbled(value) {
			s.report(seed.Line, Problem{Reason: "not UTF-8", Kept: true,
				Message: "the field " + quote(name) + " has lost characters; save the file as UTF-8, or name its encoding, as in --encoding gbk"})
		}
		if seed.Metadata == nil {
			seed.Metadata = map[string]string{}
		}
		seed.Metadata[strings.ToValidUTF8(name, "\ufffd")] = strings.ToValidUTF8(value, "\ufffd")
	}
}

// isGarbled finds bytes that were not UTF-8, replaced or not.
func isGarbled(s string) bool {
	for i := range len(s) {
		if s[i] > '~' {
			return strings.ContainsRune(s[i:], '\ufffd')
		}
	}
	return false
}
