package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// userCall is a call of a SQL function, with an argument of the right type for each parameter.
type userCall struct {
	*catalog.Function
	args []*plan.Expr
	at   int32
	// uses is what the arguments added to the log of the calling block.
	uses span
}

// VisibleFunctions returns the overloads of a name that no earlier schema hides.
func (rs *Resolver) VisibleFunctions(name *pg.RangeVar) (visible []catalog.Function, err error) {
	if rs.byID { // any other name is that of a built-in function
		id, _ := resolved.ID(name.Relname)
		if f := rs.ctx.Objects.FunctionByID(id); f != nil {
			visible = append(visible, *f)
		}
		return visible, nil
	}
	for _, schema := range rs.schemasFor(name) {
		overloads := rs.ctx.Objects.Functions(catalog.Name{Schema: schema, Name: name.Relname})
		for _, f := range overloads {
			if !slices.ContainsFunc(visible, func(o catalog.Function) bool { return o.Takes(f.Types()) }) {
				visible = append(visible, f)
			}
		}
	}
	return visible, nil
}

// resolveUserCall returns nil, and no error, if the call is for a built-in function to take or refuse.
func (s inliner) resolveUserCall(n *pg.FuncCall) (*userCall, error) {
	name, err := parse.DottedName(n.Funcname)
	if err != nil {
		return nil, s.locate(n.Location, err)
	}
	overloads, err := s.VisibleFunctions(name)
	plain := n.Over == nil && n.AggFilter == nil && len(n.AggOrder) == 0 && !n.AggStar && !n.AggDistinct &&
		!n.FuncVariadic
	if err != nil || len(overloads) == 0 || !plain || s.CheckDatabase(name) != nil {
		return nil, err
	}
	firstUse := len(s.block.uses)
	args, names, err := s.namedArguments(n.Args)
	if err != nil {
		return nil, err
	}
	overloads = slices.DeleteFunc(overloads, func(f catalog.Function) bool { return matchArguments(&f, names) == nil })
	var signatures [][]column.Type
	for _, f := range overloads {
		signatures = append(signatures, xslices.Pick(f.Types(), matchArguments(&f, names)))
	}
	positional := len(names) == 0 || names[len(names)-1] == ""
	if builtin, ok := BuiltinSignature(name.Relname, typesOf(args)); ok && positional && name.Schemaname == "" {
		// pg_catalog comes first in the path.
		if slices.ContainsFunc(signatures, func(own []column.Type) bool { return slices.Equal(own, builtin) }) {
			return nil, nil
		}
		signatures = append(signatures, builtin)
	}
	best, err := function.Choose(name.Relname, signatures, typesOf(args))
	if err != nil {
		return nil, s.locate(n.Location, err)
	}
	if best == len(overloads) {
		return nil, nil
	}
	call := &userCall{Function: &overloads[best], at: n.Location, uses: span{firstUse, len(s.block.uses)}}
	s.depend(call.ID)
	s.resolution.edit(n, func() { n.Funcname = resolved.Names(call.ID) })
	return call, s.passArguments(call, args, matchArguments(call.Function, names))
}

// BuiltinSignature returns the parameters of the built-in function that would take the arguments.
func BuiltinSignature(name string, args []column.Type) ([]column.Type, bool) {
	if f, err := function.ResolveScalar(name, args); err == nil {
		parameters := make([]column.Type, len(args))
		for i := range args {
			parameters[i] = f.Parameter(i)
		}
		return parameters, true
	}
	if f, err := function.ResolveAggregate(name, args); err == nil {
		return f.Args, true
	}
	if f, err := function.ResolveGenerator(name, args); err == nil {
		return f.Args, true
	}
	return nil, false
}

// matchArguments returns the parameter of each argument, or nil if f cannot take them.
func matchArguments(f *catalog.Function, names []string) []int {
	matched := make([]int, 0, len(names))
	for position, name := range names {
		if name != "" {
			position = catalog.ColumnPosition(f.Parameters, name)
		}
		if position < 0 || position >= len(f.Parameters) || slices.Contains(matched, position) {
			return nil
		}
		matched = append(matched, position)
	}
	for position, p := range f.Parameters {
		if p.Default == nil && !slices.Contains(matched, position) {
			return nil
		}
	}
	return matched
}

func (b *binder) passArguments(call *userCall, args []term, matched []int) (err error) {
	call.args = make([]*plan.Expr, len(call.Parameters))
	collation, err := b.collationOf(args)
	if err != nil {
		return err
	}
	if collation != "" {
		call.Function = withCollation(*call.Function, collation)
	}
	for position, p := range call.Parameters {
		if i := slices.Index(matched, position); i >= 0 {
			call.args[position], err = b.coerce(args[i], p.Type, function.Implicit)
		} else {
			call.args[position], err = b.defaultArgument(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withCollation returns a function whose strings have the collation of a call's arguments.
func withCollation(f catalog.Function, collation string) *catalog.Function {
	f.Parameters, f.Results = slices.Clone(f.Parameters), slices.Clone(f.Results)
	for _, columns := range [][]catalog.Column{f.Parameters, f.Results} {
		for i := range columns {
			if isCollatable(columns[i].Type) {
				columns[i].Type.Collation = collation
			}
		}
	}
	return &f
}

func (b *binder) defaultArgument(p catalog.Column) (e *plan.Expr, err error) {
	err = b.withinExpr(p.Default, func(node *pg.Node) (err error) {
		e, err = b.parameterDefault(node, p)
		return err
	})
	return e, err
}

func (b *binder) parameterDefault(node *pg.Node, p catalog.Column) (*plan.Expr, error) {
	t, err := b.rootScope(inDefault).expr(node)
	if err != nil {
		return nil, err
	}
	return b.argument(t, p.Type, "DEFAULT")
}

// FindFunction finds the one function that has a name, and any argument types that are given.
func (rs *Resolver) FindFunction(n *pg.ObjectWithArgs) (*catalog.Function, error) {
	name, err := parse.DottedName(n.Objname)
	if err != nil {
		return nil, err
	}
	var wanted catalog.Function
	found, err := rs.VisibleFunctions(name)
	if err = cmp.Or(err, rs.CheckDatabase(name), rs.CheckSchema(name.Schemaname)); err != nil {
		return nil, err
	}
	for _, node := range n.Objargs {
		t, err := rs.TypeName(node.GetTypeName())
		if err != nil {
			return nil, err
		}
		wanted.Parameters = append(wanted.Parameters, catalog.Column{Type: t.Bare()})
	}
	found = slices.DeleteFunc(found, func(f catalog.Function) bool {
		return !n.ArgsUnspecified && !f.Takes(wanted.Types())
	})
	switch {
	case len(found) == 1:
		return &found[0], nil
	case len(found) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, `function name "%s" is not unique`, name.Relname).
			WithHint("Specify the argument list to select the function unambiguously.")
	case n.ArgsUnspecified:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, `could not find a function named "%s"`, name.Relname)
	}
	return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist",
		catalog.Signature(name.Relname, wanted.Types()))
}

// BadDefinition reports a fault in a function's definition.
func BadDefinition(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...)
}
