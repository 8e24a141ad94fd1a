package harveststate

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
)

// How a keyword stands.
const (
	Finished = "finished"
	// Doubtful keywords have ended, but may lack rows. Short ones do.
	Doubtful   = "doubtful"
	Short      = "short"
	Unfinished = "unfinished"
)

// Report is how one keyword of a job stands.
type Report struct {
	Job     string `json:"job"`
	Keyword string `json:"keyword"`
	// Status is Finished, Doubtful, Short or Unfinished. Problem explains all but the first.
	Status string `json:"status"`
	Pages  int    `json:"pages"`
	// Rows counts distinct rows, and Total is the site's own count.
	Rows    int       `json:"rows"`
	Total   *int      `json:"total"`
	Ended   string    `json:"ended,omitempty"`
	Problem string    `json:"problem,omitempty"`
	TriedAt time.Time `json:"tried_at,omitzero"`
}

// notTried is the Problem of an unfinished keyword that has met no error.
const notTried = "not tried"

// IsWaiting reports whether a keyword is unfinished only because its turn has not come.
func (r Report) IsWaiting() bool { return r.Status == Unfinished && r.Problem == notTried }

// ReportSchema has the columns of the table keywords of trawl export.
func ReportSchema() table.Schema[Report] {
	return table.Schema[Report]{Columns: []table.Column[Report]{
		table.RequiredText("job", table.Few, func(r *Report) *string { return &r.Job }),
		table.Text("keyword", table.Free, func(r *Report) *string { return &r.Keyword }),
		table.RequiredText("status", table.Few, func(r *Report) *string { return &r.Status }),
		table.Int("pages", func(r *Report) *int { return &r.Pages }),
		table.Int("rows", func(r *Report) *int { return &r.Rows }),
		table.Limit("total", func(r *Report) **int { return &r.Total }),
		table.Text("ended", table.Few, func(r *Report) *string { return &r.Ended }),
		table.Text("problem", table.Free, func(r *Report) *string { return &r.Problem }),
		table.Time("tried_at", func(r *Report) *time.Time { return &r.TriedAt }),
	}}
}

// Report says how a keyword stands, given what its job knows.
func (s *State) Report(job *Known) Report {
	r := Report{
		Job: JobName(s.Job), Keyword: s.Name, Status: Finished,
		Pages: s.Pages, Rows: s.RowCount(), Total: s.Total, Ended: s.Ended(job), TriedAt: s.TriedAt,
	}
	switch loss, doubt := s.Loss(job), s.Doubt(); {
	case s.End == "" && s.AtLimit:
		r.Ended = PageLimit
	case s.End == "":
		r.Status, r.Problem = Unfinished, cmp.Or(s.Error, notTried)
	case loss != "":
		r.Status, r.Problem = Short, loss
	case doubt != "":
		r.Status, r.Problem = Doubtful, doubt
	}
	return r
}

// All yields the chains of every job. A state is valid until the next.
func All(store storage.Store, crawlDB *versioned.Snapshot) iter.Seq2[*State, error] {
	return table.Scan(store, Schema(), versioned.Paths(crawlDB.Tables[Table().Folder])...)
}

// Job sums up the chains of one job.
type Job struct {
	ID string
	Known
	// TriedAt is the time of its latest request.
	TriedAt time.Time
}

// LatestJobs returns the jobs of a crawl by their ids. A job file that is changed to ask for
// other pages gets a new id, so of the jobs with one name only the latest counts.
func LatestJobs(store storage.Store, crawlDB *versioned.Snapshot) (map[string]*Job, error) {
	jobs := map[string]*Job{}
	for s, err := range All(store, crawlDB) {
		if err != nil {
			return nil, err
		}
		job := jobs[s.Job]
		if job == nil {
			job = &Job{ID: strings.Clone(s.Job)}
			jobs[job.ID] = job
		}
		job.Add(s)
		if s.TriedAt.After(job.TriedAt) {
			job.TriedAt = s.TriedAt
		}
	}
	for id, job := range jobs {
		for _, rival := range jobs {
			if JobName(rival.ID) == JobName(id) && rival.TriedAt.After(job.TriedAt) {
				delete(jobs, id)
			}
		}
	}
	return jobs, nil
}

// Reports yields a Report for each keyword of the LatestJobs, by job and keyword.
func Reports(store storage.Store, crawlDB *versioned.Snapshot) iter.Seq2[*Report, error] {
	return func(yield func(*Report, error) bool) {
		jobs, err := LatestJobs(store, crawlDB)
		if err != nil {
			yield(nil, err)
			return
		}
		for s, err := range All(store, crawlDB) {
			if err != nil {
				yield(nil, err)
				return
			}
			if job := jobs[s.Job]; job != nil && s.Kind == Keyword && !yield(new(s.Report(&job.Known)), nil) {
				return
			}
		}
	}
}
