package bind

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/source/files"
)

// fileReader is a function that reads files in FROM.
type fileReader struct {
	format  connector.Format
	options string
}

const textOptions = "file_column encoding skip types all_text date_format on_error reject_limit reject_table"

var fileReaders = map[string]fileReader{
	"read_csv": {
		connector.CSV, "delimiter quote escape header footer null_string decimal_mark keep_empty_rows " + textOptions,
	},
	"read_fixed":   {connector.Fixed, "widths header footer null_string decimal_mark keep_empty_rows " + textOptions},
	"read_json":    {connector.JSON, textOptions},
	"read_parquet": {connector.Parquet, "file_column"},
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
	return s.addFunctionRange(name, rel, n.Alias)
}

func (b *binder) describeFiles(r *connector.Request) (*connector.FileSet, error) {
	if err := b.checkMayReadFiles(); err != nil {
		return nil, err
	}
	set, err := b.ctx.Files.Describe(r)
	if err != nil {
		return nil, err
	}
	if err := set.AddPathColumns(); err != nil {
		return nil, err
	}
	if len(set.Fields) > maxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "functions in FROM can return at most %d columns",
			maxResultColumns)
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
	var given map[string]string
	r.Pattern, given, err = r.tableArguments(call, r.name, strings.Fields(fileReaders[r.name].options), r.set)
	if err != nil {
		return err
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
		r.Skip = &lines
		if err != nil || lines < 0 {
			return sqlerr.InvalidValue("skip must be a number of lines")
		}
	case "widths":
		for item := range strings.SplitSeq(strings.Trim(value, "{}"), ",") {
			width, err := strconv.Atoi(strings.TrimSpace(item))
			r.Widths = append(r.Widths, width)
			if err != nil || width <= 0 || width > column.MaxValueBytes || len(r.Widths) > MaxTableColumns {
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
			err = cmp.Or(sqlerr.UnsupportedIf(n.CollClause != nil, "COLLATE for a column of a file"),
				sqlerr.UnsupportedIf(t.IsGeneric(), "type "+t.String()+" for a column of a file"))
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, catalog.Column{Name: n.Colname, Type: t})
	}
	return columns, nil
}
