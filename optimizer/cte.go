package optimizer

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// readerOp is one use of a shared CTE. Its relation has no inputs, because nothing
// that is done for one reader may reach the rows of the others.
type readerOp struct {
	*plan.CTERef
	shared *relation
	// conditions are those that a Switch can test for the reader.
	conditions []*plan.Expr
}

func (p *planner) chooseReader(n *plan.CTERef, conditions []*plan.Expr) *relation {
	shared := p.choose(n.CTE.Root, goal{needed: plan.SetOf(n.CTE.Columns...)})
	op := &readerOp{CTERef: n, shared: shared}
	for _, c := range n.Columns {
		source := op.source(c)
		f := p.statsOf(c)
		*f = *p.statsOf(source)
		f.distinct = p.distinct(shared, source)
	}
	var later []*plan.Expr
	for _, e := range conditions {
		if e.CanFail() || e.Volatile() {
			later = append(later, e)
		} else {
			op.conditions = append(op.conditions, e)
		}
	}
	r := &relation{
		op: op, columns: plan.SetOf(n.Columns...), name: n.CTE.Name,
		rows: max(shared.rows*p.selectivity(op.conditions), 1),
	}
	return p.filtered(r, later)
}

// source returns the CTE's column that the reader calls c.
func (op *readerOp) source(c plan.ColumnID) plan.ColumnID {
	return op.CTE.Columns[op.Positions[slices.Index(op.Columns, c)]]
}

func (op *readerOp) build(p *planner, r *relation, _ request) *stage {
	fork := p.forks[op.CTE]
	if fork == nil {
		fork = p.add(&physical.Copy{}, op.shared.rows, same(p.buildApart(op.shared)))
		fork.Output = fork.offers.List()
		p.derive(fork)
		fork.Name = op.CTE.Name
		p.forks[op.CTE] = fork
	}
	renames := make([]plan.Definition, len(op.Columns))
	for i, c := range op.Columns {
		renames[i] = plan.Definition{Column: c, Expr: p.columns.Ref(op.source(c))}
	}
	s := p.add(&physical.Modify{Definitions: renames}, r.rows, same(fork))
	if len(op.conditions) > 0 {
		s.reading = plan.AndOf(op.conditions...).MapColumns(op.source)
	}
	return s
}

// routeForks turns each Copy whose readers want only some rows into a Switch (R20).
func routeForks(stages []*stage) {
	for _, fork := range stages {
		if !fork.Forks() {
			continue
		}
		var cases []*plan.Expr
		selective := false
		for _, s := range stages {
			if slices.Contains(s.inputs, fork) {
				cases = append(cases, cmp.Or(s.reading, plan.Boolean(true)))
				selective = selective || s.reading != nil
			}
		}
		if selective {
			fork.Spec = &physical.Switch{Cases: cases}
			fork.decide("Switch", 20,
				"%s is computed once, and each of its %d readers gets only the rows that it wants", fork.Name,
				len(cases))
		} else {
			fork.decide("Copy", 20, "%s is computed once for its %d readers", fork.Name, len(cases))
		}
	}
}
