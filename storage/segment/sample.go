package segment

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
)

const (
	sampleRows = 2048
	// sampleBytes bounds the sample of a table whose rows are wide.
	sampleBytes = 8 << 20
	// A row group stores one row in sampleRate again, as one small value, if that
	// makes minStoredSample rows. The sample of a large table is drawn from those.
	sampleRate      = 64
	minStoredSample = 32
)

// draw chooses n of the rows, ascending: one at random from each of n even stretches.
func draw[T int | int32](rows, n int, seed uint64) []T {
	random := rand.New(rand.NewPCG(uint64(rows), seed))
	chosen := make([]T, n)
	for i := range chosen {
		from, to := i*rows/n, (i+1)*rows/n
		chosen[i] = T(from + random.IntN(to-from))
	}
	return chosen
}

// Sample returns up to 2,048 rows, drawn uniformly, in stored order. The same load
// gives the same sample. The batch has a place for every column, but may lack those that are not
// asked for. It is shared and must not be changed.
func (d *DataSet) Sample(positions []int) (*column.Batch, error) {
	d.lazyMu.Lock()
	defer d.lazyMu.Unlock()
	var missing *column.Batch
	for _, col := range positions {
		if col != catalog.RowID && (d.sample == nil || d.sample.Columns[col] == nil) {
			missing = cmp.Or(missing, &column.Batch{Columns: make([]*column.Vector, len(d.rows.types))})
			missing.Columns[col] = column.NewVector(d.rows.types[col])
		}
	}
	if missing == nil {
		return cmp.Or(d.sample, new(column.Batch)), nil
	}
	if err := d.drawSample(missing); err != nil {
		return nil, err
	}
	if err := recode(missing); err != nil {
		return nil, err
	}
	for col := 0; d.sample != nil && col < len(missing.Columns); col++ {
		missing.Columns[col] = cmp.Or(missing.Columns[col], d.sample.Columns[col])
	}
	d.sample = missing
	return d.sample, nil
}

// drawSample fills the columns that sample has.
func (d *DataSet) drawSample(sample *column.Batch) error {
	contents, width := &d.table.Contents, 1.0
	for _, stats := range contents.Stats {
		width += stats.Width
	}
	rows := int(contents.Rows)
	chosen := draw[int](rows, min(rows, sampleRows, int(sampleBytes/width)+1), 0)
	start := 0
	for _, e := range d.withLayers(d.layers).all() { // whole groups, even after Ordered
		end := start + e.To - e.deleted.Count()
		var local []int32
		for ; len(chosen) > 0 && chosen[0] < end; chosen = chosen[1:] {
			local = append(local, int32(chosen[0]-start))
		}
		if len(local) > 0 {
			if err := e.appendSample(sample, local, uint64(start)); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}

// appendSample appends rows of a whole group, given by their ranks among those that are
// not deleted. If few are deleted, it may take as many from the stored sample instead.
func (e *Extent) appendSample(sample *column.Batch, rows []int32, seed uint64) error {
	g := e.Group
	source := g.Chunk
	if len(rows) <= g.record.SampleRows && float64(e.deleted.Count()) <= TolerableDeleted*float64(g.Rows()) {
		chunks, err := g.storedSample(sample.Columns)
		if err != nil {
			return err
		}
		rows = draw[int32](g.record.SampleRows, len(rows), seed)
		source = func(col int) (*chunk.Chunk, error) { return chunks[col], nil }
	} else if e.HasDeleted() {
		live := e.deleted.AppendOthers(nil, 0, g.Rows())
		for i, rank := range rows {
			rows[i] = live[rank]
		}
	}
	var values column.Vector
	for col, v := range sample.Columns {
		if v == nil {
			continue
		}
		c, err := source(col)
		if err != nil {
			return err
		}
		c.ReadRows(0, rows, &values)
		v.Append(&values)
	}
	sample.Rows += len(rows)
	return nil
}

// encodeSample appends the stored form of a sample: each column's length and chunk.
func encodeSample(dst []byte, e *chunk.Encoder, columns []*column.Vector, rows []int32) []byte {
	var values column.Vector
	for _, v := range columns {
		values.Gather(v, rows)
		start := len(dst) + 4
		dst, _ = e.Encode(append(dst, 0, 0, 0, 0), &values, nil)
		binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// splitSample returns the chunks that encodeSample joined.
func splitSample(stored []byte, columns int) ([][]byte, error) {
	chunks := make([][]byte, columns)
	for i := range chunks {
		if len(stored) < 4 || int(binary.LittleEndian.Uint32(stored)) > len(stored)-4 {
			return nil, chunk.ErrDamaged
		}
		end := 4 + int(binary.LittleEndian.Uint32(stored))
		chunks[i], stored = stored[4:end], stored[end:]
	}
	if len(stored) > 0 {
		return nil, chunk.ErrDamaged
	}
	return chunks, nil
}

// storedSample decodes the columns for which wanted has a vector.
func (g *RowGroup) storedSample(wanted []*column.Vector) ([]*chunk.Chunk, error) {
	chunks := make([]*chunk.Chunk, len(g.types))
	return chunks, g.read(g.storedWidth(), func(stored []byte) error {
		values, err := splitSample(stored, g.storedWidth())
		for col := 0; col < len(chunks) && err == nil; col++ {
			if wanted[col] == nil {
				continue
			}
			if value := g.source(col); value == filled {
				chunks[col], err = g.fill(col, g.record.SampleRows)
			} else {
				chunks[col], err = decodeChunk(g.types[col], values[value], g.record.SampleRows)
			}
		}
		return err
	})
}

// recode gives dictionaries to the columns whose values repeat.
func recode(sample *column.Batch) error {
	var e chunk.Encoder
	for _, v := range sample.Columns {
		if v != nil && v.Spans && sample.Rows > 0 {
			stored, _ := e.Encode(nil, v, nil)
			c, err := chunk.Decode(v.Type, stored)
			if err != nil {
				return err
			}
			*v = column.Vector{}
			c.Read(0, sample.Rows, v)
		}
	}
	return nil
}
