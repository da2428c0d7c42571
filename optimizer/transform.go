package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type filterOp struct{ conditions []*plan.Expr }

func (p *planner) chooseFilter(n *plan.Filter, g goal) *relation {
	switch input := n.Input.(type) {
	case *plan.Scan:
		return p.chooseScan(input, n.Conditions, g)
	case *plan.CTERef:
		return p.chooseReader(input, n.Conditions)
	case *plan.Join:
		if reorderable(input) {
			return p.chooseJoinOrder(n, g)
		}
	}
	return p.filtered(p.choose(n.Input, g.reading(n)), n.Conditions)
}

func (p *planner) filtered(input *relation, conditions []*plan.Expr) *relation {
	if len(conditions) == 0 {
		return input
	}
	r := input.above(filterOp{conditions}, expressionCost(conditions...))
	r.rows = max(r.rows*p.selectivity(conditions), 1)
	return r
}

func (op filterOp) build(p *planner, r *relation, want request) *stage {
	s := p.build(r.inputs[0], want)
	if earlier, ok := s.Spec.(*physical.Filter); ok {
		return p.replace(s, &physical.Filter{Conditions: slices.Concat(earlier.Conditions, op.conditions)}, r.rows)
	}
	return p.add(&physical.Filter{Conditions: op.conditions}, r.rows, same(s))
}

type projectOp struct {
	definitions []plan.Definition
	// distinct remembers estimates, which a tower of definitions would ask for again and again.
	distinct []float64
}

func (p *planner) projected(input *relation, definitions []plan.Definition) *relation {
	if len(definitions) == 0 {
		return input
	}
	r := input.above(&projectOp{definitions, make([]float64, len(definitions))}, 0)
	var defined plan.ColumnSet
	for _, d := range definitions {
		r.cost += r.rows * expressionCost(d.Expr)
		defined.Add(d.Column)
		if d.Expr.Op == plan.Ref {
			*p.statsOf(d.Column) = *p.statsOf(d.Expr.Column)
			r.equal = r.equal.With(d.Column, d.Expr.Column)
		}
	}
	r.columns = r.columns.Union(defined)
	return r
}

func (op *projectOp) build(p *planner, r *relation, want request) *stage {
	return p.define(p.build(r.inputs[0], want), op.definitions)
}

// define adds columns to a stage's rows, in as few and as cheap stages as will do (R20).
func (p *planner) define(s *stage, definitions []plan.Definition) *stage {
	if len(definitions) == 0 {
		return s
	}
	var earlier []plan.Definition
	if !s.Traits().Effects {
		earlier = physical.DefinitionsOf(s.Spec)
	}
	all := slices.Concat(earlier, definitions)
	var spec physical.Spec = &physical.Modify{Definitions: all}
	if slices.ContainsFunc(all, func(d plan.Definition) bool { return !onlyConverts(d.Expr) }) {
		spec = &physical.Transformer{Definitions: all}
	}
	if earlier == nil {
		return p.add(spec, s.Rows, same(s))
	}
	return p.replace(s, spec, s.Rows)
}

// explainStandIns records where a cheaper stage does a Transformer's work.
func explainStandIns(stages []*stage) {
	for _, s := range stages {
		switch s.Spec.(type) {
		case *physical.Filter:
			s.decide("Filter", 20, "%s only drops rows, which needs no Transformer", s.Name)
		case *physical.Modify:
			if !s.inputs[0].Forks() {
				s.decide("Modify", 20, "%s only renames, casts or fills in, which needs no Transformer", s.Name)
			}
		}
	}
}

// onlyConverts reports whether a Modify can compute e.
func onlyConverts(e *plan.Expr) bool {
	return !e.Contains(func(part *plan.Expr) bool {
		return part.Op != plan.Ref && part.Op != plan.Const && part.Op != plan.Coalesce &&
			(part.Op != plan.Call || !part.Func.IsCast())
	})
}

// materialize returns a column for each expression, and the stage that gives them.
func (p *planner) materialize(s *stage, exprs []*plan.Expr) (*stage, []plan.ColumnID) {
	var columns []plan.ColumnID
	var definitions []plan.Definition
	for _, e := range exprs {
		c := e.Column
		if e.Op != plan.Ref {
			c = p.columns.Add("key", e.Type)
			definitions = append(definitions, plan.Definition{Column: c, Expr: e})
		}
		columns = append(columns, c)
	}
	return p.define(s, definitions), columns
}

// risky reports whether e might raise an error for a row that the query itself
// would not have given it. Exact sums, products and shares, and the ends of aggregates, fail
// only beyond the hundred thousand digits that a numeric holds.
func (p *planner) risky(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool {
		if part.Op != plan.Call || part.Func.NeverFails || slices.Contains(p.finishes, part.Func) {
			return false
		}
		operation := part.Func.Operation
		byConstant := operation == function.Divide && part.Args[1].Op == plan.Const && part.Args[1].Value.Word != 0
		return part.Type.Kind != column.Numeric || !operation.IsRing() && !byConstant
	})
}
