// Package scratch is the disk space to which jobs spill rows.
package scratch

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
)

// Space is the space that jobs spill to: a Pebble store in each of some folders.
// The stores exist only while a job uses them, and nothing in them is ever synced.
type Space struct {
	files    vfs.FS
	dirs     []string
	limit    int64
	used     atomic.Int64
	lastFile atomic.Uint64

	mu    sync.Mutex
	disks []*disk.Disk
	users int
}

// New takes the folders for its own, and removes what a crash left in them.
// It holds at most limit bytes, or any amount if that is 0.
func New(files vfs.FS, dirs []string, limit int64) (*Space, error) {
	s := &Space{files: unsyncedFS{files}, dirs: dirs, limit: limit}
	return s, disk.Error(s.remove())
}

// NewUntouched is New without a limit, for a folder that may not be touched yet. The
// caller calls the function that it returns before the first write.
func NewUntouched(files vfs.FS, dir string) (_ *Space, empty func() error) {
	s := &Space{files: unsyncedFS{files}, dirs: []string{dir}}
	return s, sync.OnceValue(s.remove)
}

// Used returns the bytes that are spilled now.
func (s *Space) Used() int64 { return s.used.Load() }

func (s *Space) reserve(bytes int64) error {
	if s.used.Add(bytes) > s.limit && s.limit > 0 {
		s.used.Add(-bytes)
		return sqlerr.New(sqlerr.DiskFull, "scratch space is full: jobs have spilled its limit of %d bytes", s.limit).
			WithHint("Raise --scratch-limit or --memory.")
	}
	return nil
}

func (s *Space) acquire() ([]*disk.Disk, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.disks) < len(s.dirs) {
		dir := s.dirs[len(s.disks)]
		if err := disk.CheckRoom(s.files, s.files.PathDir(dir), 0); err != nil {
			return nil, errors.Join(err, s.remove())
		}
		d, err := disk.OpenScratch(s.files, dir)
		if err != nil {
			return nil, errors.Join(disk.Error(err), s.remove())
		}
		s.disks = append(s.disks, d)
	}
	s.users++
	return s.disks, nil
}

func (s *Space) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
	if s.users == 0 {
		if err := s.remove(); err != nil {
			slog.Warn("could not clear the scratch space", "error", err)
		}
	}
}

func (s *Space) remove() (err error) {
	for _, d := range s.disks {
		err = errors.Join(err, d.Close())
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
