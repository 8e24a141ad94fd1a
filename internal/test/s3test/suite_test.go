package s3test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
)

// place is a new folder, as two processes see it.
type place struct {
	storage.Store
	other storage.Store
	dir   string
}

// TestStore holds the disk and S3 to the one contract.
func TestStore(t *testing.T) {
	t.Parallel()
	places := map[string]func(*testing.T) place{
		"disk": func(t *testing.T) place {
			store := storage.New(storage.Options{Getenv: func(string) string { return "" }})
			return place{store, store, t.TempDir()}
		},
		"s3": func(t *testing.T) place {
			one, _ := process(t, 0)
			other, _ := process(t, 0)
			return place{one.WithLease(4 * time.Second), other.WithLease(4 * time.Second), server(t).Dir()}
		},
	}
	for kind, newPlace := range places {
		for name, test := range map[string]func(*testing.T, place){
			"missing": testMissing, "commit": testCommit, "sizes": testSizes, "names": testNames, "list": testList, "remove": testRemove,
			"rename": testRename, "publish": testPublish, "locks": testLocks, "exclusion": testExclusion, "versions": testVersions,
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, newPlace(t))
			})
		}
	}
}

func testMissing(t *testing.T, p place) {
	write(t, p, p.dir, "nonesuch")
	name := p.dir + "/none"
	_, err := p.Open(name)
	wantError(t, err, fs.ErrNotExist)
	assert.Contains(t, err.Error(), name)
	_, err = p.List(name)
	wantError(t, err, fs.ErrNotExist)
	wantError(t, p.Rename(name, p.dir+"/to"), fs.ErrNotExist)
	wantError(t, p.Share(name, p.dir+"/to"), fs.ErrNotExist)
	equal(t, tree(t, p, name), "")
	must(t, p.Remove(name))
	must(t, p.RemoveFiles(p.dir, []string{"none"}))
	equal(t, tree(t, p, p.dir), "nonesuch")
}

func testCommit(t *testing.T, p place) {
	write(t, p, p.dir, "old")
	for _, commit := range []bool{false, true} {
		w, err := p.Create(p.dir + "/old")
		must(t, err)
		_, err = io.WriteString(w, "new")
		must(t, err)
		equal(t, read(t, p.other, p.dir+"/old"), "old")
		if commit {
			must(t, w.Commit())
		}
		w.Abort()
		equal(t, tree(t, p, p.dir), "old")
	}
	equal(t, read(t, p.other, p.dir+"/old"), "new")
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

// testSizes goes past each size at which S3 is read or written in another way.
func testSizes(t *testing.T, p place) {
	all, random := noise(17<<20), rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 256 << 10, 256<<10 + 1, 1 << 20, 1<<20 + 1, 17 << 20} {
		data := all[:size]
		w, err := p.Create(p.dir + "/first")
		must(t, err)
		for piece := range slices.Chunk(data, 100_003) {
			_, err := w.Write(piece)
			must(t, err)
		}
		must(t, w.Commit())
		must(t, p.Rename(p.dir+"/first", p.dir+"/file"))
		f, err := p.other.Open(p.dir + "/file")
		must(t, err)
		equal(t, f.Size(), int64(size))
		for range 20 {
			at, got := random.IntN(size+1), make([]byte, 1+random.IntN(1<<random.IntN(21)))
			want := data[at:min(size, at+len(got))]
			n, err := f.ReadAt(got, int64(at))
			if !bytes.Equal(got[:n], want) || errors.Is(err, io.EOF) != (n < len(got)) {
				t.Fatalf("%d bytes at %d of %d: got %d, %v", len(got), at, size, n, err)
			}
		}
		must(t, f.Close())
		if read(t, p, p.dir+"/file") != string(data) {
			t.Errorf("a file of %d bytes changed", size)
		}
	}
}

func testNames(t *testing.T, p place) {
	for _, name := range []string{"汉字", "a b+c", "100%25", "it's?#&=<x>"} {
		dir := storage.Join(p.dir, name)
		write(t, p, dir, name)
		must(t, p.Share(dir+"//./"+name, dir+"/copy"))
		equal(t, read(t, p, dir+"/copy"), name)
		must(t, p.RemoveFiles(dir, []string{"copy"}))
		equal(t, tree(t, p, p.dir), name+"/"+name)
		must(t, p.Remove(dir))
	}
}

func testList(t *testing.T, p place) {
	write(t, p, p.dir, "d/b", "d/a/x", "d/a/y/z", "d/a.txt", "d/.hidden", "d2/other")
	infos, err := p.List(p.dir + "/d/")
	must(t, err)
	var got []string
	for _, info := range infos {
		if info.Dir {
			info.Size = -1
		}
		got = append(got, fmt.Sprint(info.Name, " ", info.Size))
	}
	equal(t, fmt.Sprint(got), "[.hidden 9 a -1 a.txt 7 b 3]")
	equal(t, tree(t, p, p.dir+"/d"), ".hidden a.txt a/x a/y/z b")
}

func testRemove(t *testing.T, p place) {
	write(t, p, p.dir, "d/a", "d/e/b", "d2/c", "d.txt", "f", "f2", "g", "h/i")
	must(t, p.Remove(p.dir+"/d"))
	must(t, p.Remove(p.dir+"/f"))
	equal(t, tree(t, p, p.dir), "d.txt d2/c f2 g h/i")
	must(t, storage.RemoveWhere(p, p.dir, func(name string) bool { return name >= "g" }))
	infos, err := p.List(p.dir)
	must(t, err)
	equal(t, fmt.Sprint(storage.Names(infos)), "[d.txt d2 f2]")
}

func testRename(t *testing.T, p place) {
	write(t, p, p.dir, "a", "b", "d/x", "d/e/y")
	must(t, p.Rename(p.dir+"/a", p.dir+"/b"))
	wantError(t, p.Rename(p.dir+"/a", p.dir+"/b"), fs.ErrNotExist)
	equal(t, read(t, p, p.dir+"/b"), "a")
	must(t, p.Rename(p.dir+"/d", p.dir+"/new/d"))
	equal(t, tree(t, p, p.dir), "b new/d/e/y new/d/x")
}

func testPublish(t *testing.T, p place) {
	var racing sync.WaitGroup
	errs := make([]error, 3)
	for i := range errs {
		racing.Go(func() { errs[i] = p.Publish(p.dir+"/d/one", fmt.Append(nil, i)) })
	}
	racing.Wait()
	winner := read(t, p, p.dir+"/d/one")
	for i, err := range errs {
		if fmt.Sprint(i) == winner {
			must(t, err)
		} else {
			wantError(t, err, storage.ErrConflict)
		}
	}
	equal(t, tree(t, p, p.dir), "d/one")
}

func testLocks(t *testing.T, p place) {
	name := p.dir + "/d/.lock"
	for _, first := range []storage.LockMode{storage.Exclusive, storage.Shared} {
		unlock, err := p.Lock(name, first)
		must(t, err)
		for _, second := range []storage.LockMode{storage.Exclusive, storage.Shared} {
			for _, rival := range []storage.Store{p.Store, p.other} {
				release, err := rival.Lock(name, second)
				if first == storage.Shared && second == storage.Shared {
					must(t, err)
					release()
				} else {
					wantError(t, err, storage.ErrLocked)
				}
			}
		}
		unlock()
	}
	// A lock goes with its folder, and its holder goes on.
	unlock, err := p.other.Lock(name, storage.Exclusive)
	must(t, err)
	must(t, p.other.Remove(p.dir+"/d"))
	write(t, p.other, p.dir, "after")
	unlock()
	equal(t, tree(t, p, p.dir), "after")
}

func testExclusion(t *testing.T, p place) {
	var inside atomic.Int32
	var racing sync.WaitGroup
	for _, store := range []storage.Store{p.Store, p.other, p.Store, p.other} {
		racing.Go(func() {
			for held := 0; held < 3; time.Sleep(2 * time.Millisecond) {
				unlock, err := store.Lock(p.dir+"/.lock", storage.Exclusive)
				if errors.Is(err, storage.ErrLocked) {
					continue
				} else if err != nil {
					t.Error(err)
					return
				}
				if held++; inside.Add(1) > 1 {
					t.Error("two hold the lock")
				}
				time.Sleep(5 * time.Millisecond)
				inside.Add(-1)
				unlock()
			}
		})
	}
	racing.Wait()
}
