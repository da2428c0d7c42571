package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareEnums(t *table) {
	const rangeDoc = "Lists the labels of an enum, or those from one to another."
	t.scalar("enum_first", takes(tEnum), tEnum, enumEnd(false), "Returns the first label of an enum.").seesNulls()
	t.scalar("enum_last", takes(tEnum), tEnum, enumEnd(true), "Returns the last label of an enum.").seesNulls()
	t.scalar("enum_range", takes(tEnum), arrayOf(tEnum), enumRange, rangeDoc).seesNulls()
	t.scalar("enum_range", takes(tEnum, tEnum), arrayOf(tEnum), enumRange, rangeDoc).seesNulls()
}

func enumEnd(last bool) Kernel {
	return func(_ []*column.Vector, out *column.Vector) error {
		count := int64(len(out.Type.Enumeration().Labels))
		if count == 0 {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", out.Type)
		}
		out.Fill(out.Type, column.WordValue(simd.Bit(last)*(count-1)), out.Len())
		return nil
	}
}

func enumRange(args []*column.Vector, out *column.Vector) error {
	count := int64(len(out.Type.Enumeration().Labels))
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		bounds := [2]int64{0, count - 1}
		for k, arg := range args {
			if len(args) == 2 && !arg.IsNull(i) {
				bounds[k] = arg.Words[i]
			}
		}
		for word := bounds[0]; word <= bounds[1]; word++ {
			dst = column.AppendWordElement(dst, word)
		}
		return dst, nil
	})
}

// MoveLabels returns the function that converts values of one version of an enum, or
// arrays of them, to the next, in which the labels from a position on come one later.
func MoveLabels(from, to column.Type, position int) *Scalar {
	move := func(args []*column.Vector, out *column.Vector) error {
		for i, word := range args[0].Words {
			out.Words[i] = word + simd.Bit(word >= int64(position))
		}
		return nil
	}
	s := &Scalar{Name: "move_labels", Args: takes(from), Result: to, NeverFails: true, Kernel: move}
	if from.Array {
		s.Kernel, s.NewKernel = nil, newArrayCast(&Scalar{Kernel: move})
	}
	return s
}
