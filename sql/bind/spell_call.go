package bind

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (p *printer) call(n *pg.FuncCall, node *pg.Node) {
	name, parameters := p.functionName(n)
	args := slices.Clone(n.Args)
	switch {
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && name == `"extract"` && isUntyped(args[0]) && lowerCaseWord.MatchString(parse.ConstantText(args[0].GetAConst())):
		p.write("EXTRACT(", parse.ConstantText(args[0].GetAConst()), " FROM ")
		p.expr(args[1])
		p.write(")")
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && name == "timezone" && len(args) == 2:
		p.bracket(true, func() {
			p.operand(args[1], parameters[1], nil)
			p.write(" AT TIME ZONE ")
			p.operand(args[0], parameters[0], nil)
		})
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && slices.Contains([]string{"timezone", `"overlaps"`, "is_normalized"}, name):
		p.bracket(true, func() { p.asWritten(node) }) // they are written as operators
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX, n.AggWithinGroup, n.FuncVariadic, n.Over != nil && !isPlainWindow(n.Over),
		slices.ContainsFunc(args, func(arg *pg.Node) bool { return arg.GetNamedArgExpr() != nil }):
		p.asWritten(node)
		return
	case name == "nextval" || name == "currval" || name == "setval":
		if cast := args[0].GetTypeCast(); cast != nil && parse.LastName(cast.TypeName.Names) == "regclass" {
			args[0] = cast.Arg
		}
		parameters[0] = column.RegClass.Type()
	}
	p.write(name, "(", optional(n.AggDistinct, "DISTINCT "), optional(n.AggStar, "*"))
	p.each(args, parameters)
	p.sortList(" ORDER BY ", n.AggOrder, p.expr)
	if p.write(")"); n.AggFilter != nil {
		p.write(" FILTER (WHERE ")
		p.expr(n.AggFilter)
		p.write(")")
	}
	if w := n.Over; w != nil {
		p.write(" OVER (")
		if len(w.PartitionClause) > 0 {
			p.list("PARTITION BY ", w.PartitionClause, untyped, optional(len(w.OrderClause) > 0, " "))
		}
		p.sortList("ORDER BY ", w.OrderClause, p.expr)
		p.write(")")
	}
}

func isPlainWindow(w *pg.WindowDef) bool {
	return w.Name == "" && w.Refname == "" && w.FrameOptions&frameWritten == 0
}

// functionName also returns the types of the parameters, as far as they are known.
func (p *printer) functionName(n *pg.FuncCall) (string, []column.Type) {
	// The call has been bound, so neither fails.
	name, _ := parse.DottedName(n.Funcname)
	overloads, _ := p.bound.visibleFunctions(name)
	if len(overloads) == 0 {
		if name.Schemaname == "" || name.Schemaname == SystemSchema {
			return format.Identifier(name.Relname), p.parameters(name.Relname, n.Args...)
		}
		return format.Identifier(name.Schemaname) + "." + format.Identifier(name.Relname), make([]column.Type, len(n.Args))
	}
	parameters, f := make([]column.Type, len(n.Args)), overloads[0]
	builtin := slices.ContainsFunc(p.parameters(name.Relname, n.Args...), func(t column.Type) bool { return t != untyped })
	if len(overloads) == 1 && !builtin {
		copy(parameters, f.Types())
	}
	seen, _ := p.seen.visibleFunctions(&pg.RangeVar{Relname: name.Relname})
	if name.Schemaname == "" && builtin || !builtin && len(seen) == len(overloads) && seen[0].Schema == f.Schema {
		return format.Identifier(name.Relname), parameters
	}
	return format.Identifier(f.Schema) + "." + format.Identifier(name.Relname), parameters
}

// parameters returns the types that a built-in function takes its arguments as. Any that is unknown is untyped.
func (p *printer) parameters(name string, args ...*pg.Node) []column.Type {
	types := make([]column.Type, len(args))
	for i, arg := range args {
		var known bool
		if types[i], known = p.types[arg]; !known {
			return make([]column.Type, len(args))
		}
	}
	parameters, ok := builtinSignature(name, types)
	if !ok || len(parameters) != len(args) {
		return make([]column.Type, len(args))
	}
	if function.IsOperator(name) && len(args) == 2 && mixes(types[0], types[1]) {
		return types
	}
	return parameters
}

func (p *printer) arguments(args []*pg.Node, parameters []column.Type) {
	p.bracket(true, func() { p.each(args, parameters) })
}

func (p *printer) each(args []*pg.Node, parameters []column.Type) {
	for i, arg := range args {
		p.separate(i)
		p.as(arg, parameters[i])
	}
}

var lowerCaseWord = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
