package column

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column/datetime"
)

// Family is the behaviour that some types share: all lengths of varchar, say, or all enums.
// Register refuses a family that lacks a field, apart from those that are tagged as optional.
type Family struct {
	// Name is pg_type.typname, by which the binder finds the type. The grammar turns SQL's other
	// spellings, such as "double precision", into it.
	Name string
	// SQLName is how messages and format_type spell the type.
	SQLName string
	OID     uint32
	// ArrayOID is 0 if PostgreSQL has no array of the type.
	ArrayOID uint32 `family:"optional"`

	// Class says how a vector holds the values.
	Class Class
	// Codec returns the text and binary forms of a type, in a style that may be nil.
	Codec func(Type, *datetime.Style) Codec
	// Styled says that Codec uses the style.
	Styled bool `family:"optional"`
	// JSON returns the appender of what to_json makes of a value.
	JSON func(Type, *datetime.Style) Appender
	// Keys gives the values their equality and order.
	Keys Keys
	// KeysOf names another family whose keys may be compared with this one's.
	KeysOf Kind `family:"optional"`
	// Incomparable says that SQL has no equality for the values, as for json.
	Incomparable bool `family:"optional"`
	// Extremes says that SQL has min and max for the values.
	Extremes bool `family:"optional"`
	// Modifiers is set if the type's name may be followed by numbers in parentheses.
	Modifiers *Modifiers `family:"optional"`

	// Generic says that each type of the family has a Descriptor.
	Generic bool `family:"optional"`
	// VectorOf is the kind of the elements of int2vector and oidvector, which are laid out as arrays.
	VectorOf Kind `family:"optional"`

	// Category and Preferred are pg_type's typcategory and typispreferred, which guide the choice of overloads.
	Category  byte
	Preferred bool `family:"optional"`
	// Size, Align and Storage are typlen, typalign and typstorage. They tell how PostgreSQL lays a value out.
	Size           int16
	Align, Storage byte
	// IOPrefix starts the names of PostgreSQL's input and output functions, as "date_" does date_in.
	IOPrefix string
}

// Class is the physical form of a family's values.
type Class uint8

// The classes.
const (
	// Words hold the values themselves.
	Words Class = iota + 1
	// Spans point to the values' bytes.
	Spans
	// ScaledWords are numerics, which are words where they fit: see Vector.Scale.
	ScaledWords
)

const maxKinds = 1 << 8

// The registry is filled while the program is initialized, and only read afterwards.
var (
	families [maxKinds]*Family
	// classes repeats Family.Class, which each reset of a vector asks for.
	classes     [maxKinds]Class
	nextKind    = builtinKinds
	kindsByName = map[string]Kind{}
	typesByOID  = map[uint32]Type{}
	// listed says that Kinds has been called, so that a later family would be missed.
	listed atomic.Bool
)

// Register adds a family and returns its kind. It must be called while the program is
// initialized. It panics if the family lacks part of its behaviour.
func Register(f Family) Kind {
	kind := nextKind
	install(kind, f)
	nextKind++
	return kind
}

func install(kind Kind, f Family) {
	if err := f.check(); err != nil {
		panic(err)
	}
	families[kind], classes[kind] = &f, f.Class
	plainArrays[kind] = newArrayDescriptor(kind.Type())
	if kind == Array { // whose OIDs are those that its elements' families give
		return
	}
	typesByOID[f.OID] = kind.Type()
	if f.ArrayOID != 0 {
		typesByOID[f.ArrayOID] = ArrayOf(kind.Type())
	}
	if kind != Unknown && !f.Generic {
		kindsByName[f.Name] = kind
	}
}

func (f *Family) check() error {
	for field, value := range reflect.ValueOf(*f).Fields() {
		if value.IsZero() && field.Tag.Get("family") != "optional" {
			return fmt.Errorf("type family %q lacks %s", f.Name, field.Name)
		}
	}
	_, nameTaken := kindsByName[f.Name]
	_, oidTaken := typesByOID[f.OID]
	switch {
	case nameTaken, oidTaken:
		return fmt.Errorf("type family %q has the name or OID of another", f.Name)
	case listed.Load():
		return fmt.Errorf("type family %q is registered after the families were listed", f.Name)
	}
	return nil
}

// Family returns the kind's behaviour, which the caller must not change.
func (k Kind) Family() *Family { return families[k] }

// Family returns the behaviour of t's kind.
func (t Type) Family() *Family { return families[t.Kind] }

// KindNamed returns the kind, of those that Kinds lists, that has a name in pg_type.
func KindNamed(name string) (Kind, bool) {
	kind, ok := kindsByName[name]
	return kind, ok
}

// Kinds returns every kind that is a type by itself: all but Unknown, Enum, Record and Array.
func Kinds() []Kind {
	listed.Store(true)
	var all []Kind
	for k := Unknown + 1; k < nextKind; k++ {
		if !k.Family().Generic {
			all = append(all, k)
		}
	}
	return all
}
