package segment

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// groupBytes returns how many bytes rows may take before they make a row group, when
// so many writers share a load's memory. Each has two buffers.
func (s *Store) groupBytes(writers int) int {
	const least, most = 64 << 10, 32 << 20
	return min(max(int(s.Limits.LoadBytes)/max(2*writers, 8), least), most)
}

// writtenGroup is a new row group, with what is needed to join it to its neighbours.
type writtenGroup struct {
	group *RowGroup
	piece int
	// bounds has the keys of the first and last rows.
	bounds *column.Batch
}

// groupWriter cuts one goroutine's rows into row groups and stores them.
type groupWriter struct {
	set   *GroupSet
	shape *shape
	// counters has one for each column, or is nil if the values were counted before.
	counters []chunk.Counter
	// tracker is set if the shape is tracked.
	tracker  *rowset.Tracker
	maxBytes int
	piece    int
	written  []writtenGroup

	buffer, spare *column.Batch
	window        *column.Batch
	keys          column.Batch
	encoder       chunk.Encoder
	encoded       []byte
	neighbours    neighbours
}

func newGroupWriter(set *GroupSet, s *shape, writers int) *groupWriter {
	return &groupWriter{
		set: set, shape: s, maxBytes: set.store.groupBytes(writers),
		buffer: column.NewBatch(s.workTypes), spare: column.NewBatch(s.workTypes), window: column.NewBatch(s.workTypes),
	}
}

// add takes rows of the shape's workTypes.
func (w *groupWriter) add(rows *column.Batch) error {
	return w.inParts(rows, func(part *column.Batch) error {
		w.buffer.Append(part)
		if w.full() {
			return w.cut()
		}
		return nil
	})
}

// full waits for a quarter more than a group's rows, so that no small group is left over.
func (w *groupWriter) full() bool {
	most := w.set.store.Limits.ChunkRows
	return w.buffer.Rows > most+most/4 || w.buffer.Size() >= w.maxBytes
}

// cut writes the buffer's first rows, until it is not full.
func (w *groupWriter) cut() error {
	for w.full() {
		rows := min(w.buffer.Rows, w.set.store.Limits.ChunkRows)
		if err := w.write(0, rows); err != nil {
			return err
		}
		w.window.View(w.buffer, rows, w.buffer.Rows)
		w.spare.Clear()
		w.spare.Append(w.window)
		w.buffer, w.spare = w.spare, w.buffer
	}
	return nil
}

// flush writes all the buffer's rows, in even groups.
func (w *groupWriter) flush() error {
	rows, most := w.buffer.Rows, w.set.store.Limits.ChunkRows
	groups := (rows + most - 1) / most
	for i := range groups {
		if err := w.write(i*rows/groups, (i+1)*rows/groups); err != nil {
			return err
		}
	}
	w.buffer.Clear()
	return nil
}

func (w *groupWriter) write(from, to int) error {
	s, rows := w.shape, w.window
	rows.View(w.buffer, from, to)
	keys := s.keysOf(rows, &w.keys)
	if s.table != nil {
		if row := w.neighbours.firstEqual(keys); row >= 0 {
			return s.duplicateError(keys, row)
		}
	}
	record, values := w.encode(rows)
	if s.bucketed() {
		record.Buckets = bucketRuns(rows.Columns[len(s.types)].Words)
	}
	g := newRowGroup(w.set.store, s.types, record)
	bounds := column.NewBatch(s.keyTypes)
	bounds.AppendRows(keys, []int32{0, int32(rows.Rows - 1)})
	w.written = append(w.written, writtenGroup{g, w.piece, bounds})
	err := w.set.put(g, values)
	if err == nil && s.tracked {
		w.tracker.Record(g.record.ID, rows.Columns[len(rows.Columns)-1].Words)
	}
	return err
}

func (w *groupWriter) encode(rows *column.Batch) (groupRecord, [][]byte) {
	columns := rows.Columns[:len(w.shape.types)]
	record := groupRecord{Rows: rows.Rows, Columns: make([]chunk.Summary, len(columns))}
	encoded, ends := w.encoded[:0], make([]int, 0, len(columns)+1)
	for i, v := range columns {
		var counter *chunk.Counter
		if w.counters != nil {
			counter = &w.counters[i]
		}
		encoded, record.Columns[i] = w.encoder.Encode(encoded, v, counter)
		ends = append(ends, len(encoded))
	}
	if n := rows.Rows / sampleRate; n >= minStoredSample && len(columns) > 0 {
		encoded = encodeSample(encoded, &w.encoder, columns, draw[int32](rows.Rows, n, uint64(len(encoded))))
		record.SampleRows, ends = n, append(ends, len(encoded))
	}
	w.encoded, record.Bytes = encoded, len(encoded)
	values, start := make([][]byte, len(ends)), 0
	for i, end := range ends {
		values[i], start = encoded[start:end], end
	}
	return record, values
}

// bucketRuns returns nil if the buckets do not ascend, which breaks a claimed layout.
func bucketRuns(buckets []int64) (runs []bucketRun) {
	for i, bucket := range buckets {
		if i+1 == len(buckets) || buckets[i+1] > bucket {
			runs = append(runs, bucketRun{int(bucket), i + 1})
		} else if buckets[i+1] < bucket {
			return nil
		}
	}
	return runs
}

// inParts calls f with rows, in parts that each fit a row group or are one row.
func (w *groupWriter) inParts(rows *column.Batch, f func(*column.Batch) error) error {
	if rows.Rows <= 1 || rows.Rows <= w.set.store.Limits.ChunkRows && spanBytes(rows) <= w.maxBytes {
		return f(rows)
	}
	half := column.NewUntypedBatch(len(rows.Columns))
	half.View(rows, 0, rows.Rows/2)
	if err := w.inParts(half, f); err != nil {
		return err
	}
	half.View(rows, rows.Rows/2, rows.Rows)
	return w.inParts(half, f)
}

// spanBytes returns how many bytes the rows' spans take once each has its own.
func spanBytes(rows *column.Batch) (total int) {
	for _, v := range rows.Columns {
		switch {
		case v.Dict != nil && v.Dict.Spans:
			for _, code := range v.Words {
				total += column.SpanLength(v.Dict.Words[code])
			}
		case v.Dict == nil && v.Spans:
			for _, span := range v.Words {
				total += column.SpanLength(span)
			}
		}
	}
	return total
}
