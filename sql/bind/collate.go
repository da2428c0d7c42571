package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// A collation is a modifier of a string type, so it follows a value through queries,
// views and tables.

func isCollatable(t column.Type) bool { return t.Element().Kind.IsString() }

// CollatedType applies a COLLATE clause, if there is one, to a type.
func (rs *Resolver) CollatedType(t column.Type, n *pg.CollateClause) (column.Type, error) {
	if n == nil {
		return t, nil
	}
	name, err := rs.builtinName(n.Collname, n.Location)
	if err == nil {
		t.Collation, err = function.FindCollation(name)
	}
	switch {
	case err != nil:
		return t, rs.locate(n.Location, err)
	case !isCollatable(t):
		return t, rs.errorAt(n.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", t.Bare())
	}
	return t, nil
}

func (s *scope) collate(n *pg.CollateClause) (*plan.Expr, error) {
	t, err := s.typedExpr(n.Arg)
	if err != nil {
		return nil, err
	}
	to, err := s.CollatedType(t.Type, n)
	if err != nil {
		return nil, err
	}
	return &plan.Expr{Op: plan.Call, Type: to, Func: function.Collate, Args: []*plan.Expr{t.Expr}}, nil
}

// hasExplicitCollation reports whether a string is made of one that has a COLLATE clause.
func hasExplicitCollation(e *plan.Expr) bool {
	return isCollatable(e.Type) && (e.Func == function.Collate || slices.ContainsFunc(e.Args, hasExplicitCollation))
}

// collationOf returns the collation of a value that is made of the terms. One that is
// written outranks those of columns. Two that conflict are an error if they are
// written, and else once one is needed.
func (b *typer) collationOf(terms []term) (collation string, err error) {
	explicit := false
	for _, t := range terms {
		if hasExplicitCollation(t.Expr) {
			if explicit && collation != t.Type.Collation {
				return "", b.errorAt(t.at, sqlerr.CollationMismatch, "collation mismatch between explicit collations")
			}
			collation, explicit = t.Type.Collation, true
		}
	}
	for _, t := range terms {
		switch own := t.Type.Collation; {
		case explicit, own == "", own == collation:
		case collation == "":
			collation = own
		default:
			collation = column.ConflictingCollation
		}
	}
	return collation, nil
}

// collateCall gives a new call the collation of the terms that it was made from.
func (b *typer) collateCall(e *plan.Expr, args []term) (*plan.Expr, error) {
	collation, err := b.collationOf(args)
	if err != nil || collation == "" {
		return e, err
	}
	if isCollatable(e.Type) {
		e.Type.Collation = collation
	}
	if e.Func, err = collated(e.Func, collation); err != nil {
		return nil, err
	}
	return e, b.guardRegexp(e.Func.Name, e.Args, collation)
}

func collated(f *function.Scalar, collation string) (*function.Scalar, error) {
	if f.OrdersText() || f.ReadsCase() {
		ordered := textType
		if f.OrdersText() {
			ordered = f.Args[0]
		}
		ordered.Collation = collation
		if err := checkCollation(ordered); err != nil {
			return nil, err
		}
	}
	return f.Collated(collation), nil
}

// collateGenerator is collateCall for a set-returning function.
func (b *typer) collateGenerator(call *plan.Generate, args []term) error {
	collation, err := b.collationOf(args)
	if err != nil || collation == "" {
		return err
	}
	return b.guardRegexp(call.Func.Name, call.Args, collation)
}

// guardRegexp makes a call that matches a regular expression fail where the collation would change its result.
func (b *typer) guardRegexp(name string, args []*plan.Expr, collation string) error {
	types := make([]column.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	if !function.IsRegexp(name, types) {
		return nil
	}
	if collation == column.ConflictingCollation {
		return function.ErrConflictingCollation
	}
	pattern, options := b.knownValue(args[1]), args[2:]
	if name == "regexp_replace" {
		options = options[1:]
	}
	ignoresCase := strings.HasSuffix(name, "*") || slices.ContainsFunc(options, func(flags *plan.Expr) bool {
		return isCollatable(flags.Type) &&
			(b.knownValue(flags).Null || strings.Contains(b.knownValue(flags).Bytes, "i"))
	})
	guard, err := function.RegexpGuard(collation, pattern, ignoresCase)
	if guard != nil {
		args[0] = &plan.Expr{Op: plan.Call, Type: args[0].Type, Func: guard, Args: []*plan.Expr{args[0]}}
	}
	return err
}

// knownValue returns the value of an expression that is constant, and else null.
func (b *typer) knownValue(e *plan.Expr) column.Value {
	if isConstant(e) {
		if v, err := b.evaluate(e); err == nil {
			return v
		}
	}
	return column.Null
}

// checkCollation fails unless values of a type can be put in order.
func checkCollation(t column.Type) error {
	switch {
	case t.Collation == column.ConflictingCollation:
		return function.ErrConflictingCollation
	case t.IsArray() && !column.OrdersByBytes(t.Collation):
		return sqlerr.Unsupported(`ordering arrays by the collation "%s"`, function.CollationName(t.Collation))
	}
	return nil
}

// checkEquality fails unless rows can be grouped by a term.
func (b *typer) checkEquality(t term) error {
	if t.Type.Element().Family().Incomparable {
		return b.errorAt(t.at, sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", t.Type)
	}
	return nil
}

// checkOrder fails unless rows can be sorted by a term.
func (b *typer) checkOrder(t term) error {
	if b.checkEquality(t) != nil {
		return b.errorAt(t.at, sqlerr.UndefinedFunction, "could not identify an ordering operator for type %s", t.Type)
	}
	if t.Type.Collation == column.ConflictingCollation {
		return b.errorAt(t.at, sqlerr.CollationMismatch, "collation mismatch between implicit collations").
			WithHint("You can choose the collation by applying the COLLATE clause to one or both expressions.")
	}
	return checkCollation(t.Type)
}

// bySortKeys makes an aggregate's keys that have a collation order by sort keys, which it adds to the arguments.
func bySortKeys(keys []column.SortKey, args []*plan.Expr) []*plan.Expr {
	for i, key := range keys {
		if text := args[key.Column]; text.Type.NeedsSortKeys() {
			keys[i].Column, args = len(args), append(slices.Clip(args), plan.Apply(function.SortKey, text))
		}
	}
	return args
}
