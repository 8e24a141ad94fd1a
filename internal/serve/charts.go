package serve

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/text/units"
)

// Only the shapes of a chart are SVG, stretched to fit. Its words are HTML, so
// that they keep their size on any screen and can be read aloud.

const maxBars = 9

// bar is a row or a column of a chart. Size is a percentage of the largest.
type bar struct {
	Label, Address, Tone string
	Count                int
	Size                 float64
}

// Short writes the count in at most five characters.
func (b bar) Short() string { return short(float64(b.Count)) }

func short(n float64) string {
	if n < 10_000 {
		return humanize.Comma(int64(n))
	}
	value, prefix := humanize.ComputeSI(n)
	return strconv.FormatFloat(value, 'g', 3+int(value/999.5), 64) + prefix
}

// share returns a percentage that is visible unless it is nothing.
func share(part, whole int) float64 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return max(1, math.Round(1000*float64(part)/float64(whole))/10)
}

// scaled returns nil if there is nothing to draw.
func scaled(bars []bar) []bar {
	most := 0
	for _, b := range bars {
		most = max(most, b.Count)
	}
	for i := range bars {
		bars[i].Size = share(bars[i].Count, most)
	}
	if most == 0 {
		return nil
	}
	return bars
}

// urlsWhere takes the names and values of filters, and leaves out those whose value is empty.
func urlsWhere(pairs ...string) string { return address("/urls", url.Values{}, pairs) }

// StatusBars and the methods below are the overview's charts.
func (s survey) StatusBars() (bars []bar) {
	for _, name := range s.Statuses.Reasons() {
		filter := crawldb.Status(name)
		if filter == crawldb.Failed {
			filter = givenUp
		}
		bars = append(bars, bar{Label: name, Address: urlsWhere("status", string(filter)), Tone: tone(name), Count: s.Statuses[name]})
	}
	return scaled(bars)
}

func (s survey) ReasonBars() (bars []bar) {
	for _, name := range s.Reasons.Reasons() {
		bars = append(bars, bar{Label: name, Address: urlsWhere("reason", name), Tone: "bad", Count: s.Reasons[name]})
	}
	return scaled(bars)
}

func (s survey) HostBars() (bars []bar) {
	for _, h := range s.TopHosts[:min(maxBars, len(s.TopHosts))] {
		bars = append(bars, bar{Label: h.Host, Address: urlsWhere("host", h.Host), Tone: "info", Count: h.URLs})
	}
	return scaled(bars)
}

// DepthBars puts several depths in a bar if the crawl is deep.
func (s survey) DepthBars() []bar {
	deepest := slices.Max(append(slices.Collect(maps.Keys(s.Depths)), 0))
	width := deepest/maxBars + 1
	bars := make([]bar, deepest/width+1)
	for i := range bars {
		bars[i].Label = strconv.Itoa(i * width)
		bars[i].Address = urlsWhere("depth", bars[i].Label)
		if width > 1 {
			bars[i].Label += "+"
			bars[i].Address = urlsWhere("depth_from", strconv.Itoa(i*width-1), "depth_to", strconv.Itoa((i+1)*width-1))
		}
	}
	for depth, n := range s.Depths {
		bars[max(depth, 0)/width].Count += n
	}
	return scaled(bars)
}

func (s survey) IntervalBars() []bar { return spanBars(s.Intervals, "interval") }

func (s survey) DueBars() []bar { return spanBars(s.DueWithin, "due") }

// spanBars takes the name of the filter that has the same bounds.
func spanBars(all []span, filter string) (bars []bar) {
	from := ""
	for _, s := range all {
		b, to := bar{Label: "more", Count: s.URLs}, ""
		if s.UpTo != nil {
			b.Label, to = units.FormatDuration(time.Duration(*s.UpTo)*time.Second), strconv.FormatInt(*s.UpTo, 10)
			if *s.UpTo == 0 {
				b.Label, b.Tone = "now", "warn"
			}
		}
		b.Address = urlsWhere(filter+"_from", from, filter+"_to", to)
		bars, from = append(bars, b), to
	}
	return scaled(bars)
}

// plot is a line in a box of 1000 by 100, with the labels of its axes.
type plot struct {
	Summary, Points string
	// Y runs from the top.
	X, Y []string
}

// newPlot takes points whose x runs from 0 to 1.
func newPlot(xs, ys []float64) *plot {
	top := roundUp(slices.Max(ys))
	var points strings.Builder
	for i := range xs {
		fmt.Fprintf(&points, "%.1f,%.1f ", 1000*xs[i], 100-100*ys[i]/top)
	}
	return &plot{Points: points.String(), Y: []string{short(top), short(top / 2), "0"}}
}

// roundUp returns a round number whose half is whole.
func roundUp(n float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, m := range []float64{2, 2.4, 3, 4, 5, 6, 8, 10, 12, 16} {
			if m*power >= n && math.Mod(m*power, 2) == 0 {
				return m * power
			}
		}
	}
}

// PagesPlot ends at the CrawlDB's latest change. It is nil until there are pages.
func (o overview) PagesPlot() *plot {
	if len(o.Timeline) == 0 {
		return nil
	}
	first, last := o.Timeline[0], o.Timeline[len(o.Timeline)-1]
	length := max(last.At.Sub(first.At), o.Updated.Sub(first.At), time.Second)
	var xs, ys []float64
	for i, m := range o.Timeline {
		x := float64(m.At.Sub(first.At)) / float64(length)
		if i > 0 { // between two crawls, nothing grew
			xs, ys = append(xs, max(xs[len(xs)-1], x-2.0/maxMoments)), append(ys, ys[len(ys)-1])
		}
		xs, ys = append(xs, x), append(ys, float64(m.Pages))
	}
	p := newPlot(append(xs, 1), append(ys, float64(last.Pages)))
	layout := time.TimeOnly
	if length > 5*24*time.Hour {
		layout = "2 Jan 2006"
	} else if length > 12*time.Hour {
		layout = "2 Jan 15:04"
	}
	for i := range time.Duration(3) {
		p.X = append(p.X, first.At.Add(length/2*i).Format(layout))
	}
	p.X[2] += " UTC"
	p.Summary = fmt.Sprintf("From no pages at %s to %d at %s", p.X[0], last.Pages, p.X[2])
	return p
}

// RatePlot is nil until a worker has reported.
func (a activity) RatePlot() *plot {
	if len(a.Rates) == 0 {
		return nil
	}
	ys := append([]float64{a.Rates[0]}, a.Rates...)
	xs := make([]float64, len(ys))
	for i := range xs {
		xs[i] = float64(i) / float64(len(a.Rates))
	}
	p := newPlot(xs, ys)
	p.X = []string{roughly(time.Duration(len(a.Rates))*time.Second) + " ago", "now"}
	p.Summary = fmt.Sprintf("URLs per second, now %g", a.Rate)
	return p
}
