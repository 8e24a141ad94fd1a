package crawl_test

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/test/assert"
)

func TestABlockedHarvestRaisesAlarmsUntilItIsDone(t *testing.T) {
	t.Parallel()
	n := newNight(t, http.StatusForbidden, 0)
	job := n.Write("job.toml", fmt.Sprintf(`name = "list"
url = "%s/{keyword}"
keywords = ["1", "2"]
[records.page]
each = "p"
[records.page.fields]
text = "p"
`, n.site.URL))
	run := func() (report harvest.Report) {
		n.decode(n.Try("harvest", job, "--dir", n.Dir, "--strict", "--json"), &report, &report.Alarms)
		return report
	}
	both := alarm.Blocked + " " + alarm.Unfinished
	wantAlarm(t, run().Alarms, both)
	wantAlarm(t, n.status().Alarms, both)
	r := n.Try("harvest", job, "--dir", n.Dir)
	if r.Status != 2 {
		t.Errorf("without --strict: %+v", r)
	}
	assert.Contains(t, r.Stdout, "blocked: 127.0.0.1", "the job list has 2 keywords left undone")

	n.mend()
	wantAlarm(t, run().Alarms, "")
	wantAlarm(t, n.status().Alarms, "")
}
