package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	text "github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// maxDistinct is the most strings that a chunk's dictionary holds, and maxBoundBytes its longest bound.
const maxDistinct, maxBoundBytes = 8 << 10, 256

// encodeValues sets values, and says how they are encoded.
func (e *chunkEncoder) encodeValues(f *field, v *column.Vector) (_ format.Encoding, err error) {
	le := binary.LittleEndian
	e.values = e.values[:0]
	switch f.element.Type.V {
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
	stats.MinValue, stats.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(low)),
		binary.LittleEndian.AppendUint64(nil, uint64(high))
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
	if err := e.addPage(format.PageHeader{
		Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header),
	}); err != nil {
		return 0, err
	}
	e.values, err = indexEncoding.EncodeInt32(e.values, e.int32s)
	return format.RLEDictionary, err
}

// findCodes sets int32s to each value's code and rows to each code's first row, unless there are too many.
func (e *chunkEncoder) findCodes(v *column.Vector) bool {
	clear(e.codes)
	if e.codes == nil {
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

// holdsItsBytes reports whether a kind's spans are what a file has for it.
func holdsItsBytes(k column.Kind) bool {
	return k.IsString() || k == column.Bytea || k == column.JSON || k == column.JSONB
}

// textsOf returns the text forms of values of a type that Parquet lacks, such as an enum.
func textsOf(v *column.Vector) *column.Vector {
	texts, appendText := new(column.Vector), text.Text(v.Type, nil)
	texts.Reset(column.Text.Type(), v.Len())
	for i := range v.Words {
		start := len(texts.Data)
		texts.Data = appendText(texts.Data, v, i)
		texts.SetTail(i, start)
	}
	return texts
}

func appendString(dst, s []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

var errNotFinite = sqlerr.New(sqlerr.NumericValueOutOfRange, "Parquet has no decimal for NaN or infinity").
	WithHint("Cast the column to double precision or text.")

// appendWide appends a coefficient of 16 bytes, and never rounds.
func appendWide(dst []byte, d decimal.Decimal, scale int16) ([]byte, error) {
	if !d.IsFinite() {
		return dst, errNotFinite
	}
	fitted, err := d.Fit(widePrecision, int(scale))
	if err != nil || fitted.Cmp(d) != 0 {
		return dst, sqlerr.New(sqlerr.NumericValueOutOfRange,
			"value %s does not fit DECIMAL(%d,%d), which the first rows gave its column", d, widePrecision, scale).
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
		return dst, sqlerr.New(sqlerr.DatetimeFieldOverflow,
			`interval "%s" does not fit Parquet's, which counts months, days and milliseconds from zero up`,
			datetime.AppendInterval(nil, v)).WithHint("Cast the column to text.")
	}
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, uint32(v.Months)), uint32(v.Days)),
		uint32(v.Micros/1000)), nil
}
