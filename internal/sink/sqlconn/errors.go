package sqlconn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"unicode"
)

// advice is an error that says what to do.
type advice string

func (a advice) Error() string { return string(a) }

// Advice returns an error with a remedy of its own, to which Explain adds none.
func Advice(format string, args ...any) error { return advice(fmt.Sprintf(format, args...)) }

// explained keeps a driver's error for errors.Is, but not its many lines.
type explained struct {
	message string
	err     error
}

func (e explained) Error() string { return e.message }
func (e explained) Unwrap() error { return e.err }

// Explain turns an error of the database into one line with the address, the
// cause and a remedy. The given remedy serves when a statement was refused for
// what it says, rather than for the state of the database.
func (a Address) Explain(err error, remedy string) error {
	if err == nil {
		return nil
	}
	return explained{oneLine(a.String() + ": " + a.describe(err, remedy)), err}
}

const noAnswer = "no answer in time; check that the database can be reached and that nothing holds a lock on it, then try again"

func (a Address) describe(err error, remedy string) string {
	const down = "check that the server is running and can be reached, then try again"
	if own, ok := errors.AsType[advice](err); ok {
		return string(own)
	}
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	if message, ok := a.refusal(err, remedy); ok {
		return message
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return noAnswer
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err.Error() + "; " + down
	}
	return err.Error() + "; " + down
}

// oneLine also drops what a terminal would obey, since a server's message can
// quote crawled text.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
