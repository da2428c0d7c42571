package backup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strconv"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/internal/durable"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/secret"
	"github.com/tutti-sql/tutti/storage/segment"
)

var errDamagedArchive = sqlerr.New(sqlerr.DataCorrupted, "the backup is damaged or incomplete")

type archiveReader struct {
	in  *bufio.Reader
	sum uint32
	// sealed says that a password has been seen which needs the data folder's key.
	sealed bool
}

// read trusts no length: memory grows only as bytes arrive.
func (r *archiveReader) read(n uint32) ([]byte, error) {
	const trusted = 1 << 20
	buffer := bytes.NewBuffer(make([]byte, 0, min(n, trusted)+bytes.MinRead))
	if _, err := io.CopyN(buffer, r.in, int64(n)); errors.Is(err, io.EOF) {
		return nil, errDamagedArchive
	} else if err != nil {
		return nil, err
	}
	r.sum = crc32.Update(r.sum, archiveChecksum, buffer.Bytes())
	return buffer.Bytes(), nil
}

func (r *archiveReader) next() (e entry, err error) {
	lengths, err := r.read(8)
	if err != nil {
		return e, err
	}
	if e.key, err = r.read(binary.BigEndian.Uint32(lengths)); err != nil {
		return e, err
	}
	if e.value, err = r.read(binary.BigEndian.Uint32(lengths[4:])); err != nil {
		return e, err
	}
	want := r.sum
	sum, err := r.read(4)
	if err == nil && (binary.BigEndian.Uint32(sum) != want || len(e.key) == 0) {
		err = errDamagedArchive
	}
	return e, err
}

func (r *archiveReader) checkHeader() error {
	if start, _ := r.in.Peek(8 + len(archiveKey)); !bytes.HasSuffix(start, []byte(archiveKey)) {
		return sqlerr.New(sqlerr.DataCorrupted, "the file is not a Tutti backup")
	}
	header, err := r.next()
	if err != nil {
		return err
	}
	if version, err := strconv.Atoi(string(header.value)); err != nil || version > datadir.FormatVersion {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			"the backup has format version %s, but this Tutti reads only up to version %d", header.value,
			datadir.FormatVersion)
	}
	return nil
}

// Restore makes a data folder, which must be new or empty, from an archive. All the
// chunks go in that folder. After an error it leaves the folder empty. It warns if there
// are encrypted passwords, as their key is not in the archive.
func Restore(ctx context.Context, files vfs.FS, archive io.Reader, dir string) (err error) {
	r := &archiveReader{in: bufio.NewReader(archive)}
	if err := r.checkHeader(); err != nil {
		return err
	}
	if names, err := files.List(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return disk.Error(err)
	} else if len(names) > 0 {
		return sqlerr.New(sqlerr.ObjectInUse, `data folder "%s" is not empty`, dir)
	}
	lock, err := datadir.Lock(files, dir)
	if err != nil {
		return disk.Error(err)
	}
	if err = errors.Join(r.restore(ctx, files, dir), lock.Close()); err != nil {
		names, _ := files.List(dir) // without them there is nothing more to do
		for _, name := range names {
			err = errors.Join(err, files.RemoveAll(files.PathJoin(dir, name)))
		}
	} else if r.sealed {
		slog.Warn(
			"user mappings have encrypted passwords: copy the original data folder's key to the new one, "+
				"or set them again",
			"key", files.PathJoin(dir, secret.KeyFile))
	}
	return disk.Error(err)
}

func (r *archiveReader) restore(ctx context.Context, files vfs.FS, dir string) (err error) {
	defer sqlerr.Recover(&err)
	if err := datadir.MarkRestoring(files, dir); err != nil {
		return err
	}
	e, err := r.next()
	for err == nil && string(e.key) == folderKey && filepath.IsLocal(string(e.value)) {
		folder, name := files.PathJoin(dir, string(e.value)), datadir.NewStoreName()
		e, err = r.restoreStore(ctx, files, files.PathJoin(folder, datadir.StoreFolder), name)
		if err == nil {
			// It counts the one synced write of restoreStore.
			err = durable.WriteFile(files, datadir.ControlPath(files, dir, folder),
				datadir.Control{Acknowledged: 1, Store: name}.Encode())
		}
		if err == nil && folder != files.PathJoin(dir) {
			err = datadir.WriteFormat(files, folder)
		}
	}
	switch {
	case err != nil:
		return err
	case string(e.key) != endKey:
		return errDamagedArchive
	}
	return datadir.WriteFormat(files, dir)
}

// restoreStore returns the entry that follows the store's.
func (r *archiveReader) restoreStore(ctx context.Context, files vfs.FS, dir, name string) (e entry, err error) {
	d, err := disk.Open(files, 0, dir, false)
	if err != nil {
		return e, err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	d.CountWrites(0)
	for e, err = r.next(); err == nil && e.key[0] >= keys.IngestedPrefix; {
		if err = context.Cause(ctx); err != nil {
			return e, err
		}
		if e.key[0] == keys.IngestedPrefix {
			e, err = r.restoreGroup(d, e)
		} else if err = restoreRecord(d, e, name); err == nil {
			r.sealed = r.sealed || e.key[0] == keys.DefinitionPrefix && record.HoldsSealed(e.value)
			e, err = r.next()
		}
	}
	if err == nil {
		err = d.Sync()
	}
	return e, err
}

// restoreGroup ingests the group whose first value is e, and returns the entry after its last.
func (r *archiveReader) restoreGroup(d *disk.Disk, e entry) (_ entry, err error) {
	id := binary.BigEndian.Uint64(e.key[1:])
	var values [][]byte
	for bytes.Equal(e.key, keys.Group(keys.IngestedPrefix, id, len(values))) {
		values = append(values, e.value)
		if e, err = r.next(); err != nil {
			return e, err
		}
	}
	if len(values) == 0 {
		return e, errDamagedArchive
	}
	f, err := d.Stage(id, values)
	if err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if err == nil {
		err = d.Ingest(id)
	}
	return e, err
}

// restoreRecord stores an entry as it must be in a store of a new name, without resource disks or a
// bucket. The records keep their format, so the first start migrates those of an older one.
func restoreRecord(d *disk.Disk, e entry, name string) (err error) {
	switch {
	case bytes.Equal(e.key, keys.Root):
		var root datadir.Root
		if err = json.Unmarshal(e.value, &root); err != nil {
			return errDamagedArchive
		}
		e.value, err = json.Marshal(datadir.Root{Name: name, Format: root.Format, Keyless: true})
	case e.key[0] == keys.SegmentPrefix:
		if e.value, err = segment.Relocate(e.value); err != nil {
			return errDamagedArchive
		}
	}
	if err != nil {
		return err
	}
	return d.Write(func(b *disk.Batch) { b.Set(e.key, e.value) })
}
