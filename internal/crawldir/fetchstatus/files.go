package fetchstatus

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
)

const (
	// Interval is how often a running fetch rewrites its status.
	Interval = time.Second
	// staleAfter leaves room for a slow store, and for clocks that differ a little.
	staleAfter = 10 * time.Second
	filePrefix = "fetch-"
)

// folder holds the status files. It lies beside the segments, where no glob, check
// or gc looks, and where writes are not synced.
func folder(segmentsDir string) string { return storage.Join(segmentsDir, storage.Scratch) }

func segmentPrefix(s *segdir.Segment) string { return filePrefix + s.Name + "-" }

func path(s *segdir.Segment, partition int) string {
	return storage.Join(folder(s.Parent()), fmt.Sprintf("%s%05d.json", segmentPrefix(s), partition))
}

// Write replaces the status file of the worker's partition.
func Write(s *segdir.Segment, w Worker) error {
	return storage.WriteJSON(s.Store, path(s, w.Partition), w)
}

// Remove deletes the status file of a partition.
func Remove(s *segdir.Segment, partition int) error {
	return s.Store.Remove(path(s, partition))
}

// RemoveOthers deletes the status files of all segments but s. Only one segment is
// fetched at a time, so those were left by fetches that died.
func RemoveOthers(s *segdir.Segment) error {
	return storage.RemoveWhere(s.Store, folder(s.Parent()), func(file string) bool {
		return !strings.HasPrefix(storage.Target(file), segmentPrefix(s))
	})
}

// RemoveAll deletes the status files that the partitions of a fetched segment have left.
func RemoveAll(s *segdir.Segment) error {
	return storage.RemoveWhere(s.Store, folder(s.Parent()), func(file string) bool {
		return strings.HasPrefix(storage.Target(file), segmentPrefix(s))
	})
}

// Workers returns the fetches under way in a folder of segments, those that died
// with work left, and the partitions beside either that have ended.
func Workers(store storage.Store, segmentsDir string, now time.Time) ([]Worker, error) {
	infos, err := storage.ListIfAny(store, folder(segmentsDir))
	workers, open := []Worker{}, map[string]bool{}
	for _, info := range infos {
		if !strings.HasPrefix(info.Name, filePrefix) {
			continue
		}
		w, err := storage.ReadJSON[Worker](store, storage.Join(folder(segmentsDir), info.Name))
		if errors.Is(err, fs.ErrNotExist) || storage.IsDamaged(err) {
			continue // the fetch has just ended, or a power cut has emptied the file
		} else if err != nil {
			return nil, err
		}
		w.Stale = !w.Ended && now.Sub(w.Updated) > staleAfter
		if w.Stale {
			unfinished, err := w.unfinished(store, segmentsDir)
			if err != nil {
				return nil, err
			}
			if !unfinished {
				continue
			}
		}
		workers = append(workers, w)
		open[w.Segment] = open[w.Segment] || !w.Ended
	}
	return slices.DeleteFunc(workers, func(w Worker) bool { return !open[w.Segment] }), err
}

// unfinished reports whether the worker's partition is still to be fetched. A status
// can outlive that: the segment may have been deleted, or finished by a run too short
// to write a status of its own.
func (w Worker) unfinished(store storage.Store, segmentsDir string) (bool, error) {
	dir := storage.Join(segmentsDir, w.Segment)
	if there, err := storage.Exists(store, storage.Join(dir, segdir.InfoName)); !there {
		return false, err
	}
	done, err := storage.Exists(store, storage.Join(dir, segdir.Fetch, segdir.DoneMark(w.Partition)))
	return !done, err
}
