package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/version"
)

// The exit statuses. The first three are as grep's, and exitAlarm is for --strict.
// A command that a signal stops exits with exitSignal plus the signal's number.
const (
	exitDone    = 0
	exitNothing = 1
	exitError   = 2
	exitAlarm   = 3
	exitSignal  = 128
)

// Builder makes a program's command.
type Builder func(*App) *cobra.Command

type signalError struct {
	signal syscall.Signal
}

func (e signalError) Error() string { return e.signal.String() }

// Main runs a program in this process and returns its exit status. The first
// signal stops it cleanly, and a second at once.
func Main(w World, build Builder) int {
	log.SetOutput(io.Discard) // net/http logs what it also returns, with the server's bytes unescaped
	paceCollector()
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup must keep working
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		signal.Stop(signals)
		cancel(signalError{s.(syscall.Signal)})
	}()
	w.Store = w.Store.WithContext(ctx)
	return Run(ctx, w, build, os.Args[1:])
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, w World, build Builder, args []string) int {
	app := &App{World: w, Console: newConsole(w)}
	if router, ok := w.Store.(storage.Router); ok {
		app.Store = router.WithNotes(app.Console.Note)
	}
	root := build(app)
	root.Version = fmt.Sprintf("%s (file format %d)", version.Number, table.Format)
	if app.BuildName != "" {
		root.Version += ", " + app.BuildName + " build"
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(explainFlag)
	root.SetIn(w.Stdin)
	root.SetOut(w.Stdout)
	root.SetErr(w.Stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&app.confDir, "conf", "", "read settings from `DIR` (else $TRAWL_CONF, conf in the crawl folder, ./conf)")
	flags.StringArrayVarP(&app.defines, "define", "D", nil, "override a setting, as `key=value`; may be repeated")
	flags.BoolVar(&app.JSON, "json", false, "print the result as one JSON document")

	cmd, args, err := prepare(root, args, app.Console.Note)
	if err == nil {
		root.SetArgs(args)
		app.line.cmd, app.line.args, _ = root.Find(args) // running it gives the same error
		cmd, err = root.ExecuteContextC(ctx)
		app.pulse.End(ctx, err)
	}
	app.Console.Clear()
	if s, ok := errors.AsType[signalError](context.Cause(ctx)); ok {
		if err != nil {
			app.Console.Note(fmt.Sprintf("%s: stopped (%v); run the same command again to go on", cmd.CommandPath(), s))
		}
		return exitSignal + int(s.signal)
	}
	if err == nil {
		return exitDone
	}
	app.Console.Note(fmt.Sprintf("%s: %v%s", cmd.CommandPath(), err, remedy(err)))
	if stage.IsNothing(err) {
		return exitNothing
	}
	if _, alarmed := errors.AsType[alarmError](err); alarmed {
		return exitAlarm
	}
	return exitError
}

// remedy says what to do about errors that come straight from the system.
func remedy(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "; free some space, then run the same command again"
	case errors.Is(err, syscall.EIO):
		return "; check the disk, then run the same command again"
	case errors.Is(err, syscall.EMFILE):
		return "; raise ulimit -n or lower fetch.threads, then run the same command again"
	case errors.Is(err, syscall.ENOTDIR):
		return "; a file stands where a folder is expected, so check the arguments and their order"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "; check that this user may read and write there"
	}
	return ""
}
