package function

import (
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Recipe is plain data from which another process of the same build can make a function.
// One that is volatile, or that holds part of a session or a catalog, has none.
type Recipe struct {
	Step recipeStep
	// Position is that of a built-in function among those of its kind.
	Position int
	// Of makes the function that Step is applied to.
	Of *Recipe

	Name  string
	Type  column.Type
	Flag  bool
	Style *datetime.Style
	Order *Ordering
}

type recipeStep uint8

const (
	builtIn recipeStep = iota
	instanceStep
	styleStep
	collationStep
	quantifierStep
	orderStep
	orderedSetStep
	onceStep
)

// origin says how a function was made from another, or from none. A copy of that
// function has the same origin but is not its self, and so has no recipe.
type origin[T any] struct {
	self, of *T
	recipe   Recipe
}

func (s *Scalar) madeFrom(of *Scalar, r Recipe) *Scalar {
	s.origin = &origin[Scalar]{s, of, r}
	return s
}

func (a *Aggregate) madeFrom(of *Aggregate, r Recipe) *Aggregate {
	a.origin = &origin[Aggregate]{a, of, r}
	return a
}

func (g *Generator) madeFrom(of *Generator, r Recipe) *Generator {
	g.origin = &origin[Generator]{g, of, r}
	return g
}

func instanceRecipe(d column.Definition) Recipe {
	return Recipe{Step: instanceStep, Type: column.Type{Definition: d}}
}

// numbering lists functions that every process has, in one order.
type numbering[T any] struct {
	list      []*T
	positions map[*T]int
}

func (n *numbering[T]) add(functions ...*T) {
	if n.positions == nil {
		n.positions = map[*T]int{}
	}
	for _, f := range functions {
		if _, known := n.positions[f]; !known && f != nil {
			n.positions[f], n.list = len(n.list), append(n.list, f)
		}
	}
}

func (n *numbering[T]) recipe(f *T, o *origin[T], recipeOf func(*T) *Recipe) *Recipe {
	if position, ok := n.positions[f]; ok {
		return &Recipe{Position: position}
	}
	if o == nil || o.self != f {
		return nil
	}
	r := o.recipe
	if o.of != nil {
		if r.Of = recipeOf(o.of); r.Of == nil {
			return nil
		}
	}
	return &r
}

type numberings struct {
	scalars    numbering[Scalar]
	aggregates numbering[Aggregate]
	generators numbering[Generator]
}

var numbered = sync.OnceValue(func() *numberings {
	t, n := builtins(), new(numberings)
	n.scalars.add(Collate, SortKey, requireASCII, requireASCIIDigits, Sampled, InputIsValid, JSONField, IsJSON, Row, RecordField, CheckedLimit, CheckedOffset)
	for _, s := range t.scalars.all {
		n.scalars.add(s, s.withModifiers)
	}
	n.aggregates.add(t.aggregates.all...)
	for i := 0; i < len(n.aggregates.list); i++ {
		if split := n.aggregates.list[i].Split; split != nil {
			n.scalars.add(split.Finish)
			for _, part := range split.Parts {
				n.aggregates.add(part.Partial, part.Combine)
			}
		}
	}
	n.generators.add(t.generators.all...)
	return n
})

// Recipe returns nil if s has none.
func (s *Scalar) Recipe() *Recipe {
	if s.Volatile || s.OnSession != nil {
		return nil
	}
	return numbered().scalars.recipe(s, s.origin, (*Scalar).Recipe)
}

// Recipe returns nil if a has none.
func (a *Aggregate) Recipe() *Recipe {
	return numbered().aggregates.recipe(a, a.origin, (*Aggregate).Recipe)
}

// Recipe returns nil if g has none.
func (g *Generator) Recipe() *Recipe {
	return numbered().generators.recipe(g, g.origin, (*Generator).Recipe)
}

// Scalar makes the function, given a scalar function's recipe.
func (r *Recipe) Scalar() *Scalar {
	switch r.Step {
	case instanceStep:
		return r.Of.Scalar().instance(r.Type.Definition)
	case styleStep:
		return r.Of.Scalar().In(r.Style)
	case collationStep:
		return r.Of.Scalar().Collated(r.Name)
	case quantifierStep:
		return Quantified(r.Of.Scalar(), r.Flag)
	}
	return numbered().scalars.list[r.Position]
}

// Aggregate makes the function, given an aggregate's recipe.
func (r *Recipe) Aggregate() *Aggregate {
	switch r.Step {
	case instanceStep:
		return r.Of.Aggregate().instance(r.Type.Definition)
	case orderStep:
		return r.Of.Aggregate().OrderedBy(*r.Order)
	case orderedSetStep:
		return OrderedSet(r.Name, r.Type, r.Flag)
	}
	return numbered().aggregates.list[r.Position]
}

// Generator makes the function, given a set-returning function's recipe.
func (r *Recipe) Generator() *Generator {
	switch r.Step {
	case instanceStep:
		return r.Of.Generator().instance(r.Type.Definition)
	case onceStep:
		return Once(r.Type)
	}
	return numbered().generators.list[r.Position]
}
