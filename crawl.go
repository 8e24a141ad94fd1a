package trawl

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/pluginhost"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/nutchconf"
	"example.com/trawl/plugin"
)

// CrawlOptions says what to crawl and when to stop. The zero value goes on with
// an existing crawl until nothing is due. Fields are only ever added.
type CrawlOptions struct {
	// Seeds are the URLs to start from. An existing crawl needs none.
	Seeds []string

	// ConfDir is the folder of trawl.toml, the URL rules and any scripts. If it is
	// empty, the crawl folder's conf is used, or else the defaults.
	ConfDir string
	// Overrides change settings as the flag -D does, as in "fetch.delay=2s".
	Overrides []string
	Plugins   []plugin.Plugin

	// Depth is the most rounds to run, and MaxPages the most URLs to try. No
	// request starts after TimeLimit. A limit of 0 is no limit.
	Depth     int
	MaxPages  int
	TimeLimit time.Duration
	// All asks for every stored URL again, whether it is due or not.
	All bool

	// Log, if set, is given the notes that the command prints on stderr, one line
	// at a time and never from two goroutines at once.
	Log func(line string)
}

// Crawl does what the command trawl crawl does, in the crawl folder dir, which
// is a path or an s3:// address. It makes the folder if there is none.
//
// A page that fails is no error, unless no seed of a new crawl can be fetched or
// a login fails. With an error, the report counts the rounds that were finished.
// If ctx ends, Crawl returns its error, and a later call goes on from there.
//
// Crawls of different folders may run at once. Each keeps its own delays.
func Crawl(ctx context.Context, dir string, opts CrawlOptions) (Report, error) {
	if err := checkCall(ctx, dir); err != nil {
		return Report{}, err
	}
	if opts.Depth < 0 || opts.MaxPages < 0 || opts.TimeLimit < 0 {
		return Report{}, errors.New("a limit in CrawlOptions is negative; use 0 for no limit")
	}
	env, err := opts.env(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	env.Pulse = pulse.New(pulse.Options{Store: env.Store, Dir: crawldir.Folder(dir), Now: env.Now, Command: "crawl"})
	env.Store = env.Pulse.Watch(env.Store)
	report, err := crawl.Run(ctx, crawl.Options{
		Env:    env,
		Dir:    crawldir.Folder(dir),
		URLs:   opts.Seeds,
		Limits: crawl.Limits{Rounds: opts.Depth, MaxPages: opts.MaxPages, TimeLimit: opts.TimeLimit, All: opts.All},
	})
	env.Pulse.End(ctx, err)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return reportOf(report), err
}

// checkCall refuses a call whose context has ended, or that names no folder.
func checkCall(ctx context.Context, dir string) error {
	if dir == "" {
		return errors.New(`the path of the crawl folder is empty; give one, such as "crawl"`)
	}
	return ctx.Err()
}

// env loads the settings and the plugins.
func (o CrawlOptions) env(ctx context.Context, dir string) (stage.Env, error) {
	settings, err := conf.Load(o.confDir(dir), o.Overrides)
	if err != nil {
		return stage.Env{}, err
	}
	var logging sync.Mutex
	note := func(message string) {
		if o.Log != nil {
			logging.Lock()
			defer logging.Unlock()
			o.Log(display.Line(message))
		}
	}
	if warning := nutchconf.Unread(settings.Dir, settings.Own.Text); warning != "" {
		note(warning)
	}
	plugins, err := pluginhost.Load(o.Plugins, settings, note)
	if err != nil {
		return stage.Env{}, err
	}
	return stage.Env{
		Store:      storage.System().WithNotes(note).WithContext(ctx),
		Settings:   settings,
		Now:        time.Now,
		Getenv:     os.Getenv,
		Note:       note,
		Plugins:    plugins,
		Components: thisBuild().Components,
	}, nil
}

// confDir returns the folder of the settings, or "" for the defaults. Unlike the
// command, it does not look in ./conf, which may be the calling program's own.
func (o CrawlOptions) confDir(dir string) string {
	if o.ConfDir != "" || storage.IsS3(dir) {
		return o.ConfDir
	}
	own := storage.Join(dir, "conf")
	info, err := os.Stat(own)
	if err != nil || !info.IsDir() {
		return ""
	}
	return own
}
