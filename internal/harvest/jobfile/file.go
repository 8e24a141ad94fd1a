package jobfile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"example.com/trawl/internal/text/textfile"
	"example.com/trawl/internal/text/tomlfile"
	"example.com/trawl/internal/text/workbook"
)

// file gives the lines of a text file, or a column of a table.
type file struct {
	path     string
	at       tomlfile.Entry
	encoding encoding.Encoding // nil for UTF-8

	// A table's column has a name or a number, from 1, unless it is the only one.
	name      string
	number    int
	header    bool // the first row is no keyword; a name implies it
	separator rune // 0 to tell from the file

	workbooks workbook.Library
	sheet     string // "" for the first
	// isSheet is set once the file has turned out to be a workbook.
	isSheet bool
}

func (l *loader) filePath(into *string) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		var path string
		if err := tomlfile.String(&path)(entries, depth); err != nil {
			return err
		}
		if strings.Contains(path, "://") { // not to be quoted, as it may have a password
			return entries[0].Errorf("expected a file on this machine; for a database write keywords = { database = …, query = … }")
		}
		*into = l.beside(path)
		return nil
	}
}

func (l *loader) fileKeys(f *file) tomlfile.Keys {
	return tomlfile.Keys{
		"file":   l.filePath(&f.path),
		"header": tomlfile.Bool(&f.header),
		"column": tomlfile.Plain(func(v tomlfile.Value) error {
			if n, err := strconv.Atoi(v.Text); v.Kind == tomlfile.Integer && err == nil && n >= 1 {
				f.number = n
			} else if f.name = trim(v.Text); v.Kind != tomlfile.Text || f.name == "" {
				return errors.New("expected the column's name in quotes, or its number, from 1")
			}
			return nil
		}),
		"sheet": tomlfile.Plain(func(v tomlfile.Value) error {
			if f.sheet = v.Text; !v.Is(tomlfile.Text, tomlfile.Integer) || trim(f.sheet) == "" {
				return errors.New("expected the sheet's name in quotes, or its number, from 1")
			}
			return nil
		}),
		"encoding": tomlfile.Plain(func(v tomlfile.Value) (err error) {
			f.encoding, err = textfile.Encoding(v.Text)
			return err
		}),
		"separator": tomlfile.Plain(func(v tomlfile.Value) error {
			if len(v.Text) != 1 || !strings.Contains(textfile.Separators, v.Text) {
				return errors.New(`expected one of ",", ";", "|" and "\t"`)
			}
			f.separator = rune(v.Text[0])
			return nil
		}),
	}
}

func (f *file) isTable() bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(f.path), ".gz"))
	return f.isSheet || f.name != "" || f.number > 0 || f.header || f.separator != 0 || extension == ".csv" || extension == ".tsv"
}

func (f *file) each(_ context.Context, yield func(string, place) error) error {
	// Checked before opening, which for a pipe would wait.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return f.unreadable(errors.New("not a regular file"))
	}
	saved, err := os.Open(f.path)
	if err != nil {
		return f.unreadable(err)
	}
	defer saved.Close()
	in, err := f.text(bufio.NewReader(saved))
	if err != nil {
		return err
	}
	start, err := in.Peek(textfile.MaxLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return f.unreadable(err)
	}
	if strings.ContainsRune(string(start), 0) {
		return place{f.path, 1}.errorf(`the file is not text; save it as plain text or "CSV UTF-8", or add encoding = "utf-16le" if it is that`)
	}
	if f.isTable() {
		return f.eachCell(in, string(start), yield)
	}
	return f.eachLine(in, yield)
}

// text decodes the file. A workbook's sheet becomes a table with tabs.
func (f *file) text(saved *bufio.Reader) (_ *bufio.Reader, err error) {
	var text io.Reader = saved
	f.isSheet, err = workbook.Is(f.path, saved)
	switch {
	case f.isSheet:
		f.encoding, f.separator = nil, '\t'
		text, err = f.workbooks.ReadSheet(saved, f.sheet)
	case err == nil && f.sheet != "":
		err = errors.New("it is no .xlsx workbook, and has no sheets; remove sheet")
	}
	if err != nil {
		return nil, f.at.Errorf("%q: %w", f.path, bare(err))
	}
	in, err := textfile.Open(text, f.encoding)
	if err != nil {
		return nil, f.unreadable(err)
	}
	return in, nil
}

func (f *file) unreadable(err error) error {
	return f.at.Errorf(`%q: %w; name a file of keywords, relative to the job file, or write a list such as ["a", "b"]`, f.path, bare(err))
}

func (f *file) eachLine(in *bufio.Reader, yield func(string, place) error) error {
	for at := (place{f.path, 1}); ; at.line++ {
		line, tooLong, err := textfile.ReadLine(in)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.unreadable(err)
		case tooLong:
			return at.errorf("the line is longer than %d KiB; put one keyword on each line", textfile.MaxLine>>10)
		case strings.ContainsRune(trim(line), '\t'):
			return at.errorf("the line has several cells; choose one, as in keywords = { file = %q, column = 1 }", filepath.Base(f.path))
		}
		if err := f.checkText(line, at); err != nil {
			return err
		}
		if err := yield(line, at); err != nil {
			return err
		}
	}
}

// checkText refuses text that has lost characters, rather than search for the rest.
func (f *file) checkText(text string, at place) error {
	switch {
	case !strings.ContainsRune(text, utf8.RuneError):
		return nil
	case f.encoding != nil:
		return at.errorf("the line is not in the encoding that the job names; correct that, or save the file as UTF-8 and remove it")
	}
	return at.errorf(`the line is not UTF-8, which Excel writes only as "CSV UTF-8"; save the file so, or name its encoding, as in keywords = { file = %q, encoding = "gbk" }`,
		filepath.Base(f.path))
}
