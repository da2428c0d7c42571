package storage

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Scratch is the space that jobs spill to: a Pebble store in each of some folders.
// The stores exist only while a job uses them, and nothing in them is ever synced.
type Scratch struct {
	files    vfs.FS
	dirs     []string
	limit    int64
	used     atomic.Int64
	lastFile atomic.Uint64

	mu    sync.Mutex
	disks []*disk
	users int
}

// NewScratch takes the folders for its own, and removes what a crash left in them.
// It holds at most limit bytes, or any amount if that is 0.
func NewScratch(files vfs.FS, dirs []string, limit int64) (*Scratch, error) {
	s := &Scratch{files: unsyncedFS{files}, dirs: dirs, limit: limit}
	return s, ioError(s.remove())
}

// Used returns the bytes that are spilled now.
func (s *Scratch) Used() int64 { return s.used.Load() }

func (s *Scratch) reserve(bytes int64) error {
	if s.used.Add(bytes) > s.limit && s.limit > 0 {
		s.used.Add(-bytes)
		return sqlerr.New(sqlerr.DiskFull, "scratch space is full: jobs have spilled its limit of %d bytes", s.limit).
			WithHint("Raise --scratch-limit or --memory.")
	}
	return nil
}

func (s *Scratch) acquire() ([]*disk, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.disks) < len(s.dirs) {
		dir := s.dirs[len(s.disks)]
		if err := requireSpace(s.files, s.files.PathDir(dir), reserveBytes); err != nil {
			return nil, errors.Join(err, s.remove())
		}
		d, err := openDisk(s.files, len(s.disks), dir, false, scratchBlockCache)
		if err != nil {
			return nil, errors.Join(ioError(err), s.remove())
		}
		s.disks = append(s.disks, d)
	}
	s.users++
	return s.disks, nil
}

func (s *Scratch) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 {
		if err := s.remove(); err != nil {
			slog.Warn("could not clear the scratch space", "error", err)
		}
	}
}

func (s *Scratch) remove() (err error) {
	for _, d := range s.disks {
		err = errors.Join(err, d.close())
	}
	s.disks = nil
	for _, dir := range s.dirs {
		err = errors.Join(err, s.files.RemoveAll(dir))
	}
	return err
}

// unsyncedFS never waits for the disk.
type unsyncedFS struct{ vfs.FS }

func (fs unsyncedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return unsynced(fs.FS.Create(name, category))
}

func (fs unsyncedFS) OpenDir(name string) (vfs.File, error) { return unsynced(fs.FS.OpenDir(name)) }

func unsynced(f vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{f}, nil
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error { return nil }

func (unsyncedFile) SyncData() error { return nil }

func (unsyncedFile) SyncTo(int64) (bool, error) { return false, nil }

func (unsyncedFile) Preallocate(int64, int64) error { return nil }
