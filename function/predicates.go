package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// InputIsValid is pg_input_is_valid, once the binder has turned the type's name into a null of that type.
var InputIsValid = (&Scalar{
	Name: "pg_input_is_valid", Args: takes(tText, Any), Result: tBool, SeesNulls: true,
}).styled(withStyle(inputIsValid))

func declarePredicates(t *table) {
	t.scalar("num_nulls", takes(Any), tInt4, countNulls(true),
		"Counts the arguments that are null.").variadic().seesNulls().neverFails()
	t.scalar("num_nonnulls", takes(Any), tInt4, countNulls(false),
		"Counts the arguments that are not null.").variadic().seesNulls().neverFails()
	for _, start := range takes(tTimestamp, tTimestampTZ, tTime) {
		for _, first := range takes(start, tInterval) {
			for _, second := range takes(start, tInterval) {
				t.scalar("overlaps", takes(start, first, start, second), tBool, nil,
					"Is OVERLAPS.").styled(newOverlaps(start)).seesNulls()
			}
		}
	}
}

func countNulls(null bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		clear(out.Words)
		for _, arg := range args {
			for i := range out.Words {
				out.Words[i] += simd.Bit(arg.IsNull(i) == null)
			}
		}
		return nil
	}
}

func inputIsValid(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	var rest, parsed column.Vector
	for i := range out.Words {
		out.Words[i] = 1
		if args[0].IsNull(i) {
			out.SetNull(i)
		}
	}
	const stride = 64 // rows, so that little is prepared again after a bad one
	for from := 0; from < out.Len(); {
		rest.View(args[0], from, min(from+stride, out.Len()))
		switch row, err := format.ParseText(args[1].Type, style, &rest, &parsed); {
		case err == nil:
			from += rest.Len()
		case sqlerr.From(err).Code == sqlerr.FeatureNotSupported:
			return err
		default:
			out.Words[from+row], from = 0, from+row+1
		}
	}
	return nil
}
