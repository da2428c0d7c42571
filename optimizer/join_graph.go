package optimizer

import (
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// inputSet is a set of a joinGraph's inputs.
type inputSet uint64

const maxInputs = 64

func (s inputSet) has(t inputSet) bool { return t&^s == 0 }
func (s inputSet) first() int          { return bits.TrailingZeros64(uint64(s)) }
func (s inputSet) single() bool        { return s&(s-1) == 0 }

// joinGraph is a tree of joins, taken apart so that it can be put together in any
// order that keeps its meaning.
type joinGraph struct {
	p          *planner
	goal       goal
	inputs     []*joinInput
	predicates []*predicate
	classes    []*class
	// shared are the classes that have members in several inputs.
	shared     []*class
	classOf    map[plan.ColumnID]*class
	composites []composite
}

// joinInput is a node that is joined as a whole.
//
// The right side of any join but an inner one is attached: it can be joined only
// by that join, but at any time after the inputs that it needs. That is how a semi
// join comes early or late, whichever is cheaper.
type joinInput struct {
	node     plan.Node
	relation *relation
	columns  plan.ColumnSet
	// width and bytes measure the columns that are needed other than as keys.
	width, bytes float64
	neighbours   inputSet

	attached   *plan.Join
	needs      inputSet
	conditions []*predicate
}

// predicate is a condition that is tested once its inputs have met.
type predicate struct {
	expr   *plan.Expr
	inputs inputSet
	share  float64
	// sides and sideInputs are set for an equality that can be a key.
	sides      [2]*class
	sideInputs [2]inputSet
}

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

func reorderable(n *plan.Join) bool {
	_, generates := n.Right.(*plan.Generate)
	return !n.Lateral || !generates
}

func volatile(conditions []*plan.Expr) bool {
	return slices.ContainsFunc(conditions, (*plan.Expr).Volatile)
}

func (p *planner) newJoinGraph(root plan.Node, g goal) *joinGraph {
	graph := &joinGraph{p: p, goal: g, classOf: map[plan.ColumnID]*class{}}
	room := maxInputs - 1
	graph.flatten(root, true, &room)
	graph.chooseInputs()
	graph.findClasses()
	graph.findComposites()
	graph.measureInputs()
	return graph
}

// flatten takes a node apart, into no more inputs than there is room for.
func (g *joinGraph) flatten(node plan.Node, isRoot bool, room *int) inputSet {
	movable := func(j *plan.Join) bool {
		return reorderable(j) && *room > 0 && (isRoot || j.Kind != plan.FullJoin && !volatile(j.Conditions))
	}
	switch n := node.(type) {
	case *plan.Filter:
		if join, ok := n.Input.(*plan.Join); ok && movable(join) && (isRoot || !volatile(n.Conditions)) {
			inputs := g.flatten(join, isRoot, room)
			for _, e := range n.Conditions {
				g.addPredicate(e, inputs, e.CanFail() || join.Kind == plan.FullJoin)
			}
			return inputs
		}
	case *plan.Join:
		if movable(n) {
			*room--
			return g.flattenJoin(n, room)
		}
	}
	return g.addInput(node)
}

func (g *joinGraph) flattenJoin(n *plan.Join, room *int) inputSet {
	if n.Kind == plan.InnerJoin {
		inputs := g.flatten(n.Left, false, room)
		inputs |= g.flatten(n.Right, false, room)
		for _, e := range n.Conditions {
			g.addPredicate(e, inputs, false)
		}
		return inputs
	}
	var left inputSet
	if n.Kind == plan.FullJoin {
		left = g.addInput(n.Left)
	} else {
		left = g.flatten(n.Left, false, room)
	}
	right := g.addInput(n.Right)
	input := g.inputs[right.first()]
	input.attached = n
	input.needs = g.inputsOf(plan.NodeReads(n)) &^ right
	if n.Kind == plan.MarkJoin {
		input.columns = input.columns.Union(plan.SetOf(n.Mark))
	}
	// What can raise an error must see no row that it would not have seen.
	risky := func(e *plan.Expr) bool { return e != nil && (e.CanFail() || e.Volatile()) }
	if input.needs == 0 || n.Kind == plan.SingleJoin || risky(n.Test) || slices.ContainsFunc(n.Conditions, risky) {
		input.needs = left
	}
	return left | right
}

func (g *joinGraph) addInput(node plan.Node) inputSet {
	g.inputs = append(g.inputs, &joinInput{node: node, columns: plan.Output(node)})
	return 1 << (len(g.inputs) - 1)
}

// addPredicate adds a condition that was found over the given inputs. It waits for
// all of them if it is pinned.
func (g *joinGraph) addPredicate(e *plan.Expr, over inputSet, pinned bool) {
	inputs := g.inputsOf(plan.Reads(e))
	if pinned || inputs == 0 || e.Volatile() {
		inputs = over
	}
	g.predicates = append(g.predicates, &predicate{expr: e, inputs: inputs})
}

func (g *joinGraph) inputsOf(columns plan.ColumnSet) inputSet {
	var set inputSet
	for i, input := range g.inputs {
		if input.columns.Intersects(columns) {
			set |= 1 << i
		}
	}
	return set
}

// chooseInputs plans each input, with the conditions that concern it alone.
func (g *joinGraph) chooseInputs() {
	needed := g.goal.needed.Union(plan.ColumnSet{})
	for _, pr := range g.predicates {
		needed.AddReads(pr.expr)
	}
	for _, input := range g.inputs {
		if input.attached != nil {
			needed = needed.Union(plan.NodeReads(input.attached))
		}
	}
	for i, input := range g.inputs {
		var own []*plan.Expr
		g.predicates = slices.DeleteFunc(g.predicates, func(pr *predicate) bool {
			alone := input.attached == nil && pr.inputs == 1<<i
			if alone {
				own = append(own, pr.expr)
			}
			return alone
		})
		input.relation = g.p.filtered(g.p.choose(input.node, goal{needed: needed}), own)
	}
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
		c.domain = max(c.domain, g.p.factsOf(e.Column).distinct)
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
	a, b := e.Args[0], e.Args[1]
	if column.SameKeys(a.Type, b.Type) {
		return [2]*plan.Expr{a, b}, true
	}
	common, ok := commonKeyType(a.Type, b.Type)
	if !ok {
		return sides, false
	}
	for i, side := range e.Args {
		if sides[i] = side; !column.SameKeys(side.Type, common) {
			sides[i] = plan.Cast(side, common)
		}
	}
	return sides, true
}

// commonKeyType returns a type that holds all values of both: in words if it can.
func commonKeyType(a, b column.Type) (column.Type, bool) {
	if a.Kind == column.Numeric && b.Kind == column.Numeric && a.InWords() && b.InWords() {
		scale := max(a.Scale, b.Scale)
		t := column.Type{Kind: column.Numeric, Scale: scale, Length: max(a.Length-int32(a.Scale), b.Length-int32(b.Scale)) + int32(scale)}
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
					if table := g.p.factsOf(c.memberIn(1 << input).expr.Column).table; table != nil {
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

// measureInputs finds each input's neighbours and the columns that it must carry.
func (g *joinGraph) measureInputs() {
	carried := g.goal.needed.Union(plan.ColumnSet{})
	connect := func(set inputSet) {
		for rest := set; rest != 0; rest &= rest - 1 {
			g.inputs[rest.first()].neighbours |= set
		}
	}
	note := func(predicates []*predicate) {
		for _, pr := range predicates {
			connect(pr.inputs)
			if pr.sides[0] == nil {
				carried.AddReads(pr.expr)
			}
		}
	}
	note(g.predicates)
	for _, c := range g.shared {
		connect(c.inputs)
	}
	for i, input := range g.inputs {
		connect(input.needs | 1<<i)
		note(input.conditions)
	}
	for _, input := range g.inputs {
		own := input.relation.columns.Intersect(carried)
		input.width, input.bytes = g.p.width(own), g.p.rowBytes(own)
	}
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
