package stored

import (
	"math"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// test is one condition on the rows of the scanner's extent.
type test interface {
	// excludes reports whether the row group's zones prove that no row passes.
	excludes(*scanner) (bool, error)
	// apply clears the failing rows from the mask, which has that many.
	apply(s *scanner, rows int) error
	// cost is about the nanoseconds that a row takes.
	cost() float64
}

// compileConditions returns the tests that cannot fail, and the others.
func (s *scanner) compileConditions() (safe, failing []test) {
	ranges := map[plan.ColumnID]*rangeTest{}
	for _, e := range s.selection.Conditions {
		if low, high, ok := ordinalRange(e); ok && e.Args[0].Column != s.selection.ColumnAt(catalog.RowID) {
			id := e.Args[0].Column
			if ranges[id] == nil {
				ranges[id] = &rangeTest{s.selection.Index(id), math.MinInt64, math.MaxInt64}
				safe = append(safe, ranges[id])
			}
			ranges[id].low, ranges[id].high = max(ranges[id].low, low), min(ranges[id].high, high)
		} else if t := s.newNullTest(e); t != nil {
			safe = append(safe, t)
		} else if e.CanFail() || e.Volatile() {
			failing = append(failing, s.newExprTest(e))
		} else {
			safe = append(safe, s.newExprTest(e))
		}
	}
	return safe, failing
}

// ordinalRange returns the words for which a comparison of a column with a
// constant is true, if they form a range.
func ordinalRange(e *plan.Expr) (low, high int64, ok bool) {
	op := e.Comparison()
	if op == 0 || op == function.NotEqual {
		return 0, 0, false
	}
	col, constant := e.Args[0], e.Args[1]
	if col.Op != plan.Ref || !col.Type.IsOrdinal() || constant.Op != plan.Const || constant.Value.Null {
		return 0, 0, false
	}
	floor, exact, ok := column.OrdinalBounds(col.Type, constant.Type, constant.Value)
	if !ok || floor == math.MinInt64 || floor == math.MaxInt64 {
		return 0, 0, false
	}
	low, high = math.MinInt64, math.MaxInt64
	included := op&function.Equal != 0
	if op&function.Less == 0 {
		low = floor + simd.Bit(!included || !exact)
	}
	if op&function.Greater == 0 {
		high = floor - simd.Bit(!included && exact)
	}
	return low, high, true
}

// rangeTest keeps the rows of an ordinal column that lie from low to high.
type rangeTest struct {
	column    int
	low, high int64
}

func (*rangeTest) cost() float64 { return 0.05 }

func (t *rangeTest) excludes(s *scanner) (bool, error) {
	zone := s.zone(t.column)
	return max(t.low, zone.Min) > min(t.high, zone.Max) || zone.Nulls == s.extent.Group.Rows(), nil
}

func (t *rangeTest) apply(s *scanner, _ int) error {
	if zone := s.zone(t.column); zone.Nulls == 0 && t.low <= zone.Min && zone.Max <= t.high {
		return nil
	}
	c, err := s.chunk(t.column)
	if err == nil {
		c.AndBetween(s.extent.From, s.length(), t.low, t.high, s.mask)
	}
	return err
}

// keyTest keeps the rows of an ordinal column that may be among a join's keys.
type keyTest struct {
	column int
	keys   func() (*dynamic.KeySet, error)
	set    *dynamic.KeySet
	values column.Vector
	kept   []int32
}

func (t *keyTest) cost() float64 {
	switch bits, exact := t.set.Bits(); {
	case bits == nil:
		return new(rangeTest).cost()
	case exact:
		return 0.5
	}
	return 2
}

func (t *keyTest) excludes(s *scanner) (excluded bool, err error) {
	if t.set, err = t.keys(); err != nil {
		return false, err
	}
	zone := s.zone(t.column)
	return !t.set.Meets(zone.Min, zone.Max), nil
}

func (t *keyTest) apply(s *scanner, rows int) error {
	low, high := t.set.Range()
	bits, exact := t.set.Bits()
	if bits == nil {
		return (&rangeTest{t.column, low, high}).apply(s, rows)
	}
	if exact {
		c, err := s.chunk(t.column)
		if err == nil {
			c.AndMember(s.extent.From, s.length(), low, bits, s.mask)
		}
		return err
	}
	return s.eachWindow(rows, func(w window) error {
		if err := s.decode(t.column, w, &t.values); err != nil {
			return err
		}
		t.kept = t.set.LikelyRows(t.kept, t.values.Words)
		s.keep(w, t.kept)
		return nil
	})
}

// keep clears a window's rows from the mask, except those at the given positions.
func (s *scanner) keep(w window, kept []int32) {
	if len(kept) == w.n {
		return
	}
	mask, first, last := s.mask, w.start, w.start+w.n-1
	if w.rows != nil {
		first, last = w.start+int(w.rows[0]), w.start+int(w.rows[w.n-1])
		for i, at := range kept {
			kept[i] = w.rows[at]
		}
	}
	// Every row of the mask from first to last is in the window.
	before, after := mask[first>>6]&(1<<(first&63)-1), mask[last>>6]&^(2<<(last&63)-1)
	clear(mask[first>>6 : last>>6+1])
	word, at := uint64(0), first>>6
	for _, row := range kept {
		// The word is built in a register, so that no store has to be read back.
		bit := w.start + int(row)
		word = word&-uint64(simd.Bit(bit>>6 == at)) | 1<<(bit&63)
		at = bit >> 6
		mask[at] = word
	}
	mask[first>>6] |= before
	mask[last>>6] |= after
}

// keyRange returns the bounds that a scan's conditions put on the first sort key of
// a table that is stored in ranges, if they put any.
func keyRange(selection *source.Selection, table *catalog.Table) (low, high int64, bounded bool) {
	position, ok := table.RangeKey()
	if !ok {
		return 0, 0, false
	}
	low, high = math.MinInt64, math.MaxInt64
	for _, e := range selection.Conditions {
		if from, to, ok := ordinalRange(e); ok && e.Args[0].Column == selection.ColumnAt(position) {
			low, high, bounded = max(low, from), min(high, to), true
		}
	}
	return low, high, bounded
}
