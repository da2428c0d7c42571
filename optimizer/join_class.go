package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// class is columns that inner joins make equal, so that any may stand for all. A
// key that is equal to no other column, or is an expression, has a class of its own.
type class struct {
	index   int
	members []member
	inputs  inputSet
	// users are the inputs that are joined on the class, and grouped says that a
	// later stage would like to be partitioned by it.
	users   inputSet
	grouped bool
	// domain is the number of values that the members draw from.
	domain float64
}

type member struct {
	input    inputSet
	expr     *plan.Expr
	distinct float64
	// spread is the least number of values that those were picked from.
	spread float64
	// exposed is for a filter from a Lookup, and streamed for one from a piece.
	exposed, streamed exposure
}

// composite is two inputs that share several classes. Such keys are seldom
// independent: most often they name a row of the smaller table.
type composite struct {
	inputs  inputSet
	classes []*class
	domain  float64
}

// spreadIn returns the spread that the class has once some inputs are joined.
func (c *class) spreadIn(inputs inputSet) float64 {
	spread := math.Inf(1)
	for i := range c.members {
		if inputs.has(c.members[i].input) {
			spread = min(spread, c.members[i].spread)
		}
	}
	return spread
}

// memberIn returns the member that stands for the class among some inputs.
func (c *class) memberIn(inputs inputSet) *member {
	for i := range c.members {
		if inputs.has(c.members[i].input) {
			return &c.members[i]
		}
	}
	return nil
}

// findClasses turns plain equalities into classes, and prepares the other conditions.
func (g *joinGraph) findClasses() {
	g.predicates = slices.DeleteFunc(g.predicates, g.unite)
	for _, pr := range g.predicates {
		g.prepare(pr)
	}
	for i, input := range g.inputs {
		if input.attached == nil {
			continue
		}
		for _, e := range input.attached.Conditions {
			input.conditions = append(input.conditions, g.prepare(&predicate{expr: e, inputs: input.needs | 1<<i}))
		}
	}
	g.classes = slices.DeleteFunc(g.classes, func(c *class) bool { return c.members == nil })
	for i, c := range g.classes {
		c.index = i
		c.users |= c.inputs
		if len(c.members) > 1 {
			g.shared = append(g.shared, c)
		}
	}
}

// unite puts the sides of an equality in one class, and reports whether that says
// all that the equality does.
func (g *joinGraph) unite(pr *predicate) bool {
	if pr.expr.Comparison() != function.Equal {
		return false
	}
	a, b := pr.expr.Args[0], pr.expr.Args[1]
	if !g.isInnerColumn(a) || !g.isInnerColumn(b) || !column.SameKeys(a.Type, b.Type) {
		return false
	}
	into, from := g.classFor(a), g.classFor(b)
	if into == from {
		return len(into.members) > 1
	}
	if into.inputs&from.inputs != 0 {
		return false
	}
	for _, m := range from.members {
		g.classOf[m.expr.Column] = into
	}
	into.members = append(into.members, from.members...)
	into.inputs |= from.inputs
	into.grouped = into.grouped || from.grouped
	into.domain = min(into.domain, from.domain)
	from.members = nil
	return true
}

func (g *joinGraph) isInnerColumn(e *plan.Expr) bool {
	return e.Op == plan.Ref && g.inputs[g.inputsOf(plan.Reads(e)).first()].attached == nil
}

// classFor returns the class of a key, which it makes if there is none.
func (g *joinGraph) classFor(e *plan.Expr) *class {
	if c := g.classOf[e.Column]; c != nil {
		return c
	}
	inputs := g.inputsOf(plan.Reads(e))
	r := g.inputs[inputs.first()].relation
	m := member{input: 1 << inputs.first(), expr: e, distinct: r.rows}
	if e.ReadsOnly(r.columns) {
		m.distinct = g.p.distinctValues(r, e)
	}
	c := &class{inputs: m.input, domain: m.distinct}
	if e.Op == plan.Ref && r.columns.Has(e.Column) {
		g.classOf[e.Column] = c
		c.grouped = g.goal.grouped.Has(e.Column)
		f := g.p.statsOf(e.Column)
		c.domain, m.spread = max(c.domain, f.distinct), f.distinct*f.spread
		if e.Type.IsOrdinal() {
			m.exposed, m.streamed = r.exposure(e.Column, false), r.exposure(e.Column, true)
		}
	}
	c.members = []member{m}
	g.classes = append(g.classes, c)
	return c
}

// prepare estimates a condition, and finds its sides if it can be a key.
func (g *joinGraph) prepare(pr *predicate) *predicate {
	pr.share = g.p.selectivity([]*plan.Expr{pr.expr})
	sides, ok := keySides(pr.expr)
	if !ok {
		return pr
	}
	for i, side := range sides {
		pr.sideInputs[i] = g.inputsOf(plan.Reads(side))
	}
	if a, b := pr.sideInputs[0], pr.sideInputs[1]; a == 0 || b == 0 || a&b != 0 {
		return pr
	}
	for i, side := range sides {
		pr.sides[i] = g.classFor(side)
		pr.sides[i].users |= pr.inputs
	}
	return pr
}

// keySides returns the sides of an equality, cast if need be to types whose keys
// can be compared.
func keySides(e *plan.Expr) (sides [2]*plan.Expr, ok bool) {
	if e == nil || !props.IsEquality(e) || e.Volatile() {
		return sides, false
	}
	return withSameKeys(e.Args[0], e.Args[1])
}

func withSameKeys(a, b *plan.Expr) (sides [2]*plan.Expr, ok bool) {
	if column.SameKeys(a.Type, b.Type) {
		return [2]*plan.Expr{a, b}, true
	}
	common, ok := commonKeyType(a.Type, b.Type)
	if !ok {
		return sides, false
	}
	for i, side := range [2]*plan.Expr{a, b} {
		sides[i] = side
		if !column.SameKeys(side.Type, common) {
			sides[i] = plan.Cast(side, common)
		}
	}
	return sides, true
}

// commonKeyType returns a type that holds all values of both: in words if it can.
func commonKeyType(a, b column.Type) (column.Type, bool) {
	if a.Kind == column.Numeric && b.Kind == column.Numeric && a.InWords() && b.InWords() {
		scale := max(a.Scale, b.Scale)
		t := column.Type{
			Kind: column.Numeric, Scale: scale,
			Length: max(a.Length-int32(a.Scale), b.Length-int32(b.Scale)) + int32(scale),
		}
		if t.InWords() {
			return t, true
		}
	}
	common, err := function.CommonType("JOIN", []column.Type{a.Bare(), b.Bare()})
	return common, err == nil
}

func (g *joinGraph) findComposites() {
	for i := range g.inputs {
		for j := range i {
			pair := composite{inputs: 1<<i | 1<<j}
			var tableRows [2]float64
			for _, c := range g.shared {
				if !c.inputs.has(pair.inputs) {
					continue
				}
				pair.classes = append(pair.classes, c)
				for side, input := range [2]int{i, j} {
					rows := g.inputs[input].relation.rows
					if table := g.p.statsOf(c.memberIn(1 << input).expr.Column).table; table != nil {
						rows = max(rows, float64(table.Contents.Rows))
					}
					tableRows[side] = max(tableRows[side], rows)
				}
			}
			if len(pair.classes) > 1 {
				pair.domain = min(tableRows[0], tableRows[1])
				g.composites = append(g.composites, pair)
			}
		}
	}
}
