package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/intern"
	"github.com/tutti-sql/tutti/column/simd"
)

var quantifiers [2]intern.Table[*Scalar, Scalar]

// Quantified returns x op ANY (array), or x op ALL (array), for an operator that gives a boolean.
func Quantified(op *Scalar, all bool) *Scalar {
	return quantifiers[simd.Bit(all)].Get(op, func() *Scalar {
		s := &Scalar{
			Name: [...]string{"any", "all"}[simd.Bit(all)] + "[" + op.Name + "]",
			Args: takes(op.Args[0], arrayOf(op.Args[1])), Result: tBool, SeesNulls: true, NeverFails: op.NeverFails,
			NewKernel: func() Kernel { return (&quantifier{op: op.kernel(), neutral: simd.Bit(all)}).run },
		}
		return s.madeFrom(op, Recipe{Step: quantifierStep, Flag: all})
	})
}

// quantifier runs an operator on batches of pairs of a row's value and an element.
type quantifier struct {
	op Kernel
	// neutral is the result for an empty array. Any other outcome decides a row.
	neutral                        int64
	elements, left, right, results column.Vector
	rows, kept                     []int32
	pair                           [2]*column.Vector
}

func (q *quantifier) run(args []*column.Vector, out *column.Vector) error {
	values, arrays := args[0], args[1]
	unknown := out.EnsureNulls()
	for row := 0; row < out.Len(); {
		q.elements.ResetElements(arrays)
		q.rows, q.kept = q.rows[:0], q.kept[:0]
		for ; row < out.Len() && q.elements.Len() < column.BatchRows; row++ {
			out.Words[row] = q.neutral
			if arrays.IsNull(row) || values.IsNull(row) {
				unknown[row] = arrays.IsNull(row) || len(arrays.Bytes(row)) > 0
				continue
			}
			first := q.elements.Len()
			q.elements.PushElements(arrays, row)
			for k := first; k < q.elements.Len(); k++ {
				if q.elements.IsNull(k) {
					unknown[row] = true
				} else {
					q.rows, q.kept = append(q.rows, int32(row)), append(q.kept, int32(k))
				}
			}
		}
		if err := q.decide(values, out); err != nil {
			return err
		}
	}
	return nil
}

func (q *quantifier) decide(values, out *column.Vector) error {
	if len(q.rows) == 0 {
		return nil
	}
	q.left.Gather(values, q.rows)
	q.right.Gather(&q.elements, q.kept)
	q.results.Reset(tBool, len(q.rows))
	q.pair = [2]*column.Vector{&q.left, &q.right}
	if err := q.op(q.pair[:], &q.results); err != nil {
		return err
	}
	for k, row := range q.rows {
		switch result := q.results.Words[k]; {
		case q.results.IsNull(k):
			out.Nulls[row] = out.Words[row] == q.neutral
		case result != q.neutral:
			out.Words[row], out.Nulls[row] = result, false
		}
	}
	return nil
}
