package eval

import "github.com/tutti-sql/tutti/column"

// assembly puts one vector together from pieces that each hold some of its rows.
// The pieces may differ in form, which appending them to a pool evens out.
type assembly struct {
	pool column.Vector
	// source says where in the pool each row is, or is -1 for a null.
	source    []int32
	someNull  bool
	head, out column.Vector
}

func (a *assembly) begin(t column.Type, n int) {
	a.pool.Reset(t, 0)
	a.source, a.someNull = column.Resize(a.source, n), false
}

// add gives the rows the piece's values, in place of any that they had.
func (a *assembly) add(piece *column.Vector, rows []int32) {
	at, stride := int32(a.pool.Len()), int32(0)
	switch {
	case !piece.Const:
		a.pool.Append(piece)
		stride = 1
	case piece.IsNull(0): // kept out of the pool, where its form could turn scaled numerics into spans
		at, a.someNull = -1, true
	default:
		a.head.View(piece, 0, 1)
		a.pool.Append(&a.head)
	}
	source := a.source
	for _, r := range rows {
		source[r] = at
		at += stride
	}
}

// whole returns a piece that has every row, under the result's type. That may lack the piece's
// modifiers, and keys of numerics depend on them.
func (a *assembly) whole(piece *column.Vector) *column.Vector {
	a.head.View(piece, 0, piece.Len())
	a.head.Type = a.pool.Type
	return &a.head
}

// finish returns the vector once every row has been added.
func (a *assembly) finish() *column.Vector {
	if a.someNull {
		a.out.GatherOrNull(&a.pool, a.source)
	} else {
		a.out.Gather(&a.pool, a.source)
	}
	return &a.out
}
