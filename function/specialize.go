package function

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// derived holds overloads that are made for a query. Expressions are compared by the
// addresses of their functions, so a key has one overload for as long as any uses it.
type derived[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]weak.Pointer[V]
}

func (d *derived[K, V]) get(key K, build func() *V) *V {
	d.mu.Lock()
	defer d.mu.Unlock()
	if v := d.made[key].Value(); v != nil {
		return v
	}
	if d.made == nil {
		d.made = map[K]weak.Pointer[V]{}
	}
	v := build()
	d.made[key] = weak.Make(v)
	runtime.AddCleanup(v, d.forget, key)
	return v
}

func (d *derived[K, V]) forget(key K) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.made[key].Value() == nil {
		delete(d.made, key)
	}
}

// instance is an overload that takes any enum or any record, for one of them.
type instance[T any] struct {
	generic    *T
	definition column.Definition
}

var (
	scalarInstances    derived[instance[Scalar], Scalar]
	aggregateInstances derived[instance[Aggregate], Aggregate]
	generatorInstances derived[instance[Generator], Generator]
)

func genericTypes(types []column.Type) []column.Type {
	generic := make([]column.Type, len(types))
	for i, t := range types {
		generic[i] = t.Generic()
	}
	return generic
}

// definitionFor returns the one definition that the arguments of o's generic
// parameters have, or none if it has no such parameter.
func definitionFor(name string, o overload, args []column.Type) (found column.Definition, err error) {
	params, _ := o.parameters()
	if !slices.ContainsFunc(params, column.Type.IsGeneric) {
		return "", nil
	}
	for i, arg := range args {
		if params[min(i, len(params)-1)].IsGeneric() && arg.Definition != "" {
			if found == "" {
				found = arg.Definition
			} else if !sameLayout(column.Type{Kind: arg.Kind, Definition: found}, arg.Element().Bare()) {
				return "", resolutionError(name, args, false)
			}
		}
	}
	if found == "" && !slices.ContainsFunc(args, column.Type.IsGeneric) {
		return "", sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	}
	return found, nil
}

// defined returns the types with the definition given to those that are generic.
func defined(d column.Definition, types ...column.Type) []column.Type {
	types = slices.Clone(types)
	for i, t := range types {
		if t.IsGeneric() {
			types[i].Definition = d
		}
	}
	return types
}

func (s *Scalar) instance(d column.Definition) *Scalar {
	return scalarInstances.get(instance[Scalar]{s, d}, func() *Scalar {
		made := *s
		made.Args, made.Result = defined(d, s.Args...), defined(d, s.Result)[0]
		return made.madeFrom(s, instanceRecipe(d))
	})
}

// instance relies on generic aggregates combining their own results, if they split at all.
func (a *Aggregate) instance(d column.Definition) *Aggregate {
	return aggregateInstances.get(instance[Aggregate]{a, d}, func() *Aggregate {
		made := *a
		if made.Args, made.Result = defined(d, a.Args...), defined(d, a.Result)[0]; a.Split != nil {
			made.selfCombining()
		}
		return made.madeFrom(a, instanceRecipe(d))
	})
}

func (g *Generator) instance(d column.Definition) *Generator {
	return generatorInstances.get(instance[Generator]{g, d}, func() *Generator {
		made := *g
		made.Args, made.Result = defined(d, g.Args...), defined(d, g.Result)[0]
		return made.madeFrom(g, instanceRecipe(d))
	})
}

// resolveInstance is resolve for arguments that may be enums or records.
func resolveInstance[T overload](x *index[T], instance func(T, column.Definition) T, name string, args []column.Type) (T, error) {
	o, err := x.resolve(name, args)
	if err != nil {
		return o, err
	}
	d, err := definitionFor(name, o, args)
	if d == "" {
		return o, err
	}
	return instance(o, d), nil
}
