package crawl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/trawl/internal/fetch"
	"example.com/trawl/internal/index"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/updatedb"
	"example.com/trawl/internal/versioned"
)

// Report sums up a run.
type Report struct {
	Dir     string  `json:"dir"`
	Rounds  int     `json:"rounds"`
	Resumed int     `json:"resumed"`
	Seconds float64 `json:"seconds"`
	Bytes   int64   `json:"bytes"`

	Outcomes stage.Counts `json:"outcomes,omitempty"`
	// Reasons counts why URLs failed, were denied or were put off.
	Reasons     stage.Counts `json:"reasons,omitempty"`
	ParseErrors stage.Counts `json:"parse_errors,omitempty"`
	Changes     stage.Counts `json:"changes,omitempty"`
	Discovered  int          `json:"discovered"`
	// Dropped counts links not followed: each link that a rule rejected, and
	// each URL out of scope once a round.
	Dropped stage.Counts `json:"dropped,omitempty"`

	// URLs, Untried and Links describe the whole crawl.
	URLs    int `json:"urls"`
	Untried int `json:"untried"`
	Links   int `json:"links"`

	// Logins says, for each site with URLs put off for want of a login, why.
	Logins []string `json:"logins,omitempty"`

	Index *index.Report `json:"index,omitempty"`

	Stopped string    `json:"stopped,omitempty"`
	NextDue time.Time `json:"next_due,omitzero"`
}

// LoginError says that a crawl ran to its end, but left URLs due for want of a login.
type LoginError struct {
	troubles []string
}

func (e *LoginError) Error() string {
	return "URLs stay due for want of a login to " + strings.Join(e.troubles, "; and to ") + "; then run this again"
}

func (r *Report) add(fetched fetch.Report, merged updatedb.Report) {
	r.Bytes, r.Discovered = r.Bytes+fetched.Bytes, r.Discovered+merged.Discovered
	r.Logins = slices.Compact(slices.Sorted(slices.Values(append(r.Logins, fetched.Logins...))))
	r.Outcomes.Merge(fetched.Outcomes)
	r.Reasons.Merge(fetched.Reasons)
	r.Changes.Merge(merged.Changes)
	r.Dropped.Merge(merged.Dropped)
	if fetched.Parsed != nil {
		r.Dropped.Merge(fetched.Parsed.Rejected)
		r.ParseErrors.Merge(fetched.Parsed.Errors)
	}
}

func (r *Report) total(db *versioned.Snapshot) {
	for _, part := range db.Tables[versioned.Main] {
		r.URLs, r.Untried = r.URLs+part.Rows, r.Untried+part.Stats.Untried
	}
}

func (r Report) String() string {
	var b strings.Builder
	if segments := r.Rounds + r.Resumed; segments > 0 {
		fmt.Fprintf(&b, "Fetched %s (%s) in %s and %s.\n", stage.Plural(r.Outcomes.Total(), "URL"), humanize.IBytes(uint64(r.Bytes)),
			stage.Plural(segments, "round"), stage.Roughly(time.Duration(r.Seconds*float64(time.Second))))
	} else if r.Stopped == "" {
		return "no segment is unfinished"
	}
	for _, line := range []struct {
		label  string
		counts stage.Counts
	}{{"outcomes", r.Outcomes}, {"reasons", r.Reasons}, {"parse errors", r.ParseErrors}, {"pages", r.Changes}, {"links not followed", r.Dropped}} {
		if len(line.counts) > 0 {
			fmt.Fprintf(&b, "  %s: %s\n", line.label, line.counts)
		}
	}
	fmt.Fprintf(&b, "%s holds %s (%s not tried yet) and %s.", r.Dir, stage.Plural(r.URLs, "URL"), stage.Number(r.Untried), stage.Plural(r.Links, "link"))
	if r.Index != nil {
		fmt.Fprintf(&b, "\n%s.", r.Index)
	}
	if r.Stopped != "" {
		fmt.Fprintf(&b, "\n%s%s.\nLook inside:\n  %s", strings.ToUpper(r.Stopped[:1]), r.Stopped[1:], lookInside(r.Dir))
	}
	return b.String()
}

// lookInside returns a command line that queries the crawl.
func lookInside(dir string) string {
	if !storage.IsS3(dir) {
		return "duckdb -c " + statusQuery(dir)
	}
	file := "'" + strings.ReplaceAll(storage.Join(dir, "views.sql"), "'", `'\''`) + "'"
	return "trawl copy " + file + ` views.sql && duckdb -init views.sql -c "SELECT status, count(*) FROM urls GROUP BY 1"`
}

// statusQuery returns a query, quoted for SQL and then for a shell.
func statusQuery(dir string) string {
	glob := strings.ReplaceAll(storage.Join(dir, "crawldb/current/*.parquet"), "'", "''")
	query := fmt.Sprintf("SELECT status, count(*) FROM '%s' GROUP BY 1", glob)
	if strings.ContainsAny(dir, "\"$`\\!") {
		return "'" + strings.ReplaceAll(query, "'", `'\''`) + "'"
	}
	return `"` + query + `"`
}
