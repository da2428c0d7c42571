// Package eval computes expressions for batches of rows. It is the only
// evaluator: the executor, constant folding and estimation all use it.
//
// Expressions are first reduced to terms, in which equal parts are one object.
// A scope computes terms as a straight line of steps, each for all of its rows.
// What must be computed for some rows only, such as a branch of CASE, gets a scope
// of its own, which gathers those rows of the vectors that it reads.
package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Program computes several columns. It is used by one goroutine.
type Program struct {
	scope   *scope
	outputs []*term
	slots   []int
	results []*column.Vector
}

// Compile prepares definitions for batches whose columns are input. A definition
// may read those before it. A malformed expression fails when it is run.
func Compile(input []plan.ColumnID, definitions []plan.Definition) *Program {
	terms := newTerms(input)
	p := &Program{scope: newScope(terms, nil), results: make([]*column.Vector, len(definitions))}
	for _, d := range definitions {
		t := terms.of(d.Expr)
		terms.defined[d.Column] = t
		p.outputs, p.slots = append(p.outputs, t), append(p.slots, p.scope.compile(t))
	}
	return p
}

// Run returns a vector of any form for each definition, valid until the next Run
// and for as long as in is. Only the columns that are read need be set in in.
func (p *Program) Run(in *column.Batch) ([]*column.Vector, error) {
	if in.Rows == 0 {
		for i, t := range p.outputs {
			p.results[i] = column.NewVector(t.typ)
		}
		return p.results, nil
	}
	if err := p.scope.runAll(in.Columns, in.Rows); err != nil {
		return nil, err
	}
	for i, slot := range p.slots {
		p.results[i] = p.scope.values[slot]
	}
	return p.results, nil
}

// Constant computes an expression that reads no column.
func Constant(e *plan.Expr) (column.Value, error) {
	if e.Op == plan.Const {
		return e.Value, nil
	}
	results, err := Compile(nil, []plan.Definition{{Expr: e}}).Run(&column.Batch{Rows: 1})
	if err != nil {
		return column.Null, err
	}
	return results[0].Value(0), nil
}
