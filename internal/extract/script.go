package extract

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// guard is what servers and editors put before JSON, to no effect on it.
	guard = regexp.MustCompile(`^\s*(\)\]\}',?|while\s*\((1|true)\);|for\s*\(;;\);|(//\s*|/\*\s*)?<!\[CDATA\[(\s*\*/)?|<!--)`)
	// padding is the start of JSONP, or of a script that only sets a variable.
	padding = regexp.MustCompile(`^(try\s*\{\s*)?([\w$][\w$.\s=&'"\[\]]*?[(=]|\()\s*[{\[]`)
)

// parseDocuments reads a text that is JSON, JSONP, or one object or array on
// each line. A bare word or number is more likely an error message than data.
func parseDocuments(text string) ([]jsonValue, error) {
	p := literalParser{src: text, pos: len(guard.FindString(text))}
	p.peek()
	pad := padding.FindString(text[p.pos:])
	p.pos += max(0, len(pad)-1)
	var values []jsonValue
	for c := p.peek(); c == '{' || c == '['; c = p.peek() {
		v, err := p.literal()
		if err != nil {
			return nil, err
		}
		if values = append(values, v); pad != "" {
			return values, nil
		}
	}
	if values == nil && p.peek() == 0 {
		return nil, errors.New("it is empty")
	}
	if _ = p.take(";") || p.take("]]>") || p.take("-->"); values == nil || p.peek() != 0 {
		return nil, p.unexpected()
	}
	return values, nil
}

var scriptName = regexp.MustCompile(`^[\pL\pN_$][\pL\pN_$.-]*$`)

// compileScriptName returns a pattern for name = , "name": , ["name"] = and name( .
func compileScriptName(name string) (*regexp.Regexp, error) {
	if !scriptName.MatchString(name) {
		return nil, fmt.Errorf(`%q is not a name in a script; give the variable, property or function alone, as in script = "window.pageData"`, name)
	}
	return regexp.Compile(regexp.QuoteMeta(name) + `(?:["']\]?)?\s*[=:(]`)
}

// parseAssigned returns the literals that follow a name's pattern in code. It
// passes over null and empty ones if there are others, as a script often
// declares a variable before it fills it.
func parseAssigned(code string, name *regexp.Regexp) ([]jsonValue, error) {
	var values, blanks []jsonValue
	for p := (literalParser{src: code}); ; {
		at := name.FindStringIndex(code[p.pos:])
		if at == nil {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(code[:p.pos+at[0]])
		inComment := isCommentedOut(code[:p.pos+at[0]])
		p.pos += at[1]
		if before == '_' || before == '$' || unicode.IsLetter(before) || unicode.IsDigit(before) || inComment {
			continue
		}
		start := p.pos
		v, err := p.literal()
		switch {
		case err != nil:
			return values, err
		case v.kind == jsonCode:
			p.pos = start
		case p.continues():
		case v.text == "" && len(v.items) == 0:
			blanks = append(blanks, v)
		default:
			values = append(values, v)
		}
	}
	if values == nil {
		return blanks, nil
	}
	return values, nil
}

// continues reports whether an operator follows, so that the literal is only
// part of the value.
func (p *literalParser) continues() bool {
	return strings.IndexByte("+-*/%?&|.[=", p.peek()) >= 0
}

// isCommentedOut reports whether the last line of code is a // comment.
func isCommentedOut(code string) bool {
	const longestLine = 200
	line := code[max(0, len(code)-longestLine):]
	return strings.HasPrefix(strings.TrimSpace(line[strings.LastIndexByte(line, '\n')+1:]), "//")
}
