package bind

import (
	"github.com/tutti-sql/tutti/sql/plan"
)

// assembler puts a plan's nodes together, and keeps the plan within its limits.
type assembler struct {
	columns *plan.Columns
	// hoisted holds the operands that await a Project, and operands all as they were written. See scope.hoist.
	hoisted, operands map[plan.ColumnID]*plan.Expr

	depth, budget, relations int
}

// projection builds a Project over a node.
type projection struct {
	*assembler
	input       plan.Node
	available   plan.ColumnSet
	definitions []plan.Definition
}

func (b *assembler) projectOver(input plan.Node) *projection {
	return &projection{assembler: b, input: input, available: plan.Output(input)}
}

// column returns a column that has e's value: a new one, unless e is one of the input's.
func (p *projection) column(name string, e *plan.Expr) plan.ColumnID {
	if e.Op == plan.Ref && p.available.Has(e.Column) {
		return e.Column
	}
	id := p.columns.Add(name, e.Type)
	p.input = p.placeHoisted(p.input, e)
	p.definitions = append(p.definitions, plan.Definition{Column: id, Expr: e})
	return id
}

// sharedColumn is column, but it defines equal expressions only once.
func (p *projection) sharedColumn(name string, e *plan.Expr) plan.ColumnID {
	for _, d := range p.definitions {
		if d.Expr.Equal(e) && !e.Volatile() {
			return d.Column
		}
	}
	return p.column(name, e)
}

func (p *projection) node() plan.Node {
	if len(p.definitions) == 0 {
		return p.input
	}
	return &plan.Project{Input: p.input, Definitions: p.definitions}
}

// filter returns the rows of input that meet the conditions.
func (b *assembler) filter(input plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	for _, condition := range conditions {
		input = b.placeHoisted(input, condition)
	}
	return &plan.Filter{Input: input, Conditions: conditions}
}

// convertResult replaces each of the result's columns by what convert makes of it.
func (b *assembler) convertResult(rel relation, convert func(i int, t term) (*plan.Expr, error)) (relation, error) {
	p := b.projectOver(rel.node)
	converted := relation{
		ids: make([]plan.ColumnID, len(rel.ids)), names: rel.names, order: rel.order, branches: rel.branches,
	}
	for i, t := range b.resultTerms(rel) {
		e, err := convert(i, t)
		if err != nil {
			return relation{}, err
		}
		converted.ids[i] = p.column(rel.names[i], e)
	}
	converted.node = p.node()
	return converted, nil
}

// distinctIDs returns each column once, in order.
func distinctIDs(ids []plan.ColumnID) []plan.ColumnID {
	var seen plan.ColumnSet
	var distinct []plan.ColumnID
	for _, id := range ids {
		if !seen.Has(id) {
			seen.Add(id)
			distinct = append(distinct, id)
		}
	}
	return distinct
}

// distinctRows removes the rows that repeat in the columns.
func distinctRows(input plan.Node, ids []plan.ColumnID) plan.Node {
	if len(ids) == 0 {
		return &plan.Limit{Input: input, Count: 1}
	}
	return &plan.Aggregate{Input: input, Keys: distinctIDs(ids)}
}
