package physical

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Reads returns the columns that a link's partitioner or collector looks at.
func (l *Link) Reads() plan.ColumnSet {
	s := plan.SetOf(l.Keys...)
	s.Add(OrderColumns(l.Order)...)
	return s
}

// Reads returns the columns of both sides that a match looks at.
func (m *Match) Reads() plan.ColumnSet {
	s := plan.Reads(m.Conditions...)
	if m.Test != nil {
		s = s.Union(plan.Reads(m.Test))
	}
	s.Add(m.LeftKeys...)
	s.Add(m.RightKeys...)
	return s
}

// Reads returns the columns of its input that a stage with one input looks at.
// Matches and Funnels say for themselves what they read.
func Reads(spec Spec) plan.ColumnSet {
	switch s := spec.(type) {
	case *Generate:
		return plan.Reads(s.Args...)
	case *Filter:
		return plan.Reads(s.Conditions...)
	case *Switch:
		return plan.Reads(s.Cases...)
	case *Transformer, *Modify:
		var reads plan.ColumnSet
		for _, d := range slices.Backward(DefinitionsOf(s)) {
			reads = reads.Without(plan.SetOf(d.Column)).Union(plan.Reads(d.Expr))
		}
		return reads
	case *Aggregator:
		reads := plan.SetOf(s.Keys...)
		reads.Add(s.Carried...)
		for _, call := range s.Calls {
			reads.Add(call.Args...)
			if call.Filter != 0 {
				reads.Add(call.Filter)
			}
		}
		return reads
	case *Sort:
		return plan.SetOf(OrderColumns(s.Order)...)
	case *Window:
		return plan.NodeReads(s.node())
	case *Shortlist:
		return plan.SetOf(s.Keys...).Union(plan.SetOf(s.By.Column))
	case *RemoveDuplicates:
		return plan.SetOf(s.Keys...)
	case *Loop:
		return plan.SetOf(s.Seed...)
	case *EndLoop:
		return plan.SetOf(s.Columns...)
	case *Export:
		return plan.SetOf(s.Columns...)
	case *ForeignWrite:
		return plan.SetOf(s.Columns...)
	case *Write:
		return (&plan.Change{Old: s.Old, New: s.Columns, Adds: s.Adds}).Reads()
	}
	return plan.ColumnSet{}
}

// DefinitionsOf returns the definitions of a Transformer or Modify, and else nil.
func DefinitionsOf(spec Spec) []plan.Definition {
	switch s := spec.(type) {
	case *Transformer:
		return s.Definitions
	case *Modify:
		return s.Definitions
	}
	return nil
}

// Offers returns the columns that a stage could give if its inputs gave these.
// A Funnel defines its Output, whatever that is.
func Offers(s *Stage, inputs []plan.ColumnSet) plan.ColumnSet {
	var in plan.ColumnSet
	if len(inputs) > 0 {
		in = inputs[0]
	}
	var defined plan.ColumnSet
	switch spec := s.Spec.(type) {
	case *Scan:
		return plan.SetOf(spec.Columns...)
	case *Values:
		return plan.SetOf(spec.Columns...)
	case *Loop:
		return plan.SetOf(spec.Columns...)
	case *Feedback:
		return plan.SetOf(spec.Columns...)
	case *Import:
		return plan.SetOf(spec.Columns...)
	case *ForeignScan:
		return plan.SetOf(spec.Columns...)
	case *ForeignLookup:
		return spec.Match.Kind.Output(in, plan.SetOf(spec.Reference.Columns...), spec.Match.Mark)
	case *Funnel:
		return plan.SetOf(s.Output...)
	case *Generate:
		defined.AddAll(plan.SetOf(spec.Columns...))
	case *SurrogateKey:
		defined.Add(spec.Column)
	case *Transformer, *Modify:
		for _, d := range DefinitionsOf(spec) {
			defined.Add(d.Column)
		}
	case *Aggregator:
		in = plan.SetOf(slices.Concat(spec.Keys, spec.Carried)...)
		for _, call := range spec.Calls {
			defined.Add(call.Column)
		}
	case *Window:
		defined = spec.node().Defined()
	case *SparseLookup:
		return spec.Match.Kind.Output(in, plan.SetOf(spec.Reference.Columns...), spec.Match.Mark)
	case *Lookup, *Join, *Merge:
		for i, m := range MatchesOf(spec) {
			in = m.Kind.Output(in, inputs[i+1], m.Mark)
		}
	}
	return in.Union(defined)
}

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
