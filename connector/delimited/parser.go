package delimited

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// parser turns blocks into batches: it splits a batch's records, and then converts
// the fields a column at a time.
type parser struct {
	splitter
	table, file string
	columns     []catalog.Column
	// texts has each column's values before conversion, which batch may point into.
	texts []column.Vector
	batch *column.Batch

	// The rest is set if bad records are passed over.
	counter *connector.RejectCounter
	filter  *connector.RejectFilter
	faults  []connector.BadRecord
	// lines is how many line breaks the block has before the position counted.
	lines, counted int
}

func newParser(im *Importer) *parser {
	types := make([]column.Type, len(im.columns))
	for i, c := range im.columns {
		types[i] = c.Type
	}
	p := &parser{
		splitter: splitter{format: &im.format, width: len(types)},
		table:    im.table, file: im.file, columns: im.columns,
		texts: make([]column.Vector, len(types)), batch: column.NewBatch(types),
	}
	if im.counter != nil {
		p.counter, p.filter = im.counter, connector.NewRejectFilter(types, im.counter)
	}
	return p
}

// parse lends the block's rows to yield for as long as that returns true. Its error
// describes the block's first bad record.
func (p *parser) parse(b block, batchRows int, yield func(*column.Batch) bool) error {
	p.reset(b)
	p.lines, p.counted = 0, 0
	if b.piece == 0 && p.format.Header != NoHeader {
		if bad := p.readHeader(); bad != nil {
			return p.describe(bad)
		}
	}
	for p.position < len(p.data) {
		rows, bad := p.next(batchRows)
		if bad != nil {
			return p.describe(bad)
		}
		if rows.Rows > 0 && !yield(rows) {
			break
		}
	}
	return nil
}

func (p *parser) next(batchRows int) (*column.Batch, *fault) {
	if p.counter != nil {
		return p.readRejecting(batchRows)
	}
	return p.batch, p.readBatch(batchRows)
}

func (p *parser) readHeader() *fault {
	rows, bad := p.split(1)
	if rows == 0 && bad == nil { // an empty input counts as an empty line
		p.starts, bad = append(p.starts, 0), &malformed{fields: 1}
		clear(p.fields)
	}
	switch err := column.CheckUTF8(string(p.record(0))); {
	case err != nil:
		return &fault{err: sqlerr.From(err)}
	case bad != nil && bad.err != nil:
		return &fault{err: bad.err}
	case p.format.Header != MatchHeader:
		return nil
	case bad != nil && bad.fields != p.width:
		return &fault{
			fields: bad.fields, err: connector.BadFormat("wrong number of fields in header line: got %d, expected %d",
				bad.fields, p.width),
		}
	}
	return p.matchHeader()
}

func (p *parser) matchHeader() *fault {
	const mismatch = "column name mismatch in header line field %d: "
	for c, want := range p.columns {
		switch got := p.text(c, 1, false, false); {
		case got.IsNull(0):
			return &fault{
				err: connector.BadFormat(mismatch+`got null value ("%s"), expected "%s"`, c+1, p.format.Null,
					want.Name),
			}
		case got.Text(0) != want.Name:
			return &fault{
				err: connector.BadFormat(mismatch+`got "%s", expected "%s"`, c+1, shown(got.Bytes(0)), want.Name),
			}
		}
	}
	return nil
}

// readBatch fills the batch, or finds the fault that reading the records one by
// one, each from the left, would meet first.
func (p *parser) readBatch(batchRows int) *fault {
	rows, bad := p.split(batchRows)
	var first *fault
	partial := 0 // how many fields of the row after the good ones come before the fault
	if bad != nil {
		first, partial = p.malformedFault(rows, bad)
	}
	for c, target := range p.columns {
		n := rows
		if c < partial {
			n++
		}
		text := p.text(c, n, flagged(p.format.ForceNotNull, c), flagged(p.format.ForceNull, c))
		if row, err := format.ParseText(target.Type, p.format.Style, text, p.batch.Columns[c]); err != nil {
			found := &fault{row: row, column: &p.columns[c], value: text.Value(row), err: sqlerr.From(err)}
			if row == rows {
				found.fields = bad.fields
			}
			first, rows, partial = found, row, 0
		}
	}
	for c := range p.columns {
		if nulls := p.texts[c].Nulls; p.columns[c].NotNull && nulls != nil {
			if row := slices.Index(nulls[:rows], true); row >= 0 {
				first, rows = p.nullFault(row, &p.columns[c]), row
			}
		}
	}
	p.batch.Rows = rows
	return first
}

// text returns the values of a column's first n fields. They are spans of the block
// unless some must be decoded.
func (p *parser) text(c, n int, forceNotNull, forceNull bool) *column.Vector {
	v, fields := &p.texts[c], p.column(c, n)
	v.Reset(column.Text.Type(), n)
	if p.gridded {
		shortest, isQuoted := p.grid.written(v.Words, c)
		if !isQuoted {
			v.ShareData(p.data[p.starts[0]:p.position])
			if shortest <= len(p.format.Null) && !forceNotNull {
				markNulls(v, v.Words, v.Data, p.format.Null, 0)
			}
			return v
		}
		p.flags[c] = p.grid.toFields(fields, v.Words, p.starts[0])
	}
	// Null is told by how a field is written, which for CSV means without quotes.
	ignored := encoded
	if p.format.CSV {
		ignored = 0
	}
	if !forceNotNull {
		markNulls(v, fields, p.data, p.format.Null, ignored)
	}
	if p.flags[c]&encoded != 0 && needsDecoding(fields, v) {
		p.decodeFields(v, fields)
	} else {
		p.shareFields(v, fields)
	}
	if forceNull {
		for i, field := range fields {
			if field&^spanBits != 0 && v.Text(i) == p.format.Null {
				v.SetNull(i)
			}
		}
	}
	return v
}

// markNulls flags the rows of v whose field is the marker, with no flags but the ignored.
func markNulls(v *column.Vector, fields []int64, data []byte, marker string, ignored int64) {
	telling := (quoted|encoded)&^ignored | column.MaxValueBytes
	for i, field := range fields {
		if field&telling != int64(len(marker)) {
			continue
		}
		if at := column.SpanOffset(field & spanBits); string(data[at:at+len(marker)]) == marker {
			v.EnsureNulls()[i] = true
		}
	}
}

func needsDecoding(fields []int64, v *column.Vector) bool {
	for i, field := range fields {
		if field&encoded != 0 && !v.IsNull(i) {
			return true
		}
	}
	return false
}

// shareFields points v at the batch's records only, so that its size is not the block's.
func (p *parser) shareFields(v *column.Vector, fields []int64) {
	v.ShareData(p.data[p.starts[0]:p.position])
	words, origin := v.Words[:len(fields)], column.Span(p.starts[0], 0)
	for i, field := range fields {
		words[i] = field&spanBits - origin
	}
}

func (p *parser) decodeFields(v *column.Vector, fields []int64) {
	for i, field := range fields {
		written := p.data[column.SpanOffset(field&spanBits):][:column.SpanLength(field)]
		if field&encoded == 0 {
			v.SetBytes(i, written)
			continue
		}
		start := len(v.Data)
		v.Data = p.format.decode(v.Data, written)
		v.SetTail(i, start)
	}
}
