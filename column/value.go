package column

// Value is one value outside a vector: a constant, a parameter or a statistic.
// Its holder knows its type. Two values are == only if they are spelled the same.
type Value struct {
	Word  int64  `json:",omitempty"`
	Bytes string `json:",omitempty"`
	Null  bool   `json:",omitempty"`
	// Spans and Scale mean what a vector's do.
	Spans bool  `json:",omitempty"`
	Scale int16 `json:",omitempty"`
}

// Null is the null of any type.
var Null = Value{Null: true}

// WordValue returns a value of a kind that is one word, other than numeric.
func WordValue(w int64) Value { return Value{Word: w} }

// TextValue returns a value of a kind that is held in spans, such as a character type.
func TextValue(s string) Value { return Value{Bytes: s, Spans: true} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Word: 1}
	}
	return Value{}
}

// Value copies row i out of v.
func (v *Vector) Value(i int) Value {
	switch {
	case v.IsNull(i):
		return Null
	case v.Dict != nil:
		return v.Dict.Value(int(v.Words[i]))
	case v.Spans:
		return TextValue(string(v.Bytes(i)))
	}
	return Value{Word: v.Words[i], Scale: v.Scale}
}

// Set makes row i of a flat vector a value, of any kind but numeric.
func (v *Vector) Set(i int, value Value) {
	switch {
	case value.Null:
		v.SetNull(i)
	case v.Spans:
		v.SetText(i, value.Bytes)
	default:
		v.Words[i] = value.Word
	}
}

// Fill makes v a constant vector of n rows.
func (v *Vector) Fill(t Type, value Value, n int) {
	v.Reset(t, n)
	v.Const = true
	word := value.Word
	switch {
	case value.Null:
		nulls := v.EnsureNulls()
		for i := range nulls {
			nulls[i] = true
		}
	case value.Spans:
		v.Data = append(v.Data, value.Bytes...)
		word = Span(0, len(value.Bytes))
	default:
		v.SetScale(value.Scale)
	}
	for i := range v.Words {
		v.Words[i] = word
	}
}

// VectorOf returns a flat vector that holds the values.
func VectorOf(t Type, values ...Value) *Vector {
	v := NewVector(t)
	var one Vector
	for _, value := range values {
		one.Fill(t, value, 1)
		v.Append(&one)
	}
	return v
}
