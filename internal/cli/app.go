// Package cli is what all commands share: the common flags, the search for
// settings, the output and the exit status.
package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/pluginhost"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/plugin"
)

// World is all that a command takes from its process.
type World struct {
	Store          storage.Store
	Now            func() time.Time
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Sleep advances a clock that a test has put in Now, and is otherwise nil.
	Sleep func(time.Duration)
	// Resolver and Dialer are nil for the system's.
	Resolver httpclient.Resolver
	Dialer   httpclient.Dialer
	// Plugins are those of a custom build.
	Plugins []plugin.Plugin
	// Components are the optional ones that the program links.
	Components stage.Components
}

// System returns the World of this process.
func System() World {
	return World{Store: storage.System(), Now: time.Now, Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

// App is one run of a command.
type App struct {
	World
	Console *Console
	// JSON says that the result is to be one JSON document.
	JSON bool
	// BuildName is added to the version, unless it is empty.
	BuildName string

	confDir string
	defines []string
	strict  bool
	lean    bool
	noted   []string
	line    commandLine
	// pulse is nil until the command has named its crawl folder.
	pulse *pulse.Pulse
}

// Env loads the settings for work on a crawl folder.
func (a *App) Env(crawlDir string) (stage.Env, error) {
	settings, defines, err := a.loadSettings(a.findConf(crawlDir))
	if err != nil {
		return stage.Env{}, err
	}
	settings.Generate.Lean = settings.Generate.Lean || a.lean
	active, err := pluginhost.Load(a.Plugins, settings, a.Console.Note)
	var flags []string
	if a.confDir != "" {
		flags = append(flags, "--conf", a.confDir)
	}
	for _, define := range defines {
		flags = append(flags, "-D", conf.Redact(define))
	}
	sign := a.pulseIn(crawlDir)
	return stage.Env{
		Store: sign.Watch(a.Store), Settings: settings, SettingsFlags: flags, Now: a.Now, Sleep: a.Sleep, Getenv: a.Getenv, Note: a.Console.Note,
		Resolver: a.Resolver, Dialer: a.Dialer, Plugins: active, Components: a.Components, Pulse: sign,
	}, err
}

// Schemes returns the URL schemes that the build's plugins add, for commands
// that read no settings.
func (a *App) Schemes() (all []string) {
	for _, p := range a.Plugins {
		if p.Protocol != nil {
			all = append(all, p.Protocol.Schemes...)
		}
	}
	return all
}

// findConf returns the folder of the settings, or "" for the defaults.
func (a *App) findConf(crawlDir string) string {
	if a.confDir != "" {
		return a.confDir
	}
	if dir := a.Getenv("TRAWL_CONF"); dir != "" {
		return dir
	}
	for _, dir := range []string{storage.Join(crawlDir, "conf"), "conf"} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !storage.IsS3(dir) {
			return dir
		}
	}
	return ""
}

// Print writes a command's result to stdout, as text or as JSON.
func (a *App) Print(result fmt.Stringer) error {
	a.Console.Clear()
	if a.JSON {
		encoder := json.NewEncoder(a.Stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
	_, err := fmt.Fprintln(a.Stdout, display.Printable(result.String()))
	return err
}

// Finish prints the result of a command that succeeded, or returns its error.
func (a *App) Finish(result fmt.Stringer, err error) error {
	if err != nil {
		return err
	}
	return a.Print(result)
}
