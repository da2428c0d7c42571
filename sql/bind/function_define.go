package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

const maxFunctionArgs = 100

// SetFunctions is CREATE or DROP FUNCTION: the overloads that some names are to have.
type SetFunctions struct {
	Tag       string
	Overloads map[catalog.Name][]catalog.Function
	// New, if set, is the one of them that has no owner yet.
	New *catalog.Function
	// Notices has a message for each function that IF EXISTS skipped.
	Notices []string
}

func (*SetFunctions) statement() {}

func badDefinition(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...)
}

func (b *binder) createFunction(n *pg.CreateFunctionStmt) (Statement, error) {
	name, err := dottedName(n.Funcname)
	if err != nil {
		return nil, err
	}
	if err := refuse(feature{n.IsProcedure, "CREATE PROCEDURE"}, feature{name.Schemaname == "pg_temp", "a temporary function"}); err != nil {
		return nil, err
	}
	f := &catalog.Function{}
	if f.Name, err = b.newName(name); err != nil {
		return nil, err
	}
	for _, define := range []func(*catalog.Function, *pg.CreateFunctionStmt) error{
		defineBody, b.defineParameters, b.defineResults, b.checkBody, b.qualifyBody,
	} {
		if err := define(f, n); err != nil {
			return nil, err
		}
	}
	overloads, err := b.ctx.Functions(f.Name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(overloads, func(old catalog.Function) bool { return old.Takes(f.Types()) }); i >= 0 {
		if err := checkReplacedFunction(&overloads[i], f, n.Replace); err != nil {
			return nil, err
		}
		if err := b.needToOwn(functionObject(&overloads[i])); err != nil {
			return nil, err
		}
		f.About = overloads[i].About
		f.Owner = cmp.Or(f.Owner, catalog.FirstRole)
		overloads = slices.Delete(overloads, i, i+1)
	}
	st := &SetFunctions{Tag: "CREATE FUNCTION", Overloads: map[catalog.Name][]catalog.Function{f.Name: append(overloads, *f)}}
	if f.Owner == 0 {
		st.New = &st.Overloads[f.Name][len(overloads)]
	}
	return st, nil
}

func checkReplacedFunction(old, f *catalog.Function, replace bool) error {
	if !replace {
		return sqlerr.New(sqlerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name.Name)
	}
	alike := func(a, b catalog.Column) bool { return a.Type == b.Type && (a.Name == b.Name || len(f.Results) == 1) }
	if old.Set != f.Set || !slices.EqualFunc(old.Results, f.Results, alike) {
		return badDefinition("cannot change return type of existing function")
	}
	for i, p := range old.Parameters {
		if p.Name != "" && p.Name != f.Parameters[i].Name {
			return badDefinition(`cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != "" && f.Parameters[i].Default == "" {
			return badDefinition("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// defineBody reads the options. Those that only advise the planner are dropped, as it sees the body itself.
func defineBody(f *catalog.Function, n *pg.CreateFunctionStmt) (err error) {
	language, written := "", false
	for _, node := range n.Options {
		switch o := node.GetDefElem(); o.Defname {
		case "language":
			language = o.Arg.GetString_().GetSval()
		case "as":
			f.Body, written = identifiers(o.Arg.GetList().GetItems())[0], true
		case "strict":
			f.Strict = o.Arg.GetBoolean().GetBoolval()
		case "volatility":
			f.Volatility = o.Arg.GetString_().GetSval()
		case "cost", "rows", "parallel", "leakproof":
		default:
			if o.Defname != "security" || o.Arg.GetBoolean().GetBoolval() {
				return sqlerr.Unsupported("the function option %s", sqlWords(o.Defname, ""))
			}
		}
	}
	switch {
	case language == "" && n.SqlBody == nil:
		return badDefinition("no language specified")
	case cmp.Or(language, "sql") != "sql":
		return sqlerr.Unsupported("LANGUAGE %s", language)
	case written && n.SqlBody != nil:
		return badDefinition("duplicate function body specified")
	case !written && n.SqlBody == nil:
		return badDefinition("no function body specified")
	}
	body, err := bodyStatements(f.Body, n.SqlBody)
	if err != nil {
		return err
	}
	if len(body) != 1 || body[0].GetSelectStmt() == nil {
		return sqlerr.Unsupported("a function body that is not one query")
	}
	if !written {
		f.Body, err = parse.Text(body[0])
	}
	return err
}

func bodyStatements(text string, tree *pg.Node) (body []*pg.Node, err error) {
	if returned := tree.GetReturnStmt(); returned != nil {
		return []*pg.Node{selectValue(returned.Returnval)}, nil
	}
	if atomic := tree.GetList().GetItems(); len(atomic) > 0 {
		return atomic[0].GetList().GetItems(), nil
	}
	statements, err := parse.Script(text)
	if err != nil {
		return nil, unplaced(err)
	}
	for _, s := range statements {
		body = append(body, s.Tree)
	}
	return body, nil
}

func (b *binder) defineParameters(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	for _, node := range n.Parameters {
		p := node.GetFunctionParameter()
		t, _, err := b.typeName(p.ArgType)
		if err != nil {
			return err
		}
		c := catalog.Column{Name: p.Name, Type: t.Bare()}
		switch p.Mode {
		case pg.FunctionParameterMode_FUNC_PARAM_VARIADIC:
			return sqlerr.Unsupported("a VARIADIC parameter")
		case pg.FunctionParameterMode_FUNC_PARAM_OUT, pg.FunctionParameterMode_FUNC_PARAM_TABLE:
			if f.Results = append(f.Results, c); p.Defexpr != nil {
				return badDefinition("only input parameters can have default values")
			}
			continue
		case pg.FunctionParameterMode_FUNC_PARAM_INOUT:
			f.Results = append(f.Results, c)
		}
		if err := b.addParameter(f, c, p.Defexpr); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) addParameter(f *catalog.Function, c catalog.Column, value *pg.Node) (err error) {
	switch count := len(f.Parameters); {
	case count == maxFunctionArgs:
		return sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionArgs)
	case c.Name != "" && columnPosition(f.Parameters, c.Name) >= 0:
		return badDefinition(`parameter name "%s" used more than once`, c.Name)
	case value != nil:
		if c.Default, err = parse.Text(selectValue(value)); err == nil {
			_, err = b.defaultArgument(c)
		}
	case count > 0 && f.Parameters[count-1].Default != "":
		return badDefinition("input parameters after one with a default value must also have defaults")
	}
	f.Parameters = append(f.Parameters, c)
	return err
}

func (b *binder) defineResults(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	declared := n.ReturnType
	if f.Set = declared.GetSetof(); len(f.Results) > 0 {
		return nil
	}
	if declared == nil {
		return badDefinition("function result type must be specified")
	}
	t, _, err := b.typeName(&pg.TypeName{
		Names: declared.Names, Typmods: declared.Typmods, ArrayBounds: declared.ArrayBounds, PctType: declared.PctType, Location: declared.Location,
	})
	if err == nil {
		f.Results = []catalog.Column{{Type: t.Bare()}}
		return nil
	}
	// The name may be that of a table or view, whose rows the function returns.
	name, malformed := dottedName(declared.Names)
	if malformed != nil || len(declared.ArrayBounds) > 0 {
		return err
	}
	found, _, _ := b.search(name)
	if found.Table == nil && found.View == nil {
		return err
	}
	f.Results = namesAndTypes(columnsOf(found))
	return nil
}

func (b *binder) checkBody(f *catalog.Function, _ *pg.CreateFunctionStmt) error {
	if b.setting("check_function_bodies") == "off" {
		return nil
	}
	b.examining = true
	_, _, err := b.functionBody(f, make([]*plan.Expr, len(f.Parameters)))
	return err
}

// qualifyBody makes a body that is not a string independent of the caller's search path, as a view is.
func (b *binder) qualifyBody(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	if n.SqlBody == nil {
		return nil
	}
	view, err := parseOne("CREATE VIEW body AS " + f.Body)
	if err != nil {
		return err
	}
	own := newBinder(b.ctx, view)
	own.definition, own.examining = newViewDefinition(), true
	home, _ := own.openFunction(f, make([]*plan.Expr, len(f.Parameters)))
	if _, err := home.subselect(view.Tree.GetViewStmt().Query.GetSelectStmt()); err != nil {
		return unplaced(err)
	}
	f.Body, _ = own.storedForm()
	return nil
}

func (b *binder) dropFunctions(n *pg.DropStmt) (Statement, error) {
	st := &SetFunctions{Tag: "DROP FUNCTION", Overloads: map[catalog.Name][]catalog.Function{}}
	for _, node := range n.Objects {
		f, err := b.findFunction(node.GetObjectWithArgs())
		if err != nil {
			if code := sqlerr.From(err).Code; !n.MissingOk || code != sqlerr.UndefinedFunction && code != sqlerr.InvalidSchemaName {
				return nil, err
			}
			st.Notices = append(st.Notices, err.Error()+", skipping")
			continue
		}
		if err := b.needToDrop(functionObject(f)); err != nil {
			return nil, err
		}
		left, begun := st.Overloads[f.Name]
		if !begun {
			if left, err = b.ctx.Functions(f.Name); err != nil {
				return nil, err
			}
		}
		st.Overloads[f.Name] = slices.DeleteFunc(left, func(o catalog.Function) bool { return o.Takes(f.Types()) })
	}
	return st, nil
}

func (b *binder) findFunction(n *pg.ObjectWithArgs) (*catalog.Function, error) {
	name, err := dottedName(n.Objname)
	if err != nil {
		return nil, err
	}
	var wanted catalog.Function
	found, err := b.visibleFunctions(name)
	if err = cmp.Or(err, b.checkDatabase(name), b.checkSchema(name.Schemaname)); err != nil {
		return nil, err
	}
	for _, node := range n.Objargs {
		t, _, err := b.typeName(node.GetTypeName())
		if err != nil {
			return nil, err
		}
		wanted.Parameters = append(wanted.Parameters, catalog.Column{Type: t.Bare()})
	}
	switch found = slices.DeleteFunc(found, func(f catalog.Function) bool { return !n.ArgsUnspecified && !f.Takes(wanted.Types()) }); {
	case len(found) == 1:
		return &found[0], nil
	case len(found) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, `function name "%s" is not unique`, name.Relname).
			WithHint("Specify the argument list to select the function unambiguously.")
	case n.ArgsUnspecified:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, `could not find a function named "%s"`, name.Relname)
	}
	return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", catalog.Signature(name.Relname, wanted.Types()))
}
