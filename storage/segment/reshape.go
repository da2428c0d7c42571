package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// filled is the source of a column that was added after its row group was written.
const filled = -1

// storedColumns says where the columns of a row group are, when they are no
// longer those that it was written with.
type storedColumns struct {
	// Width is the number of stored chunks.
	Width int
	// Sources has the number of each column's chunk, or filled.
	Sources []int
	// Fills has, for each column that is filled, a chunk of the one value.
	Fills [][]byte
}

func (g *RowGroup) storedWidth() int {
	if g.record.Stored == nil {
		return len(g.types)
	}
	return g.record.Stored.Width
}

func (g *RowGroup) source(col int) int {
	if g.record.Stored == nil {
		return col
	}
	return g.record.Stored.Sources[col]
}

// fill returns rows of a column that is filled.
func (g *RowGroup) fill(col, rows int) (*chunk.Chunk, error) {
	one, err := decodeChunk(g.types[col], g.record.Stored.Fills[col], 1)
	if err != nil {
		return nil, err
	}
	stored, _ := encodeConstant(g.types[col], one.Value(0), rows, nil)
	return chunk.Decode(g.types[col], stored)
}

func encodeConstant(t column.Type, value column.Value, rows int, distinct *chunk.Counter) ([]byte, chunk.Summary) {
	var v column.Vector
	v.Fill(t, value, rows)
	return new(chunk.Encoder).Encode(nil, &v, distinct)
}

// reshaping maps a table's old columns to its new ones.
type reshaping struct {
	next *DataSet
	// kept lists the old columns that stay. Those that follow them are new, and have values.
	kept   []int
	values []column.Value
	// summaries remembers those of the new columns, by the size of the row group.
	summaries map[int][]chunk.Summary
	fills     [][]byte
	sketches  []chunk.Sketch
}

// Reshaped returns the same stored rows under a definition with other columns: the kept ones,
// followed by one for each of the values, which all rows then have.
func (d *DataSet) Reshaped(definition *catalog.Table, kept []int, values []column.Value) *DataSet {
	r := reshaping{
		next: NewDataSet(d.store, definition), kept: kept, values: values, summaries: map[int][]chunk.Summary{},
	}
	for i, value := range values {
		var distinct chunk.Counter
		stored, _ := encodeConstant(r.next.rows.types[len(kept)+i], value, 1, &distinct)
		r.fills, r.sketches = append(r.fills, stored), append(r.sketches, distinct.Sketch())
	}
	var layers []*layer
	for _, l := range d.layers {
		layers = append(layers, r.next.newLayer(layers, r.segment(l.segment), l.follows))
	}
	return r.next.with(layers, d.deleted)
}

func (r *reshaping) segment(old *Segment) *Segment {
	var groups []*RowGroup
	for _, g := range old.groups {
		groups = append(groups, r.group(g))
	}
	var sketches []chunk.Sketch
	for _, col := range r.kept {
		sketches = append(sketches, old.totals.columns[col].sketch)
	}
	layout, ok := old.layout.Renumbered(r.kept)
	if !ok {
		layout = catalog.Layout{}
	}
	return newSegment(groups, old.index, layout, append(sketches, r.sketches...))
}

func (r *reshaping) group(old *RowGroup) *RowGroup {
	record := old.record
	stored := &storedColumns{Width: old.storedWidth(), Fills: make([][]byte, len(r.kept))}
	record.Columns, record.Stored = nil, stored
	for i, col := range r.kept {
		record.Columns, stored.Sources = append(record.Columns, old.record.Columns[col]),
			append(stored.Sources, old.source(col))
		if old.source(col) == filled {
			stored.Fills[i] = old.record.Stored.Fills[col]
		}
	}
	if r.summaries[old.Rows()] == nil {
		for i, value := range r.values {
			_, summary := encodeConstant(r.next.rows.types[len(r.kept)+i], value, old.Rows(), nil)
			r.summaries[old.Rows()] = append(r.summaries[old.Rows()], summary)
		}
	}
	record.Columns = append(record.Columns, r.summaries[old.Rows()]...)
	stored.Sources, stored.Fills = append(stored.Sources, slices.Repeat([]int{filled}, len(r.values))...),
		append(stored.Fills, r.fills...)
	return newRowGroup(old.store, r.next.rows.types, record)
}
