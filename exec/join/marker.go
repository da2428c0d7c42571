package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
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
	unknown, others    []bool
}

func newMarker(m *matcher, left, right []plan.ColumnID) *marker {
	k, match := &marker{matcher: m, whenTrue: m.filter}, m.match
	with := func(e *plan.Expr) *pairFilter {
		return newPairFilter(m.env, left, right, append(slices.Clip(match.Conditions), e))
	}
	if match.NullAware {
		last := len(match.LeftKeys) - 1
		k.nullLast, k.anyLast = newProber(m.env, left, match.LeftKeys[:last]), newProber(m.env, left, match.LeftKeys[:last])
		k.lastKey = flow.Position(left, match.LeftKeys[last])
	} else if match.Test != nil {
		k.whenTrue, k.whenNull = with(match.Test), with(plan.Predicate(plan.IsNull, match.Test))
	}
	return k
}

func (k *marker) use(ref *reference) {
	if k.match.NullAware {
		k.nullLast.use(&ref.nullLast, nil)
		k.anyLast.use(&ref.anyLast, nil)
	}
}

func (k *marker) push(b *column.Batch) error {
	if err := k.findMatched(k.whenTrue, b); err != nil {
		return err
	}
	k.unknown = append(k.unknown[:0], k.matched...)
	if err := k.findUnknown(b); err != nil {
		return err
	}
	k.out.setLeft(b, nil)
	if at := slices.Index(k.match.Output, k.match.Mark); at >= 0 {
		mark := k.out.own.Columns[at]
		mark.Reset(column.Bool.Type(), b.Rows)
		for row, matched := range k.matched {
			if mark.Words[row] = int64(flow.Bit(matched)); k.unknown[row] != matched {
				mark.SetNull(row)
			}
		}
	}
	return k.Consumer.Push(&k.out.batch)
}

// findUnknown flags the rows that have a match for which the test is null.
func (k *marker) findUnknown(b *column.Batch) error {
	if k.whenNull != nil {
		return k.exists(k.prober, k.whenNull, b, k.unknown)
	}
	if !k.match.NullAware {
		return nil
	}
	nulls := b.Columns[k.lastKey].Nulls
	if err := k.exists(k.nullLast, k.filter, b, k.unknown); err != nil || nulls == nil {
		return err
	}
	k.others = flow.Resize(k.others, b.Rows)
	for row, null := range nulls {
		k.others[row] = !null
	}
	err := k.exists(k.anyLast, k.filter, b, k.others)
	for row, null := range nulls {
		k.unknown[row] = k.unknown[row] || null && k.others[row]
	}
	return err
}
