package changes

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/trawl/internal/test/testenv"
)

func TestOnlyTheWordsThatChangedAreMarked(t *testing.T) {
	for name, c := range map[string]struct{ diff, want string }{
		"two places in a line": {
			"-High water is at six, and low water at noon.\n+High water is at seven, and low water at one.\n",
			"-High water is at [-six-], and low water at [-noon-].\n+High water is at {+seven+}, and low water at {+one+}.\n",
		},
		"beside a new paragraph": {
			"-The ferry leaves at six.\n+The pier is closed for repairs.\n+The ferry leaves at ten.\n",
			"+The pier is closed for repairs.\n-The ferry leaves at [-six-].\n+The ferry leaves at {+ten+}.\n",
		},
		"beside a row that has gone": {
			"-Tea costs 3 pounds\n-Milk costs 2 pounds\n+Milk costs 4 pounds\n",
			"-Tea costs 3 pounds\n-Milk costs [-2-] pounds\n+Milk costs {+4+} pounds\n",
		},
		"neighbouring words": {"-a very old ship sails\n+a brand new ship sails\n", "-a [-very old-] ship sails\n+a {+brand new+} ship sails\n"},
		"an added word":      {"-the ship sails\n+the old ship sails\n", "-the ship sails\n+the {+old+} ship sails\n"},
		"Chinese":            {"-渡轮六点开，票价五元\n+渡轮七点开，票价八元\n", "-渡轮[-六-]点开，票价[-五-]元\n+渡轮{+七+}点开，票价{+八+}元\n"},
		"Russian":            {"-паром уходит утром\n+паром уходит вечером\n", "-паром уходит [-утром-]\n+паром уходит {+вечером+}\n"},
		"nothing in common":  {"-one two\n+three four\n", "-one two\n+three four\n"},
	} {
		if got := Unified(Rows(c.diff), true); got != c.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestRowsKeepBothTexts(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("ab  潮汐é\u0301,")), 1, 12, -1), 0, 8)
	testenv.Property(t, func(t *rapid.T) {
		old, now := lines.Draw(t, "old"), lines.Draw(t, "new")
		diff := Unified(Rows(unified(strings.Join(old, "\n"), strings.Join(now, "\n"))), false)
		if got := patch(t, old, diff); strings.Join(got, "\n") != strings.Join(now, "\n") {
			t.Fatalf("%q gives %q", diff, got)
		}
	})
}

func TestALongDiffKeepsBothSides(t *testing.T) {
	const limit = 32 << 10
	var olds, nows string
	for i := range 1500 {
		olds += fmt.Sprintf("-Book %d of the tide tables costs five\n", i)
		nows += fmt.Sprintf("+Book %d of the tide tables costs nine\n", i)
	}
	long := strings.Repeat("潮汐 ", 10_000)
	for diff, wants := range map[string][]string{
		olds + nows: {"-Book 250 of the tide tables costs [-five-]\n+Book 250 of the tide tables costs {+nine+}\n", leftOut},
		"-" + long + "six " + long + "\n+" + long + "ten " + long + "\n": {"[-six-]", "{+ten+}"},
	} {
		rows, isWhole := Abridge(diff, limit)
		got := Unified(rows, true)
		for _, want := range wants {
			if isWhole || len(got) > limit || !utf8.ValidString(got) || !strings.Contains(got, want) {
				t.Errorf("no %q in %d bytes: %.300s", want, len(got), got)
			}
		}
	}
}
