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
		word, fits := d.Scaled()
		if fits && (v.Spans || d.Scale() == int(v.Scale)) {
			v.SetScale(int16(d.Scale()))
			v.Words[i] = word
			return
		}
		if !v.Spans {
			v.Spans = true
			v.spanScaled(v.Words[:i], v.Scale)
		}
	}
	start := len(v.Data)
	v.Data = d.Append(v.Data)
	v.SetTail(i, start)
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
