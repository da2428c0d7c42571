package function

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

// declareSystemCasts declares the casts of the types that the system catalogs use.
// One to regclass or the like gives only the OID: see column.Reference.
func declareSystemCasts(t *table) {
	for _, integer := range integerTypes {
		t.cast(integer, tOID, Implicit, toOID)
	}
	t.cast(tOID, tInt4, Assignment, signExtend[int32]).neverFails()
	t.cast(tOID, tInt8, Assignment, arith.Identity).neverFails()
	t.cast(tLetter, tInt4, Explicit, signExtend[int8]).neverFails()
	t.cast(tInt4, tLetter, Explicit, toLetter)
	t.cast(tInt4, column.XID.Type(), Implicit, toOID)
	for _, kind := range column.Kinds() {
		if !kind.IsReference() {
			continue
		}
		for _, number := range takes(tInt2, tInt4, tInt8, tOID) {
			t.cast(number, kind.Type(), Implicit, toReference)
		}
		t.cast(kind.Type(), tOID, Implicit, fromReference).neverFails()
		t.cast(kind.Type(), tInt4, Assignment, fromReference).neverFails()
		t.cast(kind.Type(), tInt8, Assignment, fromReference).neverFails()
	}
	t.cast(column.RegProc.Type(), column.RegProcedure.Type(), Assignment, toReference)
	t.cast(column.RegProcedure.Type(), column.RegProc.Type(), Assignment, toReference)
	for _, vector := range takes(column.Int2Vector.Type(), column.OIDVector.Type()) {
		t.cast(vector, vector.AsArray(), Implicit, vectorToArray).neverFails()
	}
}

// vectorToArray gives the array the vector's subscripts, which start at 0.
func vectorToArray(args []*column.Vector, out *column.Vector) error {
	var elements column.Vector
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		column.ReadArray(out.Type.Element().Kind, args[0].Bytes(i), &elements)
		dst = column.Shape{{Length: int32(elements.Len())}}.AppendHeader(dst)
		return append(dst, args[0].Bytes(i)...), nil
	})
}

// oidAt reads an integer or a reference as an OID. Only a bigint does not wrap around.
func oidAt(v *column.Vector, row int) (uint32, error) {
	word := v.Words[row]
	switch {
	case v.Spans:
		return column.ReferenceIn(v.Text(row)).OID, nil
	case v.Type.Kind == column.Int8 && (word < 0 || word > math.MaxUint32):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
	}
	return uint32(word), nil
}

func toOID(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		oid, err := oidAt(args[0], i)
		if err != nil {
			return err
		}
		out.Words[i] = int64(oid)
	}
	return nil
}

func toReference(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		oid, err := oidAt(args[0], i)
		return column.Reference{OID: oid}.Append(dst), err
	})
}

func fromReference(args []*column.Vector, out *column.Vector) error {
	if err := toOID(args, out); err != nil || out.Type != tInt4 {
		return err
	}
	return signExtend[int32]([]*column.Vector{out}, out)
}

func signExtend[T int8 | int32](args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		out.Words[i] = int64(T(word))
	}
	return nil
}

func toLetter(args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		if word != int64(int8(word)) {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
		}
		out.Words[i] = int64(byte(word))
	}
	return nil
}
