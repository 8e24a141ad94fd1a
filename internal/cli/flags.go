package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/text/suggest"
	"example.com/trawl/internal/text/units"
	"example.com/trawl/internal/url/seeds"
)

// takesValue reports whether arg is a flag of cmd whose value is the next argument.
func takesValue(cmd *cobra.Command, arg string) bool {
	var flag *pflag.Flag
	if name, long := strings.CutPrefix(arg, "--"); long {
		flag = cmd.Flag(name)
	} else if len(arg) == 2 && arg[0] == '-' {
		flag = cmp.Or(cmd.Flags().ShorthandLookup(arg[1:]), cmd.Root().PersistentFlags().ShorthandLookup(arg[1:]))
	}
	return flag != nil && flag.NoOptDefVal == ""
}

// explainFlag adds to a flag error the flag that was probably meant, or else
// where to find help.
func explainFlag(cmd *cobra.Command, err error) error {
	if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: --"); unknown {
		var known []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
		if nearest, ok := suggest.Nearest(name, known); ok {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w; see: %s --help", err, cmd.CommandPath())
}

// Many stands for no upper bound in Args and Count.
const Many = math.MaxInt

// Args checks the number of a command's arguments, and answers with its usage.
func Args(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments; usage: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("too many arguments; usage: %s", cmd.UseLine())
		}
		for i, arg := range args {
			if arg == "" {
				return fmt.Errorf("argument %d is empty; usage: %s", i+1, cmd.UseLine())
			}
		}
		return nil
	}
}

// value is a flag that a function parses.
type value struct {
	kind string
	set  func(string) error
}

func (v value) String() string     { return "" }
func (v value) Type() string       { return v.kind }
func (v value) Set(s string) error { return v.set(s) }

// Count defines a flag for a whole number from least to most. Left out, it
// leaves *n as it is.
func Count(cmd *cobra.Command, n *int, name string, least, most int, usage string) {
	cmd.Flags().Var(value{"N", func(s string) error {
		parsed, err := strconv.Atoi(s)
		switch {
		case err == nil && parsed >= least && parsed <= most:
			*n = parsed
			return nil
		case most == Many:
			return fmt.Errorf("give a whole number from %d up", least)
		}
		return fmt.Errorf("give a whole number from %d to %d", least, most)
	}}, name, usage)
}

// Duration defines a flag such as 30m or 2d.
func Duration(cmd *cobra.Command, d *time.Duration, name, usage string) {
	cmd.Flags().Var(value{"DURATION", func(s string) (err error) {
		*d, err = units.ParseDuration(s)
		return err
	}}, name, usage)
}

// AddDays defines --add-days.
func AddDays(cmd *cobra.Command, d *time.Duration) {
	const maxDays = 36500
	cmd.Flags().Var(value{"D", func(s string) error {
		days, err := strconv.ParseFloat(s, 64)
		if err != nil || !(math.Abs(days) <= maxDays) {
			return fmt.Errorf("give a number of days, up to %d", maxDays)
		}
		*d = time.Duration(days * float64(24*time.Hour))
		return nil
	}}, "add-days", "take what falls due within D days as due now")
}

// Time defines a flag that units.ParseTime reads.
func Time(cmd *cobra.Command, t *time.Time, name, usage string) {
	cmd.Flags().Var(value{"TIME", func(s string) (err error) {
		*t, err = units.ParseTime(s)
		return err
	}}, name, usage)
}

// Rules defines --no-filter and --no-normalize.
func Rules(cmd *cobra.Command, flags *stage.RuleFlags) {
	cmd.Flags().BoolVar(&flags.NoFilter, "no-filter", false, "do not apply regex-urlfilter.txt")
	cmd.Flags().BoolVar(&flags.NoNormalize, "no-normalize", false, "do not apply regex-normalize.xml")
}

// Segments defines --dir, for a command that takes segments by path or by folder.
func Segments(cmd *cobra.Command, choice *segdir.Choice) {
	cmd.Flags().StringVar(&choice.Dir, "dir", "", "take every finished segment in `SEGMENTS_DIR` that is not merged yet")
}

// IndexDir defines --index-dir.
func IndexDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "index-dir", "", "the search index is in `PATH`, not in the crawl folder's index")
}

// SeedFormat adds the flags that say how to read seed files.
func SeedFormat(cmd *cobra.Command, into *seeds.Format) {
	cmd.Flags().StringVar(&into.Column, "column", "", "take the seeds of a table from the column with this `NAME` or number, in place of url")
	cmd.Flags().StringVar(&into.Encoding, "encoding", "", "read seed files in this `ENCODING`, such as gbk, in place of UTF-8")
	cmd.Flags().StringVar(&into.Sheet, "sheet", "", "take the seeds of an .xlsx file from the sheet with this `NAME` or number")
}
