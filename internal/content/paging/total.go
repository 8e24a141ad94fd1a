package paging

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"example.com/trawl/internal/content/extract"
)

// count is a whole number, whose thousands may be set apart.
const count = `(\d{1,3}(?:[,.' \x{a0}\x{202f}]\d{3})+\b|\d+)`

// totalPatterns find the count of rows in what a site says, which may also give
// a page's number, its range of rows and the number of pages. The first that matches decides.
var totalPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^\D*` + count + `\D*$`),
	regexp.MustCompile(`(?:共|总|總|合计|找到|搜索到|检索到)[^\d页頁]{0,8}` + count + `\s*(?:$|[^\d\s页頁,.])`),
	regexp.MustCompile(`\d\s*[页頁][^\d每]{0,3}` + count + `\s*[条條]`),
	regexp.MustCompile(`(?i)\d\s*(?:[-–—~]|to)\s*[\d,.]+\s+(?:out\s+)?of\s+(?:about\s+)?` + count),
	regexp.MustCompile(`(?i)\btotal\W*(?:of\s+)?` + count),
	regexp.MustCompile(`(?i)` + count + `\s+(?:results|items|records|entries|rows|hits|matches|products)\b`),
}

// otherCounts matches those of a page's own rows, and a text that only counts pages.
var otherCounts = regexp.MustCompile(`(?i)(?:本|每|当前)[页頁]\D{0,4}\d+|^\D*\d+\s*(?:[页頁]|pages\b)\D*$`)

// inexact matches a count that is rounded, and so cannot be checked.
var inexact = regexp.MustCompile(`\d\s*[万萬亿億]`)

// Total returns the site's own count of a keyword's rows, or nil if the page gives none.
func (p *Pager) Total(page *extract.Page) *int {
	text := otherCounts.ReplaceAllString(width.Fold.String(first(p.total, page).Text), " ")
	if text == "" || inexact.MatchString(text) {
		return nil
	}
	for _, pattern := range totalPatterns {
		if match := pattern.FindStringSubmatch(text); match != nil {
			n, _ := strconv.Atoi(strings.Map(keepDigit, match[1])) // one that is too large gives the largest
			return new(min(n, math.MaxInt32))
		}
	}
	return nil
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

// HasTotal reports whether the job says where the site's count is.
func (p *Pager) HasTotal() bool { return p.total != nil }
