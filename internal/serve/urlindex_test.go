package serve

import (
	"fmt"
	"testing"
)

func TestAnIndexOfURLsStaysSmallAndLeadsToEveryPage(t *testing.T) {
	address := func(n int) string { return fmt.Sprintf("http://a.example/%06d", n) }
	index := urlIndex{stride: pageRows}
	for n := range maxMarks*pageRows + 1234 {
		index.add(address(n))
	}
	if len(index.marks) > maxMarks {
		t.Errorf("%d marks", len(index.marks))
	}
	for n := 0; n < index.total; n += 997 {
		for _, from := range []string{"", address(n)} {
			mark, before := index.markAhead(from, n)
			if mark != address(before) || before > max(0, n-pageRows) || n-before > 2*index.stride {
				t.Fatalf("for URL %d, the mark is %s after %d others", n, mark, before)
			}
		}
	}
}
