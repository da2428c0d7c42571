package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Keys start with one of these. Ingested keys sort before all that go through the
// memtable, so no flush overlaps them and no compaction rewrites them.
const (
	prefixIngested = 'a' // row group, value number
	prefixLogged   = 'b' // the same, for a small row group
	prefixRoot     = 'c'
	prefixMeta     = 'm' // key
	prefixSchema   = 'n' // name
	prefixAbout    = 'o' // a schema's ID
	prefixCounter  = 'p' // ID
	prefixSequence = 'q' // ID
	prefixTable    = 't' // ID
	prefixSegment  = 'u' // table ID, position
	prefixView     = 'v' // ID
	prefixDeleted  = 'x' // table ID, row group
)

// reserveBytes of a disk are left to Pebble's log and manifest, as it cannot go on
// after failing to write those.
// Should another program take even those, Pebble is spared all writes below leastBytes.
const reserveBytes, leastBytes = 32 << 20, 1 << 20

var errClosed = sqlerr.New(sqlerr.AdminShutdown, "the store is closed")

func groupKey(prefix byte, group uint64, value int) []byte {
	key := append(make([]byte, 0, 11), prefix)
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(key, group), uint16(value))
}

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

func openDisk(files vfs.FS, number int, dir string, mustExist bool) (*disk, error) {
	options := &pebble.Options{
		FS:                 files,
		Logger:             pebbleLogger{},
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		ErrorIfNotExists:   mustExist,
		CacheSize:          16 << 20,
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

func (d *disk) stagingDir() string { return d.files.PathJoin(d.dir, "staging") }

func (d *disk) stagingPath(group uint64) string {
	return d.files.PathJoin(d.stagingDir(), strconv.FormatUint(group, 10)+".sst")
}

// stage writes a row group's values as a sorted file, for ingest to take once the
// caller has synced and closed it.
func (d *disk) stage(group uint64, values [][]byte) (vfs.File, error) {
	f, err := d.files.Create(d.stagingPath(group), vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	w := newValueTable(f)
	for i := 0; i < len(values) && err == nil; i++ {
		err = w.Set(groupKey(prefixIngested, group, i), values[i])
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, errors.Join(err, f.Close(), d.files.Remove(d.stagingPath(group)))
	}
	return f, nil
}

// newValueTable starts a sorted file of large values.
func newValueTable(f vfs.File) *sstable.Writer {
	return sstable.NewWriter(unsyncedFile{f}, sstable.WriterOptions{
		TableFormat: sstable.TableFormatPebblev4,
		Compression: sstable.NoCompression,
		// Each value gets a block of its own, so that reading one reads no other.
		BlockSize: 1, IndexBlockSize: 1 << 20,
	})
}

func (d *disk) ingest(paths []string) error {
	return d.modify(func(db *pebble.DB) error { return db.Ingest(context.Background(), paths) })
}

// unsyncedFile lets a table be written without waiting for the disk.
type unsyncedFile struct{ file vfs.File }

func (f unsyncedFile) Write(p []byte) error {
	_, err := f.file.Write(p)
	return err
}

func (unsyncedFile) Finish() error { return nil }

func (unsyncedFile) Abort() {}

// ioError gives an error from Pebble or the file system its SQLSTATE.
func ioError(err error) error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return sqlerr.New(sqlerr.DiskFull, "could not write data: %v", err).WithHint("Check free disk space.")
	case pebble.IsCorruptionError(err), errors.Is(err, pebble.ErrNotFound):
		return sqlerr.New(sqlerr.DataCorrupted, "stored data is damaged: %v", err)
	}
	return sqlerr.New(sqlerr.IOError, "could not access data: %v", err)
}

// pebbleLogger sends Pebble's messages to slog.
type pebbleLogger struct{}

func (pebbleLogger) Infof(format string, args ...any) {
	slog.Debug("pebble", "message", fmt.Sprintf(format, args...))
}

func (pebbleLogger) Errorf(format string, args ...any) {
	slog.Error("pebble", "message", fmt.Sprintf(format, args...))
}

// Fatalf may not return, so it panics with the cause for modify to find.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			panic(cause)
		}
	}
	panic(fmt.Errorf(format, args...))
}
