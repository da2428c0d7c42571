package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Named finds the prepared statements and cursors of a session.
type Named interface {
	PreparedStatement(name string) (source *parse.Statement, paramTypes []column.Type, err error)
	CursorColumns(name string) (names []string, types []column.Type, err error)
}

// Prepare is PREPARE. Described is Source bound without values.
type Prepare struct {
	Name       string
	Source     parse.Statement
	ParamTypes []column.Type
	Described  Statement
}

func (*Prepare) statement() {}

func (b commandBinder) prepare(n *pg.PrepareStmt) (_ Statement, err error) {
	ctx := *b.ctx
	ctx.ParamTypes, ctx.ParamValues, ctx.Describe = make([]column.Type, len(n.Argtypes)), nil, true
	for i, node := range n.Argtypes {
		t, err := b.TypeName(node.GetTypeName())
		if err != nil {
			return nil, err
		}
		ctx.ParamTypes[i] = t.Bare()
	}
	st := &Prepare{Name: n.Name, Source: b.source}
	st.Source.Tree = n.Query
	st.Described, err = Bind(&ctx, st.Source)
	st.ParamTypes = ctx.ParamTypes
	return st, err
}

// execute binds EXECUTE as the prepared statement itself, with its parameters computed.
func (b commandBinder) execute(n *pg.ExecuteStmt) (Statement, error) {
	source, types, err := b.ctx.Named.PreparedStatement(n.Name)
	switch {
	case err != nil:
		return nil, err
	case source == nil || executes(source.Tree):
		return nil, sqlerr.Unsupported("EXECUTE of a statement that is empty or is itself an EXECUTE")
	case len(types) > 0 && len(n.Params) != len(types):
		return nil, sqlerr.New(sqlerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			WithDetail("Expected %d parameters but got %d.", len(types), len(n.Params))
	}
	ctx := *b.ctx
	ctx.ParamTypes, ctx.ParamValues = slices.Clone(types), make([]column.Value, len(types))
	for i, t := range types {
		if ctx.ParamValues[i], err = b.parameterValue(i+1, n.Params[i], t); err != nil {
			return nil, err
		}
	}
	bound, err := Bind(&ctx, *source)
	return bound, parse.Unplaced(err)
}

func executes(node *pg.Node) bool {
	return node.GetExecuteStmt() != nil || node.GetExplainStmt().GetQuery().GetExecuteStmt() != nil
}

func (b commandBinder) parameterValue(number int, node *pg.Node, to column.Type) (column.Value, error) {
	t, err := b.rootScope("EXECUTE parameters").expr(node)
	switch {
	case err != nil:
		return column.Null, err
	case readsRows(t.Expr):
		return column.Null, b.errorAt(t.at, sqlerr.FeatureNotSupported, "cannot use subquery in EXECUTE parameter")
	case !CanCoerce(t.Type, to, function.Assignment):
		return column.Null, b.errorAt(t.at, sqlerr.DatatypeMismatch,
			"parameter $%d of type %s cannot be coerced to the expected type %s",
			number, t.Type.Bare(), to).WithHint("You will need to rewrite or cast the expression.")
	}
	e, err := b.coerce(t, to, function.Assignment)
	if err != nil || b.ctx.Describe {
		return column.Null, err
	}
	return b.evaluate(e)
}
