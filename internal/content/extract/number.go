package extract

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

var (
	errNotNumber = errors.New("not a number; if there is one in it, cut it out with regex")
	errDecimal   = errors.New("the decimal mark is in doubt; set decimal")
	errFraction  = errors.New(`not a whole number; use type = "float"`)
	errRange     = errors.New(`the number is too large; use type = "text"`)
)

// number is whole.fraction times ten to the exponent. It stays in digits so
// that 1.1万 is exactly 11000.
type number struct {
	sign, whole, fraction string
	exponent              int
	grouped               bool
}

func readInt(s, decimal string) (int64, error) {
	if isDigits(s) && len(s) < 19 {
		return strconv.ParseInt(s, 10, 64)
	}
	n, err := readNumber(s, decimal)
	if err != nil {
		return 0, err
	}
	if decimal == "" && len(n.fraction) == 3 && n.exponent == 0 && !n.grouped && len(n.whole) <= 3 && !hasPrefix(n.whole, "0") {
		return 0, errDecimal // 1.000 is one, or a thousand
	}
	digits := strings.TrimRight(n.whole+n.fraction, "0")
	zeros := len(n.whole) + n.exponent - len(digits)
	switch {
	case digits == "":
		return 0, nil
	case zeros < 0:
		return 0, errFraction
	}
	i, err := strconv.ParseInt(n.sign+digits+strings.Repeat("0", zeros), 10, 64)
	if err != nil {
		return 0, errRange
	}
	return i, nil
}

func readFloat(s, decimal string) (float64, error) {
	if whole, fraction, _ := strings.Cut(s, "."); !isDigits(whole) || !isDigits(fraction) || decimal == "," {
		n, err := readNumber(s, decimal)
		if err != nil {
			return 0, err
		}
		s = n.sign + n.whole + "." + n.fraction + "e" + strconv.Itoa(n.exponent)
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0, errRange
	}
	return f, nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(rune(s[i])) {
			return false
		}
	}
	return s != ""
}

var (
	multipliers = []struct {
		word     string
		exponent int
	}{
		{"万亿", 12}, {"千万", 7}, {"百万", 6}, {"千", 3}, {"万", 4}, {"萬", 4}, {"亿", 8}, {"億", 8},
		{"w", 4}, {"W+", 4}, {"k", 3}, {"K", 3}, // a bare W is more likely watts
	}
	scientific = regexp.MustCompile(`^([^eE]*\d)[eE]([+-]?\d{1,3})$`)
)

// readNumber takes one number, with at most a sign, a multiplier, a plus for "or more",
// and a currency or a percent sign around it. Any other word might change its meaning.
func readNumber(s, decimal string) (n number, err error) {
	s = plain(s)
	start, end := strings.IndexFunc(s, isDigit), strings.LastIndexFunc(s, isDigit)+1
	if start < 0 {
		return n, errNotNumber
	}
	// The point of .5, but not that of Rs.5.
	if start > 0 && s[start-1] == cmp.Or(decimal, ".")[0] && (start == 1 || !unicode.IsLetter(rune(s[start-2])) || s[start-2] >= 0x80) {
		start--
	}
	before, body, after := strings.TrimSpace(s[:start]), s[start:end], strings.TrimSpace(s[end:])
	for _, sign := range []string{"-", "+"} {
		rest, ok := strings.CutPrefix(before, sign)
		if !ok && strings.HasSuffix(s[:start], sign) && !strings.ContainsFunc(before, unicode.IsLetter) {
			rest, ok = strings.CutSuffix(before, sign) // $-5, but ALL-5 is a code
		}
		if ok {
			n.sign, before = sign, strings.TrimSpace(rest)
			break
		}
	}
	for _, m := range multipliers {
		// The k of kr is no multiplier.
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(after, "+"), m.word); ok && !isCurrency(after) {
			n.exponent, after = m.exponent, strings.TrimSpace(rest)
			break
		}
	}
	after = strings.TrimSpace(strings.TrimPrefix(after, "+"))
	if isPercent := after == "%" && before == ""; !isPercent && (!isCurrency(before) || !isCurrency(after)) {
		return n, errNotNumber
	}
	if strings.ContainsAny(body, "eE") && n.exponent == 0 {
		if m := scientific.FindStringSubmatch(body); m != nil {
			body = m[1]
			n.exponent, _ = strconv.Atoi(m[2])
		}
	}
	err = n.split(body, decimal)
	return n, err
}

// isCurrency is true of "" as well.
func isCurrency(s string) bool {
	word := strings.TrimSpace(strings.TrimFunc(s, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
	switch word {
	case "", "元", "圆", "块", "円", "원", "人民币", "美元", "港元", "港币", "欧元", "日元", "RMB",
		"kr", "kr.", "zł", "Kč", "Ft", "Rs", "Rs.", "Rp", "Fr.", "руб", "руб.":
		return true
	case "US", "HK", "NT", "A", "AU", "C", "CA", "CN", "JP", "MX", "NZ", "R", "S":
		return word != s && strings.HasPrefix(s, word) // only as in US$
	}
	_, err := currency.ParseISO(word)
	return err == nil && word == strings.ToUpper(word)
}

// split finds the decimal mark. Unless decimal says otherwise it is a point,
// or a comma in digits that can be read no other way, such as 1.234,50.
func (n *number) split(body, decimal string) error {
	if n.splitAt(body, cmp.Or(decimal, ".")) {
		return nil
	}
	other := ","
	if decimal == "," {
		other = "."
	}
	switch {
	case !n.splitAt(body, other):
		return errNotNumber
	case decimal != "" || !n.grouped:
		return errDecimal
	}
	return nil
}

func (n *number) splitAt(body, mark string) bool {
	whole, fraction, found := strings.Cut(body, mark)
	if found && !isDigits(fraction) {
		return false
	}
	n.whole, n.fraction, n.grouped = whole, fraction, whole != "" && !isDigits(whole)
	if !n.grouped {
		return true
	}
	at := strings.IndexAny(whole, ",.' ")
	if at < 1 || at > 3 || whole[0] == '0' {
		return false
	}
	groups := strings.Split(whole, whole[at:at+1])
	size := len(groups[1])
	for i, group := range groups[1:] {
		// India writes 12,34,567.
		indian := size == 2 && at <= 2 && whole[at] == ',' && i < len(groups)-2
		if indian && len(group) != 2 || !indian && len(group) != 3 {
			return false
		}
	}
	n.whole = strings.Join(groups, "")
	return isDigits(n.whole)
}
