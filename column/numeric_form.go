package column

import (
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// SetScale says that a numeric vector's words are integers scaled by 10^scale.
func (v *Vector) SetScale(scale int16) { v.Spans, v.Scale = false, scale }

// SpanNumerics turns a flat numeric vector of scaled integers into one of spans.
func (v *Vector) SpanNumerics() {
	if !v.Spans {
		v.Spans = true
		v.spanScaled(v.Words, v.Scale)
	}
}

func (v *Vector) spanScaled(words []int64, scale int16) {
	data := v.Data
	for i, w := range words {
		start := len(data)
		data = decimal.AppendScaled(data, w, scale)
		words[i] = Span(start, len(data)-start)
	}
	v.Data = data
}

// Numeric returns row i of a flat vector of numerics, in either form, or of integers.
func (v *Vector) Numeric(i int) decimal.Decimal {
	if v.Spans {
		return decimal.Decode(v.Bytes(i))
	}
	return decimal.FromScaled(v.Words[i], v.Scale)
}

// SetNumeric sets row i of a numeric vector that is being filled in order since its
// Reset. The vector holds scaled words for as long as every value fits one at the
// same scale. d must already fit the type's modifiers.
func (v *Vector) SetNumeric(i int, d decimal.Decimal) {
	if !v.Spans || len(v.Data) == 0 {
		if word, fits := d.Scaled(); v.takesWords(i, d.Scale(), fits) {
			v.Words[i] = word
			return
		}
	}
	start := len(v.Data)
	v.Data = d.Append(v.Data)
	v.SetTail(i, start)
}

// Numerics sets b to up to a block's rows from a given one on, and reports whether it could.
func (v *Vector) Numerics(from int, b *decimal.Block) bool {
	words := v.Words[from:min(from+decimal.BlockRows, v.Len())]
	if !v.Spans {
		b.SetScaled(words, v.Scale)
		return true
	}
	b.Len = len(words)
	for i, span := range words {
		if !b.Decode(i, SpanBytes(v.Data, span)) {
			return false
		}
	}
	return true
}

// SetNumerics is SetNumeric for the rows from a given one on.
func (v *Vector) SetNumerics(from int, b *decimal.Block) {
	words := v.Words[from:][:b.Len]
	if !v.Spans || len(v.Data) == 0 {
		if scale, fits := b.Scaled(words); v.takesWords(from, int(scale), fits) {
			return
		}
	}
	data := v.Data
	for i := range words {
		start := len(data)
		data = b.Append(data, i)
		words[i] = Span(start, len(data)-start)
	}
	v.Data = data
}

// takesWords reports whether a vector without spans may go on with words of a scale. If
// not, it turns the rows that it has into spans.
func (v *Vector) takesWords(rows, scale int, fit bool) bool {
	if fit && (v.Spans || scale == int(v.Scale)) {
		v.SetScale(int16(scale))
		return true
	}
	if !v.Spans {
		v.Spans = true
		v.spanScaled(v.Words[:rows], v.Scale)
	}
	return false
}

// Numeric returns a value of a numeric or integer type.
func (v Value) Numeric() decimal.Decimal {
	if v.Spans {
		return decimal.Decode([]byte(v.Bytes))
	}
	return decimal.FromScaled(v.Word, v.Scale)
}

// FitNumeric converts d to the numeric type t, as an assignment does.
func FitNumeric(d decimal.Decimal, t Type) (decimal.Decimal, error) {
	if d.IsNaN() && t.InWords() {
		return d, sqlerr.Unsupported("NaN in type %s", t).
			WithHint("Declare a precision above %d, or none.", MaxWordDigits)
	}
	return d.Fit(int(t.Length), int(t.Scale))
}
