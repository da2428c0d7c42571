package column

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Modifiers is how a family takes the numbers after its name, as in numeric(10,2).
type Modifiers struct {
	// Parse checks one or more numbers as they were written, and applies them.
	Parse func(t Type, written []int32) (Type, error)
	// Encode gives pg_attribute.atttypmod for a type that has modifiers.
	Encode func(Type) int32
	// Decode undoes Encode.
	Decode func(t Type, modifier int32) Type
	// Spell names a type that has modifiers.
	Spell func(Type) string
}

func (t Type) hasModifier() bool {
	return (t.Length != 0 || t.Units != 0) && t.Element().Family().Modifiers != nil
}

// Modifier returns pg_attribute.atttypmod.
func (t Type) Modifier() int32 {
	if !t.hasModifier() {
		return -1
	}
	return t.Element().Family().Modifiers.Encode(t)
}

// WithModifier undoes Modifier. It ignores a modifier that the type cannot have.
func (t Type) WithModifier(modifier int32) Type {
	if m := t.Element().Family().Modifiers; m != nil && modifier >= 0 {
		return m.Decode(t, modifier)
	}
	return t
}

// Modified applies the numbers that were written after the name of a type.
func (t Type) Modified(written []int32) (Type, error) {
	switch family := t.Element().Family(); {
	case len(written) == 0:
		return t, nil
	case family.Modifiers != nil:
		element, err := family.Modifiers.Parse(t.Element(), written)
		if t.IsArray() {
			element = ArrayOf(element)
		}
		return element, err
	case t.Descriptor != nil:
		return t, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, t)
	default:
		return t, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, family.Name)
	}
}

// PostgreSQL's limits on modifiers.
const (
	maxStringLength  = 10 << 20
	maxNumericDigits = 1000
	// MaxSecondDigits is the greatest precision of a time, timestamp or interval.
	MaxSecondDigits = 6
)

// modifierHeader is what PostgreSQL adds to the modifiers of strings and numerics.
const modifierHeader = 4

func badModifier(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

var lengthModifiers = &Modifiers{
	Parse: func(t Type, written []int32) (Type, error) {
		name := strings.TrimPrefix(t.Family().Name, "bp")
		t.Length = written[0]
		switch {
		case t.Length < 1:
			return t, badModifier("length for type %s must be at least 1", name)
		case t.Length > maxStringLength:
			return t, badModifier("length for type %s cannot exceed %d", name, maxStringLength)
		case len(written) > 1:
			return t, badModifier("invalid type modifier")
		}
		return t, nil
	},
	Encode: func(t Type) int32 { return t.Length + modifierHeader },
	Decode: func(t Type, modifier int32) Type {
		t.Length = max(modifier-modifierHeader, 0)
		return t
	},
	Spell: func(t Type) string { return fmt.Sprintf("%s(%d)", t.Kind, t.Length) },
}

var numericModifiers = &Modifiers{
	Parse: func(t Type, written []int32) (Type, error) {
		digits, scale := written[0], int32(0)
		if len(written) > 1 {
			scale = written[1]
		}
		switch {
		case len(written) > 2:
			return t, badModifier("invalid NUMERIC type modifier")
		case digits < 1 || digits > maxNumericDigits:
			return t, badModifier("NUMERIC precision %d must be between 1 and %d", digits, maxNumericDigits)
		case scale < -maxNumericDigits || scale > maxNumericDigits:
			return t, badModifier("NUMERIC scale %d must be between %d and %d", scale, -maxNumericDigits,
				maxNumericDigits)
		}
		t.Length, t.Scale = digits, int16(scale)
		return t, nil
	},
	Encode: func(t Type) int32 { return (t.Length<<16 | int32(t.Scale)&0x7ff) + modifierHeader },
	Decode: func(t Type, modifier int32) Type {
		packed := max(modifier-modifierHeader, 0)
		t.Length, t.Scale = packed>>16, int16(packed)<<5>>5 // the scale is 11 bits, with a sign
		return t
	},
	Spell: func(t Type) string { return fmt.Sprintf("numeric(%d,%d)", t.Length, t.Scale) },
}

var precisionModifiers = &Modifiers{
	Parse:  parsePrecision,
	Encode: func(t Type) int32 { return t.Length - 1 },
	Decode: func(t Type, modifier int32) Type {
		t.Length = modifier&anyPrecision + 1
		return t
	},
	Spell: func(t Type) string {
		return strings.Replace(t.Kind.String(), " ", fmt.Sprintf("(%d) ", precision(t)), 1)
	},
}

func parsePrecision(t Type, written []int32) (Type, error) {
	t.Length = min(written[0], MaxSecondDigits) + 1
	switch {
	case written[0] < 0:
		return t, badModifier("%s(%d) precision must not be negative", strings.ToUpper(t.Family().Name), written[0])
	case len(written) > 1:
		return t, badModifier("invalid type modifier")
	}
	return t, nil
}

// An interval's modifier is a mask of its fields, and below that its precision.
const (
	anyFields    = 0x7fff
	anyPrecision = 0xffff
)

// IntervalFields is a range of fields such as DAY TO HOUR, as a position in intervalRanges. Zero means all.
type IntervalFields uint8

type intervalField struct {
	name string
	unit datetime.Unit
	bit  int32 // in PostgreSQL's mask
}

// intervalFields lists the fields from the largest down.
var intervalFields = [...]intervalField{
	{"year", datetime.Year, 1 << 2}, {"month", datetime.Month, 1 << 1}, {"day", datetime.Day, 1 << 3},
	{"hour", datetime.Hour, 1 << 10}, {"minute", datetime.Minute, 1 << 11}, {"second", datetime.Second, 1 << 12},
}

// intervalRanges lists the ranges that SQL has, by the positions of their first and last fields.
var intervalRanges = [...][2]int{
	{0, 5}, {0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {0, 1}, {2, 3}, {2, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5},
}

func (f IntervalFields) ends() (first, last intervalField) {
	return intervalFields[intervalRanges[f][0]], intervalFields[intervalRanges[f][1]]
}

func (f IntervalFields) mask() (mask int32) {
	if f == 0 {
		return anyFields
	}
	for _, field := range intervalFields[intervalRanges[f][0] : intervalRanges[f][1]+1] {
		mask |= field.bit
	}
	return mask
}

func intervalFieldsOf(mask int32) (IntervalFields, bool) {
	for f := range IntervalFields(len(intervalRanges)) {
		if f.mask() == mask {
			return f, true
		}
	}
	return 0, false
}

// String spells the range as SQL does, in lower case. It is empty for all fields.
func (f IntervalFields) String() string {
	switch first, last := f.ends(); {
	case f == 0:
		return ""
	case first == last:
		return first.name
	default:
		return first.name + " to " + last.name
	}
}

// The grammar gives an interval the mask of its fields as a first modifier.
var intervalModifiers = &Modifiers{
	Parse: func(t Type, written []int32) (Type, error) {
		var ok bool
		t.Units, ok = intervalFieldsOf(written[0])
		switch {
		case !ok, len(written) > 2:
			return t, badModifier("invalid INTERVAL type modifier")
		case len(written) == 2:
			return parsePrecision(t, written[1:])
		}
		return t, nil
	},
	Encode: func(t Type) int32 { return t.Units.mask()<<16 | (t.Length-1)&anyPrecision },
	Decode: func(t Type, modifier int32) Type {
		t.Units, _ = intervalFieldsOf(modifier >> 16)
		t.Length = (modifier + 1) & anyPrecision
		return t
	},
	Spell: func(t Type) string {
		name := strings.TrimSpace("interval " + t.Units.String())
		if t.Length > 0 {
			name += fmt.Sprintf("(%d)", precision(t))
		}
		return name
	},
}
