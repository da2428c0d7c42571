package optimizer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// finish makes a score of the stages that lead to the ends.
func (p *planner) finish(ends []*stage) *physical.Score {
	stages := number(ends)
	routeForks(stages)
	nameStages(stages)
	explainStandIns(stages)
	if p.enabled(keyFilters) {
		p.placeKeyFilters(stages)
	}
	trimColumns(stages)
	score := &physical.Score{Nodes: p.options.Nodes, Columns: p.columns, Advice: p.advice}
	for _, s := range stages {
		score.Stages = append(score.Stages, &s.Stage)
		score.Decisions = append(score.Decisions, s.decisions...)
	}
	return score
}

// number lists the stages about as they will start: references before their primary.
func number(ends []*stage) []*stage {
	var stages []*stage
	seen := map[*stage]bool{}
	var visit func(*stage)
	visit = func(s *stage) {
		if seen[s] {
			return
		}
		seen[s] = true
		first := min(len(s.joins), 1)
		for _, input := range slices.Concat(s.inputs[first:], s.inputs[:first]) {
			visit(input)
		}
		for i, input := range s.inputs {
			s.Inputs[i].From = input.id
		}
		s.id = physical.StageID(len(stages))
		stages = append(stages, s)
	}
	for _, end := range ends {
		visit(end)
	}
	return stages
}

// nameStages numbers the stages that have no name, or one that is taken.
func nameStages(stages []*stage) {
	taken := map[string]bool{}
	last := map[string]int{}
	for _, s := range stages {
		base := cmp.Or(s.Name, baseName(s.Spec))
		for s.Name == "" || taken[s.Name] {
			last[base]++
			s.Name = base + "_" + strconv.Itoa(last[base])
		}
		taken[s.Name] = true
	}
}

func baseName(spec physical.Spec) string {
	switch spec.(type) {
	case *physical.LookupCreate:
		return "Reference"
	case *physical.Export:
		return "Export"
	case *physical.Import:
		return "Import"
	}
	return strings.ReplaceAll(spec.Kind(), " ", "")
}

// trimColumns gives each stage just the columns that later ones read (R24).
func trimColumns(stages []*stage) {
	needs := make([]plan.ColumnSet, len(stages))
	for _, s := range slices.Backward(stages) {
		output := needs[s.id].Intersect(s.offers)
		var reads []plan.ColumnSet
		switch spec := s.Spec.(type) {
		case *physical.Funnel:
			reads = trimFunnel(s, spec, output)
		case *physical.ForeignScan:
			s.Output = output.List()
			spec.Narrow(output)
		case *physical.ForeignLookup:
			s.Output = output.List()
			spec.Match.Output = s.Output
			reads = []plan.ColumnSet{output.Union(spec.Match.Reads())}
			spec.Reference.Narrow(reads[0])
		case *physical.SparseLookup:
			s.Output = output.List()
			spec.Match.Output = s.Output
			reads = []plan.ColumnSet{output.Union(spec.Match.Reads())}
		case *physical.Lookup, *physical.Join, *physical.Merge:
			s.Output = output.List()
			reads = trimMatches(s, output)
		default:
			s.Output = output.List()
			reads = []plan.ColumnSet{output.Union(physical.Reads(spec))}
		}
		for i, input := range s.inputs {
			needs[input.id] = needs[input.id].Union(reads[i]).Union(s.Inputs[i].Reads())
		}
	}
}

// trimFunnel returns the columns that a Funnel needs of each input.
func trimFunnel(s *stage, spec *physical.Funnel, output plan.ColumnSet) []plan.ColumnSet {
	output = output.Union(plan.SetOf(physical.OrderColumns(spec.Order)...))
	var kept []int
	for i, c := range s.Output {
		if output.Has(c) {
			kept = append(kept, i)
		}
	}
	s.Output = pick(s.Output, kept)
	reads := make([]plan.ColumnSet, len(spec.Sources))
	for b := range spec.Sources {
		spec.Sources[b] = pick(spec.Sources[b], kept)
		reads[b] = plan.SetOf(spec.Sources[b]...)
	}
	return reads
}

// trimMatches sets each match's Output, and returns the columns needed of each input.
func trimMatches(s *stage, needed plan.ColumnSet) []plan.ColumnSet {
	matches := physical.MatchesOf(s.Spec)
	reads := make([]plan.ColumnSet, len(s.inputs))
	for i := range slices.Backward(matches) {
		m := &matches[i]
		m.Output = needed.List()
		reads[i+1] = needed.Union(m.Reads())
		needed = reads[i+1].Intersect(s.joins[i].leftColumns)
	}
	reads[0] = needed
	return reads
}

// pick returns the items at the given positions.
func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
