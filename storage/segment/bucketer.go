package segment

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// bucketer gives batches their bucket column.
type bucketer struct {
	rows    column.Batch
	buckets column.Vector
	keys    []*column.Vector
	hasher  column.Hasher
	hashes  []uint64
}

// extend returns rows in the shape's workTypes, valid until the next call.
func (b *bucketer) extend(s *shape, rows *column.Batch) *column.Batch {
	if !s.bucketed() {
		return rows
	}
	b.keys = b.keys[:0]
	for _, col := range s.layout.Keys {
		b.keys = append(b.keys, rows.Columns[col])
	}
	if s.layout.Method == catalog.Hash {
		b.hash(rows.Rows, s.layout.Buckets)
	} else {
		b.modulus(b.keys[0], s.layout.Buckets)
	}
	b.rows.Widen(rows, &b.buckets)
	return &b.rows
}

func (b *bucketer) hash(rows, buckets int) {
	b.buckets.Reset(column.Int8.Type(), rows)
	b.hashes = column.Resize(b.hashes, rows)
	b.hasher.Hash(b.keys, b.hashes)
	for i, hash := range b.hashes {
		b.buckets.Words[i] = int64(column.Bucket(hash, buckets))
	}
}

func (b *bucketer) modulus(key *column.Vector, buckets int) {
	b.buckets.Reset(column.Int8.Type(), 0)
	b.buckets.Append(key)
	for i, word := range b.buckets.Words {
		if key.IsNull(i) {
			word = 0
		}
		b.buckets.Words[i] = int64(column.Modulus(word, buckets))
	}
	b.buckets.Nulls = nil
}
