package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
)

func TestOnlyTrawlLinksTemporalAndBleve(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(testenv.Program(t, "go"), "list", "-buildvcs=false", "-f", "{{.ImportPath}} {{.Deps}}", "example.com/trawl/cmd/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, "programs", strings.Count(string(out), "\n"), 7)
	for line := range strings.Lines(string(out)) {
		program, imports, _ := strings.Cut(line, " ")
		for _, library := range []string{"go.temporal.io", "blevesearch/bleve"} {
			assert.Equal(t, program+" links "+library, strings.Contains(imports, library), program == "example.com/trawl/cmd/trawl")
		}
	}
}
