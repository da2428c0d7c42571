package function

import (
	"fmt"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Recipe is a stable reference to a function: plain data from which another process can make it.
// A function that is volatile, or that holds part of a session or a catalog, has none.
type Recipe struct {
	Step recipeStep
	// Signature names a built-in function, as "upper[text] text" does.
	Signature string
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

func instanceRecipe(actual column.Type) Recipe {
	return Recipe{Step: instanceStep, Type: actual}
}

// directory finds the functions that every process has by their signatures.
type directory[T any] struct {
	list       []*T
	named      map[string]*T
	signatures map[*T]string
}

// add tells apart the few that share a signature, such as the casts of two contexts, by their order.
func (n *directory[T]) add(signature func(*T) string, functions ...*T) {
	if n.named == nil {
		n.named, n.signatures = map[string]*T{}, map[*T]string{}
	}
	for _, f := range functions {
		if _, known := n.signatures[f]; known || f == nil {
			continue
		}
		name := signature(f)
		for n.named[name] != nil {
			name += "'"
		}
		n.list, n.named[name], n.signatures[f] = append(n.list, f), f, name
	}
}

func spell(name string, args []column.Type, result column.Type) string {
	return fmt.Sprint(name, args, " ", result)
}

func (s *Scalar) signature() string    { return spell(s.Name, s.Args, s.Result) }
func (a *Aggregate) signature() string { return spell(a.Name, a.Args, a.Result) }
func (g *Generator) signature() string { return spell(g.Name, g.Args, g.Result) }

func (n *directory[T]) recipe(f *T, o *origin[T], recipeOf func(*T) *Recipe) *Recipe {
	if signature, ok := n.signatures[f]; ok {
		return &Recipe{Signature: signature}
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

type directories struct {
	scalars    directory[Scalar]
	aggregates directory[Aggregate]
	generators directory[Generator]
}

var builtInDirectories = sync.OnceValue(func() *directories {
	t, n := builtins(), new(directories)
	n.scalars.add((*Scalar).signature, Collate, SortKey, requireASCII, requireASCIIDigits, Sampled, InputIsValid,
		JSONField, IsJSON, Row, RecordField, CheckedLimit, CheckedOffset)
	n.scalars.add((*Scalar).signature, dateBesideTimestamp, dateBesideInstant)
	for _, s := range t.scalars.all {
		n.scalars.add((*Scalar).signature, s, s.withModifiers)
	}
	n.aggregates.add((*Aggregate).signature, t.aggregates.all...)
	for i := 0; i < len(n.aggregates.list); i++ {
		if split := n.aggregates.list[i].Split; split != nil {
			n.scalars.add((*Scalar).signature, split.Finish)
			for _, part := range split.Parts {
				n.aggregates.add((*Aggregate).signature, part.Partial, part.Combine)
			}
		}
	}
	n.generators.add((*Generator).signature, t.generators.all...)
	return n
})

// Recipe returns nil if s has none.
func (s *Scalar) Recipe() *Recipe {
	if s.Volatile || s.OnSession != nil {
		return nil
	}
	return builtInDirectories().scalars.recipe(s, s.origin, (*Scalar).Recipe)
}

// Recipe returns nil if a has none.
func (a *Aggregate) Recipe() *Recipe {
	return builtInDirectories().aggregates.recipe(a, a.origin, (*Aggregate).Recipe)
}

// Recipe returns nil if g has none.
func (g *Generator) Recipe() *Recipe {
	return builtInDirectories().generators.recipe(g, g.origin, (*Generator).Recipe)
}

// Scalar makes the function, given a scalar function's recipe.
func (r *Recipe) Scalar() *Scalar {
	switch r.Step {
	case instanceStep:
		return r.Of.Scalar().instance(r.Type)
	case styleStep:
		return r.Of.Scalar().In(r.Style)
	case collationStep:
		return r.Of.Scalar().Collated(r.Name)
	case quantifierStep:
		return Quantified(r.Of.Scalar(), r.Flag)
	}
	return builtInDirectories().scalars.named[r.Signature]
}

// Aggregate makes the function, given an aggregate's recipe.
func (r *Recipe) Aggregate() *Aggregate {
	switch r.Step {
	case instanceStep:
		return r.Of.Aggregate().instance(r.Type)
	case orderStep:
		return r.Of.Aggregate().OrderedBy(*r.Order)
	case orderedSetStep:
		return OrderedSet(r.Name, r.Type, r.Flag)
	}
	return builtInDirectories().aggregates.named[r.Signature]
}

// Generator makes the function, given a set-returning function's recipe.
func (r *Recipe) Generator() *Generator {
	switch r.Step {
	case instanceStep:
		return r.Of.Generator().instance(r.Type)
	case onceStep:
		return Once(r.Type)
	}
	return builtInDirectories().generators.named[r.Signature]
}
