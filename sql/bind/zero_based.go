package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/plan"
)

// The subscripts of an int2vector or oidvector start at 0, and in PostgreSQL they still do
// once it is cast to an array. Arrays here all start at 1, so whatever takes or gives a
// subscript looks through that cast.

// vectorOf returns the int2vector or oidvector that t is, or is a cast of.
func vectorOf(t term) (vector term, found bool) {
	if t.Op == plan.Call && len(t.Args) == 1 && t.Func.Name == "" && t.Args[0].Type.AsArray() == t.Type {
		t.Expr = t.Args[0]
	}
	return t, t.Type.AsArray() != t.Type
}

// throughVectorCast undoes the cast of the first argument, for the functions that take a vector as it is.
func throughVectorCast(name string, args []term) []term {
	switch name {
	case "array_element", "array_lower", "array_upper", "generate_subscripts":
		if len(args) != 2 {
			break
		}
		if vector, found := vectorOf(args[0]); found {
			return []term{vector, args[1]}
		}
	}
	return args
}

// zeroBasedCall binds the other functions of a vector's subscripts. It returns nil for any other call.
func (b *typer) zeroBasedCall(name string, at int32, args []term) (*plan.Expr, error) {
	if len(args) == 0 || name != "array_position" && name != "array_positions" && name != "array_dims" {
		return nil, nil
	}
	vector, found := vectorOf(args[0])
	switch {
	case !found:
		return nil, nil
	case name != "array_position" || len(args) != 2:
		return nil, b.unsupported(at, "this form of %s on type %s", name, vector.Type)
	}
	position, err := b.operator(name, at, args...)
	if err != nil {
		return nil, err
	}
	return b.operator("-", at, term{Expr: position, at: at}, term{Expr: integerConstant(1)})
}

// nextSubscript adds 1 to a bound of a slice, if one was written.
func (b *typer) nextSubscript(written *pg.Node, bound term) (_ term, err error) {
	if written != nil {
		bound.Expr, err = b.operator("+", bound.at, bound, term{Expr: integerConstant(1)})
	}
	return bound, err
}
