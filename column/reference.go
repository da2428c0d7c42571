package column

import "encoding/binary"

// MaxNameBytes is the length at which a value of type name is cut.
const MaxNameBytes = 63

// IsReference reports whether k is regclass or another type that names an object of the catalog.
func (k Kind) IsReference() bool { return RegClass <= k && k <= RegRole }

// Reference is a value of a kind that IsReference. It carries its object's name, so that
// printing it needs no catalog. Input gives only one of the parts: the binder finds the other.
type Reference struct {
	OID  uint32
	Name string
}

// Append appends the reference's span, whose bytes compare as OIDs do.
func (r Reference) Append(dst []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, r.OID), r.Name...)
}

// Value returns the reference as a value.
func (r Reference) Value() Value { return TextValue(string(r.Append(nil))) }

// ReferenceIn reads a span. That of a null row may be empty.
func ReferenceIn(span string) Reference {
	if len(span) < 4 {
		return Reference{}
	}
	return Reference{binary.BigEndian.Uint32([]byte(span[:4])), span[4:]}
}

// AsArray returns the array type that has the layout of an int2vector or oidvector, and else t.
func (t Type) AsArray() Type {
	if element := t.Family().VectorOf; element != Unknown {
		return ArrayOf(element.Type())
	}
	return t
}
