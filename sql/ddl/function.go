package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// functionDefiner runs CREATE FUNCTION and DROP FUNCTION.
type functionDefiner struct{ *definer }

func (d *definer) functions() functionDefiner { return functionDefiner{d} }

const maxFunctionArgs = 100

func (d functionDefiner) createFunction(n *pg.CreateFunctionStmt) error {
	name, err := parse.DottedName(n.Funcname)
	if err != nil {
		return err
	}
	if err := cmp.Or(sqlerr.UnsupportedIf(n.IsProcedure, "CREATE PROCEDURE"),
		sqlerr.UnsupportedIf(name.Schemaname == "pg_temp", "a temporary function")); err != nil {
		return err
	}
	f := &catalog.Function{}
	if f.Name, err = d.NewName(name); err != nil {
		return err
	}
	for _, define := range []func(*catalog.Function, *pg.CreateFunctionStmt) error{
		defineBody, d.defineParameters, d.defineResults,
	} {
		if err := define(f, n); err != nil {
			return err
		}
	}
	overloads := d.txn.Catalog.Functions(f.Name)
	if i := slices.IndexFunc(overloads, func(old catalog.Function) bool { return old.Takes(f.Types()) }); i >= 0 {
		if err := checkReplacedFunction(&overloads[i], f, n.Replace); err != nil {
			return err
		}
		if err := d.NeedToOwn(overloads[i].Object()); err != nil {
			return err
		}
		f.ID, f.About = overloads[i].ID, overloads[i].About
		f.Owner = cmp.Or(f.Owner, catalog.FirstRole)
	} else {
		f.ID = d.txn.Catalog.NewID()
		d.own(&f.About, catalog.FunctionKind, f.Schema)
	}
	if err := cmp.Or(d.host.PrepareSchema(f.Name), d.resolveBody(f, n)); err != nil {
		return err
	}
	return d.txn.Catalog.Put(f)
}

func checkReplacedFunction(old, f *catalog.Function, replace bool) error {
	if !replace {
		return sqlerr.New(sqlerr.DuplicateFunction, `function "%s" already exists with same argument types`,
			f.Name.Name)
	}
	alike := func(a, b catalog.Column) bool { return a.Type == b.Type && (a.Name == b.Name || len(f.Results) == 1) }
	if old.Set != f.Set || !slices.EqualFunc(old.Results, f.Results, alike) {
		return bind.BadDefinition("cannot change return type of existing function")
	}
	for i, p := range old.Parameters {
		if p.Name != "" && p.Name != f.Parameters[i].Name {
			return bind.BadDefinition(`cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != nil && f.Parameters[i].Default == nil {
			return bind.BadDefinition("cannot remove parameter defaults from existing function")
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
			f.Body, written = parse.Identifiers(o.Arg.GetList().GetItems())[0], true
		case "strict":
			f.Strict = o.Arg.GetBoolean().GetBoolval()
		case "volatility":
			f.Volatility = o.Arg.GetString_().GetSval()
		case "cost", "rows", "parallel", "leakproof":
		default:
			if o.Defname != "security" || o.Arg.GetBoolean().GetBoolval() {
				return sqlerr.Unsupported("the function option %s", parse.SQLWords(o.Defname, ""))
			}
		}
	}
	switch {
	case language == "" && n.SqlBody == nil:
		return bind.BadDefinition("no language specified")
	case cmp.Or(language, "sql") != "sql":
		return sqlerr.Unsupported("LANGUAGE %s", language)
	case written && n.SqlBody != nil:
		return bind.BadDefinition("duplicate function body specified")
	case !written && n.SqlBody == nil:
		return bind.BadDefinition("no function body specified")
	}
	body, err := bodyStatements(f.Body, n.SqlBody)
	if err != nil {
		return err
	}
	if len(body) != 1 || body[0].GetSelectStmt() == nil {
		return sqlerr.Unsupported("a function body that is not one query")
	}
	return nil
}

// resolveBody stores a body in the standard's syntax by what it names, as a view is. A string is only checked.
func (d functionDefiner) resolveBody(f *catalog.Function, n *pg.CreateFunctionStmt) (err error) {
	body := n.SqlBody
	if body == nil {
		return d.CheckBody(f)
	}
	if atomic := body.GetList(); atomic != nil {
		body = atomic.Items[0].GetList().Items[0]
	}
	f.SQLBody, err = d.ResolveBody(body, f)
	return err
}

func bodyStatements(text string, tree *pg.Node) (body []*pg.Node, err error) {
	if returned := tree.GetReturnStmt(); returned != nil {
		return []*pg.Node{parse.SelectValue(returned.Returnval)}, nil
	}
	if atomic := tree.GetList().GetItems(); len(atomic) > 0 {
		return atomic[0].GetList().GetItems(), nil
	}
	statements, err := parse.Script(text)
	if err != nil {
		return nil, parse.Unplaced(err)
	}
	for _, s := range statements {
		body = append(body, s.Tree)
	}
	return body, nil
}

func (d functionDefiner) defineParameters(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	for _, node := range n.Parameters {
		p := node.GetFunctionParameter()
		t, err := d.TypeName(p.ArgType)
		if err != nil {
			return err
		}
		c := catalog.Column{Name: p.Name, Type: t.Bare()}
		switch p.Mode {
		case pg.FunctionParameterMode_FUNC_PARAM_VARIADIC:
			return sqlerr.Unsupported("a VARIADIC parameter")
		case pg.FunctionParameterMode_FUNC_PARAM_OUT, pg.FunctionParameterMode_FUNC_PARAM_TABLE:
			f.Results = append(f.Results, c)
			if p.Defexpr != nil {
				return bind.BadDefinition("only input parameters can have default values")
			}
			continue
		case pg.FunctionParameterMode_FUNC_PARAM_INOUT:
			f.Results = append(f.Results, c)
		}
		if err := d.addParameter(f, c, p.Defexpr); err != nil {
			return err
		}
	}
	return nil
}

func (d functionDefiner) addParameter(f *catalog.Function, c catalog.Column, value *pg.Node) (err error) {
	switch count := len(f.Parameters); {
	case count == maxFunctionArgs:
		return sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionArgs)
	case c.Name != "" && catalog.ColumnPosition(f.Parameters, c.Name) >= 0:
		return bind.BadDefinition(`parameter name "%s" used more than once`, c.Name)
	case value != nil:
		c.Default, err = d.ResolveParameterDefault(value, c)
	case count > 0 && f.Parameters[count-1].Default != nil:
		return bind.BadDefinition("input parameters after one with a default value must also have defaults")
	}
	f.Parameters = append(f.Parameters, c)
	return err
}

func (d functionDefiner) defineResults(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	declared := n.ReturnType
	f.Set = declared.GetSetof()
	if len(f.Results) > 0 {
		return nil
	}
	if declared == nil {
		return bind.BadDefinition("function result type must be specified")
	}
	t, err := d.TypeName(&pg.TypeName{
		Names: declared.Names, Typmods: declared.Typmods, ArrayBounds: declared.ArrayBounds, PctType: declared.PctType,
		Location: declared.Location,
	})
	if err == nil {
		f.Results = []catalog.Column{{Type: t.Bare()}}
		return nil
	}
	// The name may be that of a table or view, whose rows the function returns.
	name, malformed := parse.DottedName(declared.Names)
	if malformed != nil || len(declared.ArrayBounds) > 0 {
		return err
	}
	found, _, _ := d.Search(name)
	if found.Table == nil && found.View == nil {
		return err
	}
	if id := found.Object().ID; id >= catalog.FirstID {
		f.RowType = id
	}
	f.Results = catalog.NamesAndTypes(bind.ColumnsOf(found))
	return nil
}

func (d functionDefiner) dropFunctions(n *pg.DropStmt) error {
	var ids []catalog.ID
	for _, node := range n.Objects {
		f, err := d.FindFunction(node.GetObjectWithArgs())
		if err != nil && n.MissingOk && isMissing(err) {
			d.inform("%v, skipping", err)
			continue
		}
		if err == nil {
			err = d.NeedToDrop(f.Object())
		}
		if err != nil {
			return err
		}
		if !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return d.remove(ids, n.Behavior == pg.DropBehavior_DROP_CASCADE)
}
