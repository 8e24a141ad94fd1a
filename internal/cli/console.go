package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// plainInterval is how often progress is written where it cannot be redrawn.
const plainInterval = 10 * time.Second

// Console writes notes and progress to stderr. On a terminal, progress is one
// line that is redrawn. It is safe for concurrent use.
type Console struct {
	mu       sync.Mutex
	out      io.Writer
	terminal *os.File
	drawn    bool
	written  time.Time
}

func newConsole(w World) *Console {
	c := &Console{out: w.Stderr, written: time.Now()}
	if f, ok := w.Stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) && w.Getenv("TERM") != "dumb" {
		c.terminal = f
	}
	return c
}

// Note writes one line.
func (c *Console) Note(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.written = time.Now()
	fmt.Fprintln(c.out, Line(message))
}

// Progress shows the state of the work under way.
func (c *Console) Progress(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal == nil {
		if time.Since(c.written) >= plainInterval {
			c.written = time.Now()
			fmt.Fprintln(c.out, Line(line))
		}
		return
	}
	// A line that wrapped could not be erased, so leave room for the echo of ^C.
	// Progress is ASCII.
	line = Line(line)
	if width, _, err := term.GetSize(int(c.terminal.Fd())); err == nil && width > 3 {
		line = line[:min(len(line), width-3)]
	}
	fmt.Fprint(c.out, "\r", line, "\x1b[K")
	c.drawn = true
}

// Clear removes the progress line.
func (c *Console) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.out, "\r\x1b[K")
		c.drawn = false
	}
}

// Printable escapes what a terminal would obey rather than show, apart from
// tabs and line feeds.
func Printable(text string) string {
	obeyed := func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if obeyed(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is Printable for text that must stay on one line.
func Line(text string) string {
	return strings.ReplaceAll(Printable(text), "\n", "; ")
}
