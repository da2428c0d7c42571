package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/arith"
)

// declareRecordCast declares the cast that renames a record's fields. FindCast checks their types.
func declareRecordCast(t *table) { t.cast(tRecord, tRecord, Implicit, arith.Identity).neverFails() }

// sameLayout reports whether two types differ at most in the names of fields.
func sameLayout(a, b column.Type) bool {
	if a.Element().Kind != column.Record || a.Generic() != b.Generic() {
		return a == b
	}
	return slices.EqualFunc(a.Fields(), b.Fields(), func(x, y column.Field) bool { return sameLayout(x.Type, y.Type) })
}

// Row builds a record from its fields. The call's type says what they are.
var Row = &Scalar{Name: "row", Args: takes(Any), Variadic: true, Result: tRecord, SeesNulls: true, Kernel: buildRecords}

// RecordField takes a record's field at a constant position, counted from 0. The call has the field's type.
var RecordField = &Scalar{
	Name: "field", Args: takes(tRecord, tInt4), Result: Any, NeverFails: true, NewKernel: newRecordField,
}

func buildRecords(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		start := len(dst)
		for _, arg := range args {
			dst = column.AppendElement(dst, arg, i)
			if err := checkTail(dst, start); err != nil {
				return nil, err
			}
		}
		return dst, nil
	})
}

func newRecordField() Kernel {
	var records *column.RecordReader
	return func(args []*column.Vector, out *column.Vector) error {
		if records == nil {
			records = column.NewRecordReader(args[0].Type)
		}
		records.Read(args[0].Words, args[0].Data)
		out.View(&records.Values[args[1].Words[0]], 0, out.Len())
		return nil
	}
}
