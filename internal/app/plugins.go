package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/pluginhost"
	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/text/display"
)

const builtIn = "built in"

// The extension points, in the order of a crawl.
const (
	normalizer = "normalizer"
	filter     = "filter"
	queue      = "queue policy"
	protocol   = "protocol"
	parser     = "parser"
	extractor  = "extractor"
	scorer     = "scorer"
	schedule   = "schedule"
	sink       = "sink"
)

// extension is a plugin or a built-in at one point.
type extension struct {
	Point  string `json:"point"`
	Name   string `json:"name"`
	Source string `json:"source"`
	// Handles is its schemes, types or tables.
	Handles []string `json:"handles,omitempty"`
	// Unchosen marks a queue policy or a schedule that its setting does not name.
	Unchosen bool `json:"unchosen,omitempty"`
}

type extensions struct {
	Plugins []extension `json:"plugins"`
}

func (e extensions) String() string {
	rows := [][]string{{"POINT", "NAME", "SOURCE", "HANDLES"}}
	for _, p := range e.Plugins {
		handles := strings.Join(p.Handles, " ")
		if p.Unchosen {
			handles = "nothing; set " + display.If(p.Point == queue, "queue.policy") + display.If(p.Point == schedule, "schedule.kind") + "=plugin:" + p.Name
		}
		rows = append(rows, []string{p.Point, p.Name, p.Source, handles})
	}
	return strings.Join(display.Align(rows), "\n")
}

func pluginsCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "plugins [DIR]",
		Short: "List what is active at each extension point",
		Long: `List the plugins and built-ins that are active at each extension point, in the
order in which they are asked. DIR is the crawl folder whose settings count.
A plugin that cannot be loaded is an error.`,
		Args: cli.Args(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			env, err := app.Env(append(args, crawldir.Default)[0])
			if err != nil {
				return err
			}
			return app.Finish(listExtensions(env))
		},
	}
}

func listExtensions(env stage.Env) (extensions, error) {
	tools, err := parse.NewTools(env, stage.RuleFlags{})
	if err != nil {
		return extensions{}, err
	}
	defer tools.Close()
	s := env.Settings
	all := []extension{
		{Point: normalizer, Name: s.URLNormalize.Name, Source: builtIn},
		{Point: filter, Name: s.URLFilter.Name, Source: builtIn},
	}
	if tables := tools.RuleTables(); len(tables) > 0 {
		all = append(all, extension{Point: extractor, Name: "records", Source: builtIn, Handles: tables})
	}
	if len(s.Topic.Keywords)+len(s.Topic.Examples) > 0 {
		all = append(all, extension{Point: scorer, Name: "topic", Source: builtIn})
	}
	for _, choice := range [][2]string{{queue, s.Queue.Policy}, {schedule, s.Schedule.Kind}} {
		if env.Plugins.Chosen(choice[1]).Name == "" {
			all = append(all, extension{Point: choice[0], Name: choice[1], Source: builtIn})
		}
	}
	for _, p := range env.Plugins {
		all = append(all, pointsOf(p, env)...)
	}
	documents := document.BuiltInKinds()
	if env.Components.PDF != nil {
		documents = append(documents, "pdf")
	}
	all = append(all,
		extension{Point: protocol, Name: "http", Source: builtIn, Handles: []string{"http", "https"}},
		extension{Point: parser, Name: "document", Source: builtIn, Handles: documents})
	if env.Components.SQL != nil {
		all = append(all, extension{Point: sink, Name: "sql", Source: builtIn, Handles: sqldb.Schemes})
	}
	order := []string{normalizer, filter, queue, protocol, parser, extractor, scorer, schedule, sink}
	slices.SortStableFunc(all, func(a, b extension) int {
		return cmp.Compare(slices.Index(order, a.Point), slices.Index(order, b.Point))
	})
	return extensions{all}, nil
}

func pointsOf(p pluginhost.Active, env stage.Env) (all []extension) {
	add := func(point string, unchosen bool, handles ...string) {
		all = append(all, extension{point, p.Name, p.Source, handles, unchosen})
	}
	if p.Normalizer != nil {
		add(normalizer, false)
	}
	if p.Filter != nil {
		add(filter, false)
	}
	if p.QueuePolicy != nil {
		add(queue, env.Plugins.Chosen(env.Settings.Queue.Policy).Name != p.Name)
	}
	if p.Protocol != nil {
		add(protocol, false, p.Protocol.Schemes...)
	}
	if p.Parser != nil {
		add(parser, false, p.Parser.Types...)
	}
	if p.Extractor != nil {
		add(extractor, false, "records."+p.Extractor.Table.Name)
	}
	if p.Scorer != nil {
		add(scorer, false)
	}
	if p.Schedule != nil {
		add(schedule, env.Plugins.Chosen(env.Settings.Schedule.Kind).Name != p.Name)
	}
	if p.Sink != nil {
		add(sink, false, p.Sink.Schemes...)
	}
	return all
}
