// Package alarm defines what a command reports when a crawl needs attention.
package alarm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/trawl/internal/text/display"
)

// Kind is a sort of trouble. Its values are in the JSON that scripts read.
type Kind string

// The kinds of alarm.
const (
	// Outage is a host that is down, or whose answers are held back as not its pages.
	Outage Kind = "outage"
	// Blocked is a host that turns the crawler away.
	Blocked Kind = "blocked"
	// Failing is a host on which many URLs fail in some other way.
	Failing Kind = "failing"
	// Unfinished is work that was left undone.
	Unfinished Kind = "unfinished"
)

// Kinds returns them all, the gravest first.
func Kinds() []Kind { return []Kind{Outage, Blocked, Failing, Unfinished} }

// Alarm is one thing that needs attention.
type Alarm struct {
	Kind Kind `json:"kind"`
	// Host is empty if the alarm is not about one host.
	Host string `json:"host,omitempty"`
	// Count is how many URLs, or keywords of a harvest, it concerns.
	Count int `json:"count"`
	// Message says what is wrong and what to do about it.
	Message string `json:"message"`
}

func (a Alarm) String() string {
	return string(a.Kind) + ": " + a.Message
}

// List is the alarms of a report.
type List []Alarm

// MarshalJSON writes an empty list, and not null, when there is no alarm.
func (l List) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]Alarm{}, l...))
}

// Lines returns a line of text for each alarm.
func (l List) Lines() []string {
	var lines []string
	for _, a := range l {
		lines = append(lines, a.String())
	}
	return lines
}

// maxHosts is how many hosts of each kind keep an alarm of their own.
const maxHosts = 5

// Collector gathers alarms in bounded memory. Of each kind it names the hosts
// with the most URLs, and counts the other hosts together. The zero value is
// ready to use, and it can be stored as JSON.
type Collector struct {
	Named  []Alarm
	Others map[Kind]Remainder
}

// Remainder counts the hosts of one kind that are not named, and their URLs.
type Remainder struct {
	Hosts, URLs int
}

// Add takes in an alarm. One that has no host is always kept.
func (c *Collector) Add(a Alarm) {
	at, _ := slices.BinarySearchFunc(c.Named, a, compare)
	c.Named = slices.Insert(c.Named, at, a)

	hosts := 0
	for i, named := range c.Named {
		if named.Kind == a.Kind && named.Host != "" {
			hosts++
		}
		if hosts > maxHosts {
			c.demote(i)
			return
		}
	}
}

// demote moves a named alarm into the count of its kind.
func (c *Collector) demote(i int) {
	a := c.Named[i]
	c.Named = slices.Delete(c.Named, i, i+1)
	c.count(a.Kind, Remainder{Hosts: 1, URLs: a.Count})
}

func (c *Collector) count(kind Kind, more Remainder) {
	if c.Others == nil {
		c.Others = map[Kind]Remainder{}
	}
	rest := c.Others[kind]
	rest.Hosts += more.Hosts
	rest.URLs += more.URLs
	c.Others[kind] = rest
}

// Merge takes in all that another Collector has.
func (c *Collector) Merge(other Collector) {
	for _, a := range other.Named {
		c.Add(a)
	}
	for kind, rest := range other.Others {
		c.count(kind, rest)
	}
}

// List returns the alarms by kind, and within a kind the largest first.
func (c *Collector) List() List {
	list := append(List{}, c.Named...)
	for kind, rest := range c.Others {
		message := fmt.Sprintf("the same on %s, with %s; the CrawlDB's error column has the cause for each",
			display.Plural(rest.Hosts, "more host"), display.Plural(rest.URLs, "URL"))
		list = append(list, Alarm{Kind: kind, Count: rest.URLs, Message: message})
	}
	slices.SortStableFunc(list, func(a, b Alarm) int { return a.Kind.place() - b.Kind.place() })
	return list
}

func (k Kind) place() int {
	return slices.Index(Kinds(), k)
}

func compare(a, b Alarm) int {
	return cmp.Or(b.Count-a.Count, cmp.Compare(a.Host, b.Host), cmp.Compare(a.Message, b.Message))
}
