package column

import (
	"strconv"
	"strings"
)

// Definition tells one enum, or one record, from the others of its kind. It is text,
// so that types stay comparable and a score needs no catalog. Each of its parts is
// written as a length, a colon and the bytes.
//
// An Enum or Record without a definition stands for any of its kind, in a signature.
type Definition string

func define(parts []string) Definition {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(strconv.Itoa(len(part)) + ":" + part)
	}
	return Definition(b.String())
}

// next cuts off the first part.
func (d *Definition) next() string {
	digits, rest, _ := strings.Cut(string(*d), ":")
	length, _ := strconv.Atoi(digits)
	*d = Definition(rest[length:])
	return rest[:length]
}

func (d *Definition) nextNumber() int64 {
	n, _ := strconv.ParseInt(d.next(), 10, 64)
	return n
}

// Generic returns t without its definition.
func (t Type) Generic() Type {
	t.Definition = ""
	return t
}

// IsGeneric reports whether t stands for any enum or any record, or arrays of them.
func (t Type) IsGeneric() bool { return (t.Kind == Enum || t.Kind == Record) && t.Definition == "" }

// Enumeration describes an enum type.
type Enumeration struct {
	Name          string
	OID, ArrayOID uint32
	// Labels are in order. A value is the position of its label.
	Labels []string
}

// Type returns the type that e describes.
func (e Enumeration) Type() Type {
	parts := append([]string{e.Name, strconv.Itoa(int(e.OID)), strconv.Itoa(int(e.ArrayOID))}, e.Labels...)
	return Type{Kind: Enum, Definition: define(parts)}
}

// Enumeration describes an enum type, or the elements of an array of one.
func (t Type) Enumeration() Enumeration {
	e, d := t.enumHeader()
	for d != "" {
		e.Labels = append(e.Labels, d.next())
	}
	return e
}

func (t Type) enumHeader() (e Enumeration, labels Definition) {
	d := t.Definition
	e.Name, e.OID, e.ArrayOID = d.next(), uint32(d.nextNumber()), uint32(d.nextNumber())
	return e, d
}

// Field is a named part of a record.
type Field struct {
	Name string
	Type Type
}

// RecordOf returns the type of records that have the fields. It drops their modifiers.
func RecordOf(fields ...Field) Type {
	parts := []string{""} // so that a record of no fields is not generic
	for _, f := range fields {
		element := f.Type.Element()
		parts = append(parts, f.Name, strconv.Itoa(int(f.Type.Kind)), strconv.FormatBool(f.Type != element), string(f.Type.Definition))
	}
	return Type{Kind: Record, Definition: define(parts)}
}

// Fields returns the fields of a record type, or of the elements of an array of one.
func (t Type) Fields() []Field {
	var fields []Field
	d := t.Definition
	for d.next(); d != ""; {
		fields = append(fields, Field{d.next(), Type{Kind: Kind(d.nextNumber()), Array: d.next() == "true", Definition: Definition(d.next())}})
	}
	return fields
}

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
	for i, f := range fields {
		fields[i].Type = f.Type.In(t.Style)
	}
	return &RecordReader{fields, make([]Vector, len(fields))}
}

// Read sets Values to the fields of the records that spans point to in data, whose
// bytes they share. An empty span, which a null row may have, gives nulls.
func (r *RecordReader) Read(spans []int64, data []byte) {
	for f := range r.Values {
		if r.Values[f].Reset(r.Fields[f].Type, 0); r.Values[f].Spans {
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
