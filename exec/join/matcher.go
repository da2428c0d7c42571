package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

var errSecondMatch = sqlerr.New(sqlerr.CardinalityViolation,
	"more than one row returned by a subquery used as an expression")

// matcher streams one player's left rows past a reference. They keep their order.
type matcher struct {
	flow.Consumer
	env   *flow.Env
	match *physical.Match
	ref   *reference

	prober *prober
	filter *pairFilter
	marker *marker
	out    *paired

	outcomes outcomes
	seen     []bool // of each right row, for kinds that give those alone
	left     []int32
	right    []int32
}

func newMatcher(env *flow.Env, match *physical.Match, left, right []plan.ColumnID, next flow.Consumer) *matcher {
	m := &matcher{
		Consumer: next, env: env, match: match, prober: newProber(env, left, match.LeftKeys),
		filter: newPairFilter(env, left, right, match.Conditions), out: newPaired(env, left, right, match.Output),
	}
	if searched, _ := match.Searched(); searched != nil {
		m.prober.searched = flow.NewPicker(left, searched)
	}
	if match.Kind == plan.MarkJoin {
		m.marker = newMarker(m, left, right)
	}
	return m
}

// use starts matching with a reference that has just been built.
func (m *matcher) use(ref *reference) {
	m.ref = ref
	m.prober.use(&ref.main)
	if m.marker != nil {
		m.marker.use(ref)
	}
	if physical.GivesRightAlone(m.match.Kind) {
		m.seen = column.Resize(m.seen, ref.rows.Rows)
		clear(m.seen)
	}
}

func (m *matcher) Push(b *column.Batch) error {
	switch m.match.Kind {
	case plan.InnerJoin, plan.RightJoin:
		return m.pairs(m.prober, m.filter, b, nil, func(left, right []int32) error {
			return m.emit(b, left, right, false)
		})
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		o := &m.outcomes
		o.matched, o.unknown = column.Resize(o.matched, b.Rows), column.Resize(o.unknown, b.Rows)
		clear(o.matched)
		clear(o.unknown)
		if err := m.pushPart(b, o); err != nil {
			return err
		}
		return m.pushRest(b, o)
	case plan.RightSemiJoin, plan.RightAntiJoin:
		return m.noteSeen(b)
	default:
		return m.pushOuter(b)
	}
}

// pairs is prober.pairs for the pairs that pass a filter. It notes their right rows as seen.
func (m *matcher) pairs(
	p *prober, f *pairFilter, b *column.Batch, done []bool, each func(left, right []int32) error,
) error {
	return p.pairs(b, done, func(left, right []int32) error {
		n, err := f.narrow(b, m.ref, left, right)
		if err != nil || n == 0 {
			return err
		}
		m.markSeen(right[:n])
		return each(left[:n], right[:n])
	})
}

// markSeen passes over the rows that are -1.
func (m *matcher) markSeen(right []int32) {
	if seen := m.seen; seen != nil {
		for _, row := range right {
			if row >= 0 {
				seen[row] = true
			}
		}
	}
}

func (m *matcher) emit(b *column.Batch, left, right []int32, padded bool) error {
	if len(left) == b.Rows && m.prober.unique() {
		left = nil
	}
	m.out.setLeft(b, left)
	m.out.setRight(m.ref, right, padded)
	return m.Consumer.Push(&m.out.batch)
}

// pushOuter gives the pairs, and in their places the left rows that have none.
func (m *matcher) pushOuter(b *column.Batch) error {
	if m.prober.unique() && m.filter == nil {
		right := m.prober.groups(b)
		m.ref.main.resolve(right)
		m.markSeen(right)
		return m.emit(b, nil, right, slices.Contains(right, -1))
	}
	next := int32(0) // the first left row that has not been given
	m.left, m.right = m.left[:0], m.right[:0]
	padUpTo := func(row int32) {
		for ; next < row; next++ {
			m.left, m.right = append(m.left, next), append(m.right, -1)
		}
	}
	flush := func() error {
		left, right := m.left, m.right
		m.left, m.right = left[:0], right[:0]
		if len(left) == 0 {
			return nil
		}
		return m.emit(b, left, right, slices.Contains(right, -1))
	}
	err := m.pairs(m.prober, m.filter, b, nil, func(left, right []int32) error {
		for i, row := range left {
			if row < next && m.match.Kind == plan.SingleJoin {
				return errSecondMatch
			}
			padUpTo(row)
			m.left, m.right, next = append(m.left, row), append(m.right, right[i]), row+1
		}
		if len(m.left) < m.env.BatchRows {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	padUpTo(int32(b.Rows))
	return flush()
}

// exists sets the flag of each left row that has a match.
func (m *matcher) exists(p *prober, f *pairFilter, b *column.Batch, flags []bool) error {
	if f == nil {
		for row, id := range p.groups(b) {
			flags[row] = simd.Bit(flags[row])|simd.Bit(id >= 0) != 0
		}
		return nil
	}
	return m.pairs(p, f, b, flags, func(left, _ []int32) error {
		for _, row := range left {
			flags[row] = true
		}
		return nil
	})
}

// outcomes is what is known of the rows of a left batch: whether each has a match,
// and for a mark whether it has one for which the test is null.
type outcomes struct{ matched, unknown []bool }

// pushPart is Push when the reference is only some of the right rows. It gives
// pairs, and adds what it learns of the left rows to o.
func (m *matcher) pushPart(b *column.Batch, o *outcomes) error {
	switch m.match.Kind {
	case plan.SemiJoin, plan.AntiJoin:
		return m.exists(m.prober, m.filter, b, o.matched)
	case plan.MarkJoin:
		return m.marker.find(b, o)
	case plan.LeftJoin, plan.FullJoin, plan.SingleJoin:
		return m.pairs(m.prober, m.filter, b, nil, func(left, right []int32) error {
			for _, row := range left {
				if o.matched[row] && m.match.Kind == plan.SingleJoin {
					return errSecondMatch
				}
				o.matched[row] = true
			}
			return m.emit(b, left, right, false)
		})
	default:
		return m.Push(b)
	}
}

// pushRest gives what pushPart could not, once o covers all right rows.
func (m *matcher) pushRest(b *column.Batch, o *outcomes) error {
	switch m.match.Kind {
	case plan.InnerJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin:
		return nil
	case plan.MarkJoin:
		return m.marker.push(b, o)
	}
	m.left = flow.RowsWhere(m.left, o.matched, m.match.Kind == plan.SemiJoin)
	switch len(m.left) {
	case 0:
		return nil
	case b.Rows:
		m.out.setLeft(b, nil)
	default:
		m.out.setLeft(b, m.left)
	}
	m.out.setNull(m.out.right)
	return m.Consumer.Push(&m.out.batch)
}

func (m *matcher) noteSeen(b *column.Batch) error {
	if m.filter != nil || m.prober.unique() {
		return m.pairs(m.prober, m.filter, b, nil, func(_, _ []int32) error { return nil })
	}
	// A group is marked once, however many left rows have its key.
	x := &m.ref.main
	for _, id := range m.prober.groups(b) {
		for at, end := x.group(id); at < end; at++ {
			row := x.row(at)
			if m.seen[row] {
				break
			}
			m.seen[row] = true
		}
	}
	return nil
}

// pushRightAlone gives the right rows that the kind gives without a left one.
func (m *matcher) pushRightAlone() error {
	if !physical.GivesRightAlone(m.match.Kind) {
		return nil
	}
	m.right = flow.RowsWhere(m.right, m.seen, m.match.Kind == plan.RightSemiJoin)
	return column.Windows(len(m.right), m.env.BatchRows, func(from, to int) error {
		m.out.batch.Rows = to - from
		m.out.setNull(m.out.left)
		m.out.setRight(m.ref, m.right[from:to], false)
		return m.Consumer.Push(&m.out.batch)
	})
}
