package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyWhatIsTheSameInBothTiersIsLeftToTheRacePass(t *testing.T) {
	write := func(files ...string) string {
		dir := t.TempDir()
		for i, source := range files {
			if err := os.WriteFile(filepath.Join(dir, string(rune('a'+i))+"_test.go"), []byte(source), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	raced := write(`package p
		var pages = testenv.`+`Size(1, 2)
		func (s *site) fill() { use(pages) }
		func plain() { plain() }
		func TestPlain() { plain() }
		func TestSized() { s.fill() }
		func TestLeftOut() { t.`+`Skip() }
		func TestInBoth() {}`,
		"//go:"+"build linux\n\npackage p\nfunc TestOnLinux() {}")
	other := write("package q\nfunc TestInBoth() {}\nfunc TestNotRaced() {}")
	if got, err := sameInBoth([]string{"+" + raced, other}); err != nil || !slices.Equal(got, []string{"TestPlain"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
