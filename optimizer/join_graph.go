package optimizer

import (
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// inputSet is a set of a joinGraph's inputs.
type inputSet uint64

const maxInputs = 64

func (s inputSet) has(t inputSet) bool { return t&^s == 0 }
func (s inputSet) first() int          { return bits.TrailingZeros64(uint64(s)) }

// splits yields each way to divide s in two, once.
func (s inputSet) splits(yield func(left, right inputSet) bool) {
	rest := s & (s - 1)
	for right := rest; right != 0 && yield(s&^right, right); {
		right = (right - 1) & rest
	}
}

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

func reorderable(n *plan.Join) bool {
	_, generates := n.Right.(*plan.Generate)
	return !n.Lateral || !generates
}

func volatile(exprs []*plan.Expr) bool {
	return slices.ContainsFunc(exprs, (*plan.Expr).Volatile)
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
