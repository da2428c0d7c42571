package function

import "github.com/tutti-sql/tutti/column"

// A file declares its overloads in one function, which declarations lists:
//
//	func declareCase(t *table) {
//		t.scalar("upper", takes(tText), tText, upper, "Converts to upper case.").neverFails()
//		t.scalar("concat", takes(Any), tText, concat, "Joins text forms.").variadic().seesNulls()
//		t.cast(tChar, tText, Implicit, trimPadding).neverFails()
//		for _, element := range everyType() {
//			t.scalar("cardinality", takes(arrayOf(element)), tInt4, cardinality, "Counts the elements.")
//		}
//	}

// scalar declares a function, or an operator if the name is a symbol.
func (t *table) scalar(name string, args []column.Type, result column.Type, kernel Kernel, doc string) *Scalar {
	s := &Scalar{Name: name, Args: args, Result: result, Kernel: kernel, Doc: doc, Operation: operationOf(name, result)}
	return t.scalars.add(name, s)
}

// cast declares a cast for a context and those after it. Declaring the pair again
// for a later context replaces it there. A cast from a type to itself applies modifiers.
func (t *table) cast(from, to column.Type, context CastContext, kernel Kernel) *Scalar {
	s, pair := t.scalar("", takes(from), to, kernel, ""), castPair{from, to}
	if t.casts[pair] == nil {
		t.casts[pair] = new([Explicit + 1]*Scalar)
	}
	slots := t.casts[pair]
	replaced := slots[context]
	for c := context; c <= Explicit && slots[c] == replaced; c++ {
		slots[c] = s
	}
	return s
}

// aggregate declares an aggregate function.
func (t *table) aggregate(
	name string, args []column.Type, result column.Type, state newAccumulator, doc string,
) *Aggregate {
	a := &Aggregate{Name: name, Args: args, Result: result, New: state, Doc: doc, Summary: summaries[name]}
	return t.aggregates.add(name, a)
}

func (s *Scalar) neverFails() *Scalar { s.NeverFails = true; return s }
func (s *Scalar) givesNulls() *Scalar { s.GivesNulls = true; return s }
func (s *Scalar) seesNulls() *Scalar  { s.SeesNulls = true; return s }
func (s *Scalar) variadic() *Scalar   { s.Variadic = true; return s }
func (s *Scalar) volatile() *Scalar   { s.Volatile = true; return s }

// stateful gives a function that was declared with a nil kernel one for each goroutine.
func (s *Scalar) stateful(newKernel func() Kernel) *Scalar { s.NewKernel = newKernel; return s }

// safeWith marks a function that cannot fail if accepts holds for the argument at a position.
func (s *Scalar) safeWith(position int, accepts func(column.Value) bool) {
	s.SafeWith = &SafeArgument{position, accepts}
}

// failsOnlyByModifiers marks a cast that NeverFails unless its target has modifiers.
func (s *Scalar) failsOnlyByModifiers() {
	checked := *s
	s.NeverFails, s.withModifiers = true, &checked
}

// commutative declares an operator with its operands in both orders.
func (t *table) commutative(name string, a, b, result column.Type, kernel Kernel, doc string) {
	t.scalar(name, takes(a, b), result, kernel, doc)
	t.scalar(name, takes(b, a), result, swapped(kernel), doc)
}

func swapped(kernel Kernel) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return kernel([]*column.Vector{args[1], args[0]}, out)
	}
}

// setReturning declares a set-returning function.
func (t *table) setReturning(
	name string, args []column.Type, result column.Type, state func() Expander, doc string,
) *Generator {
	return t.generators.add(name, &Generator{Name: name, Args: args, Result: result, NewExpander: state, Doc: doc})
}
