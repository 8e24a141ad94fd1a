package trouble

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// Shortfall is what a harvest's job has left undone.
type Shortfall struct {
	Job               string
	Keywords, Details int
	// Problem is the error of one of them, if any has one.
	Problem string
}

// Alarm returns the alarm for a shortfall, if anything is left.
func (s Shortfall) Alarm() (alarm.Alarm, bool) {
	var left []string
	if s.Keywords > 0 {
		left = append(left, display.Plural(s.Keywords, "keyword"))
	}
	if s.Details > 0 {
		left = append(left, display.Plural(s.Details, "detail page"))
	}
	message := fmt.Sprintf("the job %s has %s left undone", s.Job, strings.Join(left, " and "))
	if s.Problem != "" {
		message += " (" + s.Problem + ")"
	}
	message += "; harvest it again to go on"
	return alarm.Alarm{Kind: alarm.Unfinished, Count: s.Keywords + s.Details, Message: message}, len(left) > 0
}

// Harvests returns an alarm for each job that has stopped at a page that it could
// not get, or has a keyword that is known to lack rows.
func Harvests(store storage.Store, crawlDB *versioned.Snapshot) ([]alarm.Alarm, error) {
	jobs, err := harveststate.LatestJobs(store, crawlDB)
	if err != nil {
		return nil, err
	}
	shortfalls := map[*harveststate.Job]*Shortfall{}
	for _, job := range jobs {
		shortfalls[job] = &Shortfall{Job: harveststate.JobName(job.ID)}
	}
	for s, err := range harveststate.All(store, crawlDB) {
		if err != nil {
			return nil, err
		}
		if job := jobs[s.Job]; job != nil {
			shortfalls[job].add(s, &job.Known)
		}
	}
	var alarms []alarm.Alarm
	for _, id := range slices.Sorted(maps.Keys(jobs)) {
		if a, raised := shortfalls[jobs[id]].Alarm(); raised {
			alarms = append(alarms, a)
		}
	}
	return alarms, nil
}

func (s *Shortfall) add(chain *harveststate.State, job *harveststate.Known) {
	problem := chain.Loss(job)
	if chain.End == "" {
		problem = chain.Error
	}
	if problem == "" {
		return
	}
	if chain.Kind == harveststate.Keyword {
		s.Keywords++
	} else {
		s.Details++
	}
	if s.Problem == "" {
		s.Problem = strings.Clone(problem)
	}
}
