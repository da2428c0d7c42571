package column

import (
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column/intern"
)

// Definition is what tells a type from the others of its family.
type Definition struct {
	Kind Kind
	// Name, OID and ArrayOID are set for a type that a user made.
	Name          string
	OID, ArrayOID uint32

	// Element is set for an array, without modifiers.
	Element Type
	// Fields is set for a record.
	Fields []Field
	// Labels is set for an enum, in their sort order.
	Labels []Label
	// Base is set for a domain, whose Kind and other parts are those of its base type.
	Base Type
}

// Descriptor is an interned Definition: equal definitions have the same *Descriptor, which is
// what lets types be compared with ==. It never changes, so ALTER TYPE makes a new one. It is
// collected once no type uses it.
type Descriptor struct {
	definition Definition
	// serial stands for the descriptor in the keys of those that are made from it.
	serial uint64
	// array describes arrays of the type. For an array it is the descriptor itself.
	array *Descriptor
	// parts counts the types that the definition names, at all depths.
	parts  int
	labels labelIndex
}

var (
	descriptors intern.Table[string, Descriptor]
	lastSerial  atomic.Uint64
	// plainArrays describes the arrays of types that have no descriptor.
	plainArrays [maxKinds]*Descriptor
	// undefined stands in for the definition of those types.
	undefined Definition
)

// Define returns the type that has a definition, whose lists the caller must not change afterwards.
func Define(d Definition) Type {
	if d.Kind == Array && d.OID == 0 {
		return ArrayOf(d.Element)
	}
	return Type{Kind: d.Kind, Descriptor: descriptors.Get(d.key(), func() *Descriptor {
		made := newDescriptor(d)
		made.array = newArrayDescriptor(Type{Kind: d.Kind, Descriptor: made})
		return made
	})}
}

func newDescriptor(d Definition) *Descriptor {
	made := &Descriptor{definition: d, serial: lastSerial.Add(1), labels: indexLabels(d.Labels)}
	made.parts = d.Element.Parts()
	for _, f := range d.Fields {
		made.parts += 1 + f.Type.Parts()
	}
	return made
}

// newArrayDescriptor needs no interning, since each element type keeps its own.
func newArrayDescriptor(element Type) *Descriptor {
	made := newDescriptor(Definition{Kind: Array, Element: element})
	made.array = made
	return made
}

// key spells the definition without ambiguity. It holds no pointers, so it keeps nothing from being collected.
func (d *Definition) key() string {
	key := make([]byte, 0, 128)
	numbers := func(list ...uint64) {
		for _, n := range list {
			key = binary.AppendUvarint(key, n)
		}
	}
	text := func(s string) {
		numbers(uint64(len(s)))
		key = append(key, s...)
	}
	part := func(t Type) {
		var serial uint64
		if t.Descriptor != nil {
			serial = t.Descriptor.serial
		}
		numbers(uint64(t.Kind), serial, uint64(t.Units), uint64(t.Scale), uint64(t.Length))
		text(t.Collation)
	}
	numbers(uint64(d.Kind), uint64(d.OID), uint64(d.ArrayOID), uint64(len(d.Fields)))
	text(d.Name)
	part(d.Element)
	part(d.Base)
	for _, f := range d.Fields {
		text(f.Name)
		part(f.Type)
	}
	for _, l := range d.Labels {
		text(l.Name)
		numbers(uint64(l.ID), uint64(math.Float32bits(l.SortOrder)))
	}
	return string(key)
}

// Definition returns what Define was given. The caller must not change it.
func (d *Descriptor) Definition() *Definition { return &d.definition }

func (t Type) definition() *Definition {
	if t.Descriptor == nil {
		return &undefined
	}
	return &t.Descriptor.definition
}

// Parts counts the fields of t at all depths. Nesting can double it at each level.
func (t Type) Parts() int {
	if t.Descriptor == nil {
		return 0
	}
	return t.Descriptor.parts
}

// DomainOf returns a named type whose values are those of a base type.
func DomainOf(base Type, name string, oid, arrayOID uint32) Type {
	d := *base.definition()
	d.Kind, d.Name, d.OID, d.ArrayOID, d.Base = base.Kind, name, oid, arrayOID, base
	base.Descriptor = Define(d).Descriptor
	return base
}

// Base returns the type beneath all domains, which is t itself unless t is a domain.
func (t Type) Base() Type {
	for t.definition().Base != (Type{}) {
		t = t.definition().Base
	}
	return t
}

// Generic returns the type that stands for t in a function's signature: any enum for an
// enum, any record for a record, and likewise for their arrays.
func (t Type) Generic() Type {
	if t.Descriptor == nil {
		return t
	}
	if t.IsArray() {
		return ArrayOf(t.Element().Generic())
	}
	t.Descriptor = nil
	return t
}

// IsGeneric reports whether t stands for any enum or any record, or arrays of them.
func (t Type) IsGeneric() bool {
	element := t.Element()
	return element.Descriptor == nil && element.Family().Generic
}
