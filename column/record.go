package column

import "slices"

// Field is a named part of a record.
type Field struct {
	Name string
	Type Type
}

// RecordOf returns the type of anonymous records that have the fields. It drops their modifiers.
func RecordOf(fields ...Field) Type {
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].Type = f.Type.Bare()
	}
	return Define(Definition{Kind: Record, Fields: fields})
}

// Fields returns the fields of a record type, or of the elements of an array of one.
// The caller must not change them.
func (t Type) Fields() []Field { return t.Element().definition().Fields }

// RecordReader takes records apart. A record's span is its fields, laid out as an
// array's elements are, so AppendElement builds one.
type RecordReader struct {
	Fields []Field
	// Values has a flat vector for each field.
	Values []Vector
}

// NewRecordReader returns a reader of records of a type.
func NewRecordReader(t Type) *RecordReader {
	fields := t.Fields()
	return &RecordReader{fields, make([]Vector, len(fields))}
}

// Read sets Values to the fields of the records that spans point to in data, whose
// bytes they share. An empty span, which a null row may have, gives nulls.
func (r *RecordReader) Read(spans []int64, data []byte) {
	for f := range r.Values {
		r.Values[f].Reset(r.Fields[f].Type, 0)
		if r.Values[f].Spans {
			r.Values[f].ShareData(data)
		}
	}
	for _, span := range spans {
		at := SpanOffset(span)
		for f := range r.Values {
			if v := &r.Values[f]; SpanLength(span) == 0 {
				v.PushNull()
			} else {
				at = v.pushElement(data, at)
			}
		}
	}
}

func recordKeys(v *Vector, keys, spans []int64, t Type, from *Vector) {
	records := NewRecordReader(t)
	records.Read(spans, from.Data)
	fields := make([]*Vector, len(records.Values))
	for f := range fields {
		fields[f] = Key(&records.Values[f], new(Vector))
	}
	for i := range keys {
		start := len(v.Data)
		for _, field := range fields {
			v.Data = appendPartKey(v.Data, field, i)
		}
		keys[i] = Span(start, len(v.Data)-start)
	}
}
