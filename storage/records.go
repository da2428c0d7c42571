package storage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/storage/keys"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// A store keeps these records as JSON, beside those of package record.

// rootRecord is written at start-up.
type rootRecord struct {
	// Name keeps apart the stores that share a resource disk.
	Name string
	// Disks has the path of each resource disk that was ever listed, from disk 1 on.
	Disks []string
	// Starts has, for each disk, the tokens that its control record may hold if no other copy
	// of the store has used it. Tokens are those for the bucket.
	Starts map[int][]string `json:",omitzero"`
	Tokens []string         `json:",omitzero"`
	// Format is that of the records. It is 0 for format 1.
	Format int `json:",omitzero"`
	// Purge says that Pebble's files may still hold records from before a migration.
	Purge bool `json:",omitzero"`
	// Keyless says that some passwords may lack their key, as after a restore.
	Keyless bool `json:",omitzero"`
	// Lost lists the row groups that were missing when the store was salvaged.
	Lost []uint64 `json:",omitzero"`
}

type segmentRecord struct {
	Groups  []groupRecord
	Index   []groupRecord `json:",omitzero"`
	Layout  catalog.Layout
	Follows bool
	// Sketches are little-endian words.
	Sketches [][]byte
}

type groupRecord struct {
	ID   uint64
	Disk int `json:",omitzero"`
	// Ingested says that the group is a file of its own.
	Ingested bool `json:",omitzero"`
	// Object is set if the group lies in the bucket, and not on a disk.
	Object  *object `json:",omitzero"`
	Rows    int
	Bytes   int
	Columns []chunk.Summary
	// SampleRows is the size of the sample that is stored after the chunks.
	SampleRows int         `json:",omitzero"`
	Buckets    []bucketRun `json:",omitzero"`
	// Stored is set if the table has gained or lost columns since the group was written.
	Stored *storedColumns `json:",omitzero"`
}

// bucketRun says that a row group's rows from the end of the run before, up to
// End, are in one bucket.
type bucketRun struct{ Bucket, End int }

func recordOf(l *layer) segmentRecord {
	r := segmentRecord{Layout: l.segment.layout, Follows: l.follows}
	for _, g := range l.segment.groups {
		r.Groups = append(r.Groups, g.record)
	}
	for _, g := range l.segment.index {
		r.Index = append(r.Index, g.record)
	}
	for _, c := range l.segment.totals.columns {
		words := make([]byte, 0, 8*len(c.sketch))
		for _, hash := range c.sketch {
			words = binary.LittleEndian.AppendUint64(words, hash)
		}
		r.Sketches = append(r.Sketches, words)
	}
	return r
}

func (r *segmentRecord) sketches() []chunk.Sketch {
	sketches := make([]chunk.Sketch, len(r.Sketches))
	for i, words := range r.Sketches {
		for ; len(words) >= 8; words = words[8:] {
			sketches[i] = append(sketches[i], binary.LittleEndian.Uint64(words))
		}
	}
	return sketches
}

// recordBatch writes records and keeps the errors.
type recordBatch struct {
	batch *pebble.Batch
	err   error
}

func (b *recordBatch) set(key []byte, record any) {
	value, err := json.Marshal(record)
	b.err = errors.Join(b.err, err, b.batch.Set(key, value, nil))
}

// setEncoded deletes the record if value is nil.
func (b *recordBatch) setEncoded(key, value []byte) {
	if value == nil {
		b.delete(key)
	} else {
		b.err = errors.Join(b.err, b.batch.Set(key, value, nil))
	}
}

func (b *recordBatch) delete(key []byte) { b.err = errors.Join(b.err, b.batch.Delete(key, nil)) }

// writeRecords stores, atomically and durably, what fill writes.
func (s *Store) writeRecords(fill func(*recordBatch)) error {
	synced, err := s.startRecords(fill)
	if err != nil {
		return err
	}
	return synced()
}

// startRecords is writeRecords, but leaves waiting for the disk to the caller.
func (s *Store) startRecords(fill func(*recordBatch)) (synced func() error, err error) {
	return s.disks[0].start(func(batch *pebble.Batch) error {
		b := recordBatch{batch: batch}
		fill(&b)
		b.set(keys.LastID, s.lastID.Load())
		return b.err
	})
}

// A group's deleted rows are a list of entries, to which each commit appends: the
// number of a word of the bitmap, and bits of that word.
const deletedEntryBytes = 2 + 8

// setDeleted writes the difference between two versions of a table's deleted rows.
func (b *recordBatch) setDeleted(table catalog.ID, old, next rowSet) {
	key := func(group uint64) []byte { return keys.Deleted(table, group) }
	for group := range old {
		if _, ok := next[group]; !ok {
			b.delete(key(group))
		}
	}
	for group, is := range next {
		was := old[group]
		if is.count == was.count { // rows never come back
			continue
		}
		var entries []byte
		for i, word := range is.words {
			if word &^= was.word(i); word != 0 {
				entries = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint16(entries, uint16(i)), word)
			}
		}
		// Pebble's own merge operator concatenates.
		b.err = errors.Join(b.err, b.batch.Merge(key(group), entries, nil))
	}
}

func deletedRows(entries []byte) (rows bitmap) {
	for entry := range slices.Chunk(entries, deletedEntryBytes) {
		rows.addWord(int(binary.LittleEndian.Uint16(entry)), binary.LittleEndian.Uint64(entry[2:]))
	}
	return rows
}
