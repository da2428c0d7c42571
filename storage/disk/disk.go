// Package disk wraps one Pebble store, so that its failures become errors with a SQLSTATE.
package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/internal/durable"
	"github.com/tutti-sql/tutti/storage/keys"
)

// reserveBytes of a disk are left to Pebble's log and manifest, as it cannot go on
// after failing to write those.
// Should another program take even those, Pebble is spared all writes below leastBytes.
const reserveBytes, leastBytes = 32 << 20, 1 << 20

// ErrClosed is the answer of a disk that has been closed.
var ErrClosed = sqlerr.New(sqlerr.AdminShutdown, "the store is closed")

// Disk is one Pebble store.
type Disk struct {
	number int
	files  vfs.FS
	dir    string

	openMu sync.RWMutex
	db     *pebble.DB // nil once closed

	writeMu sync.Mutex
	// failure is why Pebble gave up. The disk is then only read until a restart.
	failure error
	// On the disk that has the catalog, writes numbers the synced writes, and watermark is set.
	writes    uint64
	watermark *watermark
}

// Pebble's cache is small, because chunks have a cache of their own, and reading them is
// quicker into memory that has been used before. Scratch files have larger indexes to keep.
const storeBlockCache, scratchBlockCache = 4 << 20, 16 << 20

func pebbleOptions(files vfs.FS, blockCache int64) *pebble.Options {
	options := &pebble.Options{
		FS:                 files,
		Logger:             pebbleLogger{},
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		Merger:             merger,
		CacheSize:          blockCache,
		DisableTableStats:  true,
		EventListener: &pebble.EventListener{
			// The default ends the process. The read that found it fails instead.
			DataCorruption: func(info pebble.DataCorruptionInfo) { slog.Error("damaged file", "path", info.Path) },
		},
	}
	options.Experimental.EnableColumnarBlocks = func() bool { return false }
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	return options
}

func open(files vfs.FS, number int, dir string, mustExist bool, blockCache int64) (*Disk, error) {
	options := pebbleOptions(files, blockCache)
	options.ErrorIfNotExists = mustExist
	if err := durable.MakeFolder(files, dir); err != nil {
		return nil, err
	}
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, err
	}
	d := &Disk{number: number, files: files, dir: dir, db: db}
	if err := errors.Join(files.RemoveAll(d.stagingDir()), durable.MakeFolder(files, d.stagingDir())); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Open opens a disk that holds a store's data.
func Open(files vfs.FS, number int, dir string, mustExist bool) (*Disk, error) {
	return open(checkedFS{files}, number, dir, mustExist, storeBlockCache)
}

// OpenScratch opens a disk whose data lasts no longer than the process.
func OpenScratch(files vfs.FS, dir string) (*Disk, error) {
	return open(files, 0, dir, false, scratchBlockCache)
}

// Inspect opens a disk only for reading.
func Inspect(files vfs.FS, number int, dir string) (*Disk, error) {
	options := pebbleOptions(checkedFS{files}, storeBlockCache)
	options.ReadOnly = true
	db, err := func() (_ *pebble.DB, err error) {
		defer sqlerr.Recover(&err)
		return pebble.Open(dir, options)
	}()
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errno != syscall.ENOENT {
		return nil, fmt.Errorf(`"%s": %w`, dir, err)
	} else if err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, `the store in "%s" is damaged: %v`, dir, err).
			WithHint(datadir.DamageHint)
	}
	return &Disk{number: number, files: files, dir: dir, db: db}, nil
}

// Close closes the disk. Later calls fail with ErrClosed.
func (d *Disk) Close() (err error) {
	d.openMu.Lock()
	defer d.openMu.Unlock()
	defer sqlerr.Recover(&err)
	db := d.db
	d.db = nil
	if d.watermark != nil {
		err = d.watermark.close()
	}
	return errors.Join(err, db.Close())
}

// Number returns the number by which row groups name the disk.
func (d *Disk) Number() int { return d.number }

// Dir returns the disk's folder.
func (d *Disk) Dir() string { return d.dir }

// Use calls f unless the disk is closed, and gives its error a SQLSTATE.
func (d *Disk) Use(f func(*pebble.DB) error) error {
	d.openMu.RLock()
	defer d.openMu.RUnlock()
	if d.db == nil {
		return ErrClosed
	}
	return Error(f(d.db))
}

// modify is use for a write.
func (d *Disk) modify(f func(*pebble.DB) error) (err error) {
	d.writeMu.Lock()
	defer d.writeMu.Unlock()
	if d.failure != nil {
		return d.failure
	}
	if err := requireSpace(d.files, d.dir, leastBytes); err != nil {
		return err
	}
	defer func() {
		if p := recover(); p != nil {
			cause, ok := p.(error)
			if !ok {
				cause = fmt.Errorf("%v", p)
			}
			err = d.fail(cause)
		}
	}()
	return d.Use(f)
}

// StopWrites is fail for a caller that does not hold writeMu.
func (d *Disk) StopWrites(cause error) error {
	d.writeMu.Lock()
	defer d.writeMu.Unlock()
	return d.fail(cause)
}

// fail stops all writing. It needs writeMu.
func (d *Disk) fail(cause error) error {
	d.failure = sqlerr.From(Error(cause)).WithHint(`Nothing more can be written to "%s" until Tutti restarts.`, d.dir)
	return d.failure
}

// Read lends f the value of a key that must exist.
func (d *Disk) Read(key []byte, f func(value []byte) error) error {
	return d.Use(func(db *pebble.DB) error {
		value, closer, err := db.Get(key)
		if err != nil {
			return err
		}
		return errors.Join(f(value), closer.Close())
	})
}

// Scan lends f each entry from the key start up to the key end.
func (d *Disk) Scan(start, end []byte, f func(key, value []byte) (more bool, err error)) error {
	return d.Use(func(db *pebble.DB) error {
		iter, err := db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end})
		if err != nil {
			return err
		}
		for more := iter.First(); more && err == nil; more = more && iter.Next() {
			more, err = f(iter.Key(), iter.Value())
		}
		return errors.Join(err, iter.Close())
	})
}

// Excise removes the files of the ingested row groups from first up to end.
func (d *Disk) Excise(first, end uint64) error {
	return d.modify(func(db *pebble.DB) error {
		span := pebble.KeyRange{
			Start: keys.Group(keys.IngestedPrefix, first, 0), End: keys.Group(keys.IngestedPrefix, end, 0),
		}
		return db.Excise(context.Background(), span)
	})
}

// CheckSpace fails unless the disk has room for so many bytes, besides its reserve.
func (d *Disk) CheckSpace(bytes int) error { return CheckRoom(d.files, d.dir, bytes) }

// CheckRoom is CheckSpace for a folder.
func CheckRoom(files vfs.FS, dir string, bytes int) error {
	return requireSpace(files, dir, bytes+reserveBytes)
}

func requireSpace(files vfs.FS, dir string, bytes int) error {
	// Some file systems cannot say; a write then finds out.
	if usage, err := files.GetDiskUsage(dir); err == nil && usage.TotalBytes > 0 && usage.AvailBytes < uint64(bytes) {
		return Error(fmt.Errorf(`"%s": %w`, dir, syscall.ENOSPC))
	}
	return nil
}
