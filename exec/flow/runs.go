package flow

import (
	"bytes"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Runs finds the runs of equal keys in a stream of batches. Null equals null.
type Runs struct {
	previous []column.Value // the keys of the last row seen; nil at the start
	scratch  column.Vector
	changed  []bool
	starts   []int32
}

// Reset makes the next row start a run.
func (r *Runs) Reset() { r.previous = nil }

// Starts returns the rows at which a run starts, valid until the next call. Row 0
// is among them unless it continues the last batch's run.
func (r *Runs) Starts(keys *column.Batch) []int32 {
	fresh := r.previous == nil
	if fresh {
		r.previous = make([]column.Value, len(keys.Columns))
	}
	r.changed = column.Resize(r.changed, keys.Rows)
	clear(r.changed)
	for k, v := range keys.Columns {
		key := column.Key(v, &r.scratch)
		fresh = fresh || !sameKey(key, 0, r.previous[k])
		r.previous[k] = key.Value(keys.Rows - 1)
		if len(keys.Columns) == 1 && !key.Spans && key.Nulls == nil {
			return r.wordStarts(key.Words, fresh)
		}
		markChanges(r.changed, key)
	}
	r.changed[0] = fresh
	r.starts = RowsWhere(r.starts, r.changed, true)
	return r.starts
}

func (r *Runs) wordStarts(words []int64, fresh bool) []int32 {
	starts := column.Resize(r.starts, len(words)+1)
	starts[0] = 0
	n, last := int(simd.Bit(fresh)), words[0]
	for i, w := range words {
		if i > 0 {
			starts[n] = int32(i)
		}
		n += int(simd.Bit(w != last))
		last = w
	}
	r.starts = starts[:n]
	return r.starts
}

func sameKey(key *column.Vector, row int, v column.Value) bool {
	switch {
	case v.Null || key.IsNull(row):
		return v.Null == key.IsNull(row)
	case key.Spans:
		return key.Text(row) == v.Bytes
	}
	return key.Words[row] == v.Word
}

// markChanges sets the flag of each row whose key differs from that of the row before.
func markChanges(changed []bool, key *column.Vector) {
	words, nulls := key.Words[:len(changed)], key.Nulls
	for i := 1; i < len(words); i++ {
		if nulls != nil && (nulls[i] || nulls[i-1]) {
			changed[i] = changed[i] || nulls[i] != nulls[i-1]
		} else if words[i] != words[i-1] && (!key.Spans || !bytes.Equal(key.Bytes(i), key.Bytes(i-1))) {
			changed[i] = true
		}
	}
}
