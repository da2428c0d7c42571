// Package column represents SQL values.
//
// Every value is one 64-bit word. The word is the value itself, or a span of a
// byte buffer. Code that only moves, stores, hashes or orders rows therefore has
// two cases, however many types there are.
//
// A Type belongs to a Family, which has all behaviour that differs between types: see families.go.
// Values travel in a Vector, and rows in a Batch. Key gives the form in which they compare.
package column

import "cmp"

// Kind identifies a Family within a process. Stored data names types by OID: see StoredType.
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
	Enum                    // the ID of a Label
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
	Array    // a span: see array.go

	builtinKinds // Register gives out the rest
)

// MaxWordDigits is the greatest precision at which a numeric always fits a word.
const MaxWordDigits = 18

// Type is a SQL type. Two types are the same if they are ==.
//
// Units, Scale, Length and Collation are modifiers. Those of an array apply to its elements.
type Type struct {
	Kind Kind
	// Units are an interval's declared fields, such as DAY TO HOUR.
	Units IntervalFields
	// Scale is a declared numeric's scale.
	Scale int16
	// Length is a character type's length or a numeric's precision; 0 means
	// undeclared. For a timestamp or interval it is the precision plus one.
	Length int32
	// Descriptor is nil if the family says all: only arrays, records and users' types have one.
	Descriptor *Descriptor
	// Collation orders a string: one of the constants, or the tag of a language, as de-DE for
	// ICU's rules and de_DE for the C library's. It changes no key, so queries order by sort
	// keys that they compute.
	Collation string
}

// Type returns the kind's type without modifiers.
func (k Kind) Type() Type { return Type{Kind: k} }

func (k Kind) String() string { return k.Family().SQLName }

// IsInteger reports whether k is smallint, integer or bigint.
func (k Kind) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsFloat reports whether k is real or double precision.
func (k Kind) IsFloat() bool { return k == Float4 || k == Float8 }

// IsString reports whether k is one of the character types.
func (k Kind) IsString() bool { return k == Text || k == Varchar || k == Char || k == Name }

// HasClock reports whether k is a time or a timestamp, with or without a zone.
func (k Kind) HasClock() bool { return k == Timestamp || k == TimestampTZ || k == Time || k == TimeTZ }

// Bare returns t without its modifiers.
func (t Type) Bare() Type { return Type{Kind: t.Kind, Descriptor: t.Descriptor} }

// InWords reports whether every value of t is a word and never a span.
func (t Type) InWords() bool {
	class := classes[t.Kind]
	return class == Words || class == ScaledWords && t.Length > 0 && t.Length <= MaxWordDigits && t.Scale >= 0
}

// IsOrdinal reports whether values of t are words that compare as integers do.
func (t Type) IsOrdinal() bool { return t.InWords() && IsOwnKey(t) }

// IsDiscrete reports whether values of t are words that are equal as integers are. Their order may be another.
func (t Type) IsDiscrete() bool { return t.InWords() && IsOwnEqualityKey(t) }

// HasStyle reports whether a session's settings bear on what values of t mean or how they are spelled.
func (t Type) HasStyle() bool { return t.Element().Family().Styled }

// OID returns PostgreSQL's identifier of the type.
func (t Type) OID() uint32 {
	if own := t.definition().OID; own != 0 {
		return own
	}
	if t.IsArray() {
		return cmp.Or(t.Element().definition().ArrayOID, t.Element().Family().ArrayOID)
	}
	return t.Family().OID
}

// TypeOf returns the built-in type that has the OID.
func TypeOf(oid uint32) (Type, bool) {
	t, ok := typesByOID[oid]
	if !ok || t.IsGeneric() {
		return Type{}, false
	}
	return t, true
}

// Size returns pg_type.typlen.
func (t Type) Size() int16 { return t.Family().Size }

// String spells the type as format_type does.
func (t Type) String() string {
	switch {
	case t.definition().Name != "":
		return t.definition().Name
	case t.IsArray():
		return t.Element().String() + "[]"
	case t.hasModifier():
		return t.Family().Modifiers.Spell(t)
	}
	return t.Kind.String()
}
