package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/files"
)

// fileReader is a function that reads files in FROM.
type fileReader struct {
	format  connector.Format
	options string
}

const textOptions = "file_column encoding skip types all_text date_format on_error reject_limit reject_table"

var fileReaders = map[string]fileReader{
	"read_csv":     {connector.CSV, "delimiter quote escape header footer null_string decimal_mark keep_empty_rows " + textOptions},
	"read_fixed":   {connector.Fixed, "widths header footer null_string decimal_mark keep_empty_rows " + textOptions},
	"read_json":    {connector.JSON, textOptions},
	"read_parquet": {connector.Parquet, "file_column"},
}

// fileReaderOf returns the call of an item of FROM that reads files, and its name.
func (s fromScope) fileReaderOf(n *pg.RangeFunction) (call *pg.FuncCall, name string, err error) {
	for _, f := range n.Functions {
		parts := f.GetList().GetItems()
		if call = parts[0].GetFuncCall(); call == nil {
			continue
		}
		if name, err = s.functionName(call); err != nil || fileReaders[name].format == "" {
			continue // the general case reports the error
		}
		return call, name, cmp.Or(sqlerr.UnsupportedIf(n.IsRowsfrom, name+" in ROWS FROM"), sqlerr.UnsupportedIf(n.Ordinality, name+" WITH ORDINALITY"))
	}
	return nil, "", nil
}

// readFiles binds a call of read_csv or its like.
func (s fromScope) readFiles(n *pg.RangeFunction, call *pg.FuncCall, name string) (source, error) {
	r := &fileRequest{scope: s.scope, name: name, Request: connector.Request{Format: fileReaders[name].format}}
	if err := r.bindArguments(call, n.Coldeflist); err != nil {
		return source{}, err
	}
	set, err := s.describeFiles(&r.Request)
	if err != nil {
		return source{}, err
	}
	rel, err := s.importFiles(set, r.rejectTable, call)
	if err != nil {
		return source{}, err
	}
	if n.Alias != nil {
		name = n.Alias.Aliasname
	}
	return s.addRange(&rangeVar{name: name}, rel, n.Alias)
}

func (b *binder) describeFiles(r *connector.Request) (*connector.FileSet, error) {
	if b.ctx.Files == nil {
		return nil, sqlerr.Unsupported("reading a file here")
	}
	// Even the names of a file's columns are only for those who may read it.
	if rights := b.ctx.Rights; !rights.Superuser && !rights.Has(catalog.ReadServerFiles) {
		return nil, sqlerr.Denied("permission denied to read a file").
			WithDetail(`Only roles with privileges of the "%s" role may read a file.`, b.ctx.Access.RoleName(catalog.ReadServerFiles))
	}
	set, err := b.ctx.Files(r)
	if err != nil {
		return nil, err
	}
	if err := set.AddLabels(); err != nil {
		return nil, err
	}
	if len(set.Fields) > maxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "functions in FROM can return at most %d columns", maxResultColumns)
	}
	return set, nil
}

// importFiles returns the good rows of a file set. The call is nil for COPY.
func (b *binder) importFiles(set *connector.FileSet, rejects *catalog.Table, call *pg.FuncCall) (relation, error) {
	rel := b.newColumns(set.Columns())
	rel.node = scanAll(files.New(set), rel.ids)
	return b.writer.divertRejects(rel, rejects, call)
}

// fileRequest is the arguments of a function that reads files.
type fileRequest struct {
	*scope
	connector.Request
	name        string
	rejectTable *catalog.Table
}

func (r *fileRequest) bindArguments(call *pg.FuncCall, definitions []*pg.Node) (err error) {
	if len(call.Args) == 0 || call.Args[0].GetNamedArgExpr() != nil {
		return r.errorAt(call.Location, sqlerr.UndefinedFunction, "%s needs a path as its first argument", r.name)
	}
	if r.Pattern, err = r.constant(call.Args[0]); err != nil {
		return err
	}
	known, given := strings.Fields(fileReaders[r.name].options), map[string]string{}
	for _, arg := range call.Args[1:] {
		named := arg.GetNamedArgExpr()
		if named == nil || !slices.Contains(known, named.Name) {
			return r.errorAt(parse.StartOf(arg), sqlerr.UndefinedFunction, "%s has no such option", r.name).
				WithHint("Options are written name => value. They are %s.", strings.Join(known, ", "))
		}
		if _, repeated := given[named.Name]; repeated {
			return r.errorAt(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
		}
		if given[named.Name], err = r.constant(named.Arg); err != nil {
			return err
		}
		if err := r.set(named.Name, given[named.Name]); err != nil {
			return r.locate(named.Location, err)
		}
	}
	if r.Request.Columns, err = r.definedColumns(definitions); err != nil {
		return err
	}
	if r.Rejects, r.rejectTable, err = r.rejectOptions(given); err != nil {
		return err
	}
	switch {
	case r.Format == connector.Parquet && len(definitions) > 0:
		return sqlerr.Unsupported("read_parquet with a column definition list")
	case r.Format == connector.Fixed && r.Widths == nil:
		return sqlerr.InvalidValue("read_fixed needs the widths of the fields, as in widths => ARRAY[4, 20, 8]")
	case r.Delimiter != nil && (*r.Delimiter == `"` && r.Quote == nil || r.Quote != nil && *r.Delimiter == *r.Quote):
		return sqlerr.InvalidValue("delimiter and quote must be different")
	}
	return nil
}

// constant returns the text of an argument. That of an ARRAY is its elements, with commas between.
func (r *fileRequest) constant(node *pg.Node) (string, error) {
	if array := node.GetAArrayExpr(); array != nil {
		texts := make([]string, len(array.Elements))
		for i, element := range array.Elements {
			var err error
			if texts[i], err = r.constant(element); err != nil {
				return "", err
			}
		}
		return strings.Join(texts, ","), nil
	}
	t, err := r.typedExpr(node)
	if err != nil {
		return "", err
	}
	t.Expr = r.peek(t.Expr)
	if t.Op != plan.Const || t.Value.Null || node.GetParamRef() != nil && r.ctx.Describe {
		return "", r.unsupported(parse.StartOf(node), "an argument of %s other than a literal", r.name)
	}
	return format.ValueText(t.Type, t.Value), nil
}

func (r *fileRequest) set(name, value string) (err error) {
	switch name {
	case "delimiter":
		r.Delimiter, err = characterOf(name, value)
	case "quote":
		r.Quote, err = characterOf(name, value)
	case "escape":
		r.Escape, err = characterOf(name, value)
	case "header":
		r.Header = new(bool)
		*r.Header, err = truthOf(value)
	case "footer":
		r.Footer = new(bool)
		*r.Footer, err = truthOf(value)
	case "all_text":
		r.AllText, err = truthOf(value)
	case "keep_empty_rows":
		r.KeepEmptyRows, err = truthOf(value)
	case "skip":
		lines, err := strconv.Atoi(value)
		if r.Skip = &lines; err != nil || lines < 0 {
			return sqlerr.InvalidValue("skip must be a number of lines")
		}
	case "widths":
		for item := range strings.SplitSeq(strings.Trim(value, "{}"), ",") {
			width, err := strconv.Atoi(strings.TrimSpace(item))
			if r.Widths = append(r.Widths, width); err != nil || width <= 0 || width > column.MaxValueBytes || len(r.Widths) > MaxTableColumns {
				return sqlerr.InvalidValue("widths must be a list of at most %d positive integers", MaxTableColumns)
			}
		}
	case "decimal_mark":
		if value != "." && value != "," {
			return sqlerr.InvalidValue("decimal_mark must be '.' or ','")
		}
		r.Decimal = value[0]
	case "types":
		return r.setTypes(value)
	case "null_string":
		r.Null = value
	case "encoding":
		r.Encoding = value
	case "date_format":
		r.DateFormat = value
	case "file_column":
		r.FileColumn = value
	}
	return err
}

func truthOf(value string) (bool, error) {
	truth, err := format.ParseValue(boolType, value)
	return truth.Word != 0, err
}

func characterOf(name, value string) (*string, error) {
	if value == `\t` {
		value = "\t"
	}
	switch {
	case strings.ContainsAny(value, "\r\n"):
		return nil, sqlerr.InvalidValue("%s cannot be newline or carriage return", name)
	case len(value) > 1 && name != "delimiter" || value == "" && name != "quote":
		return nil, sqlerr.InvalidValue("%s must be a single one-byte character", name)
	}
	return &value, nil
}

// setTypes reads a list such as "zip text, price numeric(9,2)".
func (r *fileRequest) setTypes(list string) error {
	return r.within("SELECT FROM f() AS ("+list+")", func(n *pg.SelectStmt) (err error) {
		if len(n.FromClause) != 1 || n.FromClause[0].GetRangeFunction() == nil {
			return sqlerr.InvalidValue("types must be a list of names and types")
		}
		r.Types, err = r.definedColumns(n.FromClause[0].GetRangeFunction().Coldeflist)
		return err
	})
}

func (b *binder) definedColumns(definitions []*pg.Node) (columns []catalog.Column, err error) {
	for _, node := range definitions {
		n := node.GetColumnDef()
		if catalog.ColumnPosition(columns, n.Colname) >= 0 {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" specified more than once`, n.Colname)
		}
		t, err := b.TypeName(n.TypeName)
		if err == nil {
			err = cmp.Or(sqlerr.UnsupportedIf(n.CollClause != nil, "COLLATE for a column of a file"), sqlerr.UnsupportedIf(t.IsGeneric(), "type "+t.String()+" for a column of a file"))
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, catalog.Column{Name: n.Colname, Type: t})
	}
	return columns, nil
}
