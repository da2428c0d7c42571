package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/intern"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// instance is an overload that takes any enum or any record, for one of them. Expressions are
// compared by the addresses of their functions, so instances are interned.
type instance[T any] struct {
	generic *T
	of      column.Type
}

var (
	scalarInstances    intern.Table[instance[Scalar], Scalar]
	aggregateInstances intern.Table[instance[Aggregate], Aggregate]
	generatorInstances intern.Table[instance[Generator], Generator]
)

func genericTypes(types []column.Type) []column.Type {
	generic := make([]column.Type, len(types))
	for i, t := range types {
		generic[i] = t.Generic()
	}
	return generic
}

// actualType returns the one enum or record that the arguments of o's generic parameters
// have, or the zero Type if it has no such parameter.
func actualType(name string, o overload, args []column.Type) (found column.Type, err error) {
	params, _ := o.parameters()
	if !slices.ContainsFunc(params, column.Type.IsGeneric) {
		return found, nil
	}
	for i, arg := range args {
		switch element := arg.Element().Bare(); {
		case !params[min(i, len(params)-1)].IsGeneric(), element.Descriptor == nil:
		case found.Descriptor == nil:
			found = element
		case !sameLayout(found, element):
			return column.Type{}, resolutionError(name, args, false)
		}
	}
	if found.Descriptor == nil && !slices.ContainsFunc(args, column.Type.IsGeneric) {
		return found, sqlerr.New(sqlerr.DatatypeMismatch,
			"could not determine polymorphic type because input has type unknown")
	}
	return found, nil
}

// defined returns the types with an actual enum or record in place of the generic one.
func defined(actual column.Type, types ...column.Type) []column.Type {
	types = slices.Clone(types)
	for i, t := range types {
		switch {
		case !t.IsGeneric():
		case t.IsArray():
			types[i] = arrayOf(actual)
		default:
			types[i] = actual
		}
	}
	return types
}

func (s *Scalar) instance(d column.Type) *Scalar {
	return scalarInstances.Get(instance[Scalar]{s, d}, func() *Scalar {
		made := *s
		made.Args, made.Result = defined(d, s.Args...), defined(d, s.Result)[0]
		return made.madeFrom(s, instanceRecipe(d))
	})
}

// instance relies on generic aggregates combining their own results, if they split at all.
func (a *Aggregate) instance(d column.Type) *Aggregate {
	return aggregateInstances.Get(instance[Aggregate]{a, d}, func() *Aggregate {
		made := *a
		made.Args, made.Result = defined(d, a.Args...), defined(d, a.Result)[0]
		if a.Split != nil {
			made.selfCombining()
		}
		return made.madeFrom(a, instanceRecipe(d))
	})
}

func (g *Generator) instance(d column.Type) *Generator {
	return generatorInstances.Get(instance[Generator]{g, d}, func() *Generator {
		made := *g
		made.Args, made.Result = defined(d, g.Args...), defined(d, g.Result)[0]
		return made.madeFrom(g, instanceRecipe(d))
	})
}

// resolveInstance is resolve for arguments that may be enums or records.
func resolveInstance[T overload](
	x *index[T], instance func(T, column.Type) T, name string, args []column.Type,
) (T, error) {
	o, err := x.resolve(name, args)
	if err != nil {
		return o, err
	}
	d, err := actualType(name, o, args)
	if d.Descriptor == nil {
		return o, err
	}
	return instance(o, d), nil
}
