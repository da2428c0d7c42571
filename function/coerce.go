package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Category returns pg_type.typcategory, and whether t is a preferred type of it.
func Category(t column.Type) (category byte, preferred bool) {
	switch k := t.Kind; {
	case t.Array:
		return 'A', false
	case k == column.Unknown:
		return 'X', false
	case k == column.Bool:
		return 'B', true
	case k.IsInteger(), k.IsFloat(), k == column.Numeric:
		return 'N', k == column.Float8
	case k == column.OID, k.IsReference():
		return 'N', k == column.OID
	case k == column.Letter, k == column.NodeTree:
		return 'Z', false
	case t.AsArray().Array:
		return 'A', false
	case k.IsString():
		return stringCategory, k == column.Text
	case k == column.Date, k.HasClock():
		return 'D', k == column.TimestampTZ
	case k == column.Enum:
		return 'E', false
	case k == column.Record:
		return 'P', false
	case k == column.Interval:
		return 'T', true
	}
	return 'U', false
}

const stringCategory = 'S'

func categoryOf(t column.Type) byte {
	category, _ := Category(t)
	return category
}

func isPreferred(t column.Type) bool {
	_, preferred := Category(t)
	return preferred
}

func isUnknown(t column.Type) bool { return t.Kind == column.Unknown && !t.Array }

// FindCast returns the cast between two types that the context allows. The call's
// type is the target, whose modifiers the kernel applies.
func FindCast(from, to column.Type, context CastContext) (*Scalar, bool) {
	slots := builtins().casts[castPair{from.Bare().Generic(), to.Bare().Generic()}]
	if slots == nil || slots[context] == nil {
		return nil, false
	}
	if from.Kind == column.Record && to.Kind == column.Record && !sameLayout(from, to) {
		return nil, false
	}
	cast := slots[context]
	if to != to.Bare() && cast.withModifiers != nil {
		cast = cast.withModifiers
	}
	return cast, true
}

// Passes reports whether an argument may be given to a parameter with no cast.
func Passes(from, to column.Type) bool {
	switch {
	case to == Any, from == to, from.Bare() == to:
		return true
	case from.Array, to.Array:
		return false
	case from.Kind.IsInteger() && to.Kind.IsInteger():
		return from.Size() < to.Size()
	}
	return from.Kind == column.Float4 && to == tFloat8 || (from.Kind == column.Varchar || from.Kind == column.Name) && to == tText
}

// coerces reports whether from becomes to without a cast being written.
func coerces(from, to column.Type) bool {
	if isUnknown(from) || Passes(from, to.Bare()) {
		return true
	}
	_, ok := FindCast(from, to, Implicit)
	return ok
}

// CommonType returns the type to which the branches of a construct such as UNION
// or CASE are converted. It has modifiers only if all branches agree on them.
func CommonType(construct string, types []column.Type) (column.Type, error) {
	common, same := column.Unknown.Type(), true
	for _, t := range types {
		same = same && t == types[0]
		switch t = t.Bare(); {
		case isUnknown(t), t == common:
		case isUnknown(common):
			common = t
		case categoryOf(t) != categoryOf(common):
			return common, sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, t)
		case !isPreferred(common) && coerces(common, t) && !coerces(t, common):
			common = t
		}
	}
	if isUnknown(common) {
		return tText, nil
	}
	if same {
		return types[0], nil
	}
	for _, t := range types {
		if !coerces(t, common) {
			return common, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, t.Bare(), common)
		}
	}
	return common, nil
}
