package function

import (
	"github.com/tutti-sql/tutti/column"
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
		labels := out.Type.Enumeration().Labels
		if len(labels) == 0 {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", out.Type)
		}
		if last {
			labels = labels[len(labels)-1:]
		}
		out.Fill(out.Type, column.WordValue(int64(labels[0].ID)), out.Len())
		return nil
	}
}

func enumRange(args []*column.Vector, out *column.Vector) error {
	labels := out.Type.Enumeration().Labels
	var positions []*column.Vector // an enum's keys are its labels' positions
	if len(args) == 2 {
		positions = append(positions, column.Key(args[0], new(column.Vector)), column.Key(args[1], new(column.Vector)))
	}
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		bounds := [2]int64{0, int64(len(labels)) - 1}
		for k, given := range positions {
			if !given.IsNull(i) {
				bounds[k] = given.Words[i]
			}
		}
		for at := bounds[0]; at <= bounds[1]; at++ {
			dst = column.AppendWordElement(dst, int64(labels[at].ID))
		}
		return dst, nil
	})
}
