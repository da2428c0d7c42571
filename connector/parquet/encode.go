package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	text "github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/stream"
)

// maxDistinct is the most strings that a chunk's dictionary holds, and maxBoundBytes its longest bound.
const maxDistinct, maxBoundBytes = 8 << 10, 256

// pageBytes of plain strings end a page.
const pageBytes = 256 << 10

func newCompressor(codec format.CompressionCodec) (func(dst, page []byte) ([]byte, error), error) {
	switch codec {
	case format.Snappy:
		return func(dst, page []byte) ([]byte, error) { return s2.EncodeSnappy(dst[:cap(dst)], page), nil }, nil
	case format.Gzip:
		return stream.Gzip.NewCompressor()
	case format.Zstd:
		return stream.Zstd.NewCompressor()
	}
	return func(dst, page []byte) ([]byte, error) { return append(dst, page...), nil }, nil
}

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
	v = e.setLevels(f, v.Flat(&e.flat))
	e.meta.NumValues, e.meta.Statistics.NullCount = int64(len(e.defs)), int64(len(e.defs)-v.Len())
	if v.Type.Kind == column.Enum {
		v = labelsOf(v)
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
	if e.page = e.page[:0]; f.list {
		if err := e.appendLevels(e.reps[from:to], 1); err != nil {
			return err
		}
	}
	return e.appendLevels(e.defs[from:to], f.defined)
}

func (e *chunkEncoder) addDataPage(levels int, used format.Encoding) error {
	return e.addPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(levels), Encoding: used, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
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
				e.defs, e.reps = append(e.defs, level(e.elements.IsNull(i), f.defined)), append(e.reps, byte(min(i-start, 1)))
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
		return text.ErrTooLarge
	}
	if e.compressed, err = e.compress(e.compressed[:0], e.page); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(e.page)), int32(len(e.compressed))
	written, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if more := len(written) + len(e.compressed); len(e.data)+more > cap(e.data) { // append grows large slices by a quarter, which copies too often
		e.data = slices.Grow(e.data, max(more, len(e.data)))
	}
	e.data = append(append(e.data, written...), e.compressed...)
	e.meta.TotalUncompressedSize += int64(len(written) + len(e.page))
	e.meta.TotalCompressedSize += int64(len(written) + len(e.compressed))
	return err
}

// encodeValues sets values, and says how they are encoded.
func (e *chunkEncoder) encodeValues(f *field, v *column.Vector) (_ format.Encoding, err error) {
	le := binary.LittleEndian
	switch e.values = e.values[:0]; f.element.Type.V {
	case format.Int32, format.Int64:
		return e.encodeIntegers(f, v)
	case format.ByteArray:
		return e.encodeCodes(v)
	case format.Boolean:
		e.values = append(e.values, make([]byte, (v.Len()+7)/8)...)
		for i, w := range v.Words {
			e.values[i/8] |= byte(w) << (i % 8)
		}
	case format.Float:
		for _, x := range v.Floats() {
			e.values = le.AppendUint32(e.values, math.Float32bits(float32(x)))
		}
	case format.Double:
		e.values, err = plainEncoding.EncodeInt64(e.values, v.Words)
	default:
		for i := 0; i < v.Len() && err == nil; i++ {
			switch f.values.Kind {
			case column.Numeric:
				e.values, err = appendWide(e.values, v.Numeric(i), f.values.Scale)
			case column.Interval:
				e.values, err = appendInterval(e.values, datetime.DecodeInterval(v.Bytes(i)))
			default:
				e.values = append(e.values, v.Bytes(i)...)
			}
		}
	}
	return format.Plain, err
}

func (e *chunkEncoder) encodeIntegers(f *field, v *column.Vector) (_ format.Encoding, err error) {
	if v.Len() == 0 {
		return format.Plain, nil
	}
	words, err := e.storedIntegers(f, v)
	if err != nil {
		return 0, err
	}
	low, high := words[0], words[0]
	for _, w := range words {
		low, high = min(low, w), max(high, w)
	}
	stats, delta := &e.meta.Statistics, encodings[format.DeltaBinaryPacked]
	stats.MinValue, stats.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(low)), binary.LittleEndian.AppendUint64(nil, uint64(high))
	if f.element.Type.V == format.Int64 {
		e.values, err = delta.EncodeInt64(e.values, words)
		return format.DeltaBinaryPacked, err
	}
	stats.MinValue, stats.MaxValue = stats.MinValue[:4], stats.MaxValue[:4]
	e.int32s = slices.Grow(e.int32s[:0], len(words))[:len(words)]
	for i, w := range words {
		e.int32s[i] = int32(w)
	}
	e.values, err = delta.EncodeInt32(e.values, e.int32s)
	return format.DeltaBinaryPacked, err
}

// storedIntegers returns the integers that stand for v's values.
func (e *chunkEncoder) storedIntegers(f *field, v *column.Vector) ([]int64, error) {
	var epoch, infinity int64
	switch k := f.values.Kind; {
	case k == column.Date:
		epoch, infinity = datetime.UnixEpoch, math.MaxInt32
	case k == column.Timestamp || k == column.TimestampTZ:
		epoch, infinity = unixEpochMicros, math.MaxInt64
	case k != column.Numeric || !v.Spans && v.Scale == f.values.Scale:
		return v.Words, nil
	}
	e.int64s = slices.Grow(e.int64s[:0], v.Len())[:v.Len()]
	for i, w := range v.Words {
		switch {
		case infinity == 0:
			d := v.Numeric(i)
			if !d.IsFinite() {
				return nil, errNotFinite
			}
			e.int64s[i], _ = d.Round(int(f.values.Scale), decimal.HalfAway).Scaled() // the type bounds it
		case w == infinity || w < -infinity:
			e.int64s[i] = max(w, -infinity)
		case w >= infinity+epoch:
			return nil, datetime.ErrTimestampRange
		default:
			e.int64s[i] = w - epoch
		}
	}
	return e.int64s, nil
}

// encodeCodes adds the dictionary that findCodes has found.
func (e *chunkEncoder) encodeCodes(v *column.Vector) (_ format.Encoding, err error) {
	e.page = e.page[:0]
	for _, first := range e.rows {
		e.page = appendString(e.page, v.Bytes(int(first)))
	}
	e.boundStrings(v, e.rows)
	e.meta.Encoding, e.meta.DictionaryPageOffset = append(e.meta.Encoding, format.Plain), int64(len(e.data))
	header := format.DictionaryPageHeader{NumValues: int32(len(e.rows)), Encoding: format.Plain}
	if err := e.addPage(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}); err != nil {
		return 0, err
	}
	e.values, err = indexEncoding.EncodeInt32(e.values, e.int32s)
	return format.RLEDictionary, err
}

// findCodes sets int32s to each value's code and rows to each code's first row, unless there are too many.
func (e *chunkEncoder) findCodes(v *column.Vector) bool {
	if clear(e.codes); e.codes == nil {
		e.codes = map[string]int32{}
	}
	// Values that came through a dictionary share their spans, which spares hashing them.
	var recent [256]struct {
		span int64
		code int32
	}
	e.rows, e.int32s = e.rows[:0], slices.Grow(e.int32s[:0], v.Len())[:v.Len()]
	for i, span := range v.Words {
		slot := &recent[uint64(span)*0x9e3779b97f4a7c15>>56]
		if slot.span != span+1 {
			code, ok := e.codes[v.Text(i)]
			if !ok {
				if code = int32(len(e.rows)); code == maxDistinct {
					return false
				}
				e.codes[v.Text(i)], e.rows = code, append(e.rows, int32(i))
			}
			slot.span, slot.code = span+1, code
		}
		e.int32s[i] = slot.code
	}
	return true
}

// boundStrings takes the statistics from the given rows, or from all.
func (e *chunkEncoder) boundStrings(v *column.Vector, rows []int32) {
	if rows != nil {
		var some column.Vector
		some.Gather(v, rows)
		v = &some
	}
	if v.Len() == 0 {
		return
	}
	low, high := v.Text(0), v.Text(0)
	for i := range v.Words {
		s := v.Text(i)
		if len(s) > 0 && len(low) > 0 && s[0] > low[0] && s[0] < high[0] {
			continue
		}
		low, high = min(low, s), max(high, s)
	}
	if len(low) <= maxBoundBytes && len(high) <= maxBoundBytes {
		e.meta.Statistics.MinValue, e.meta.Statistics.MaxValue = []byte(low), []byte(high)
	}
}

func labelsOf(enums *column.Vector) *column.Vector {
	labels, label := new(column.Vector), text.Text(enums.Type)
	labels.Reset(column.Text.Type(), enums.Len())
	for i := range enums.Words {
		start := len(labels.Data)
		labels.Data = label(labels.Data, enums, i)
		labels.SetTail(i, start)
	}
	return labels
}

func appendString(dst, s []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

var errNotFinite = sqlerr.New(sqlerr.NumericValueOutOfRange, "Parquet has no decimal for NaN or infinity").WithHint("Cast the column to double precision or text.")

// appendWide appends a coefficient of 16 bytes, and never rounds.
func appendWide(dst []byte, d decimal.Decimal, scale int16) ([]byte, error) {
	if !d.IsFinite() {
		return dst, errNotFinite
	}
	fitted, err := d.Fit(widePrecision, int(scale))
	if err != nil || fitted.Cmp(d) != 0 {
		return dst, sqlerr.New(sqlerr.NumericValueOutOfRange, "value %s does not fit DECIMAL(%d,%d), which the first rows gave its column", d, widePrecision, scale).
			WithHint("Cast the column to numeric with a precision and a scale, or to text.")
	}
	if word, ok := fitted.Scaled(); ok {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(word>>63)), uint64(word)), nil
	}
	n, _ := new(big.Int).SetString(strings.Replace(fitted.String(), ".", "", 1), 10) // it is digits
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), 128))
	}
	return append(dst, n.FillBytes(make([]byte, 16))...), nil
}

func appendInterval(dst []byte, v datetime.Interval) ([]byte, error) {
	if v.Months < 0 || v.Days < 0 || v.Micros < 0 || v.Micros%1000 != 0 || v.Micros/1000 > math.MaxUint32 {
		return dst, sqlerr.New(sqlerr.DatetimeFieldOverflow, `interval "%s" does not fit Parquet's, which counts months, days and milliseconds from zero up`,
			datetime.AppendInterval(nil, v)).WithHint("Cast the column to text.")
	}
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, uint32(v.Months)), uint32(v.Days)), uint32(v.Micros/1000)), nil
}
