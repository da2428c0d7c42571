// Package column holds values: their types, the vectors and batches that carry
// them, their keys, and their text and binary forms.
//
// Every value is one 64-bit word. The word is the value itself, or a span of a
// byte buffer. Code that only moves, stores, hashes or orders rows therefore has
// two cases, however many types there are.
package column

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
)

// Kind is a type without its modifiers. Kinds are stored: add new ones at the end.
type Kind uint8

// The comments give each kind's form in a vector.
const (
	Unknown     Kind = iota // an untyped literal: a span of UTF-8
	Bool                    // 0 or 1
	Int2                    // the integer
	Int4                    // the integer
	Int8                    // the integer
	Float4                  // the bits of a float64 that a float32 holds exactly
	Float8                  // the bits of a float64
	Numeric                 // a scaled integer, or a span: see Vector.Scale
	Text                    // a span of UTF-8
	Varchar                 // a span of UTF-8
	Char                    // a span of UTF-8, with its padding
	Date                    // days since 2000-01-01; the ends of int32 are the infinities
	Timestamp               // microseconds since 2000-01-01; the ends of int64 are the infinities
	Interval                // a span of 16 bytes
	TimestampTZ             // a Timestamp in UTC
	Time                    // microseconds since midnight, up to a whole day
	TimeTZ                  // a time and an offset: see datetime.PackTime
	Bytea                   // a span
	UUID                    // a span of 16 bytes
	JSON                    // a span of valid JSON text
	JSONB                   // a span of JSON text in canonical form: see package document
	Enum                    // the position of a label
	Record                  // a span: see RecordReader

	OID      // an integer from 0 to 2^32-1
	XID      // as an OID
	Name     // a span of UTF-8, of up to MaxNameBytes
	Letter   // "char": a byte
	RegClass // a span: see Reference, which the next five are too
	RegType
	RegProc
	RegProcedure
	RegNamespace
	RegRole
	Int2Vector // a span, as an array of smallint is
	OIDVector  // a span, as an array of oid is
	ACLItem    // a span of its text form
	NodeTree   // a span of SQL text

	JSONPath // a span of its text form
)

// MaxWordDigits is the greatest precision at which a numeric always fits a word.
const MaxWordDigits = 18

// Type is a SQL type.
type Type struct {
	Kind Kind
	// Array makes this a one-dimensional array of the kind, held as a span.
	Array bool
	// Scale is a declared numeric's scale.
	Scale int16
	// Length is a character type's length or a numeric's precision; 0 means
	// undeclared. For a timestamp or interval it is the precision plus one.
	Length int32
	// Definition is set for an enum or a record. It is not a modifier.
	Definition Definition `json:",omitempty"`
	// Collation is a modifier of a string or an array of them: one of the constants, or the tag of
	// the language that orders it, as de-DE for ICU's rules and de_DE for the C library's. It changes
	// no key, so queries order by sort keys that they compute.
	Collation string `json:",omitempty"`
	// Style is nil in plans, tables and batches. It is set only while values are converted
	// to or from text, or lent to a kernel, on behalf of a session: see In.
	Style *datetime.Style `json:"-"`
}

var kinds = [...]struct {
	name          string
	oid, arrayOID uint32
	size          int16
}{
	Unknown:     {"unknown", 705, 0, -2},
	Bool:        {"boolean", 16, 1000, 1},
	Int2:        {"smallint", 21, 1005, 2},
	Int4:        {"integer", 23, 1007, 4},
	Int8:        {"bigint", 20, 1016, 8},
	Float4:      {"real", 700, 1021, 4},
	Float8:      {"double precision", 701, 1022, 8},
	Numeric:     {"numeric", 1700, 1231, -1},
	Text:        {"text", 25, 1009, -1},
	Varchar:     {"character varying", 1043, 1015, -1},
	Char:        {"character", 1042, 1014, -1},
	Date:        {"date", 1082, 1182, 4},
	Timestamp:   {"timestamp without time zone", 1114, 1115, 8},
	Interval:    {"interval", 1186, 1187, 16},
	TimestampTZ: {"timestamp with time zone", 1184, 1185, 8},
	Time:        {"time without time zone", 1083, 1183, 8},
	TimeTZ:      {"time with time zone", 1266, 1270, 12},
	Bytea:       {"bytea", 17, 1001, -1},
	UUID:        {"uuid", 2950, 2951, 16},
	JSON:        {"json", 114, 199, -1},
	JSONB:       {"jsonb", 3802, 3807, -1},
	Enum:        {"anyenum", 3500, 2277, 4},
	Record:      {"record", 2249, 2287, -1},

	OID:          {"oid", 26, 1028, 4},
	XID:          {"xid", 28, 1011, 4},
	Name:         {"name", 19, 1003, 64},
	Letter:       {`"char"`, 18, 1002, 1},
	RegClass:     {"regclass", 2205, 2210, 4},
	RegType:      {"regtype", 2206, 2211, 4},
	RegProc:      {"regproc", 24, 1008, 4},
	RegProcedure: {"regprocedure", 2202, 2207, 4},
	RegNamespace: {"regnamespace", 4089, 4090, 4},
	RegRole:      {"regrole", 4096, 4097, 4},
	Int2Vector:   {"int2vector", 22, 1006, -1},
	OIDVector:    {"oidvector", 30, 1013, -1},
	ACLItem:      {"aclitem", 1033, 1034, 16},
	NodeTree:     {"pg_node_tree", 194, 0, -1},

	JSONPath: {"jsonpath", 4072, 4073, -1},
}

// Type returns the kind's type without modifiers.
func (k Kind) Type() Type { return Type{Kind: k} }

func (k Kind) String() string { return kinds[k].name }

// IsInteger reports whether k is smallint, integer or bigint.
func (k Kind) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsFloat reports whether k is real or double precision.
func (k Kind) IsFloat() bool { return k == Float4 || k == Float8 }

// IsString reports whether k is one of the character types.
func (k Kind) IsString() bool { return k == Text || k == Varchar || k == Char || k == Name }

// HasClock reports whether k is a time or a timestamp, with or without a zone.
func (k Kind) HasClock() bool { return k == Timestamp || k == TimestampTZ || k == Time || k == TimeTZ }

// Bare returns t without its modifiers.
func (t Type) Bare() Type { return Type{Kind: t.Kind, Array: t.Array, Definition: t.Definition} }

// InWords reports whether every value of t is a word and never a span.
func (t Type) InWords() bool {
	switch {
	case t.Array, t.Kind.IsString(), t.Kind == Unknown, t.Kind == Interval, t.Kind == Bytea, t.Kind == UUID,
		t.Kind == JSON, t.Kind == JSONB, t.Kind == Record, RegClass <= t.Kind && t.Kind <= JSONPath:
		return false
	case t.Kind == Numeric:
		return t.Length > 0 && t.Length <= MaxWordDigits && t.Scale >= 0
	}
	return true
}

// IsOrdinal reports whether values of t are words that compare as integers do.
func (t Type) IsOrdinal() bool { return t.InWords() && !t.Kind.IsFloat() }

// OID returns PostgreSQL's identifier of the type.
func (t Type) OID() uint32 {
	info := kinds[t.Kind]
	if t.Kind == Enum && !t.IsGeneric() {
		e, _ := t.enumHeader()
		info.oid, info.arrayOID = e.OID, e.ArrayOID
	}
	if t.Array {
		return info.arrayOID
	}
	return info.oid
}

// TypeOf returns the type that has the OID.
func TypeOf(oid uint32) (Type, bool) {
	for k, info := range kinds {
		if oid != 0 && Kind(k) != Enum && Kind(k) != Record && (info.oid == oid || info.arrayOID == oid) {
			return Type{Kind: Kind(k), Array: info.arrayOID == oid}, true
		}
	}
	return Type{}, false
}

// Size returns pg_type.typlen.
func (t Type) Size() int16 {
	if t.Array {
		return -1
	}
	return kinds[t.Kind].size
}

// Modifier returns pg_attribute.atttypmod.
func (t Type) Modifier() int32 {
	const header, allIntervalFields = 4, 0x7fff << 16
	switch {
	case t.Length == 0:
		return -1
	case t.Kind == Numeric:
		return (t.Length<<16 | int32(t.Scale)&0x7ff) + header
	case t.Kind.HasClock():
		return t.Length - 1
	case t.Kind == Interval:
		return allIntervalFields | (t.Length - 1)
	}
	return t.Length + header
}

// WithModifier undoes Modifier. It ignores an interval's fields, and a modifier that the kind cannot have.
func (t Type) WithModifier(modifier int32) Type {
	const header, anyPrecision = 4, 0xffff
	switch {
	case modifier < 0:
	case t.Kind.HasClock(), t.Kind == Interval && modifier&anyPrecision != anyPrecision:
		t.Length = modifier&anyPrecision + 1
	case modifier < header:
	case t.Kind == Numeric:
		t.Length, t.Scale = (modifier-header)>>16, int16(modifier-header)<<5>>5
	case t.Kind == Varchar, t.Kind == Char:
		t.Length = modifier - header
	}
	return t
}

// String spells the type as format_type does.
func (t Type) String() string {
	name := t.Kind.String()
	switch {
	case t.Kind == Enum && !t.IsGeneric():
		e, _ := t.enumHeader()
		name = e.Name
	case t.Length == 0:
	case t.Kind == Numeric:
		name = fmt.Sprintf("numeric(%d,%d)", t.Length, t.Scale)
	case t.Kind.HasClock():
		name = strings.Replace(name, " ", fmt.Sprintf("(%d) ", t.Length-1), 1)
	case t.Kind == Interval:
		name = fmt.Sprintf("interval(%d)", t.Length-1)
	default:
		name = fmt.Sprintf("%s(%d)", name, t.Length)
	}
	if t.Array {
		name += "[]"
	}
	return name
}

// Kinds returns every kind that is a type by itself: all but Unknown, Enum and Record.
func Kinds() []Kind {
	var all []Kind
	for k := Unknown + 1; int(k) < len(kinds); k++ {
		if !k.Type().IsGeneric() {
			all = append(all, k)
		}
	}
	return all
}
