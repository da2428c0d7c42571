package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// pageBytes of plain strings end a page.
const pageBytes = 256 << 10

// chunkEncoder adds column chunks to data. Each has one page and perhaps a dictionary, unless it has plain strings.
type chunkEncoder struct {
	compress func(dst, page []byte) ([]byte, error)
	data     []byte
	meta     format.ColumnMetaData

	flat, elements, present  column.Vector
	rows, int32s             []int32
	int64s                   []int64
	defs, reps               []byte
	page, values, compressed []byte
	codes                    map[string]int32
}

func (e *chunkEncoder) encode(f *field, v *column.Vector) (_ format.ColumnMetaData, err error) {
	e.meta = format.ColumnMetaData{Type: f.element.Type.V, PathInSchema: []string{f.name}}
	if f.list {
		e.meta.PathInSchema = append(e.meta.PathInSchema, "list", "element")
	}
	v = v.Flat(&e.flat)
	for row := 0; f.list && row < v.Len(); row++ {
		if !v.IsNull(row) && !column.IsPlainArray(v.Bytes(row)) {
			return e.meta, sqlerr.Unsupported(
				`writing an array of column "%s" that has several dimensions or another lower bound to Parquet`,
				f.name).
				WithHint("Cast it to text.")
		}
	}
	v = e.setLevels(f, v)
	e.meta.NumValues, e.meta.Statistics.NullCount = int64(len(e.defs)), int64(len(e.defs)-v.Len())
	if f.element.Type.V == format.ByteArray && !holdsItsBytes(v.Type.Kind) {
		v = textsOf(v)
	}
	if f.element.Type.V == format.ByteArray && (v.Len() == 0 || !e.findCodes(v)) {
		e.boundStrings(v, nil)
		e.meta.Encoding, e.meta.DataPageOffset = append(e.meta.Encoding, format.RLE, format.Plain), int64(len(e.data))
		err = e.addPlainStrings(f, v)
		return e.meta, err
	}
	used, err := e.encodeValues(f, v)
	if err == nil {
		e.meta.Encoding, e.meta.DataPageOffset = append(e.meta.Encoding, format.RLE, used), int64(len(e.data))
		err = e.startPage(f, 0, len(e.defs))
	}
	if err == nil {
		e.page = append(e.page, e.values...)
		err = e.addDataPage(len(e.defs), used)
	}
	return e.meta, err
}

// addPlainStrings cuts the values into pages that stay in the cache, here and for their readers.
func (e *chunkEncoder) addPlainStrings(f *field, v *column.Vector) error {
	for from, value := 0, 0; from < len(e.defs); {
		to, last := from, value
		for bytes := 0; to < len(e.defs) && (bytes < pageBytes || f.list && e.reps[to] != 0); to++ {
			if e.defs[to] == f.defined {
				bytes, last = bytes+4+column.SpanLength(v.Words[last]), last+1
			}
		}
		if err := e.startPage(f, from, to); err != nil {
			return err
		}
		for ; value < last; value++ {
			e.page = appendString(e.page, v.Bytes(value))
		}
		if err := e.addDataPage(to-from, format.Plain); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// startPage makes page some of the levels.
func (e *chunkEncoder) startPage(f *field, from, to int) error {
	e.page = e.page[:0]
	if f.list {
		if err := e.appendLevels(e.reps[from:to], 1); err != nil {
			return err
		}
	}
	return e.appendLevels(e.defs[from:to], f.defined)
}

func (e *chunkEncoder) addDataPage(levels int, used format.Encoding) error {
	return e.addPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(levels), Encoding: used, DefinitionLevelEncoding: format.RLE,
		RepetitionLevelEncoding: format.RLE,
	})})
}

// setLevels sets defs and reps, and returns the values that are not null.
func (e *chunkEncoder) setLevels(f *field, v *column.Vector) *column.Vector {
	e.defs, e.reps = e.defs[:0], e.reps[:0]
	level := func(null bool, defined uint8) uint8 {
		if null {
			return defined - 1
		}
		return defined
	}
	switch arrays := v; {
	case f.list:
		v = elementsOf(arrays, &e.elements, func(row, start int) {
			if start == e.elements.Len() {
				e.defs, e.reps = append(e.defs, level(arrays.IsNull(row), f.present-1)), append(e.reps, 0)
			}
			for i := start; i < e.elements.Len(); i++ {
				e.defs, e.reps = append(e.defs, level(e.elements.IsNull(i), f.defined)),
					append(e.reps, byte(min(i-start, 1)))
			}
		})
	case v.Nulls == nil:
		e.defs = bytes.Repeat([]byte{f.defined}, v.Len())
	default:
		for _, null := range v.Nulls {
			e.defs = append(e.defs, level(null, f.defined))
		}
	}
	if v.Nulls == nil {
		return v
	}
	e.rows = e.rows[:0]
	for i, null := range v.Nulls {
		if !null {
			e.rows = append(e.rows, int32(i))
		}
	}
	e.present.Gather(v, e.rows)
	return &e.present
}

func (e *chunkEncoder) appendLevels(levels []byte, highest uint8) (err error) {
	e.compressed, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(e.compressed, levels)
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.compressed))), e.compressed...)
	return err
}

// addPage adds page to data.
func (e *chunkEncoder) addPage(header format.PageHeader) (err error) {
	if len(e.page) > maxPageBytes {
		return column.ErrTooLarge
	}
	if e.compressed, err = e.compress(e.compressed[:0], e.page); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(e.page)), int32(len(e.compressed))
	written, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	// append grows large slices by a quarter, which copies too often
	if more := len(written) + len(e.compressed); len(e.data)+more > cap(e.data) {
		e.data = slices.Grow(e.data, max(more, len(e.data)))
	}
	e.data = append(append(e.data, written...), e.compressed...)
	e.meta.TotalUncompressedSize += int64(len(written) + len(e.page))
	e.meta.TotalCompressedSize += int64(len(written) + len(e.compressed))
	return err
}
