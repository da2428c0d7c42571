package stored

import (
	"github.com/tutti-sql/tutti/sql/plan"
)

// nullTest is IS NULL or IS NOT NULL on a column, which needs no value decoded.
type nullTest struct {
	column  int
	null    bool
	present []uint64
}

// newNullTest returns nil for any other condition.
func (s *scanner) newNullTest(e *plan.Expr) *nullTest {
	null := e.Op != plan.Not
	if !null {
		e = e.Args[0]
	}
	if e.Op != plan.IsNull || e.Args[0].Op != plan.Ref {
		return nil
	}
	if col := s.selection.Index(e.Args[0].Column); !s.isID(col) {
		return &nullTest{column: col, null: null}
	}
	return nil
}

func (*nullTest) cost() float64 { return 0.05 }

func (t *nullTest) excludes(s *scanner) (bool, error) {
	nulls := s.zone(t.column).Nulls
	return t.null && nulls == 0 || !t.null && nulls == s.extent.Group.Rows(), nil
}

func (t *nullTest) apply(s *scanner, _ int) error {
	if s.zone(t.column).Nulls == 0 {
		return nil
	}
	c, err := s.chunk(t.column)
	if err != nil {
		return err
	}
	if !t.null {
		c.AndNotNull(s.extent.From, s.length(), s.mask)
		return nil
	}
	t.present = append(t.present[:0], s.mask...)
	c.AndNotNull(s.extent.From, s.length(), t.present)
	for i, w := range t.present {
		s.mask[i] &^= w
	}
	return nil
}
