package storage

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

	"github.com/tutti-sql/tutti/storage/keys"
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

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type entry struct{ key, value []byte }

// Backup is a store as it was after one commit. Writing goes on meanwhile.
type Backup struct {
	records []entry
	groups  []*RowGroup
	txn     *Txn
}

// BeginBackup returns the store as it is now. It must be closed.
func (s *Store) BeginBackup() (*Backup, error) {
	b := &Backup{txn: s.Begin()}
	s.commitMu.Lock()
	head := s.head
	err := s.disks[0].scan(keys.Root, nil, func(key, value []byte) (bool, error) {
		if !bytes.Equal(key, keys.WriteCount) {
			b.records = append(b.records, entry{slices.Clone(key), slices.Clone(value)})
		}
		return true, nil
	})
	s.commitMu.Unlock()
	if err == nil {
		err = s.disks[0].sync() // no backup may have a commit that the store could yet lose
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	for _, d := range head.tables.All() {
		b.groups = append(b.groups, groupsIn(d.layers)...)
	}
	return b, nil
}

// Close lets the store delete the row groups that only the backup needs.
func (b *Backup) Close() { b.txn.Rollback() }

// WriteArchive writes backups, by the folder inside the data folder that each belongs in.
func WriteArchive(ctx context.Context, out io.Writer, backups map[string]*Backup) error {
	w := &archiveWriter{out: out}
	w.put([]byte(archiveKey), []byte(strconv.Itoa(FormatVersion)))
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
	var value []byte
	for _, g := range b.groups {
		for i := range g.valueCount() {
			// The value is copied, so that a slow reader does not hold the disk open.
			err := g.read(i, func(stored []byte) error {
				value = append(value[:0], stored...)
				return g.checkValue(i, stored)
			})
			if err = errors.Join(err, context.Cause(ctx), w.err); err != nil {
				return err
			}
			w.put(g.key(i), value)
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
		w.sum = crc32.Update(w.sum, castagnoli, p)
		_, w.err = w.out.Write(p)
	}
}
