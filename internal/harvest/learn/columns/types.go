package columns

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

var (
	// A code is made of digits, but is no quantity: it has a leading zero, or is as long as a phone number.
	code       = regexp.MustCompile(`^(0\d+|\d{11,})$`)
	codeName   = regexp.MustCompile(`(?i)\b(isbn|issn|code|zip|phone|tel|sku|version|commit|hash)\b|编号|代码|编码|电话|邮编|[证书文案刊]号|版本`)
	timeName   = regexp.MustCompile(`(?i)\b(date|time|timestamp|created|updated|published|modified|at|ts)\b|time$|日期|时间`)
	moneyName  = regexp.MustCompile(`(?i)\b(price|cost|amount|rating|rate)\b|价|金额|评分`)
	money      = regexp.MustCompile(`\p{Sc}|\d ?[元円]`)
	hasClock   = regexp.MustCompile(`\d:\d\d|^\d{10}(\d{3})?$|(?i:hour|min|sec)|小时|分钟`)
	address    = regexp.MustCompile(`^(https?://|//?[\w.%-])\S*$`)
	bareNumber = regexp.MustCompile(`^[\d,]*\.?\d*$`)
	// fileSize has a unit that is no thousand or million.
	fileSize = regexp.MustCompile(`\d ?[KMG]$`)
	// counted is a number with words around it, as in "12 replies" or "阅读 35".
	counted = regexp.MustCompile(`^([^\d]{0,20}?)\s*(\p{Sc}?\d(?:[\d,.]*\d)?[万亿]?)\s*([^\d]{0,20})$`)
)

const countedPattern = `\d(?:[\d,.]*\d)?[万亿]?`

// chooseType gives a column the narrowest type that reads its values.
func (s Sample) chooseType(c *column) {
	values := c.filled()
	if c.Type != "" || c.Role == draft.MarkupID {
		return
	}
	isOther := func(v string) bool { return !address.MatchString(v) }
	if (c.JSON != "" || c.Hint == "link") && !slices.ContainsFunc(values, isOther) {
		c.Type = dynrow.URL
		c.texts = s.Texts(c.Field)
		return
	}
	if c.Role == draft.Title {
		return
	}
	for _, f := range c.trials(values) {
		if s.reads(f, c.texts) {
			c.Field = f
			return
		}
	}
	s.cutNumber(c, values)
}

// trials returns the column's field with each type that it may have, the narrowest first.
func (c *column) trials(values []string) (trials []extract.Field) {
	try := func(kind dynrow.Type, format, decimal string) {
		f := c.Field
		f.Type, f.Format, f.Decimal = kind, format, decimal
		trials = append(trials, f)
	}
	words := strings.Join(tree.Words(c.Label+" "+c.Hint), " ")
	isBare := !slices.ContainsFunc(values, func(v string) bool { return !bareNumber.MatchString(v) })
	if !isBare || timeName.MatchString(words) {
		kinds := []dynrow.Type{dynrow.Date}
		if slices.ContainsFunc(values, hasClock.MatchString) {
			kinds = []dynrow.Type{extract.DateTime, dynrow.Date}
		}
		for _, kind := range kinds {
			try(kind, "", "")
			if order := orderOf(values); order != "" {
				try(kind, order, "")
			}
		}
	}
	if slices.ContainsFunc(values, code.MatchString) || codeName.MatchString(words) ||
		strings.Contains(words, "size") && slices.ContainsFunc(values, fileSize.MatchString) {
		return trials
	}
	if !moneyName.MatchString(words) && !slices.ContainsFunc(values, money.MatchString) {
		try(dynrow.Int, "", "")
	}
	try(dynrow.Float, "", "")
	if slices.ContainsFunc(values, decimalComma.MatchString) {
		try(dynrow.Float, "", ",")
	}
	return trials
}

var (
	decimalComma = regexp.MustCompile(`\d,\d\d(\D|$)`)
	dayFirst     = regexp.MustCompile(`^(1[3-9]|2\d|3[01])[-/.]\d\d?[-/.]\d{4}`)
	monthFirst   = regexp.MustCompile(`^\d\d?[-/.](1[3-9]|2\d|3[01])[-/.]\d{4}`)
)

// orderOf returns the order of day and month, if one of the dates gives it away.
func orderOf(dates []string) string {
	switch {
	case slices.ContainsFunc(dates, dayFirst.MatchString):
		return "dmy"
	case slices.ContainsFunc(dates, monthFirst.MatchString):
		return "mdy"
	}
	return ""
}

// reads reports whether a typed field loses no value. A few words without a digit, such as "sold out", are no loss.
func (s Sample) reads(f extract.Field, texts []string) bool {
	cells := s.Cells(f)
	read, words := 0, 0
	for i, cell := range cells {
		switch {
		case cell.Valid:
			read++
		case strings.ContainsFunc(texts[i], unicode.IsDigit):
			return false
		case strings.ContainsFunc(texts[i], unicode.IsLetter):
			words++
		}
	}
	return read > 0 && read >= 2*words
}

// cutNumber makes a number of a column whose values all have the same words around one.
func (s Sample) cutNumber(c *column, values []string) {
	unit := ""
	for i, value := range values {
		m := counted.FindStringSubmatch(value)
		if m == nil || c.Regex != "" || c.JSON != "" || len(values) < 2 || c.Hint == "title" || c.Hint == "id" || HasDate(value) {
			return
		}
		// Letters that touch a number may be part of it, as in "A12" or "5k".
		before, after := m[1], m[3]
		if touches.MatchString(value) || before != "" && c.Label != "" && !money.MatchString(value) {
			return
		}
		if namesThing.MatchString(before) && !money.MatchString(value) {
			return
		}
		words := strings.Join(tree.Words(before+" "+after), " ")
		if i > 0 && singular(words) != singular(unit) || multiplier.MatchString(words) {
			return
		}
		if len(words) > len(unit) {
			unit = words
		}
	}
	cut := *c
	cut.Regex = countedPattern
	numbers := s.Texts(cut.Field)
	for _, f := range cut.trials(values) {
		if (f.Type == dynrow.Int || f.Type == dynrow.Float) && !slices.ContainsFunc(numbers, code.MatchString) && s.reads(f, numbers) {
			c.Field = f
			if !money.MatchString(values[0]) && unit != "" {
				c.Hint = unit
			}
			return
		}
	}
}

var (
	// A word before a number is mostly a name, as in "Room 5".
	namesThing = regexp.MustCompile(`[A-Za-z]{2}[^s:]$|第`)
	touches    = regexp.MustCompile(`[A-Za-z][-_]?\d|\d[A-Za-z]|-\d`)
	multiplier = regexp.MustCompile(`\b([kmgt]i?b?|bytes?|million|billion|seconds?|min|minutes?|hours?|days?|` +
		`weeks?|months?|years?)\b`)
	plural = regexp.MustCompile(`(ies|y|s)\b`)
)

func singular(words string) string { return plural.ReplaceAllString(words, "") }

// readsAsDate reports whether the type date takes a text as it stands.
func readsAsDate(text string) bool {
	page := extract.NewPage(extract.Input{URL: "http://text.invalid/", ContentType: "text/plain; charset=utf-8", Body: []byte(text)})
	cells := Sample{Pages: []*extract.Page{page}}.Cells(extract.Field{Regex: ".+", Type: dynrow.Date})
	return len(cells) == 1 && cells[0].Valid
}
