package tree

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	madeByTool = regexp.MustCompile(`^(css|dcr|sc|jsx|jss|svelte|emotion|astro|ng|tw|styled|makeStyles)-|^_|\d{3}|` +
		`\d-\d+-\d|^ctl\d\d|_ctl\d|^[a-z]{2,3}-[^\Waeiouy_]{6,8}$`)
	wordBreak = regexp.MustCompile(`[-_]+`)
	// styled-components writes a class for the component, and after it a few random letters for its style.
	styleHash = regexp.MustCompile(`((?:^|[\s-])sc-\S+)\s+[A-Za-z]{5,7}(\s|$)`)

	// These tools add a hash to a name that is worth keeping. The first group is the part that lasts.
	hashedNames = []*regexp.Regexp{
		regexp.MustCompile(`^([A-Z][A-Za-z-]+_[A-Za-z][A-Za-z-]+_)_[\w-]{5,6}$`), // Card_price__abcde
		regexp.MustCompile(`^(_[A-Za-z][A-Za-z-]+_)[a-z\d]{5}_\d+$`),             // _price_1x2y3_12
		regexp.MustCompile(`^[\w-]+-module__[\w-]{6}(__[A-Za-z][A-Za-z-]+)$`),    // page-module__E0kJGG__price
		regexp.MustCompile(`^([A-Za-z]\w+-)sc-[a-z\d]+-\d+$`),                    // Card__Price-sc-1x2y3z-0
	}
	// A class that is written by hand may look like this too, as my_card__title does.
	moduleClass = regexp.MustCompile(`^([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z][A-Za-z-]+?_)_{1,2}([\w-]{5,6})$`)
)

// lastingPart returns a class without the hash that a tool has added to it, or "" if it is no such class.
func lastingPart(class string) string {
	if !strings.Contains(class, "_") && !strings.Contains(class, "-sc-") {
		return ""
	}
	for _, pattern := range hashedNames {
		if m := pattern.FindStringSubmatch(class); m != nil {
			return m[1]
		}
	}
	isOdd := func(r rune) bool { return !unicode.IsLower(r) && r != '-' }
	if m := moduleClass.FindStringSubmatch(class); m != nil && strings.ContainsFunc(m[2], isOdd) {
		return m[1]
	}
	return ""
}

// withoutStyleHash returns a class attribute without the class that changes whenever a component's style does.
func withoutStyleHash(classes string) string {
	if !strings.Contains(classes, "sc-") {
		return classes
	}
	return styleHash.ReplaceAllString(classes, "$1$2")
}

// isGenerated reports whether a name looks made by a tool, and so may change with the site's next build.
func isGenerated(name string) bool {
	return madeByTool.MatchString(name) || slices.ContainsFunc(wordBreak.Split(name, -1), isHash)
}

// isHash reports whether a word changes between digits, capitals and small letters more often than a name does.
func isHash(word string) bool {
	runes := []rune(word)
	digitChanges, capitals := 0, 0
	for i := 1; i < len(runes); i++ {
		if unicode.IsDigit(runes[i]) != unicode.IsDigit(runes[i-1]) {
			digitChanges++
		}
		if unicode.IsUpper(runes[i]) {
			capitals++
		}
	}
	mixedCase := word != strings.ToUpper(word)
	return len(runes) >= 5 && (digitChanges >= 2 || mixedCase && capitals >= 2 && capitals*7 >= len(runes)*2)
}
