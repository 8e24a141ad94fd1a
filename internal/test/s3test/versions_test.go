package s3test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/test/assert"
)

var words = versioned.Table[string]{Folder: versioned.Main, Schema: table.Schema[string]{
	Columns: []table.Column[string]{table.Text("word", table.Free, func(s *string) *string { return s })},
}}

var layout = versioned.Layout{Kind: versioned.CrawlDB, Tables: []versioned.AnyTable{words}}

// unlocked is a Store whose locks have failed.
type unlocked struct{ storage.Store }

func (unlocked) Lock(string, storage.LockMode) (func(), error) { return func() {}, nil }

// prepare begins a version in which a new part takes the place of the last,
// or follows the first.
func prepare(store storage.Store, root, word string) (*versioned.Tx, error) {
	tx, err := versioned.BeginOrCreate(store, root, layout)
	if err != nil {
		return nil, err
	}
	w := words.NewWriter(store, tx.Dir)
	if err := w.Add(&word); err != nil {
		return tx, err
	}
	parts, err := w.Finish()
	old := tx.Next.Tables[versioned.Main]
	tx.Replace(versioned.Main, old[:min(1, len(old))], parts)
	tx.Next.Merged[word] = 1
	if err != nil {
		return tx, err
	}
	return tx, storage.WriteFile(store, tx.Scratch+"/run", nil)
}

func tryCommit(store storage.Store, root, word string) error {
	tx, err := prepare(store, root, word)
	if tx != nil {
		defer tx.Close()
	}
	if err != nil {
		return err
	}
	return tx.Commit("test", time.Now(), 2)
}

func commit(t *testing.T, store storage.Store, root string, all ...string) {
	t.Helper()
	for _, word := range all {
		must(t, tryCommit(store, root, word))
	}
}

func current(t *testing.T, store storage.Store, root string) (string, *versioned.Snapshot) {
	t.Helper()
	v, err := versioned.Open(store, root, versioned.CrawlDB)
	must(t, err)
	var all []string
	for word, err := range table.Scan(store, words.Schema, versioned.Paths(v.Tables[versioned.Main])...) {
		must(t, err)
		all = append(all, *word)
	}
	return strings.Join(all, " "), v
}

func wantWords(t *testing.T, store storage.Store, root, want string) {
	t.Helper()
	got, _ := current(t, store, root)
	equal(t, got, want)
}

func testVersions(t *testing.T, p place) {
	commit(t, p, p.dir, "a", "b", "c", "d")
	abandoned, err := prepare(p, p.dir, "never")
	must(t, err)
	abandoned.Close()
	wantWords(t, p.other, p.dir, "a d")
	kept, err := versioned.ListVersions(p, p.dir)
	must(t, err)
	equal(t, fmt.Sprint(kept), "[3 4]")

	tx, err := versioned.BeginRestore(p, p.dir, layout)
	must(t, err)
	earlier, err := versioned.OpenVersion(p, p.dir, versioned.CrawlDB, 3)
	must(t, err)
	tx.Restore(earlier)
	must(t, tx.Commit("rollback", time.Now(), 2))
	tx.Close()
	wantWords(t, p.other, p.dir, "a c")
	commit(t, p, p.dir, "e", "f")
	parts := map[string]bool{}
	for name := range strings.FieldsSeq(tree(t, p, p.dir)) {
		if _, part, ok := strings.Cut(name, "/part-"); ok {
			parts[part] = true
		} else if strings.HasPrefix(name, storage.Scratch) {
			t.Errorf("%s is left", name)
		}
	}
	equal(t, len(parts), 3) // a, e and f
}

func TestACommitTouchesNoUnchangedPart(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	root := server(t).Dir()
	commit(t, store, root, "a", "b", "c")
	for _, request := range w.during(func() { commit(t, store, root, "d") }) {
		if strings.Contains(request, "part-") && !strings.Contains(request, "part-00000004") {
			t.Errorf("the commit made the request %s", request)
		}
	}
	wantWords(t, store, root, "a d")
}

func TestACommitWhoseRepliesAreLostKnowsThatItWon(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	root := server(t).Dir()
	w.loseReplies()
	commit(t, store, root, "a", "b")
	wantWords(t, store, root, "a b")
}

// A writer without a working lock freezes before each of its requests in turn,
// while another goes on by one version or far enough to prune the first's. The
// other is in the middle of a further version when the first wakes.
func TestAFrozenWriterHarmsNobody(t *testing.T) {
	t.Parallel()
	other, _ := process(t, 0)
	other = unlocked{other}
	outcomes := map[bool]int{}
	for _, meanwhile := range [][]string{{"x"}, {"x", "y", "z"}} {
		for step, reached := 1, true; reached; step++ {
			root := server(t).Dir()
			commit(t, other, root, "a", "b")
			store, w := process(t, 0)
			probed(t, store)
			var unfinished *versioned.Tx
			var mu sync.Mutex
			requests := 0
			w.set(func(r *http.Request) (*http.Response, error) {
				mu.Lock()
				defer mu.Unlock()
				if requests++; requests == step {
					commit(t, other, root, meanwhile...)
					var err error
					unfinished, err = prepare(other, root, "last")
					must(t, err)
				}
				return network.RoundTrip(r)
			})
			err := tryCommit(unlocked{store}, root, "frozen")
			if reached = unfinished != nil; !reached {
				must(t, err)
				continue
			}
			if err != nil {
				wantError(t, err, storage.ErrConflict)
				assert.Contains(t, err.Error(), root, "run it again")
			}
			outcomes[err == nil]++
			_, v := current(t, other, root)
			if kept := v.Merged["frozen"] > 0; kept != (err == nil) {
				t.Fatalf("frozen at request %d during %v: its version was kept: %v, but it said: %v", step, meanwhile, kept, err)
			}
			want := "a frozen" // if it woke before it had looked at the store
			if v.Version == unfinished.Base.Version {
				want = "a last"
				read(t, other, unfinished.Scratch+"/run")
				must(t, unfinished.Commit("test", time.Now(), 2))
			}
			unfinished.Close()
			wantWords(t, other, root, want)
			if kept, err := versioned.ListVersions(other, root); err != nil || len(kept) != 2 || slices.Max(kept) != kept[0]+1 {
				t.Fatalf("frozen at request %d during %v: versions %v are kept, %v", step, meanwhile, kept, err)
			}
		}
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the frozen writer won %d times and lost %d", outcomes[true], outcomes[false])
	}
}

// The second rollback brings back parts that a writer, frozen since before the
// first, is about to delete.
func TestALatePruneSparesARollback(t *testing.T) {
	t.Parallel()
	other, _ := process(t, 0)
	other = unlocked{other}
	root := server(t).Dir()
	commit(t, other, root, "a", "b", "c")
	store, w := process(t, 0)
	var once sync.Once
	w.set(func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Has("delete") {
			once.Do(func() {
				for _, version := range []int{3, 2} {
					tx, err := versioned.BeginRestore(other, root, layout)
					must(t, err)
					earlier, err := versioned.OpenVersion(other, root, versioned.CrawlDB, version)
					must(t, err)
					tx.Restore(earlier)
					must(t, tx.Commit("rollback", time.Now(), 10))
					tx.Close()
				}
			})
		}
		return network.RoundTrip(r)
	})
	commit(t, unlocked{store}, root, "d")
	wantWords(t, other, root, "a b")
}
