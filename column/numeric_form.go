package column

import "github.com/tutti-sql/tutti/column/decimal"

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
	for i, w := range words {
		start := len(v.Data)
		v.Data = decimal.AppendScaled(v.Data, w, scale)
		words[i] = Span(start, len(v.Data)-start)
	}
}
