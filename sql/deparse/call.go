package deparse

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

func (p *printer) call(n *pg.FuncCall) {
	name, parameters := p.callee(n)
	if n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX &&
		p.specialCall(parse.LastName(n.Funcname), n.Args, parameters) {
		return
	}
	p.write(name, "(", optional(n.AggDistinct, "DISTINCT "), optional(n.AggStar, "*"))
	p.each(n.Args, parameters)
	if n.AggWithinGroup {
		p.sortList(") WITHIN GROUP (ORDER BY ", n.AggOrder, p.expr)
	} else {
		p.sortList(" ORDER BY ", n.AggOrder, p.expr)
	}
	p.write(")")
	if n.AggFilter != nil {
		p.write(" FILTER (WHERE ")
		p.expr(n.AggFilter)
		p.write(")")
	}
	if w := n.Over; w.GetName() != "" {
		p.write(" OVER ", format.Identifier(w.Name))
	} else if w != nil {
		p.write(" OVER ")
		p.window(w)
	}
}

// callForms has the syntax of the functions that SQL gives one, by name and number of arguments.
// Each digit stands for an argument.
var callForms = map[string]string{
	"timezone2": "(1 AT TIME ZONE 0)", "timezone1": "(0 AT LOCAL)", "overlaps4": "((0, 1) OVERLAPS (2, 3))",
	"substring2": "SUBSTRING(0 FROM 1)", "substring3": "SUBSTRING(0 FROM 1 FOR 2)", "position2": "POSITION((1) IN (0))",
	"overlay3": "OVERLAY(0 PLACING 1 FROM 2)", "overlay4": "OVERLAY(0 PLACING 1 FROM 2 FOR 3)",
	"btrim1": "TRIM(BOTH FROM 0)", "btrim2": "TRIM(BOTH 1 FROM 0)",
	"ltrim1": "TRIM(LEADING FROM 0)", "ltrim2": "TRIM(LEADING 1 FROM 0)",
	"rtrim1": "TRIM(TRAILING FROM 0)", "rtrim2": "TRIM(TRAILING 1 FROM 0)",
	"is_normalized1": "(0 IS NORMALIZED)", "normalize1": "NORMALIZE(0)",
}

var lowerCaseWord = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// specialCall prints a call in the syntax that SQL has for it. If it reports false, the ordinary syntax will do.
func (p *printer) specialCall(name string, args []*pg.Node, parameters []column.Type) bool {
	form := callForms[name+strconv.Itoa(len(args))]
	if name == "extract" && lowerCaseWord.MatchString(parse.ConstantText(args[0].GetAConst())) {
		p.write("EXTRACT(", parse.ConstantText(args[0].GetAConst()), " FROM ")
		p.expr(args[1])
		p.write(")")
		return true
	}
	for _, letter := range form {
		switch i := int(letter - '0'); {
		case i < 0 || i > 9:
			p.write(string(letter))
		case form[0] == '(': // it is written as an operator
			p.operand(args[i], parameters[i], nil)
		default:
			p.as(args[i], parameters[i])
		}
	}
	return form != ""
}

// callee returns a function's name, and the types that it takes its arguments as, as far as they are known.
func (p *printer) callee(n *pg.FuncCall) (string, []column.Type) {
	name := parse.LastName(n.Funcname)
	id, _ := resolved.ID(name)
	f := p.Context.Objects.FunctionByID(id)
	if f == nil {
		parameters := p.parameters(name, n.Args...)
		if name == "nextval" || name == "currval" || name == "setval" {
			parameters[0] = untyped // a regclass, or a name that is looked up at each call
		}
		return format.Identifier(name), parameters
	}
	parameters := make([]column.Type, len(n.Args))
	for i, arg := range n.Args {
		position := i
		if named := arg.GetNamedArgExpr(); named != nil {
			position = catalog.ColumnPosition(f.Parameters, named.Name)
		}
		parameters[i] = f.Parameters[position].Type
	}
	return p.functionName(f), parameters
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
	parameters, ok := bind.BuiltinSignature(name, types)
	if !ok || len(parameters) != len(args) {
		return make([]column.Type, len(args))
	}
	if function.IsOperator(name) && len(args) == 2 && mixes(types[0], types[1]) {
		return types
	}
	return slices.Clone(parameters)
}

func (p *printer) arguments(args []*pg.Node, parameters []column.Type) {
	p.bracket(true, func() { p.each(args, parameters) })
}

func (p *printer) each(args []*pg.Node, parameters []column.Type) {
	for i, arg := range args {
		p.separate(i)
		if named := arg.GetNamedArgExpr(); named != nil {
			p.write(format.Identifier(named.Name), " => ")
			arg = named.Arg
		}
		p.as(arg, parameters[i])
	}
}

func (p *printer) window(w *pg.WindowDef) {
	p.write("(")
	start := len(p.out)
	gap := func() string { return optional(len(p.out) > start, " ") }
	if w.Refname != "" {
		p.write(format.Identifier(w.Refname))
	}
	if len(w.PartitionClause) > 0 {
		p.list(gap()+"PARTITION BY ", w.PartitionClause, untyped, "")
	}
	p.sortList(gap()+"ORDER BY ", w.OrderClause, p.expr)
	if w.FrameOptions&parse.FrameWritten != 0 {
		p.write(gap())
		p.frame(w)
	}
	p.write(")")
}

func (p *printer) frame(w *pg.WindowDef) {
	words := func(bit int32, text string) string { return optional(w.FrameOptions&bit != 0, text) }
	p.write(cmp.Or(words(parse.FrameRows, "ROWS "), words(parse.FrameGroups, "GROUPS "), "RANGE "))
	bound := func(side int, offset *pg.Node, unbounded string) {
		if offset != nil {
			p.operand(offset, untyped, nil)
		}
		p.write(cmp.Or(words(parse.FrameStartCurrent<<side, "CURRENT ROW"),
			words(parse.FrameStartPreceding<<side, " PRECEDING"),
			words(parse.FrameStartFollowing<<side, " FOLLOWING"), unbounded))
	}
	p.write(words(parse.FrameBetween, "BETWEEN "))
	bound(0, w.StartOffset, "UNBOUNDED PRECEDING")
	if w.FrameOptions&parse.FrameBetween != 0 {
		p.write(" AND ")
		bound(1, w.EndOffset, "UNBOUNDED FOLLOWING")
	}
	p.write(words(parse.FrameExcludeCurrent, " EXCLUDE CURRENT ROW"), words(parse.FrameExcludeGroup, " EXCLUDE GROUP"),
		words(parse.FrameExcludeTies, " EXCLUDE TIES"))
}
