package storage

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	// defaultPatience rides out the restart of a server. One that has never
	// answered is more likely mistyped, and gets firstPatience.
	defaultPatience = 90 * time.Second
	firstPatience   = 3 * time.Second
	// A request may take requestTimeout, and a second for each slowestRate bytes.
	requestTimeout = 30 * time.Second
	slowestRate    = 32 << 10
)

// server is what the S3 Stores of a process share.
type server struct {
	client   func() (*minio.Core, error)
	patience time.Duration
	answered atomic.Bool
	locks    lockMemory
	// away says that the user knows of the present outage.
	away atomic.Bool
}

func newServer(opts Options) *server {
	return &server{patience: opts.Patience, client: sync.OnceValues(func() (*minio.Core, error) { return connect(opts) })}
}

func connect(opts Options) (*minio.Core, error) {
	getenv := opts.Getenv
	region := cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"))
	endpoint := &url.URL{Scheme: "https", Host: "s3.amazonaws.com"} // which tells each bucket's region
	if text := cmp.Or(getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL")); text != "" {
		var err error
		endpoint, err = url.Parse(text)
		if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" || endpoint.User != nil || len(endpoint.Path) > 1 {
			// The value is not shown, since it may hold a password.
			return nil, errors.New("AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL must be a scheme and a host, such as https://s3.example.com:9000")
		}
		if !s3utils.IsAmazonEndpoint(*endpoint) {
			region = cmp.Or(region, "us-east-1")
		}
	}
	keys, err := findKeys(getenv)
	if err != nil {
		return nil, err
	}
	if opts.Transport == nil {
		transport, err := minio.DefaultTransport(endpoint.Scheme == "https")
		if err != nil {
			return nil, err
		}
		transport.MaxIdleConnsPerHost, transport.ResponseHeaderTimeout = 64, 0
		opts.Transport = transport
	}
	return minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Region: region, Transport: opts.Transport, MaxRetries: 1,
	})
}

// findKeys never asks a metadata address.
func findKeys(getenv func(string) string) (*credentials.Credentials, error) {
	id, secret := getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY")
	if id != "" && secret != "" {
		return credentials.NewStaticV4(id, secret, getenv("AWS_SESSION_TOKEN")), nil
	} else if id != "" || secret != "" {
		return nil, errors.New("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both")
	}
	file := cmp.Or(getenv("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(cmp.Or(getenv("HOME"), "~"), ".aws", "credentials"))
	profile := cmp.Or(getenv("AWS_PROFILE"), "default")
	keys := credentials.NewFileAWSCredentials(file, profile)
	// The error is not shown, since it may quote a line of the file.
	if found, err := keys.GetWithContext(nil); err != nil || found.AccessKeyID == "" {
		return nil, fmt.Errorf("there are no credentials for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in the profile %q of %s", profile, file)
	}
	return keys, nil
}

// request is a call to the server. It must be safe to repeat.
type request struct {
	op, name string
	// bytes is how much it moves.
	bytes int64
	// fenced keeps it from being sent under a lease that has lapsed.
	fenced bool
}

// call is what one attempt at a request needs.
type call struct {
	*minio.Core
	bucket, key string
}

// do sends a request until it succeeds, fails for good or has used up its
// patience. Its error is a *fs.PathError, as the disk's is.
func (s s3) do(r request, attempt func(context.Context, call) error) error {
	fail := func(err error) error { return &fs.PathError{Op: r.op, Path: r.name, Err: err} }
	bucket, key := splitS3(r.name)
	if !IsS3(r.name) || s3utils.CheckValidBucketName(bucket) != nil {
		return fail(errors.New("that names no bucket; write s3://BUCKET/PREFIX"))
	}
	client, err := s.client()
	if err != nil {
		return fail(err)
	}
	var since time.Time
	start, told := time.Now(), false
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if r.fenced {
			if err := s.held.confirm(s.waiting); err != nil {
				return err
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), s.timeout+time.Duration(r.bytes/slowestRate)*time.Second)
		err := attempt(ctx, call{client, bucket, key})
		cancel()
		if err == nil || !isPassing(err) {
			s.answered.Store(true)
			s.away.Store(false)
			if err == nil {
				return nil
			}
			return fail(explain(err, bucket, client.EndpointURL()))
		}
		if since.IsZero() {
			since = time.Now()
		}
		if waited := time.Since(since); waited > s.patience || waited > firstPatience && !s.answered.Load() || !s.sleep(pause/2+rand.N(pause/2)) {
			if inner, ok := errors.AsType[*url.Error](err); ok {
				err = inner.Err
			}
			return fail(fmt.Errorf("%w: %s is not answering (%s); check the server and AWS_ENDPOINT_URL, then run the same command again",
				ErrUnavailable, client.EndpointURL(), err.Error()))
		}
		told = told || s.tellOutage(client.EndpointURL(), time.Since(start))
	}
}

// tellOutage reports whether a wait is long enough for a note, which one request gives for all.
func (s s3) tellOutage(endpoint *url.URL, waited time.Duration) bool {
	long := s.answered.Load() && waited > min(firstPatience, s.patience/4)
	if long && !s.away.Swap(true) {
		s.note(fmt.Sprintf("%s is not answering; waiting up to %s for it", endpoint, s.patience))
	}
	return long
}

// sleep reports whether the Store may go on waiting.
func (s s3) sleep(d time.Duration) bool {
	select {
	case <-s.waiting.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func codeOf(err error) string {
	reply, _ := errors.AsType[minio.ErrorResponse](err)
	return reply.Code
}

func isPassing(err error) bool {
	reply, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
	}
	switch reply.Code {
	case "InternalError", "SlowDown", "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "BadDigest", "IncompleteBody":
		return true
	}
	return reply.StatusCode >= 500 && reply.StatusCode != http.StatusNotImplemented ||
		reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode == http.StatusRequestTimeout
}

// refusal is a reply that repeating the request will not change.
type refusal struct {
	code, text string
}

func (r refusal) Error() string { return r.text }

func refused(err error, code string) bool {
	r, _ := errors.AsType[refusal](err)
	return r.code == code
}

// explain leaves out the server's words about credentials, which may quote them.
func explain(err error, bucket string, endpoint *url.URL) error {
	code, text := codeOf(err), err.Error()
	switch code {
	case "NoSuchKey":
		return fs.ErrNotExist
	case "PreconditionFailed":
		return ErrConflict
	case "NoSuchBucket":
		text = fmt.Sprintf("%s has no bucket %s; check the name, or create it", endpoint, bucket)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken":
		text = fmt.Sprintf("%s does not accept the credentials (%s); check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, or the profile", endpoint, code)
	case "AccessDenied":
		text = fmt.Sprintf("%s denies access; the credentials must allow listing, reading, writing and deleting in the bucket %s", endpoint, bucket)
	case "AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidRegion":
		text = fmt.Sprintf("the bucket %s is in another region (%s); check AWS_REGION", bucket, code)
	}
	return refusal{code, text}
}
