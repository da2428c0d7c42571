package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/sql/plan"
)

// marker computes a mark join's column. The mark is true if some match passes the
// test, else null if the test is null for some match, and else false.
type marker struct {
	*matcher
	// whenTrue and whenNull add the test's outcome to the match's conditions.
	whenTrue, whenNull *pairFilter
	nullLast, anyLast  *prober
	lastKey            int
	others             []bool
}

func newMarker(m *matcher, left, right []plan.ColumnID) *marker {
	k, match := &marker{matcher: m, whenTrue: m.filter}, m.match
	with := func(e *plan.Expr) *pairFilter {
		return newPairFilter(m.env, left, right, append(slices.Clip(match.Conditions), e))
	}
	if match.NullAware {
		last := len(match.LeftKeys) - 1
		k.nullLast, k.anyLast = newProber(m.env, left, match.LeftKeys[:last]),
			newProber(m.env, left, match.LeftKeys[:last])
		k.lastKey = flow.Position(left, match.LeftKeys[last])
	} else if match.Test != nil {
		k.whenTrue, k.whenNull = with(match.Test), with(plan.Predicate(plan.IsNull, match.Test))
	}
	return k
}

func (k *marker) use(ref *reference) {
	if k.match.NullAware {
		k.nullLast.use(&ref.nullLast)
		k.anyLast.use(&ref.anyLast)
	}
}

func (k *marker) push(b *column.Batch, o *outcomes) error {
	k.out.setLeft(b, nil)
	if at := slices.Index(k.match.Output, k.match.Mark); at >= 0 {
		mark := k.out.own.Columns[at]
		mark.Reset(column.Bool.Type(), b.Rows)
		for row, matched := range o.matched {
			mark.Words[row] = simd.Bit(matched)
			if o.unknown[row] && !matched {
				mark.SetNull(row)
			}
		}
	}
	return k.Consumer.Push(&k.out.batch)
}

// find flags the rows that have a match for which the test is true, and those for which it is null.
func (k *marker) find(b *column.Batch, o *outcomes) error {
	if err := k.exists(k.prober, k.whenTrue, b, o.matched); err != nil {
		return err
	}
	if k.whenNull != nil {
		return k.exists(k.prober, k.whenNull, b, o.unknown)
	}
	if !k.match.NullAware {
		return nil
	}
	nulls := b.Columns[k.lastKey].Nulls
	if err := k.exists(k.nullLast, k.filter, b, o.unknown); err != nil || nulls == nil {
		return err
	}
	k.others = column.Resize(k.others, b.Rows)
	for row, null := range nulls {
		k.others[row] = !null
	}
	err := k.exists(k.anyLast, k.filter, b, k.others)
	for row, null := range nulls {
		o.unknown[row] = o.unknown[row] || null && k.others[row]
	}
	return err
}
