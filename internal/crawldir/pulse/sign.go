// Package pulse is the sign of life of the commands that write to a crawl folder.
//
// Such a command keeps a small file up to date for as long as it runs, and removes it
// when it has ended. So a file that is fresh says what is running, and one that is
// not says what was cut short. No command depends on these files.
package pulse

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/clock"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/shell"
)

// Folder stands for the crawl folder in Sign.GoOn, since a reader may know that by another path.
const Folder = "{DIR}"

// Sign is what a command says of itself.
type Sign struct {
	// Command is its name, such as crawl or gc.
	Command string `json:"command"`
	// GoOn holds the arguments of the command that finishes its work. It is empty if
	// stopping leaves nothing undone in the crawl.
	GoOn []string `json:"go_on,omitempty"`
	// Stage is the latest that it has entered, and Segment is what that works on. Either may be empty.
	Stage   string `json:"stage,omitempty"`
	Segment string `json:"segment,omitempty"`
	Process
	Updated time.Time `json:"updated"`
	// Expires is when the command counts as stopped, unless it writes again.
	Expires time.Time `json:"expires"`
}

// Alive reports whether the command is still running.
func (s Sign) Alive(now time.Time) bool {
	return now.Before(s.Expires) && !clock.Ahead(s.Updated, now) && !s.hasEnded()
}

// CommandToGoOn returns GoOn as a line for a shell.
func (s Sign) CommandToGoOn(dir crawldir.Folder) string {
	args := slices.Clone(s.GoOn)
	for i, arg := range args {
		if rest, inside := strings.CutPrefix(arg, Folder); inside {
			args[i] = storage.Join(string(dir), rest)
		}
	}
	return shell.Command(args...)
}

// IsDriver reports whether a command is one that takes a crawl through all the stages.
func IsDriver(command string) bool {
	return slices.Contains([]string{"crawl", "resume", "harvest"}, command)
}

// supersedes reports whether this command makes the sign of another needless. A
// crawl does not finish a harvest's work, nor a harvest a crawl's.
func (s Sign) supersedes(command string) bool {
	switch {
	case !IsDriver(s.Command):
		return command == s.Command
	case s.Command == "harvest":
		return command != "crawl"
	}
	return command != "harvest"
}

// folderOf returns where the signs lie. No glob, check, gc or copy looks there, and writes are not synced.
func folderOf(dir crawldir.Folder) string { return storage.Join(string(dir), storage.Scratch) }

const suffix = ".alive"

// fileName starts with the command, so that a listing tells which signs are superseded.
func fileName(command, id string) string { return command + "." + id + suffix }

// commandOf returns the command in a name that fileName has made.
func commandOf(file string) string {
	command, _, _ := strings.Cut(file, ".")
	return command
}

// Read returns the signs in a crawl folder, the latest first.
func Read(store storage.Store, dir crawldir.Folder) ([]Sign, error) {
	infos, err := storage.ListIfAny(store, folderOf(dir))
	if err != nil {
		return nil, err
	}
	var signs []Sign
	for _, info := range infos {
		if !strings.HasSuffix(info.Name, suffix) {
			continue
		}
		sign, err := storage.ReadJSON[Sign](store, storage.Join(folderOf(dir), info.Name))
		if errors.Is(err, fs.ErrNotExist) || storage.IsDamaged(err) {
			continue // the command has just ended, or a power cut has emptied the file
		} else if err != nil {
			return nil, err
		}
		signs = append(signs, sign)
	}
	slices.SortFunc(signs, func(a, b Sign) int { return b.Updated.Compare(a.Updated) })
	return signs, nil
}
