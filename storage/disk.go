package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"syscall"

	"github.com/tutti-sql/tutti/storage/keys"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// reserveBytes of a disk are left to Pebble's log and manifest, as it cannot go on
// after failing to write those.
// Should another program take even those, Pebble is spared all writes below leastBytes.
const reserveBytes, leastBytes = 32 << 20, 1 << 20

var errClosed = sqlerr.New(sqlerr.AdminShutdown, "the store is closed")

// disk is one Pebble store.
type disk struct {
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

func openDisk(files vfs.FS, number int, dir string, mustExist bool, blockCache int64) (*disk, error) {
	options := pebbleOptions(files, blockCache)
	options.ErrorIfNotExists = mustExist
	if err := makeFolder(files, dir); err != nil {
		return nil, err
	}
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, err
	}
	d := &disk{number: number, files: files, dir: dir, db: db}
	if err := errors.Join(files.RemoveAll(d.stagingDir()), makeFolder(files, d.stagingDir())); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// inspectDisk opens a disk only for reading.
func inspectDisk(files vfs.FS, number int, dir string) (*disk, error) {
	options := pebbleOptions(checkedFS{files}, storeBlockCache)
	options.ReadOnly = true
	db, err := func() (_ *pebble.DB, err error) {
		defer sqlerr.Recover(&err)
		return pebble.Open(dir, options)
	}()
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errno != syscall.ENOENT {
		return nil, fmt.Errorf(`"%s": %w`, dir, err)
	} else if err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, `the store in "%s" is damaged: %v`, dir, err).WithHint(damageHint)
	}
	return &disk{number: number, files: files, dir: dir, db: db}, nil
}

func (d *disk) close() (err error) {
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

// use calls f unless the disk is closed, and gives its error a SQLSTATE.
func (d *disk) use(f func(*pebble.DB) error) error {
	d.openMu.RLock()
	defer d.openMu.RUnlock()
	if d.db == nil {
		return errClosed
	}
	return ioError(f(d.db))
}

// modify is use for a write.
func (d *disk) modify(f func(*pebble.DB) error) (err error) {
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
	return d.use(f)
}

// write commits the batch that fill makes.
func (d *disk) write(options *pebble.WriteOptions, fill func(*pebble.Batch) error) error {
	if options.Sync {
		synced, err := d.start(fill)
		if err != nil {
			return err
		}
		return synced()
	}
	return d.modify(func(db *pebble.DB) error {
		batch := db.NewBatch()
		if err := fill(batch); err != nil {
			return errors.Join(err, batch.Close())
		}
		return errors.Join(batch.Commit(options), batch.Close())
	})
}

// start puts the batch that fill makes in the log. synced waits until it is on the disk.
func (d *disk) start(fill func(*pebble.Batch) error) (synced func() error, err error) {
	var batch *pebble.Batch
	var number uint64
	err = d.modify(func(db *pebble.DB) error {
		batch, number = db.NewBatch(), d.writes+1
		err := fill(batch)
		if err == nil && d.watermark != nil {
			err = batch.Merge(keys.WriteCount, writeCount{1, number}.encode(), nil)
		}
		if err != nil {
			return errors.Join(err, batch.Close())
		}
		if err = db.ApplyNoSyncWait(batch, pebble.Sync); err == nil {
			d.writes = number
		}
		return err
	})
	return func() error {
		if err := batch.SyncWait(); err != nil {
			return d.stopWrites(err)
		}
		if d.watermark != nil {
			d.watermark.raise(number)
		}
		return batch.Close()
	}, err
}

// stopWrites is fail for a caller that does not hold writeMu.
func (d *disk) stopWrites(cause error) error {
	d.writeMu.Lock()
	defer d.writeMu.Unlock()
	return d.fail(cause)
}

// fail stops all writing. It needs writeMu.
func (d *disk) fail(cause error) error {
	d.failure = sqlerr.From(ioError(cause)).WithHint(`Nothing more can be written to "%s" until Tutti restarts.`, d.dir)
	return d.failure
}

// sync makes all earlier writes durable.
func (d *disk) sync() error {
	return d.write(pebble.Sync, func(b *pebble.Batch) error { return b.LogData(nil, nil) })
}

// read lends f the value of a key that must exist.
func (d *disk) read(key []byte, f func(value []byte) error) error {
	return d.use(func(db *pebble.DB) error {
		value, closer, err := db.Get(key)
		if err != nil {
			return err
		}
		return errors.Join(f(value), closer.Close())
	})
}

// scan lends f each entry from the key start up to the key end.
func (d *disk) scan(start, end []byte, f func(key, value []byte) (more bool, err error)) error {
	return d.use(func(db *pebble.DB) error {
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

// excise removes the files of the ingested row groups from first up to end.
func (d *disk) excise(first, end uint64) error {
	return d.modify(func(db *pebble.DB) error {
		span := pebble.KeyRange{Start: keys.Group(keys.IngestedPrefix, first, 0), End: keys.Group(keys.IngestedPrefix, end, 0)}
		return db.Excise(context.Background(), span)
	})
}

func (d *disk) checkSpace(bytes int) error { return requireSpace(d.files, d.dir, bytes+reserveBytes) }

func requireSpace(files vfs.FS, dir string, bytes int) error {
	// Some file systems cannot say; a write then finds out.
	if usage, err := files.GetDiskUsage(dir); err == nil && usage.TotalBytes > 0 && usage.AvailBytes < uint64(bytes) {
		return ioError(fmt.Errorf(`"%s": %w`, dir, syscall.ENOSPC))
	}
	return nil
}

func (d *disk) deleteKeys(options *pebble.WriteOptions, keys [][]byte) error {
	return d.write(options, func(b *pebble.Batch) error {
		for _, key := range keys {
			if err := b.Delete(key, nil); err != nil {
				return err
			}
		}
		return nil
	})
}
