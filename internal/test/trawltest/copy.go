package trawltest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CopyAsKilled copies a running crawl's files to a new folder, which is what kill -9 would leave.
func (c *Crawl) CopyAsKilled(to string) {
	err := filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = copyEntry(path, to+strings.TrimPrefix(path, c.Dir), entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a temporary file
		}
		return err
	})
	if err != nil {
		c.tb.Error(err)
	}
}

func copyEntry(from, to string, entry fs.DirEntry) error {
	if entry.IsDir() {
		return os.Mkdir(to, 0o755)
	}
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}
