package disk

import (
	"context"
	"errors"
	"strconv"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/storage/keys"
)

func (d *Disk) stagingDir() string { return d.files.PathJoin(d.dir, "staging") }

func (d *Disk) stagingPath(group uint64) string {
	return d.files.PathJoin(d.stagingDir(), strconv.FormatUint(group, 10)+".sst")
}

// CreateStaged makes the file in which a row group waits to be ingested.
func (d *Disk) CreateStaged(group uint64) (vfs.File, error) {
	return d.files.Create(d.stagingPath(group), vfs.WriteCategoryUnspecified)
}

// RemoveStaged removes that file, if it is there.
func (d *Disk) RemoveStaged(group uint64) error { return d.files.RemoveAll(d.stagingPath(group)) }

// Stage writes a row group's values as a sorted file, for ingest to take once the
// caller has synced and closed it.
func (d *Disk) Stage(group uint64, values [][]byte) (vfs.File, error) {
	f, err := d.CreateStaged(group)
	if err != nil {
		return nil, err
	}
	w := NewValueTable(f)
	for i := 0; i < len(values) && err == nil; i++ {
		err = w.Set(keys.Group(keys.IngestedPrefix, group, i), values[i])
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, errors.Join(err, f.Close(), d.files.Remove(d.stagingPath(group)))
	}
	return f, nil
}

// NewValueTable starts a sorted file of large values.
func NewValueTable(f vfs.File) *sstable.Writer {
	return sstable.NewWriter(tableOutput{f}, sstable.WriterOptions{
		TableFormat: sstable.TableFormatPebblev4,
		Compression: sstable.NoCompression,
		// Each value gets a block of its own, so that reading one reads no other.
		BlockSize: 1, IndexBlockSize: 1 << 20,
	})
}

// Ingest hands staged files to Pebble.
func (d *Disk) Ingest(groups ...uint64) error {
	paths := make([]string, len(groups))
	for i, group := range groups {
		paths[i] = d.stagingPath(group)
	}
	return d.modify(func(db *pebble.DB) error { return db.Ingest(context.Background(), paths) })
}

// tableOutput lets a table be written without waiting for the disk.
type tableOutput struct{ file vfs.File }

func (f tableOutput) Write(p []byte) error {
	_, err := f.file.Write(p)
	return err
}

func (tableOutput) Finish() error { return nil }

func (tableOutput) Abort() {}
