package parse

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strconv"

	"github.com/zeebo/xxh3"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/tomlfile"
)

// Job is what the segments of a harvest carry of its job file.
type Job struct {
	// File is where the job file was, so that a new parse can find new rules.
	File    string         `json:"file"`
	Request paging.Request `json:"request"`
	Rules   extract.Rules  `json:"rules"`
	// Known is what the job had found out before this segment.
	Known harveststate.Known `json:"known,omitzero"`
}

// ReadJob returns the job of a harvest's segment.
func ReadJob(s *segdir.Segment) (Job, error) {
	job, err := storage.ReadJSON[Job](s.Store, s.Path(segdir.JobName))
	if errors.Is(err, fs.ErrNotExist) {
		err = storage.Missing(s.Path(segdir.JobName))
	}
	return job, err
}

// Save writes the job into a segment.
func (j Job) Save(s *segdir.Segment) error {
	return storage.WriteJSON(s.Store, s.Path(segdir.JobName), j)
}

// RulesID is the same for two jobs that would make the same records of a page.
func (j Job) RulesID() string {
	// The stored form leaves out where each rule stood in its file.
	text, _ := json.Marshal(j.Rules) // text and numbers cannot fail
	return strconv.FormatUint(xxh3.Hash(text), 16)
}

// Reread takes the rules that the job's file has now.
func (j *Job) Reread() error {
	text, err := os.ReadFile(j.File)
	if err != nil {
		return err
	}
	rules, err := rulesOf(conf.File{Name: j.File, Text: text})
	if err != nil {
		return err
	}
	// A job may leave its records to a plugin.
	if len(rules.Records) == 0 && len(j.Rules.Records) > 0 {
		return errors.New(j.File + " has no [records] block; give the job file of this harvest")
	}
	j.Rules.Records, j.Rules.Follow = rules.Records, rules.Follow
	return nil
}

func rulesOf(f conf.File) (extract.Rules, error) {
	entries, err := tomlfile.Read(f.Name, f.Text)
	if err != nil {
		return extract.Rules{}, err
	}
	rules, _, err := extract.ReadRules(entries)
	return rules, err
}

// ForJob returns the tools for a harvest. They are closed with t.
func (t *Tools) ForJob(job Job) (*Tools, error) {
	own := *t
	own.mode = harvestMode{t.Settings, job}
	own.scorers = nil // the job says which links to follow
	return &own, own.useRules(job.Rules)
}

// For returns the tools for a segment. A harvest's segment gets those of the job that
// it carries, unless t was made for a job already.
func (t *Tools) For(s *segdir.Segment) (*Tools, error) {
	if _, hasJob := t.mode.(harvestMode); hasJob || s.Job == "" {
		return t, nil
	}
	job, err := ReadJob(s)
	if err != nil {
		return nil, err
	}
	return t.ForJob(job)
}
