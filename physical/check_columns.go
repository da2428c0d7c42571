package physical

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// checkColumns verifies that every column that a stage reads or gives is there.
func (c *checker) checkColumns(s *Stage) error {
	inputs := make([]plan.ColumnSet, len(s.Inputs))
	for i := range s.Inputs {
		inputs[i] = plan.SetOf(c.score.Stages[s.Inputs[i].From].Output...)
		if err := c.available(s.Inputs[i].Reads(), inputs[i]); err != nil {
			return err
		}
	}
	output := plan.SetOf(s.Output...)
	if output.Len() != len(s.Output) {
		return fmt.Errorf("it gives a column twice")
	}
	if err := c.available(output, Offers(s, inputs)); err != nil {
		return err
	}
	switch spec := s.Spec.(type) {
	case *Scan:
		return c.checkScanColumns(spec)
	case *Funnel:
		return c.checkFunnelColumns(s, spec, inputs)
	case *SparseLookup:
		if err := c.checkScanColumns(&spec.Reference); err != nil {
			return err
		}
		return c.checkMatchColumns(s, []Match{spec.Match}, append(inputs, plan.SetOf(spec.Reference.Columns...)))
	case *ForeignLookup:
		return c.checkMatchColumns(s, []Match{spec.Match}, append(inputs, plan.SetOf(spec.Reference.Columns...)))
	case *Lookup, *Join, *Merge:
		return c.checkMatchColumns(s, MatchesOf(spec), inputs)
	}
	if len(inputs) == 0 {
		return c.available(Reads(s.Spec), plan.ColumnSet{})
	}
	return c.available(Reads(s.Spec), inputs[0])
}

func (c *checker) checkScanColumns(scan *Scan) error {
	reads := plan.Reads(scan.Conditions...)
	for _, filter := range scan.KeyFilters {
		reads.Add(filter.Column)
	}
	return c.available(reads, plan.SetOf(scan.Columns...))
}

func (c *checker) checkFunnelColumns(s *Stage, funnel *Funnel, inputs []plan.ColumnSet) error {
	for i, sources := range funnel.Sources {
		if len(sources) != len(s.Output) {
			return fmt.Errorf("input %d has %d columns for %d", i, len(sources), len(s.Output))
		}
		if err := c.available(plan.SetOf(sources...), inputs[i]); err != nil {
			return err
		}
	}
	return c.available(plan.SetOf(OrderColumns(funnel.Order)...), plan.SetOf(s.Output...))
}

func (c *checker) checkMatchColumns(s *Stage, matches []Match, inputs []plan.ColumnSet) error {
	left := inputs[0]
	for i := range matches {
		m, right := &matches[i], inputs[i+1]
		if len(m.LeftKeys) != len(m.RightKeys) {
			return fmt.Errorf("its sides have different numbers of keys")
		}
		output := plan.SetOf(m.Output...)
		for _, sets := range [][2]plan.ColumnSet{
			{plan.SetOf(m.LeftKeys...), left},
			{plan.SetOf(m.RightKeys...), right},
			{m.Reads(), left.Union(right)},
			{output, m.Kind.Output(left, right, m.Mark)},
		} {
			if err := c.available(sets[0], sets[1]); err != nil {
				return err
			}
		}
		for k, key := range m.LeftKeys {
			if a, b := c.score.Columns.Type(key), c.score.Columns.Type(m.RightKeys[k]); !column.SameKeys(a, b) {
				return fmt.Errorf("it matches %s with %s", a, b)
			}
		}
		left = output
	}
	if !slices.Equal(matches[len(matches)-1].Output, s.Output) {
		return fmt.Errorf("its last match does not give its output")
	}
	return nil
}

func (c *checker) available(wanted, have plan.ColumnSet) error {
	if wanted.SubsetOf(have) {
		return nil
	}
	missing := wanted.Without(have).List()[0]
	name := fmt.Sprint("#", missing)
	if missing > 0 && int(missing) <= len(c.score.Columns.List) {
		name = c.score.Columns.Name(missing) + name
	}
	return fmt.Errorf("column %s is not available", name)
}
