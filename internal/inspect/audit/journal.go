package audit

import (
	"cmp"
	"context"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/text/display"
)

// saveEvery bounds the answers that a kill makes the next audit ask for again.
const saveEvery = time.Second

// journal stores the answers to one list as they come.
type journal struct {
	*auditor
	// fail ends the fetching.
	fail context.CancelCauseFunc
	// total is the length of the list, and done how much of it is answered.
	total, done int
	stop        chan struct{}
	running     sync.WaitGroup
	err         error

	mu      sync.Mutex
	answers []auditstore.Answer
	states  []hosts.State
}

func startJournal(a *auditor, total int, fail context.CancelCauseFunc) *journal {
	j := &journal{auditor: a, fail: fail, total: total, stop: make(chan struct{})}
	j.running.Go(func() {
		ticker := time.NewTicker(min(saveEvery, max(a.Settings.Fetch.Checkpoint, time.Millisecond)))
		defer ticker.Stop()
		for j.err == nil {
			select {
			case <-j.stop:
				return
			case <-ticker.C:
				j.err = j.save()
			}
		}
		j.fail(j.err)
	})
	return j
}

// add is safe for concurrent use.
func (j *journal) add(answers []auditstore.Answer, states []hosts.State) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.answers = append(j.answers, answers...)
	j.states = append(j.states, states...)
}

func (j *journal) save() error {
	j.mu.Lock()
	answers, states := j.answers, j.states
	j.answers, j.states = nil, nil
	j.mu.Unlock()

	j.done += len(answers)
	j.summary.Asked += len(answers)
	j.progress("checking: %s of %s", display.Number(j.done), display.Plural(j.total, "URL"))
	for i := range answers {
		if err := j.known.addAnswer(&answers[i]); err != nil {
			return err
		}
	}
	for i := range states {
		if err := j.asker.learn(&states[i]); err != nil {
			return err
		}
	}
	// A back-off is stored before the answer that asked for it.
	if err := j.folder.Hosts().Append(states); err != nil {
		return err
	}
	return j.folder.Answers().Append(answers)
}

// end stores what is left, and returns the first error in storing.
func (j *journal) end() error {
	close(j.stop)
	j.running.Wait()
	return cmp.Or(j.err, j.save())
}
