package bind

import (
	"cmp"
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	tablesource "github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/registry"
)

// Files lets the binder look at the files that a statement names.
type Files interface {
	// Describe finds out what some files hold.
	Describe(*connector.Request) (*connector.FileSet, error)
	// Inspect lends look the folder that a path lies in, if the server may use it.
	Inspect(path string, look func(context.Context, connector.Folder) error) error
}

// tableFunctionOf returns the call of an item of FROM that makes a table source, and its name.
func (s fromScope) tableFunctionOf(n *pg.RangeFunction) (call *pg.FuncCall, name string, err error) {
	for _, f := range n.Functions {
		parts := f.GetList().GetItems()
		if call = parts[0].GetFuncCall(); call == nil {
			continue
		}
		name, err = s.functionName(call)
		if err != nil || fileReaders[name].format == "" && registry.Function(name) == nil {
			continue // the general case reports the error
		}
		return call, name, cmp.Or(
			sqlerr.UnsupportedIf(n.IsRowsfrom, name+" in ROWS FROM"),
			sqlerr.UnsupportedIf(n.Ordinality, name+" WITH ORDINALITY"))
	}
	return nil, "", nil
}

// tableFunction binds a call that tableFunctionOf has found.
func (s fromScope) tableFunction(n *pg.RangeFunction, call *pg.FuncCall, name string) (source, error) {
	f := registry.Function(name)
	if f == nil {
		return s.readFiles(n, call, name)
	}
	if len(n.Coldeflist) > 0 {
		return source{}, sqlerr.Unsupported("%s with a column definition list", name)
	}
	argument, options, err := s.tableArguments(call, name, f.Options, func(string, string) error { return nil })
	if err != nil {
		return source{}, err
	}
	from, columns, err := f.Bind(&tablesource.Call{Argument: argument, Options: options, Inspect: s.inspectFiles})
	if err != nil {
		return source{}, err
	}
	rel := s.newColumns(columns)
	rel.node = scanAll(from, rel.ids)
	return s.addFunctionRange(name, rel, n.Alias)
}

func (s fromScope) addFunctionRange(name string, rel relation, alias *pg.Alias) (source, error) {
	if alias != nil {
		name = alias.Aliasname
	}
	return s.addRange(&rangeVar{name: name}, rel, alias)
}

// tableArguments returns the text of a table function's first argument, and of its options by name.
// It hands each option to set, whose error then points at it.
func (s *scope) tableArguments(call *pg.FuncCall, name string, known []string, set func(option, value string) error,
) (first string, given map[string]string, err error) {
	if len(call.Args) == 0 || call.Args[0].GetNamedArgExpr() != nil {
		return "", nil, s.errorAt(call.Location, sqlerr.UndefinedFunction,
			"%s needs a path as its first argument", name)
	}
	if first, err = s.argumentText(name, call.Args[0]); err != nil {
		return "", nil, err
	}
	given = map[string]string{}
	for _, arg := range call.Args[1:] {
		named := arg.GetNamedArgExpr()
		if named == nil || !slices.Contains(known, named.Name) {
			return "", nil, s.errorAt(parse.StartOf(arg), sqlerr.UndefinedFunction, "%s has no such option", name).
				WithHint("Options are written name => value. They are %s.", strings.Join(known, ", "))
		}
		if _, repeated := given[named.Name]; repeated {
			return "", nil, s.errorAt(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`,
				named.Name)
		}
		if given[named.Name], err = s.argumentText(name, named.Arg); err != nil {
			return "", nil, err
		}
		if err := set(named.Name, given[named.Name]); err != nil {
			return "", nil, s.locate(named.Location, err)
		}
	}
	return first, given, nil
}

// argumentText returns the text of an argument. That of an ARRAY is its elements, with commas between.
func (s *scope) argumentText(name string, node *pg.Node) (string, error) {
	if array := node.GetAArrayExpr(); array != nil {
		texts := make([]string, len(array.Elements))
		for i, element := range array.Elements {
			var err error
			if texts[i], err = s.argumentText(name, element); err != nil {
				return "", err
			}
		}
		return strings.Join(texts, ","), nil
	}
	t, err := s.typedExpr(node)
	if err != nil {
		return "", err
	}
	t.Expr = s.peek(t.Expr)
	if t.Op != plan.Const || t.Value.Null || node.GetParamRef() != nil && s.ctx.Describe {
		return "", s.unsupported(parse.StartOf(node), "an argument of %s other than a literal", name)
	}
	return format.ValueText(t.Type, t.Value), nil
}

func (b *binder) inspectFiles(path string, look func(context.Context, connector.Folder) error) error {
	if err := b.checkMayReadFiles(); err != nil {
		return err
	}
	return b.ctx.Files.Inspect(path, look)
}

func (b *binder) checkMayReadFiles() error {
	if b.ctx.Files == nil {
		return sqlerr.Unsupported("reading a file here")
	}
	// Even the names of files and of their columns are only for those who may read them.
	if rights := b.ctx.Rights; !rights.Superuser && !rights.Has(catalog.ReadServerFiles) {
		return sqlerr.Denied("permission denied to read a file").
			WithDetail(`Only roles with privileges of the "%s" role may read a file.`,
				b.ctx.Access.RoleName(catalog.ReadServerFiles))
	}
	return nil
}
