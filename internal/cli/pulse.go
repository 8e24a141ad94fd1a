package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/store/storage"
)

// commandLine is a command, and the arguments that follow its name.
type commandLine struct {
	cmd  *cobra.Command
	args []string
}

// pulseIn returns the command's sign of life, which shows once it takes a lock in the crawl folder.
func (a *App) pulseIn(dir string) *pulse.Pulse {
	if a.pulse == nil {
		a.pulse = pulse.New(pulse.Options{
			Store: a.Store, Dir: crawldir.Folder(dir), Now: a.Now, Command: a.line.cmd.Name(), GoOn: a.line.goOn(),
		})
	}
	return a.pulse
}

// Writing returns the store for a command that writes to a crawl folder but needs no Env.
func (a *App) Writing(dir string) storage.Store { return a.pulseIn(dir).Watch(a.Store) }

// goOn returns the arguments that finish this command's work if it is cut short. They
// work in any folder and hold no secret. A command that only follows the crawl, such as sync, has none.
func (l commandLine) goOn() []string {
	name, operands := l.cmd.Name(), l.cmd.Flags().Args()
	switch name {
	case "crawl":
		// Its seeds are left out. It stores them first, and they may have come from stdin.
		return append([]string{name, "--dir", pulse.Folder}, l.flagsBut("dir", "seeds")...)
	case "harvest":
		// A second --refresh would start the keywords afresh that the first has finished.
		return slices.Concat([]string{name}, absolute(operands...), []string{"--dir", pulse.Folder}, l.flagsBut("dir", "refresh"))
	case "inject":
		return slices.Concat([]string{name, crawldir.Folder(pulse.Folder).CrawlDB()}, absolute(operands[1:]...), l.flagsBut())
	case "gc", "dedup", "rank", "refetch":
		return slices.Concat([]string{name, pulse.Folder}, operands[1:], l.flagsBut())
	case "resume", "generate", "fetch", "parse", "updatedb", "linkdb":
		isSetting := func(flag string) bool { return flag == "conf" || flag == "define" }
		return append([]string{"resume", pulse.Folder}, l.flags(isSetting)...)
	}
	return nil
}

// flagsBut returns the flags that were given, without some, and without those that only shape the report.
func (l commandLine) flagsBut(names ...string) []string {
	return l.flags(func(flag string) bool { return flag != "json" && flag != "strict" && !slices.Contains(names, flag) })
}

func (l commandLine) flags(wanted func(name string) bool) (args []string) {
	_ = l.cmd.Flags().ParseAll(l.args, func(flag *pflag.Flag, value string) error { // they have been parsed once
		switch placeholder, _ := pflag.UnquoteUsage(flag); {
		case !wanted(flag.Name):
		case flag.Name == "define":
			args = append(args, "-D", conf.Redact(value))
		case flag.NoOptDefVal == "" && (placeholder == "DIR" || placeholder == "PATH"):
			args = append(args, "--"+flag.Name, absolute(value)[0])
		case flag.NoOptDefVal == "":
			args = append(args, "--"+flag.Name, value)
		case flag.NoOptDefVal == value:
			args = append(args, "--"+flag.Name)
		}
		return nil
	})
	return args
}

// absolute returns paths that hold in any folder. The dash of stdin stays.
func absolute(paths ...string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if abs, err := storage.Abs(path); err == nil && path != "-" && path != "" {
			paths[i] = abs
		}
	}
	return paths
}
