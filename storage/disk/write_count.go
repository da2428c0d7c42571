package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/keys"
)

// writeCount counts the synced writes to a catalog. Each merges {1, its number} into
// keys.WriteCount, so count falls short of last if any but the latest writes are lost, as
// happens with a log or a file from the middle of Pebble's history.
type writeCount struct{ count, last uint64 }

func (c writeCount) encode() []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), c.count), c.last)
}

func (c *writeCount) add(operand []byte) error {
	if len(operand) != 16 {
		return sqlerr.New(sqlerr.DataCorrupted, "the stored count of writes is damaged")
	}
	c.count += binary.BigEndian.Uint64(operand)
	c.last = max(c.last, binary.BigEndian.Uint64(operand[8:]))
	return nil
}

// MergeNewer implements pebble.ValueMerger.
func (c *writeCount) MergeNewer(operand []byte) error { return c.add(operand) }

// MergeOlder implements pebble.ValueMerger.
func (c *writeCount) MergeOlder(operand []byte) error { return c.add(operand) }

// Finish implements pebble.ValueMerger.
func (c *writeCount) Finish(bool) ([]byte, io.Closer, error) { return c.encode(), nil, nil }

// merger adds up the count of writes, and concatenates at every other key as Pebble's own
// does. It has that one's name, which existing stores record.
var merger = &pebble.Merger{
	Name: pebble.DefaultMerger.Name,
	Merge: func(key, operand []byte) (pebble.ValueMerger, error) {
		if !bytes.Equal(key, keys.WriteCount) {
			return pebble.DefaultMerger.Merge(key, operand)
		}
		c := new(writeCount)
		return c, c.add(operand)
	},
}

// watermark keeps the count of acknowledged writes in a store's control files. It overwrites
// the count in place and does not sync, so a commit waits for no second flush. The count
// survives the death of the process; a power cut may leave an earlier one.
type watermark struct {
	// raised holds a signal once the count has risen.
	raised chan struct{}
	warn   sync.Once

	mu     sync.Mutex
	count  uint64
	files  []vfs.File
	buffer [datadir.CountBytes]byte
}

func newWatermark() *watermark { return &watermark{raised: make(chan struct{}, 1)} }

// keepIn adds a control file.
func (w *watermark) keepIn(files vfs.FS, path string) error {
	f, err := files.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, f)
	return nil
}

// raise records that the writes up to count are on the disk. They stay so whatever happens
// here, so a failure is only logged.
func (w *watermark) raise(count uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if count <= w.count {
		return
	}
	w.count = count
	for _, f := range w.files {
		if _, err := f.WriteAt(datadir.AppendCount(w.buffer[:0], count), 0); err != nil {
			w.warn.Do(func() { slog.Warn("could not update a control file", "error", err) })
		}
	}
	select {
	case w.raised <- struct{}{}:
	default:
	}
}

func (w *watermark) load() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.count
}

func (w *watermark) close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.files {
		err = errors.Join(err, f.SyncData(), f.Close())
	}
	w.files = nil
	return err
}

// CountWrites makes d the disk that has the catalog. It numbers its synced writes from the one after last.
func (d *Disk) CountWrites(last uint64) { d.writes, d.watermark = last, newWatermark() }

// ForgetLostWrites makes the stored count agree with the number of the last write.
func (d *Disk) ForgetLostWrites() error {
	return d.Write(func(b *Batch) { b.Set(keys.WriteCount, writeCount{d.writes, d.writes}.encode()) })
}

// ReadWriteCount decodes the stored count: how many synced writes the disk has, and the number of the last.
func ReadWriteCount(value []byte) (count, last uint64, err error) {
	var c writeCount
	err = c.add(value)
	return c.count, c.last, err
}

// Acknowledged returns how many synced writes are known to be durable.
func (d *Disk) Acknowledged() uint64 { return d.watermark.load() }

// Acknowledgements has a signal whenever that count has risen.
func (d *Disk) Acknowledgements() <-chan struct{} { return d.watermark.raised }

// ReportTo keeps that count up to date in a control file.
func (d *Disk) ReportTo(path string) error { return d.watermark.keepIn(d.files, path) }
