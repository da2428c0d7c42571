package physical

import (
	"slices"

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
	s.Add(slices.Concat(m.Searched())...)
	for _, limit := range m.Limits {
		s.Add(limit.Right)
	}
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
		if s.Acts != 0 {
			return plan.SetOf(s.Keys...).Union(plan.SetOf(s.Acts))
		}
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
		return (&plan.Change{Old: s.Old, New: s.Columns, Adds: s.Adds, Spared: s.Spared}).Reads()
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
