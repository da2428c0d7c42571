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
		for _, d := range s.decisions {
			d.Stage = s.Name
			score.Decisions = append(score.Decisions, d)
		}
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
	case *physical.Scan:
		return "Import"
	}
	return strings.ReplaceAll(spec.Kind(), " ", "")
}

// trimColumns gives each stage just the columns that later ones read (R24).
func trimColumns(stages []*stage) {
	needs := make([]plan.ColumnSet, len(stages))
	for _, s := range slices.Backward(stages) {
		reads := s.arriving.Narrow(needs[s.id].Intersect(s.offers))
		for i, input := range s.inputs {
			needs[input.id] = needs[input.id].Union(reads[i]).Union(s.Inputs[i].Reads())
		}
	}
}

// pick returns the items at the given positions.
func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
