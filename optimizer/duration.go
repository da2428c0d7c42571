package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// duration estimates the nanoseconds that a score takes, if the server has so many nodes.
func (p *planner) duration(score *physical.Score, serverNodes int) (total float64) {
	players := func(s *physical.Stage) float64 {
		switch s.Site {
		case physical.Hosts:
			return float64(s.Partitions)
		case physical.Everywhere:
			return float64(min(s.Partitions, len(score.Nodes)/p.hosts))
		}
		return float64(min(s.Partitions, serverNodes))
	}
	for _, s := range score.Stages {
		total += p.work(score, s) / players(s)
	}
	if !score.Distributed() {
		return total
	}
	for _, set := range score.DataSets {
		if from := score.Stages[score.Link(set).From]; score.Crosses(set) {
			moved := from.Rows * p.rowBytes(plan.SetOf(from.Output...)) * costMovedByte
			total += moved/players(from) + moved/players(score.Stages[set.To])
		}
	}
	return total + costWorkflow + costSection*float64(len(score.Sections)-2)
}

// work estimates the nanoseconds that one core would spend in a stage.
func (p *planner) work(score *physical.Score, s *physical.Stage) float64 {
	const costMatch, costWindow, costParsedValue, costStoredValue = 8, 20, 20, 12
	var in, work float64
	for _, link := range s.Inputs {
		from := score.Stages[link.From]
		if in += from.Rows; link.Method.Keyed() {
			work += from.Rows * (costLink + costLinkColumn*float64(len(from.Output)))
		}
	}
	width := float64(len(s.Output))
	work += s.Rows * costDecode * width
	switch spec := s.Spec.(type) {
	case *physical.Scan:
		if in = s.Rows; !s.Sequential() {
			in = float64(p.table(spec.Table).Contents.Rows)
		}
		return work + in*(costEncodedTest+expressionCost(spec.Conditions...)/2)
	case *physical.Filter:
		return work + in*expressionCost(spec.Conditions...)
	case *physical.Transformer:
		for _, d := range spec.Definitions {
			work += in * expressionCost(d.Expr)
		}
	case *physical.Lookup, *physical.LookupCreate, *physical.SparseLookup, *physical.Join, *physical.Merge:
		return work + in*costMatch
	case *physical.Aggregator:
		return work + in*(costHashGroup.at(s.Rows)+costCall*float64(len(spec.Calls)))
	case *physical.Sort:
		return work + sortCost(s.Rows, width) + in
	case *physical.Window:
		return work + in*costWindow
	case *physical.Import:
		return work + s.Rows*width*costParsedValue
	case *physical.Write:
		return work + in*float64(len(spec.Columns))*costStoredValue
	}
	return work
}

// expressionCost takes a call on strings to cost far more than one on words.
func expressionCost(exprs ...*plan.Expr) (cost float64) {
	const costStringCall = 40
	for _, e := range exprs {
		e.Contains(func(part *plan.Expr) bool {
			if part.Op != plan.Call {
				return false
			}
			if cost += costExpression; part.Comparison() == 0 && len(part.Args) > 0 && part.Args[0].Type.Kind.IsString() {
				cost += costStringCall
			}
			return false
		})
	}
	return cost
}
