package stored

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// domainShare is how many rows a domain must serve for each of its values.
const domainShare = 4

// exprTest is any condition. One that reads a single column with few values in a
// chunk is computed for those values, and the rows are tested in encoded form.
type exprTest struct {
	filter   *eval.Filter
	columns  []int
	batch    *column.Batch
	byDomain bool
	volatile bool
	lastCost float64
	kept     []int32

	domain domain
	usable bool     // whether the condition could be computed for the domain
	set    []uint64 // the values of the domain that pass
}

// domain is the values that a chunk may hold: a dictionary, or a range of words.
type domain struct {
	dict  *column.Vector
	low   int64
	size  int
	nulls bool
}

func (s *scanner) newExprTest(e *plan.Expr) *exprTest {
	reads := plan.Reads(e).List()
	t := &exprTest{
		filter: eval.CompileFilter(reads, []*plan.Expr{e}), batch: s.player.NewBatch(reads),
		byDomain: len(reads) == 1 && !s.isID(s.selection.Index(reads[0])) && !e.Volatile(),
		volatile: e.Volatile(), lastCost: 1,
	}
	for _, id := range reads {
		t.columns = append(t.columns, s.selection.Index(id))
	}
	return t
}

func (t *exprTest) cost() float64 { return t.lastCost }

// excludes tries each label in an enum's zone. The zone is a range of IDs, which need not be in the labels' order.
func (t *exprTest) excludes(s *scanner) (bool, error) {
	onLabels := t.byDomain && t.batch.Columns[0].Type.Kind == column.Enum
	return onLabels && t.prepareDomain(s, nil, s.length()) && simd.CountMask(t.set) == 0, nil
}

func (t *exprTest) apply(s *scanner, rows int) error {
	if t.byDomain {
		c, err := s.chunk(t.columns[0])
		if err != nil {
			return err
		}
		if t.prepareDomain(s, c.Dict(), rows) {
			t.lastCost = 0.1
			c.AndMember(s.extent.From, s.length(), t.domain.low, t.set, s.mask)
			return nil
		}
	}
	t.lastCost = 0
	for _, v := range t.batch.Columns {
		t.lastCost += 1 + 9*float64(simd.Bit(!v.Type.InWords()))
	}
	return s.eachWindow(rows, func(w window) error {
		t.batch.Rows = w.n
		for i, col := range t.columns {
			if err := s.decode(col, w, t.batch.Columns[i]); err != nil {
				return err
			}
		}
		kept, err := t.filter.Select(t.batch)
		if err == nil {
			t.kept = append(t.kept[:0], kept...)
			s.keep(w, t.kept)
		}
		return err
	})
}

// prepareDomain reports whether t.set can decide the rows of a chunk, whose dictionary may be nil.
func (t *exprTest) prepareDomain(s *scanner, dict *column.Vector, rows int) bool {
	zone, values := s.zone(t.columns[0]), t.batch.Columns[0]
	d := domain{dict: dict, nulls: zone.Nulls > 0}
	switch {
	case d.dict != nil:
		d.size = d.dict.Len()
	case values.Type.IsDiscrete() && zone.Min <= zone.Max && uint64(zone.Max-zone.Min) < uint64(rows):
		d.low, d.size = zone.Min, int(zone.Max-zone.Min)+1
	default:
		return false
	}
	if d == t.domain {
		return t.usable
	}
	if d.size*domainShare > rows {
		return false
	}
	t.domain = d
	// A value that no row has may raise an error, and the encoded test drops all nulls.
	t.usable = (!d.nulls || !t.passesNull()) && t.computeSet() == nil
	return t.usable
}

func (t *exprTest) passesNull() bool {
	values := t.batch.Columns[0]
	values.Fill(values.Type, column.Null, 1)
	t.batch.Rows = 1
	kept, err := t.filter.Select(t.batch)
	return err != nil || len(kept) > 0
}

func (t *exprTest) computeSet() error {
	d, values := t.domain, t.batch.Columns[0]
	t.batch.Rows = d.size
	if d.dict != nil {
		values.View(d.dict, 0, d.size)
	} else {
		values.Reset(values.Type, d.size)
		for i := range values.Words {
			values.Words[i] = d.low + int64(i)
		}
	}
	kept, err := t.filter.Select(t.batch)
	t.set = column.Resize(t.set, simd.MaskWords(d.size))
	clear(t.set)
	for _, i := range kept {
		t.set[i>>6] |= 1 << (i & 63)
	}
	return err
}
