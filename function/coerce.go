package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const stringCategory = 'S'

func categoryOf(t column.Type) byte { return t.Family().Category }

func isPreferred(t column.Type) bool { return t.Family().Preferred }

func isUnknown(t column.Type) bool { return t.Kind == column.Unknown }

// FindCast returns the cast between two types that the context allows. The call's
// type is the target, whose modifiers the kernel applies.
func FindCast(from, to column.Type, context CastContext) (*Scalar, bool) {
	slots := builtins().casts[castPair{from.Bare().Generic(), to.Bare().Generic()}]
	if slots == nil || slots[context] == nil {
		return nil, false
	}
	if from.Element().Kind == column.Record && to.Element().Kind == column.Record && !sameLayout(from, to) {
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
	case from.Kind.IsInteger() && to.Kind.IsInteger():
		return from.Size() < to.Size()
	}
	return from.Kind == column.Float4 && to == tFloat8 ||
		(from.Kind == column.Varchar || from.Kind == column.Name) && to == tText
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
		t = t.Bare()
		switch {
		case isUnknown(t), t == common:
		case isUnknown(common):
			common = t
		case categoryOf(t) != categoryOf(common):
			return common, sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched",
				construct, common, t)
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
			return common, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct,
				t.Bare(), common)
		}
	}
	return common, nil
}
