// Package backup moves whole stores through an archive file.
package backup

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

// An archive is a list of entries, each the lengths of a key and a value, those two,
// and a checksum of all before it in the archive. The first has archiveKey and the format
// version. Each store is then a folderKey, followed by its keys as Pebble has them.
// An entry with endKey comes last.
const (
	archiveKey = "TUTTI BACKUP"
	folderKey  = "FOLDER"
	endKey     = "END"
)

type entry struct{ key, value []byte }

// Backup is a store as it was after one commit. Writing goes on meanwhile.
type Backup struct {
	records []entry
	groups  []*segment.RowGroup
	release func()
}

// Begin returns a database as it is now. It must be closed.
func Begin(m *txn.Manager) (*Backup, error) {
	b := new(Backup)
	var err error
	b.groups, b.release, err = m.Checkpoint(func(key, value []byte) {
		// The change log names row groups that the backup lacks.
		if !bytes.Equal(key, keys.WriteCount) && !keys.InChangeLog(key) {
			b.records = append(b.records, entry{slices.Clone(key), slices.Clone(value)})
		}
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Close lets the store delete the row groups that only the backup needs.
func (b *Backup) Close() { b.release() }

// WriteArchive writes backups, by the folder inside the data folder that each belongs in.
func WriteArchive(ctx context.Context, out io.Writer, backups map[string]*Backup) error {
	w := &archiveWriter{out: out}
	w.put([]byte(archiveKey), []byte(strconv.Itoa(datadir.FormatVersion)))
	for _, folder := range slices.Sorted(maps.Keys(backups)) {
		w.put([]byte(folderKey), []byte(folder))
		if err := backups[folder].write(ctx, w); err != nil {
			return err
		}
	}
	w.put([]byte(endKey), nil)
	return w.err
}

func (b *Backup) write(ctx context.Context, w *archiveWriter) error {
	for _, g := range b.groups {
		err := g.EachValue(func(key, value []byte) error {
			w.put(key, value)
			return errors.Join(context.Cause(ctx), w.err)
		})
		if err != nil {
			return err
		}
	}
	for _, r := range b.records {
		w.put(r.key, r.value)
	}
	return w.err
}

// archiveWriter keeps its first error.
type archiveWriter struct {
	out io.Writer
	sum uint32
	err error
}

func (w *archiveWriter) put(key, value []byte) {
	w.write(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(key))), uint32(len(value))))
	w.write(key)
	w.write(value)
	w.write(binary.BigEndian.AppendUint32(nil, w.sum))
}

func (w *archiveWriter) write(p []byte) {
	if w.err == nil {
		w.sum = crc32.Update(w.sum, archiveChecksum, p)
		_, w.err = w.out.Write(p)
	}
}

var archiveChecksum = crc32.MakeTable(crc32.Castagnoli)
