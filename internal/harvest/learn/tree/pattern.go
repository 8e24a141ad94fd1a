package tree

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first used. Those of
// learn are many and large, and would otherwise slow the start of every command.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
