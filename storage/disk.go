package storage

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
}

// Pebble's cache is small, because chunks have a cache of their own, and reading them is
// quicker into memory that has been used before. Scratch files have larger indexes to keep.
const storeBlockCache, scratchBlockCache = 4 << 20, 16 << 20

func openDisk(files vfs.FS, number int, dir string, mustExist bool, blockCache int64) (*disk, error) {
	options := &pebble.Options{
		FS:                 files,
		Logger:             pebbleLogger{},
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		ErrorIfNotExists:   mustExist,
		CacheSize:          blockCache,
		DisableTableStats:  true,
		EventListener: &pebble.EventListener{
			// The default ends the process. The read that found it fails instead.
			DataCorruption: func(info pebble.DataCorruptionInfo) { slog.Error("damaged file", "path", info.Path) },
		},
	}
	options.Experimental.EnableColumnarBlocks = func() bool { return false }
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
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

func (d *disk) close() (err error) {
	d.openMu.Lock()
	defer d.openMu.Unlock()
	defer sqlerr.Recover(&err)
	db := d.db
	d.db = nil
	return db.Close()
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
	err = d.modify(func(db *pebble.DB) error {
		batch = db.NewBatch()
		if err := fill(batch); err != nil {
			return errors.Join(err, batch.Close())
		}
		return db.ApplyNoSyncWait(batch, pebble.Sync)
	})
	return func() error {
		if err := batch.SyncWait(); err != nil {
			d.writeMu.Lock()
			defer d.writeMu.Unlock()
			return d.fail(err)
		}
		return batch.Close()
	}, err
}

// fail stops all writing. It needs writeMu.
func (d *disk) fail(cause error) error {
	d.failure = sqlerr.From(ioError(cause)).WithHint(`Nothing more can be written to "%s" until Tutti restarts.`, d.dir)
	return d.failure
}

// sync makes all earlier writes durable.
func (d *disk) sync() error {
	synced, err := d.start(func(b *pebble.Batch) error { return b.LogData(nil, nil) })
	if err != nil {
		return err
	}
	return synced()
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
		span := pebble.KeyRange{Start: groupKey(prefixIngested, first, 0), End: groupKey(prefixIngested, end, 0)}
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
