package props

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Memo derives each node's properties once. Its zero value is ready to use. What it
// has said of a node holds for as long as the node gives the same rows.
type Memo struct{ known map[plan.Node]*Props }

// Of derives the properties of one node. Use a Memo to ask about several.
func Of(node plan.Node) *Props { return new(Memo).Of(node) }

// Of returns a node's properties.
func (m *Memo) Of(node plan.Node) *Props {
	p, ok := m.known[node]
	if !ok {
		p = m.derive(node)
		if m.known == nil {
			m.known = map[plan.Node]*Props{}
		}
		m.known[node] = p
	}
	return p
}

func (m *Memo) derive(node plan.Node) *Props {
	switch n := node.(type) {
	case *plan.Scan:
		return ofScan(n)
	case *plan.Values:
		return ofValues(n)
	case *plan.CTERef:
		return ofCTERef(n, m.Of(n.CTE.Root))
	case *plan.Filter:
		return m.Of(n.Input).filtered(n.Conditions)
	case *plan.Project:
		return m.Of(n.Input).defining(n.Definitions)
	case *plan.Serial:
		return m.Of(n.Input).defining(n.Definitions)
	case *plan.Fence:
		return m.Of(n.Input)
	case *plan.Join:
		return ofJoin(n, m.Of(n.Left), m.Of(n.Right))
	case *plan.Aggregate:
		return ofAggregate(n, m.Of(n.Input))
	case *plan.Window:
		return ofWindow(n, m.Of(n.Input))
	case *plan.Limit:
		p := m.Of(n.Input)
		if n.Count == 0 || n.Count == 1 {
			p = p.extended()
			p.addKey(plan.SetOf(n.Per...))
		}
		return p
	case *plan.ByKey:
		p := m.Of(n.Input)
		keys := plan.SetOf(n.Keys...)
		if n.Repeats != plan.KeepRepeats && n.Acts == 0 && (n.NullsMatch || keys.SubsetOf(p.NotNull)) {
			p = p.extended()
			p.addKey(keys)
		}
		return p
	case *plan.Sequence:
		p := m.Of(n.Input).extended()
		p.Output = p.Output.Union(plan.SetOf(n.Column))
		p.addKey(plan.SetOf(n.Column))
		return p
	case *plan.Union:
		return m.ofUnion(n)
	}
	return &Props{Output: plan.Output(node)}
}

// addKey records a key without losing the one that is known.
func (p *Props) addKey(key plan.ColumnSet) {
	if p.keyed {
		p.depend(p.key, p.Output)
	}
	p.setKey(key)
}

func ofScan(n *plan.Scan) *Props {
	p := &Props{Output: plan.SetOf(n.Columns...)}
	table := n.Table()
	if table == nil { // no other source's keys or nulls are enforced
		return p
	}
	stats := table.Contents.Stats
	var key plan.ColumnSet
	for i, position := range n.Positions {
		if position == catalog.RowID {
			p.NotNull.Add(n.Columns[i])
			p.addKey(plan.SetOf(n.Columns[i]))
			continue
		}
		inKey := slices.Contains(table.PrimaryKey, position)
		if inKey {
			key.Add(n.Columns[i])
		}
		if inKey || table.Columns[position].NotNull || position < len(stats) && stats[position].Nulls == 0 {
			p.NotNull.Add(n.Columns[i])
		}
	}
	unread := func(position int) bool { return !slices.Contains(n.Positions, position) }
	if !key.Empty() && !slices.ContainsFunc(table.PrimaryKey, unread) {
		p.addKey(key)
	}
	return p
}

func ofValues(n *plan.Values) *Props {
	p := &Props{Output: plan.SetOf(n.Columns...)}
	for i, id := range n.Columns {
		if !slices.ContainsFunc(n.Rows, func(row []*plan.Expr) bool { return !NeverNull(row[i], plan.ColumnSet{}) }) {
			p.NotNull.Add(id)
		}
	}
	if len(n.Rows) <= 1 {
		p.setKey(plan.ColumnSet{})
	}
	return p
}

func ofCTERef(n *plan.CTERef, root *Props) *Props {
	p := &Props{Output: plan.SetOf(n.Columns...)}
	sources := make([]plan.ColumnID, len(n.Columns))
	for i, position := range n.Positions {
		sources[i] = n.CTE.Columns[position]
		if root.NotNull.Has(sources[i]) {
			p.NotNull.Add(n.Columns[i])
		}
	}
	if given := plan.SetOf(sources...); root.IsKey(given) {
		// A key that is known is much quicker to reduce than all the columns.
		if root.key.SubsetOf(given) {
			given = root.key
		}
		kept, _ := root.Reduce(given.List())
		var key plan.ColumnSet
		for _, source := range kept {
			key.Add(n.Columns[slices.Index(sources, source)])
		}
		p.setKey(key)
	}
	return p
}

// filtered describes those rows for which the conditions are true.
func (p *Props) filtered(conditions []*plan.Expr) *Props {
	p = p.extended()
	for id := range plan.Reads(conditions...).Intersect(p.Output).Without(p.NotNull).All() {
		one := plan.SetOf(id)
		if slices.ContainsFunc(conditions, func(c *plan.Expr) bool { return RejectsNulls(c, one) }) {
			p.NotNull = p.NotNull.Union(one)
		}
	}
	for _, c := range conditions {
		if !IsEquality(c) {
			continue
		}
		for i, side := range c.Args {
			if side.Op == plan.Ref {
				p.define(side.Column, c.Args[1-i])
			}
		}
	}
	return p
}

// define records that a column agrees with an expression.
func (p *Props) define(id plan.ColumnID, e *plan.Expr) {
	if e.Op == plan.Ref || RespectsEquality(e) {
		p.depend(plan.Reads(e), plan.SetOf(id))
	}
}

// defining describes the rows with more columns.
func (p *Props) defining(definitions []plan.Definition) *Props {
	input := p
	p = input.extended()
	var defined, notNull plan.ColumnSet
	for _, d := range definitions {
		defined.Add(d.Column)
		if NeverNull(d.Expr, input.NotNull) {
			notNull.Add(d.Column)
		}
		p.define(d.Column, d.Expr)
		if d.Expr.Op == plan.Ref {
			p.depend(plan.SetOf(d.Column), plan.SetOf(d.Expr.Column))
		}
	}
	p.Output, p.NotNull = p.Output.Union(defined), p.NotNull.Union(notNull)
	if p.keyed {
		p.depend(p.key, defined)
	}
	return p
}

func ofAggregate(n *plan.Aggregate, input *Props) *Props {
	p := &Props{Output: plan.Output(n)}
	if len(n.Keys) > 0 {
		p.dependencies = slices.Clip(input.dependencies)
		p.NotNull = input.NotNull.Intersect(p.Output)
	}
	for _, call := range n.Calls {
		hasValues := len(n.Keys) > 0 && call.Filter == 0 && plan.SetOf(call.Args...).SubsetOf(input.NotNull)
		if summary := call.Func.Summary; summary == function.Count || hasValues && summary != 0 {
			p.NotNull.Add(call.Column)
		}
	}
	p.setKey(plan.SetOf(n.Keys...))
	return p
}

func (m *Memo) ofUnion(n *plan.Union) *Props {
	p := &Props{Output: plan.SetOf(n.Columns...)}
	var nullable plan.ColumnSet
	for b, branch := range n.Branches {
		notNull := m.Of(branch).NotNull
		for i, source := range n.Sources[b] {
			if !notNull.Has(source) {
				nullable.Add(n.Columns[i])
			}
		}
	}
	p.NotNull = p.Output.Without(nullable)
	return p
}

func ofWindow(n *plan.Window, input *Props) *Props {
	p := input.extended()
	p.Output = p.Output.Union(n.Defined())
	if p.keyed {
		p.depend(p.key, n.Defined())
	}
	for _, call := range n.Calls {
		if call.Func != 0 && call.Func <= function.CumeDist {
			p.NotNull = p.NotNull.Union(plan.SetOf(call.Column))
		}
	}
	return p
}
