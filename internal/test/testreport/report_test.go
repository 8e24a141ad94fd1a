package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/trawl/internal/test/testenv"
)

// reportOn runs the real go test on some tests of testdata/sample.
func reportOn(t *testing.T, forbidSkips bool, args ...string) (string, error) {
	cmd := exec.Command(testenv.Program(t, "go"), append([]string{"test", "-json", "-count=1"}, args...)...)
	cmd.Dir = filepath.Join("testdata", "sample")
	cmd.Stderr = os.Stderr
	var out strings.Builder
	err := run(cmd, &out, forbidSkips)
	return out.String(), err
}

func TestReport(t *testing.T) {
	for name, tc := range map[string]struct {
		args        []string
		forbidSkips bool
		wantError   bool
		shows       []string
		lastLine    string
	}{
		"a skip is listed with its reason": {
			args:     []string{"-run", "Passes|Skips"},
			shows:    []string{"ok  \texample.com/trawl/", "Skipped:\n  needs a teapot\n", "sample TestSkips\n"},
			lastLine: "1 passed, 0 failed, 1 skipped",
		},
		"a forbidden skip fails": {
			args:        []string{"-run", "Passes|Skips"},
			forbidSkips: true,
			wantError:   true,
			lastLine:    "1 passed, 0 failed, 1 skipped",
		},
		"a failure shows its output": {
			args:      []string{"-run", "Passes|Fails"},
			wantError: true,
			shows:     []string{"the tea is cold", "--- FAIL: TestFails", "FAIL\texample.com/trawl/", "Failed:\n"},
			lastLine:  "1 passed, 1 failed, 0 skipped",
		},
		"the list of failures repeats their messages": {
			args:      []string{"-run", "Fails"},
			wantError: true,
			shows:     []string{"sample TestFails\n    sample_test.go:", "the tea is cold\n\n0 passed"},
			lastLine:  "0 passed, 1 failed, 0 skipped",
		},
		"a test that never ends is a failure": {
			args:      []string{"-run", "Hangs", "-timeout", "100ms"},
			wantError: true,
			shows:     []string{"panic: test timed out"},
			lastLine:  "0 passed, 1 failed, 0 skipped",
		},
		"a package that does not compile is a failure": {
			args:      []string{"-tags", "broken"},
			wantError: true,
			shows:     []string{"undefined: kettle"},
			lastLine:  "0 passed, 1 failed, 0 skipped",
		},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := reportOn(t, tc.forbidSkips, tc.args...)
			if (err != nil) != tc.wantError {
				t.Errorf("the error is %v", err)
			}
			for _, want := range tc.shows {
				if !strings.Contains(out, want) {
					t.Errorf("no %q in:\n%s", want, out)
				}
			}
			if strings.Contains(out, "chatter") || strings.Contains(out, "=== RUN") {
				t.Errorf("output that only -v should show:\n%s", out)
			}
			if !strings.HasSuffix(out, "\n"+tc.lastLine+"\n") {
				t.Errorf("the last line is not %q:\n%s", tc.lastLine, out)
			}
		})
	}
}
