package s3test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/segments"
)

func answer(r *http.Request, status int, body string) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.WriteHeader(status)
	_, _ = io.WriteString(recorder, body)
	reply := recorder.Result()
	reply.Request = r
	return reply, nil
}

func TestParquetCostsFewRequests(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	probed(t, store)
	name := server(t).Dir() + "/file.parquet"
	var rows []string
	for data := noise(8 << 20); len(data) > 0; data = data[1024:] {
		rows = append(rows, base64.StdEncoding.EncodeToString(data[:1024]))
	}
	for _, file := range []struct{ count, most int }{{100, 1}, {len(rows), 6}} {
		count, most := file.count, file.most
		equal(t, len(w.during(func() { must(t, table.WriteAll(store, name, words.Schema, table.Zstd, rows[:count])) })), 1)
		n := 0
		requests := w.during(func() {
			for row, err := range table.Scan(store, words.Schema, name) {
				must(t, err)
				equal(t, *row, rows[n])
				n++
			}
		})
		if equal(t, n, count); len(requests) > most {
			t.Errorf("%d rows took %d requests", count, len(requests))
		}
	}
	// An outage in the middle of a file is not damage.
	store, w = process(t, time.Nanosecond)
	var last error
	for _, last = range table.Scan(store, words.Schema, name) {
		w.cut()
	}
	wantError(t, last, storage.ErrUnavailable)
}

func TestAFileThatIsReplacedIsNotMixed(t *testing.T) {
	t.Parallel()
	store, _ := process(t, 0)
	name := server(t).Dir() + "/file"
	must(t, storage.WriteFile(store, name, noise(2<<20)))
	f, err := store.Open(name)
	must(t, err)
	must(t, storage.WriteFile(store, name, make([]byte, 2<<20)))
	_, err = f.ReadAt(make([]byte, 1), 0)
	wantError(t, err, storage.ErrConflict)
}

func TestLargeFilesGoInParts(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	dir, data := server(t).Dir(), noise(17<<20)
	var completed, refused atomic.Bool
	w.set(func(r *http.Request) (*http.Response, error) {
		inParts := r.URL.Query().Has("uploadId")
		if r.Header.Get("X-Amz-Copy-Source") != "" && !inParts {
			refused.Store(true) // as S3 does past 5 GiB
			return answer(r, http.StatusBadRequest, "<Error><Code>InvalidRequest</Code></Error>")
		}
		reply, err := network.RoundTrip(r)
		if err == nil && inParts && r.Method == http.MethodPost && !completed.Swap(true) {
			reply.Body.Close()
			return nil, errCut
		}
		return reply, err
	})
	must(t, storage.WriteFile(store, dir+"/from", data))
	must(t, store.Rename(dir+"/from", dir+"/to"))
	equal(t, completed.Load() && refused.Load(), true)
	equal(t, tree(t, store, dir), "to")
	equal(t, read(t, store, dir+"/to") == string(data), true)
}

func TestListingsArePaged(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	dir := server(t).Dir()
	for i := range 1003 {
		must(t, storage.WriteFile(store, fmt.Sprintf("%s/d/%04d", dir, i), nil))
	}
	requests := w.during(func() {
		infos, err := store.List(dir + "/d")
		must(t, err)
		equal(t, len(infos), 1003)
	})
	if len(requests) < 2 {
		t.Errorf("the server gave them all in %d request, so this tests nothing", len(requests))
	}
	equal(t, len(strings.Fields(tree(t, store, dir))), 1003)
	must(t, store.Remove(dir))
	equal(t, tree(t, store, dir), "")
}

func TestPassingErrorsAreRetried(t *testing.T) {
	t.Parallel()
	c, w := newCrawl(t)
	var requests atomic.Int64
	w.set(func(r *http.Request) (*http.Response, error) {
		switch requests.Add(1) % 41 {
		case 10:
			return answer(r, http.StatusServiceUnavailable, "<Error><Code>SlowDown</Code></Error>")
		case 20:
			return answer(r, http.StatusBadGateway, "<html>")
		case 30:
			reply, err := network.RoundTrip(r)
			if err == nil {
				reply.Body.Close()
			}
			return nil, errCut
		}
		return network.RoundTrip(r)
	})
	assert.Contains(t, c.Crawl(smallSite(t).URL), "3 success, 1 gone")
	assert.Contains(t, c.Run("check", c.Dir), "no damage")
}

func TestACrawlRidesOutARestart(t *testing.T) {
	t.Parallel()
	own, site := testenv.S3(t), smallSite(t)
	c, _ := crawlAt(t, own.Dir())
	w := &wire{}
	c.World.Store = storage.New(storage.Options{Getenv: own.Getenv, Transport: w}).WithLease(2 * time.Second)
	restarted := make(chan error, 1)
	var killed atomic.Bool
	w.set(func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "manifests/00000002.json") && !killed.Swap(true) {
			own.Kill()
			go func() { restarted <- own.Start() }()
		}
		return network.RoundTrip(r)
	})
	r := c.Try("crawl", site.URL, "--dir", c.Dir)
	if killed.Load() {
		must(t, <-restarted)
	}
	equal(t, killed.Load(), true)
	assert.Contains(t, r.Stdout+r.Stderr, "3 success, 1 gone")
	assert.Contains(t, c.Run("check", c.Dir), "no damage")
}

func TestErrorsSayWhatIsWrongAndHoldNoSecret(t *testing.T) {
	t.Parallel()
	s, home := server(t), t.TempDir()
	must(t, os.WriteFile(home+"/broken", []byte("[default]\nhush\n"), 0o600))
	for _, tc := range []struct {
		want string
		env  map[string]string
	}{
		{"does not accept the credentials", map[string]string{"AWS_SECRET_ACCESS_KEY": "hush"}},
		{"does not accept the credentials", map[string]string{"AWS_ACCESS_KEY_ID": "hush"}},
		{"set both", map[string]string{"AWS_ACCESS_KEY_ID": ""}},
		{home + "/.aws/credentials", map[string]string{"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "HOME": home}},
		{"no credentials", map[string]string{"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SHARED_CREDENTIALS_FILE": home + "/broken"}},
		{"a scheme and a host", map[string]string{"AWS_ENDPOINT_URL_S3": "http://me:hush@127.0.0.1"}},
		{"a scheme and a host", map[string]string{"AWS_ENDPOINT_URL_S3": "127.0.0.1:9000"}},
		{s.URL + " is not answering", nil},
	} {
		w := &wire{}
		if tc.env == nil {
			w.cut()
		}
		c, _ := newCrawl(t)
		c.World.Store = storage.New(storage.Options{Transport: w, Patience: time.Millisecond, Getenv: func(name string) string {
			if value, ok := tc.env[name]; ok {
				return value
			}
			return s.Getenv(name)
		}})
		r := c.Try("check", c.Dir)
		equal(t, r.Status, 2)
		if assert.Contains(t, r.Stderr, tc.want, c.Dir); strings.Contains(r.Stderr, "hush") || strings.Contains(r.Stderr, s.Secret) {
			t.Errorf("a secret is in %s", r.Stderr)
		}
	}
}

// noNetwork answers every request itself.
type noNetwork func(*http.Request)

func (see noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	if see(r); r.URL.Query().Has("location") {
		return answer(r, http.StatusOK, "<LocationConstraint>eu-north-1</LocationConstraint>")
	}
	return answer(r, http.StatusOK, "<ListBucketResult></ListBucketResult>")
}

func TestAWSVariables(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	must(t, storage.WriteFile(storage.Disk{}, home+"/.aws/credentials", []byte(
		"[default]\naws_access_key_id=usual\naws_secret_access_key=x\n[work]\naws_access_key_id=work\naws_secret_access_key=x\naws_session_token=filed\n")))
	for variables, want := range map[string][]string{
		"":                                       {"https://bucket.s3.", "amazonaws.com", "=usual/", "/eu-north-1/"},
		"AWS_PROFILE=work AWS_REGION=ap-south-1": {"=work/", "/ap-south-1/", "token filed"},
		"AWS_ENDPOINT_URL=http://127.0.0.1:1/":   {"http://127.0.0.1:1/bucket", "/us-east-1/"},
		"AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=x AWS_SESSION_TOKEN=t AWS_DEFAULT_REGION=eu-west-1": {"=id/", "/eu-west-1/", "token t"},
		"AWS_ENDPOINT_URL=http://127.0.0.1:1 AWS_ENDPOINT_URL_S3=https://127.0.0.1:2":                   {"https://127.0.0.1:2/bucket"},
	} {
		env, last := map[string]string{"HOME": home}, ""
		for variable := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
		store := storage.New(storage.Options{Getenv: func(name string) string { return env[name] }, Transport: noNetwork(func(r *http.Request) {
			last = fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " token ", r.Header.Get("X-Amz-Security-Token"))
		})})
		_, err := store.ListAll("s3://bucket/crawl")
		must(t, err)
		assert.Contains(t, last, want...)
	}
}

func TestPublicReaders(t *testing.T) {
	t.Parallel()
	c, _ := newCrawl(t)
	c.Crawl(smallSite(t).URL, "--depth", "1")
	assert.Contains(t, shell(t, "reader "+c.Dir), "fetched home")
}

// reader is a program that knows only the public packages.
func reader(dir string) error {
	for r, err := range crawldb.Read(dir + "/crawldb") {
		if err != nil {
			return err
		} else if r.Segment == "" {
			continue
		}
		for page, err := range segments.Read[segments.ParseText](dir + "/segments/" + r.Segment) {
			if err != nil {
				return err
			}
			fmt.Println(r.Status, page.Text)
		}
	}
	return nil
}
