package function

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// overload is what resolution needs of a Scalar, Aggregate or Generator.
type overload interface {
	parameters() (types []column.Type, variadic bool)
}

func (s *Scalar) parameters() ([]column.Type, bool)    { return s.Args, s.Variadic }
func (a *Aggregate) parameters() ([]column.Type, bool) { return a.Args, false }
func (g *Generator) parameters() ([]column.Type, bool) { return g.Args, false }

// Parameter returns the type of the parameter that takes argument i.
func (s *Scalar) Parameter(i int) column.Type { return s.Args[min(i, len(s.Args)-1)] }

// ResolveScalar chooses the overload of a function or operator for arguments of
// the types, by the rules of chapter 10 of PostgreSQL's manual. The caller casts
// each argument that Passes does not allow.
func ResolveScalar(name string, args []column.Type) (*Scalar, error) {
	return resolveInstance(&builtins().scalars, (*Scalar).instance, name, args)
}

// ResolveAggregate is ResolveScalar for aggregate functions.
func ResolveAggregate(name string, args []column.Type) (*Aggregate, error) {
	a, err := resolveInstance(&builtins().aggregates, (*Aggregate).instance, name, args)
	return a.collatedFor(args), err
}

// CountRows returns count(*).
func CountRows() *Aggregate {
	count, err := ResolveAggregate("count", nil)
	if err != nil {
		panic(err)
	}
	return count
}

// ResolveGenerator is ResolveScalar for set-returning functions.
func ResolveGenerator(name string, args []column.Type) (*Generator, error) {
	return resolveInstance(&builtins().generators, (*Generator).instance, name, args)
}

// IsOperator reports whether a name is an operator's symbol.
func IsOperator(name string) bool {
	return name != "" && strings.Trim(name, "+-*/<>=~!@#%^&|`?") == ""
}

// candidate is an overload, by its position among those of one name, that can take a call's arguments.
type candidate struct {
	position int
	params   []column.Type
}

// param returns the parameter for argument i, which a variadic one may be.
func (c candidate) param(i int) column.Type { return c.params[min(i, len(c.params)-1)] }

// count returns for how many arguments test holds.
func (c candidate) count(args []column.Type, test func(arg, param column.Type) bool) int {
	n := 0
	for i, arg := range args {
		if test(arg.Bare(), c.param(i)) {
			n++
		}
	}
	return n
}

func (x *index[T]) resolve(name string, given []column.Type) (T, error) {
	overloads, args := x.byName[name], genericTypes(given)
	if !slices.ContainsFunc(args, isUnknown) {
		for _, o := range overloads {
			if params, _ := o.parameters(); slices.EqualFunc(args, params, func(arg, param column.Type) bool {
				return arg.Bare() == param
			}) {
				return o, nil
			}
		}
	}
	var found []candidate
	for i, o := range overloads {
		params, variadic := o.parameters()
		c := candidate{i, params}
		if (len(args) == len(params) || variadic && len(args) > len(params)) && c.count(args, coerces) == len(args) {
			found = append(found, c)
		}
	}
	if found = narrow(found, args, IsOperator(name)); len(found) != 1 {
		var none T
		return none, resolutionError(name, given, len(found) > 1)
	}
	return overloads[found[0].position], nil
}

// narrow drops candidates until one is left or the rules run out.
func narrow(found []candidate, args []column.Type, operator bool) []candidate {
	assumed, canAssume := assumeKnownType(args)
	if operator && canAssume {
		for _, c := range found {
			if c.count(assumed, isExact) == len(args) {
				return []candidate{c}
			}
		}
	}
	found = keepBest(found, func(c candidate) int { return c.count(args, isExact) })
	found = keepBest(found, func(c candidate) int { return c.count(args, isExactOrPreferred) })
	if len(found) > 1 {
		found = narrowByUnknowns(found, args)
	}
	if len(found) > 1 && canAssume {
		found = keepBest(found, func(c candidate) int { return c.count(assumed, coerces) / len(args) })
	}
	return found
}

func isExact(arg, param column.Type) bool { return arg == param && !isUnknown(arg) }

func isExactOrPreferred(arg, param column.Type) bool {
	return isExact(arg, param) || isPreferred(param) && categoryOf(param) == categoryOf(arg)
}

// keepBest returns the candidates that have the highest score.
func keepBest(found []candidate, score func(candidate) int) []candidate {
	best := 0
	for _, c := range found {
		best = max(best, score(c))
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return score(c) < best })
}

// assumeKnownType gives every argument the one type that the known arguments have.
func assumeKnownType(args []column.Type) ([]column.Type, bool) {
	known := column.Unknown.Type()
	for _, arg := range args {
		if !isUnknown(arg) {
			if !isUnknown(known) && known != arg.Bare() {
				return nil, false
			}
			known = arg.Bare()
		}
	}
	return slices.Repeat(takes(known), len(args)), !isUnknown(known)
}

// narrowByUnknowns keeps the candidates that take each untyped argument in the
// category chosen for it, and as a preferred type if any does.
func narrowByUnknowns(found []candidate, args []column.Type) []candidate {
	kept := slices.Clone(found)
	for i, arg := range args {
		if !isUnknown(arg) {
			continue
		}
		category, ok := categoryAt(found, i)
		if !ok {
			return found
		}
		fits := func(c candidate) bool { return categoryOf(c.param(i)) == category }
		preferred := slices.ContainsFunc(found, func(c candidate) bool { return fits(c) && isPreferred(c.param(i)) })
		kept = slices.DeleteFunc(kept, func(c candidate) bool {
			return !fits(c) || preferred && !isPreferred(c.param(i))
		})
	}
	if len(kept) == 0 {
		return found
	}
	return kept
}

// categoryAt chooses strings if a candidate takes one at position i, and else the
// category on which all agree.
func categoryAt(found []candidate, i int) (category byte, ok bool) {
	category, ok = categoryOf(found[0].param(i)), true
	for _, c := range found {
		other := categoryOf(c.param(i))
		if other == stringCategory {
			return other, true
		}
		ok = ok && other == category
	}
	return category, ok
}

func resolutionError(name string, args []column.Type, ambiguous bool) error {
	const advice = " You might need to add explicit type casts."
	names := typeNames(args)
	if !IsOperator(name) {
		call := name + "(" + strings.Join(names, ", ") + ")"
		if ambiguous {
			return sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", call).
				WithHint("Could not choose a best candidate function." + advice)
		}
		return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", call).
			WithHint("No function matches the given name and argument types." + advice)
	}
	call := strings.Join(slices.Insert(names, len(names)/2, name), " ")
	if ambiguous {
		return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", call).
			WithHint("Could not choose a best candidate operator." + advice)
	}
	err := sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", call)
	if len(args) == 1 {
		return err.WithHint(
			"No operator matches the given name and argument type. You might need to add an explicit type cast.")
	}
	return err.WithHint("No operator matches the given name and argument types." + advice)
}
