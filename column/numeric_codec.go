package column

import (
	"unsafe"

	"github.com/tutti-sql/tutti/column/decimal"
)

var numericCodec = FixedCodec(parseNumerics, receiveNumerics, appendNumeric, sendNumeric)

func parseNumerics(in, out *Vector) (int, error) {
	if out.Type.InWords() {
		return parseWordNumerics(in, out)
	}
	if parseOneScale(in, out) {
		return 0, nil
	}
	if out.Type.Length == 0 && parsePlainSpans(in, out) {
		return 0, nil
	}
	return parseSpanNumerics(in, out)
}

// parsePlainSpans keeps each row's own scale, if all are numbers.
func parsePlainSpans(in, out *Vector) bool {
	for i := range out.Words {
		start := len(out.Data)
		if !in.IsNull(i) {
			if n, scale, ok := decimal.ParsePlain(in.Text(i)); ok {
				out.Data = decimal.AppendScaled(out.Data, n, scale)
			} else if d, err := decimal.Parse(in.Text(i)); err == nil && start < maxBatchBytes/2 {
				out.Data = d.Append(out.Data)
			} else {
				out.Data = out.Data[:0]
				return false
			}
		}
		out.SetTail(i, start)
	}
	return true
}

func receiveNumerics(in, out *Vector) (int, error) {
	if out.Type.InWords() {
		return receiveWordNumerics(in, out)
	}
	return receiveSpanNumerics(in, out)
}

var (
	parseSpanNumerics   = EachSpan(numericReader(decimal.Parse).span)
	receiveSpanNumerics = EachSpan(numericReader(receiveDecimal).span)
)

func receiveWordNumerics(in, out *Vector) (row int, err error) {
	limit, _ := decimal.Pow10(int(out.Type.Length))
	for i := range out.Words {
		if in.IsNull(i) {
			out.Words[i] = 0
		} else if n, ok := decimal.BinaryScaled(in.Text(i), out.Scale); ok && n < limit && n > -limit {
			out.Words[i] = n
		} else if out.Words[i], err = numericReader(receiveDecimal).word(out.Type, in.Text(i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func receiveDecimal(s string) (decimal.Decimal, error) {
	return decimal.ParseBinary(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// numericReader reads one form of a numeric.
type numericReader func(string) (decimal.Decimal, error)

func (read numericReader) fit(t Type, s string) (decimal.Decimal, error) {
	d, err := read(s)
	if err != nil {
		return d, err
	}
	return FitNumeric(d, t)
}

func (read numericReader) span(dst []byte, t Type, s string) ([]byte, error) {
	d, err := read.fit(t, s)
	return d.Append(dst), err
}

func (read numericReader) word(t Type, s string) (int64, error) {
	d, err := read.fit(t, s)
	word, _ := d.Scaled() // the precision bounds it
	return word, err
}

func parseWordNumerics(in, out *Vector) (row int, err error) {
	limit, _ := decimal.Pow10(int(out.Type.Length))
	data, words, scale := in.Data, out.Words[:len(in.Words)], int(out.Scale)
	for i, span := range in.Words {
		digits, short := loadDigits(data, span)
		digits, given := dropPoint(digits)
		// Eight digits cannot overflow with up to ten zeros after them.
		if zeros := uint(scale - given); short && zeros <= 10 && nonDigits(digits) == 0 {
			factor, _ := decimal.Pow10(int(zeros))
			words[i] = digitsValue(digits) * factor
			if words[i] < limit {
				continue
			}
		}
		if in.IsNull(i) {
			words[i] = 0
		} else if n, ok := decimal.ParseScaled(in.Text(i), out.Scale); ok && n < limit && n > -limit {
			words[i] = n
		} else if words[i], err = numericReader(decimal.Parse).word(out.Type, in.Text(i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// parseOneScale gives a type that is not always in words that form, if all rows allow it.
func parseOneScale(in, out *Vector) bool {
	declared, scale := out.Type.Length > 0, out.Type.Scale
	known := declared
	if scale < 0 {
		return false
	}
	for i := range out.Words {
		n, own, ok := int64(0), scale, true
		switch {
		case in.IsNull(i):
		case declared: // with more digits than a word has
			n, ok = decimal.ParseScaled(in.Text(i), scale)
		default:
			n, own, ok = decimal.ParsePlain(in.Text(i))
			if !known {
				scale, known = own, true
			}
		}
		if !ok || own != scale {
			return false
		}
		out.Words[i] = n
	}
	out.SetScale(scale)
	return true
}

func appendNumeric(dst []byte, v *Vector, row int) []byte {
	if v.Spans {
		return decimal.Decode(v.Bytes(row)).AppendText(dst)
	}
	return decimal.AppendScaledText(dst, v.Words[row], v.Scale)
}

func sendNumeric(dst []byte, v *Vector, row int) []byte {
	return v.Numeric(row).AppendBinary(dst)
}
