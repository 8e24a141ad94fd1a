package httpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// An unwanted body is read, to keep its connection, only if that costs less than a new connection would.
const (
	drainBytes = 64 << 10
	drainTime  = 250 * time.Millisecond
)

var errTimeLimit = errors.New("time limit reached")

// exchange is the state of one Do. It travels in the request's context, which
// is all that the transport hands to its hooks.
type exchange struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	due     time.Time
	trace   httptrace.ClientTrace
	account *Trace
	waited  time.Duration
	proxy   *Proxy
	sockets *socketPool
	claim   claim
	evicted atomic.Bool // it was handed a connection that had just been closed to make room

	dialShare time.Duration // the time that one address gets when there is another to try

	largerLimit LargerLimit // the request's
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (c *Client) begin(ctx context.Context) *exchange {
	timeout := c.options.Timeout
	x := &exchange{sockets: c.sockets, due: time.Now().Add(timeout), dialShare: timeout / 6}
	x.account = takeTrace(ctx)
	x.trace.GotConn = func(info httptrace.GotConnInfo) { x.evicted.Store(!x.sockets.use(&x.claim, info.Conn)) }
	x.ctx, x.cancel = context.WithCancelCause(httptrace.WithClientTrace(context.WithValue(ctx, exchangeKey{}, x), &x.trace))
	x.timer = time.AfterFunc(timeout, func() { x.cancel(errTimeLimit) })
	return x
}

func (x *exchange) end() {
	x.account.pause()
	x.timer.Stop()
	x.cancel(nil)
	x.sockets.release(&x.claim)
}

// roundTrip tries again when the failure is of our own making: the request met
// a socket that the pool had closed, so the server never saw it.
func (x *exchange) roundTrip(t *http.Transport, req *http.Request) (*http.Response, error) {
	for {
		resp, err := t.RoundTrip(req)
		if err == nil {
			return x.screen(resp)
		}
		if !x.evicted.Swap(false) || x.ctx.Err() != nil {
			return nil, err
		}
	}
}

// screen turns a challenge into an error, and keeps neither its body nor its cookies.
func (x *exchange) screen(in *http.Response) (*http.Response, error) {
	failure := challengeIn(in)
	if failure == nil {
		return in, nil
	}
	in.Body.Close()
	x.account.noteChallenge(describe(in))
	return nil, failure
}

// offTheClock does work of our own, such as waiting for memory or for the disk.
// That is not the host's fault, so it counts neither as its time nor against its limit.
func (x *exchange) offTheClock(work func() error) error {
	x.account.pause()
	running := x.timer.Stop()
	start := time.Now()
	err := work()
	took := time.Since(start)
	x.waited += took
	x.due = x.due.Add(took)
	if running {
		x.timer.Reset(time.Until(x.due))
	}
	x.account.resume(took)
	return err
}

// drain reads a small remainder, so that the connection can be used again.
func (x *exchange) drain(wire *source) {
	if wire.err == nil {
		x.timer.Reset(min(drainTime, time.Until(x.due)))
		_, _ = io.CopyN(io.Discard, wire, drainBytes) // a failure costs only the connection
	}
}
