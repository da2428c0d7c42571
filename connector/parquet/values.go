package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	text "github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const unixEpochMicros = datetime.UnixEpoch * datetime.MicrosPerDay

var (
	errShortPage = errors.New("a page has fewer values than it claims")
	errRange     = sqlerr.New(sqlerr.NumericValueOutOfRange, "a value is out of the range of its column's type")
)

// decoder turns the encoded values of one field into vectors.
type decoder struct {
	*field
	int32s  []int32
	int96s  []deprecated.Int96
	floats  []float32
	bytes   []byte
	offsets []uint32
	raw     column.Vector
}

// decode makes out the n values in data. It may point into the decoder, but not into data.
func (d *decoder) decode(out *column.Vector, e encoding.Encoding, data []byte, n int) (err error) {
	out.Reset(d.values.Type, n)
	if n == 0 {
		return nil
	}
	switch d.element.Type.V {
	case format.Boolean:
		if d.bytes, err = e.DecodeBoolean(d.bytes[:0], data); err != nil || 8*len(d.bytes) < n {
			return orShort(err)
		}
		for i := range out.Words {
			out.Words[i] = int64(d.bytes[i/8] >> (i % 8) & 1)
		}
	case format.Int32:
		if e.Encoding() == format.DeltaBinaryPacked && hasWideDeltas(data) {
			return d.decodeWideDeltas(out, e, data, n)
		}
		if d.int32s, err = e.DecodeInt32(d.int32s[:0], data); err != nil || len(d.int32s) < n {
			return orShort(err)
		}
		for i, v := range d.int32s[:n] {
			out.Words[i] = int64(v)
		}
		return d.fromIntegers(out)
	case format.Int64:
		if out.Words, err = e.DecodeInt64(out.Words[:0], data); err != nil || len(out.Words) < n {
			return orShort(err)
		}
		out.Words = out.Words[:n]
		return d.fromIntegers(out)
	case format.Int96:
		if d.int96s, err = e.DecodeInt96(d.int96s[:0], data); err != nil || len(d.int96s) < n {
			return orShort(err)
		}
		return fromInt96(out, d.int96s)
	case format.Float:
		if d.floats, err = e.DecodeFloat(d.floats[:0], data); err != nil || len(d.floats) < n {
			return orShort(err)
		}
		for i, v := range d.floats[:n] {
			out.Words[i] = int64(math.Float64bits(float64(v)))
		}
	case format.Double:
		doubles, err := e.DecodeDouble(out.Floats()[:0], data)
		if err != nil || len(doubles) < n {
			return orShort(err)
		}
		copy(out.Floats(), doubles)
	default:
		if err := d.decodeBytes(e, data, n); err != nil {
			return err
		}
		return d.fromBytes(out)
	}
	return nil
}

// hasWideDeltas reports whether delta-encoded data has a miniblock of more than 32 bits to a value. Some
// writers let the difference of two 32-bit integers take 33, where others let it wrap around.
func hasWideDeltas(data []byte) bool {
	next := func() uint64 {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			size = len(data)
		}
		data = data[size:]
		return n
	}
	blockValues, miniblocks, _, _ := next(), next(), next(), next()
	for next(); miniblocks > 0 && miniblocks <= uint64(len(data)); next() {
		size := miniblocks
		for _, width := range data[:miniblocks] {
			if width > 32 {
				return true
			}
			size += uint64(width) * (blockValues / miniblocks / 8)
		}
		data = data[min(size, uint64(len(data))):]
	}
	return false
}

// decodeWideDeltas reads 32-bit integers as 64-bit ones.
func (d *decoder) decodeWideDeltas(out *column.Vector, e encoding.Encoding, data []byte, n int) (err error) {
	if out.Words, err = e.DecodeInt64(out.Words[:0], data); err != nil || len(out.Words) < n {
		return orShort(err)
	}
	words := out.Words[:n]
	for i, w := range words {
		words[i] = int64(int32(w))
	}
	out.Words = words
	return d.fromIntegers(out)
}

// plainSize returns how many bytes each value takes in the plain encoding, or 0 if that is not a whole number.
func (f *field) plainSize() int {
	switch f.element.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.FixedLenByteArray:
		return int(f.element.TypeLength.V)
	}
	return 0
}

// decodeInPlace is decode for plain byte arrays, and returns what follows them. Out may point into data.
// It writes spaces over their lengths, so that text can be checked as a whole.
func (d *decoder) decodeInPlace(out *column.Vector, data []byte, n int) (rest []byte, err error) {
	const lengthBytes, spaces = 4, 0x20202020
	d.raw.Reset(column.Bytea.Type(), n)
	at := 0
	for i := range d.raw.Words {
		if len(data)-at < lengthBytes {
			return nil, errShortPage
		}
		length := int(binary.LittleEndian.Uint32(data[at:]))
		binary.LittleEndian.PutUint32(data[at:], spaces)
		at += lengthBytes
		if length > len(data)-at {
			return nil, errShortPage
		} else if length > column.MaxValueBytes {
			return nil, column.ErrTooLarge
		}
		d.raw.Words[i], at = column.Span(at, length), at+length
	}
	d.raw.ShareData(data[:at])
	out.Reset(d.values.Type, n)
	return data[at:], d.fromBytes(out)
}

func orShort(err error) error {
	if err == nil {
		return errShortPage
	}
	return err
}

// decodeBytes makes raw the values as they are stored.
func (d *decoder) decodeBytes(e encoding.Encoding, data []byte, n int) (err error) {
	d.raw.Reset(column.Bytea.Type(), n)
	if size := int(d.element.TypeLength.V); d.element.Type.V == format.FixedLenByteArray {
		if d.bytes, err = e.DecodeFixedLenByteArray(d.bytes[:0], data, size); err != nil || len(d.bytes) < n*size {
			return orShort(err)
		}
		for i := range d.raw.Words {
			d.raw.Words[i] = column.Span(i*size, size)
		}
	} else {
		d.bytes, d.offsets, err = e.DecodeByteArray(d.bytes[:0], data, d.offsets[:0])
		if err != nil || len(d.offsets) <= n {
			return orShort(err)
		}
		for i, end := range d.offsets[1 : n+1] {
			if end-d.offsets[i] > column.MaxValueBytes {
				return column.ErrTooLarge
			}
			d.raw.Words[i] = column.Span(int(d.offsets[i]), int(end-d.offsets[i]))
		}
	}
	d.raw.ShareData(d.bytes)
	return nil
}

// fromIntegers gives the stored integers in out their meaning.
func (d *decoder) fromIntegers(out *column.Vector) error {
	t, words := &d.values, out.Words
	switch {
	case t.unsigned && t.Kind == column.Numeric:
		for i, w := range words {
			out.SetNumeric(i, decimal.FromScaled128(0, uint64(w), 0))
		}
	case t.unsigned && t.Kind == column.Int8:
		for i, w := range words {
			words[i] = int64(uint32(w))
		}
	case t.Kind == column.Int2:
		return checkRange(words, math.MinInt16, math.MaxInt16)
	case t.Kind == column.Numeric:
		out.SetScale(t.Scale)
		if t.InWords() {
			limit, _ := decimal.Pow10(int(t.Length))
			return checkRange(words, 1-limit, limit-1)
		}
	case t.Kind == column.Date:
		return shiftDates(words)
	case t.Kind == column.Time:
		for i, w := range words {
			words[i], _ = toMicros(w, t.perSecond)
		}
		return checkRange(words, 0, datetime.MicrosPerDay)
	case t.perSecond > 0:
		return shiftTimestamps(words, t.perSecond)
	}
	return nil
}

func checkRange(words []int64, low, high int64) error {
	for _, w := range words {
		if uint64(w-low) > uint64(high-low) {
			return errRange
		}
	}
	return nil
}

// The greatest magnitudes stand for the infinities, as other writers have it.
func shiftDates(words []int64) error {
	for i, w := range words {
		words[i] = w + datetime.UnixEpoch
		switch {
		case datetime.DateInRange(words[i]) && w != math.MaxInt32:
		case w == math.MaxInt32:
			words[i] = datetime.DateInfinity
		case w <= -math.MaxInt32:
			words[i] = datetime.DateNegativeInfinity
		default:
			return datetime.ErrDateRange
		}
	}
	return nil
}

func shiftTimestamps(words []int64, perSecond int64) error {
	const ordinary = 1 << 57 // microseconds, which are some 4,500 years
	if perSecond == datetime.MicrosPerSecond {
		if least, greatest := simd.MinMax(words); least > -ordinary && greatest < ordinary {
			for i := range words {
				words[i] += unixEpochMicros
			}
			return nil
		}
	}
	for i, w := range words {
		micros, ok := toMicros(w, perSecond)
		words[i] = micros + unixEpochMicros
		switch {
		case w == math.MaxInt64:
		case w <= -math.MaxInt64:
			w = math.MinInt64
		case !ok || words[i] > micros || !datetime.TimestampInRange(words[i]):
			return datetime.ErrTimestampRange
		default:
			continue
		}
		words[i] = w
	}
	return nil
}

// toMicros drops nanoseconds. What overflows becomes -1.
func toMicros(w, perSecond int64) (micros int64, ok bool) {
	switch {
	case perSecond == 1e9:
		return w/1000 + w%1000>>63, true
	case perSecond == 1e6:
		return w, true
	case w > math.MaxInt64/1000 || w < math.MinInt64/1000:
		return -1, false
	}
	return w * 1000, true
}

func fromInt96(out *column.Vector, values []deprecated.Int96) error {
	for i := range out.Words {
		v := values[i]
		// Spark lets the last years wrap around, and the same arithmetic undoes that.
		t := (int64(int32(v[2]))+datetime.JulianEpoch)*datetime.MicrosPerDay + (int64(v[1])<<32|int64(v[0]))/1000
		out.Words[i] = t
		if !datetime.TimestampInRange(t) {
			return datetime.ErrTimestampRange
		}
	}
	return nil
}

// fromBytes gives the values in raw their meaning.
func (d *decoder) fromBytes(out *column.Vector) (err error) {
	switch t, le := d.values.Type, binary.LittleEndian; t.Kind {
	case column.Text, column.JSON:
		_, err = text.ParseText(t, nil, &d.raw, out)
	case column.Numeric:
		for i := 0; i < out.Len() && err == nil; i++ {
			err = setDecimal(out, i, d.raw.Bytes(i))
		}
	case column.Float4:
		for i := range out.Words {
			out.Floats()[i] = fromFloat16(le.Uint16(d.raw.Bytes(i)))
		}
	case column.Interval:
		for i := range out.Words {
			b, start := d.raw.Bytes(i), len(out.Data)
			v := datetime.Interval{
				Months: int32(le.Uint32(b)), Days: int32(le.Uint32(b[4:])), Micros: 1000 * int64(le.Uint32(b[8:])),
			}
			out.Data = v.Encode(out.Data)
			out.SetTail(i, start)
		}
	default:
		out.ShareData(d.raw.Data)
		copy(out.Words, d.raw.Words)
	}
	return err
}

// setDecimal sets a row to a big-endian two's complement coefficient.
func setDecimal(out *column.Vector, row int, b []byte) (err error) {
	var d decimal.Decimal
	negative := len(b) > 0 && b[0] >= 0x80
	if len(b) <= 16 {
		var high, low uint64
		if negative {
			high, low = math.MaxUint64, math.MaxUint64
		}
		for _, c := range b {
			high, low = high<<8|low>>56, low<<8|uint64(c)
		}
		d = decimal.FromScaled128(int64(high), low, out.Type.Scale)
	} else {
		n := new(big.Int).SetBytes(b)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		if d, err = decimal.Parse(n.String() + "e-" + strconv.Itoa(int(out.Type.Scale))); err != nil {
			return err
		}
	}
	if d, err = column.FitNumeric(d, out.Type); err == nil {
		out.SetNumeric(row, d)
	}
	return err
}

func fromFloat16(bits uint16) (f float64) {
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 31 && fraction != 0:
		return math.NaN()
	case exponent == 31:
		f = math.Inf(1)
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	default:
		f = math.Ldexp(1024+fraction, exponent-25)
	}
	return math.Copysign(f, float64(int16(bits|1)))
}
