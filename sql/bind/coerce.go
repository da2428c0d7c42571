package bind

import (
	"sort"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// typer gives values their types: it reads literals, converts, and chooses among overloads.
type typer struct {
	Resolver
	// ownFunctions holds the copies of functions that are tied to the session. See call.
	ownFunctions map[*function.Scalar]*function.Scalar
	execution    *execution
	assumptions  plan.Assumptions
}

// CanCoerce reports whether a value of one type can become one of another in a context.
func CanCoerce(from, to column.Type, context function.CastContext) bool {
	if from == untyped || from == to {
		return true
	}
	_, ok := function.FindCast(from, to, context)
	return ok
}

// coerce converts t to exactly a type, modifiers included.
func (b *typer) coerce(t term, to column.Type, context function.CastContext) (*plan.Expr, error) {
	switch {
	case t.Type == to:
		return t.Expr, nil
	case t.Type == untyped:
		return b.giveType(t, to, context)
	case t.Op == plan.Const && t.Type.Kind.IsInteger() && to.Kind.IsInteger() && function.Passes(t.Type, to):
		return plan.Constant(to, t.Value), nil
	}
	cast, ok := function.FindCast(t.Type, to, context)
	if !ok {
		return nil, b.errorAt(t.at, sqlerr.CannotCoerce, "cannot cast type %s to %s", t.Type.Bare(), to.Bare())
	}
	return b.completeReference(b.call(cast, to, t.Expr), t.at)
}

// giveType reads an untyped literal as a type, or infers that type for a parameter.
func (b *typer) giveType(t term, to column.Type, context function.CastContext) (*plan.Expr, error) {
	if t.param > 0 {
		if known := b.paramType(t.param); known != untyped && known != to.Bare() {
			return nil, b.errorAt(t.at, sqlerr.AmbiguousParameter,
				"inconsistent types deduced for parameter $%d", t.param).
				WithDetail("%s versus %s", known, to.Bare())
		}
		b.ctx.ParamTypes[t.param-1] = to.Bare()
		return b.coerce(term{Expr: plan.Parameter(to.Bare(), plan.Input(t.param)), at: t.at}, to, context)
	}
	if t.Value.Null {
		return nullOf(to), nil
	}
	cutsStrings := context == function.Explicit && to.Element().Kind.IsString()
	if !cutsStrings && (!to.IsArray() || to.Units == 0) {
		return b.parseLiteral(t.Value.Bytes, to, t.at)
	}
	// Input refuses a string that is too long, where a written cast cuts it. And within
	// an array, a bare number counts seconds whatever the interval's fields are.
	whole, err := b.parseLiteral(t.Value.Bytes, to.Bare(), t.at)
	if err != nil {
		return nil, err
	}
	return b.coerce(term{Expr: whole, at: t.at}, to, context)
}

// resolveUnknown makes t text if it is untyped.
func (b *typer) resolveUnknown(t term) (term, error) {
	if t.Type != untyped {
		return t, nil
	}
	e, err := b.giveType(t, textType, function.Implicit)
	return term{Expr: e, at: t.at}, err
}

// asText is resolveUnknown without inferring the type of a parameter.
func (t term) asText() *plan.Expr {
	if t.Type == untyped {
		return plan.Constant(textType, t.Value)
	}
	return t.Expr
}

// pass prepares an argument for a parameter of the overload that was chosen for it.
func (b *typer) pass(t term, parameter column.Type) (*plan.Expr, error) {
	switch {
	case t.Type == untyped && parameter == function.Any:
		parameter = textType
	case t.Type != untyped && function.Passes(t.Type, parameter):
		return t.Expr, nil
	}
	return b.coerce(t, parameter, function.Implicit)
}

// passAll is pass for a whole call. The last parameter may repeat.
func (b *typer) passAll(args []term, parameters []column.Type) ([]*plan.Expr, error) {
	exprs := make([]*plan.Expr, len(args))
	for i, arg := range args {
		var err error
		if exprs[i], err = b.pass(arg, parameters[min(i, len(parameters)-1)]); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// argument converts the argument of a construct that takes one type, such as WHERE or LIMIT.
func (b *typer) argument(t term, to column.Type, construct string) (*plan.Expr, error) {
	if !CanCoerce(t.Type, to, function.Assignment) {
		return nil, b.errorAt(t.at, sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s",
			construct, to, t.Type.Bare())
	}
	return b.coerce(t, to, function.Assignment)
}

// assign converts a value for storing in a column. What says what the value is.
func (b *typer) assign(t term, to catalog.Column, what string) (*plan.Expr, error) {
	if !CanCoerce(t.Type, to.Type, function.Assignment) {
		return nil, b.errorAt(t.at, sqlerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`,
			to.Name, to.Type.Bare(), what, t.Type.Bare()).
			WithHint("You will need to rewrite or cast the expression.")
	}
	return b.coerce(t, to.Type, function.Assignment)
}

// commonType returns the type of a construct that gives one of several values.
func (b *typer) commonType(construct string, terms []term) (column.Type, error) {
	types := typesOf(terms)
	common, err := function.CommonType(construct, types)
	if err == nil {
		if isCollatable(common) {
			common.Collation, err = b.collationOf(terms)
		}
		return common, err
	}
	// The value to blame ends the shortest list that has no common type.
	blamed := sort.Search(len(types)-1, func(last int) bool {
		_, err := function.CommonType(construct, types[:last+1])
		return err != nil
	})
	return common, b.locate(terms[blamed].at, err)
}

// branch converts one of several values to their common type. It may keep modifiers
// that the common type lacks.
func (b *typer) branch(t term, common column.Type) (*plan.Expr, error) {
	if t.Type.Bare() == common {
		return t.Expr, nil
	}
	return b.coerce(t, common, function.Implicit)
}

// unify converts values to their common type.
func (b *typer) unify(construct string, terms []term) ([]*plan.Expr, column.Type, error) {
	common, err := b.commonType(construct, terms)
	if err != nil {
		return nil, common, err
	}
	exprs := make([]*plan.Expr, len(terms))
	for i, t := range terms {
		if exprs[i], err = b.branch(t, common); err != nil {
			return nil, common, err
		}
	}
	return exprs, common, nil
}
