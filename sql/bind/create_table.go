package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

var constraintNames = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_IDENTITY:        "GENERATED AS IDENTITY",
	pg.ConstrType_CONSTR_GENERATED:       "a generated column",
	pg.ConstrType_CONSTR_CHECK:           "a CHECK constraint",
	pg.ConstrType_CONSTR_UNIQUE:          "a UNIQUE constraint",
	pg.ConstrType_CONSTR_EXCLUSION:       "an EXCLUDE constraint",
	pg.ConstrType_CONSTR_FOREIGN:         "a FOREIGN KEY constraint",
	pg.ConstrType_CONSTR_ATTR_DEFERRABLE: "DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_DEFERRED:   "INITIALLY DEFERRED",
}

// tableBuilder binds the elements of CREATE TABLE.
type tableBuilder struct {
	*binder
	table catalog.Table
	// key is the primary key's constraint, and keyColumns its columns.
	key        *pg.Constraint
	keyColumns []string
	tokens     []parse.Token
}

// createTable takes UNLOGGED as it would a hint: the table is durable anyway.
func (b *binder) createTable(n *pg.CreateStmt) (Statement, error) {
	if err := refuse(
		feature{n.Partbound != nil, "PARTITION OF"},
		feature{n.Partspec != nil, "PARTITION BY"},
		feature{len(n.InhRelations) > 0, "INHERITS"},
		feature{n.OfTypename != nil, "CREATE TABLE ... OF"},
	); err != nil {
		return nil, err
	}
	name, err := b.newTableName(n.Relation, n.Oncommit, n.Tablespacename, n.AccessMethod)
	if err != nil {
		return nil, err
	}
	t := &tableBuilder{binder: b, table: catalog.Table{Name: name}, tokens: b.source.Tokens()}
	for _, element := range n.TableElts {
		if err := t.addElement(element); err != nil {
			return nil, err
		}
	}
	if err := checkColumns(t.table.Columns); err != nil {
		return nil, err
	}
	if err := t.resolveKey(); err != nil {
		return nil, err
	}
	t.table.Declared, err = b.layout(&t.table, n.Options)
	return &CreateTable{Table: t.table, IfNotExists: n.IfNotExists}, err
}

func (b *binder) newTableName(v *pg.RangeVar, onCommit pg.OnCommitAction, tablespace, method string) (catalog.Name, error) {
	name, err := b.newName(v)
	if err != nil {
		return name, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP {
		return name, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	return name, refuse(feature{tablespace != "", "TABLESPACE"}, feature{method != "", "a table access method"})
}

func (t *tableBuilder) addElement(element *pg.Node) error {
	switch n := element.GetNode().(type) {
	case *pg.Node_ColumnDef:
		return t.addColumn(n.ColumnDef)
	case *pg.Node_Constraint:
		return t.addKey(n.Constraint, identifiers(n.Constraint.Keys))
	}
	return sqlerr.Unsupported("%s", constructName(element))
}

func (t *tableBuilder) addColumn(n *pg.ColumnDef) error {
	columnType, fields, err := t.typeName(n.TypeName)
	if err == nil {
		columnType, err = t.collatedType(columnType, n.CollClause)
	}
	if err != nil {
		return err
	}
	if err := refuse(
		feature{fields != allFields, "an interval column with fields"},
		feature{n.Compression != "", "COMPRESSION"},
		feature{n.StorageName != "", "STORAGE"},
		feature{len(n.Fdwoptions) > 0, "OPTIONS on a column"},
	); err != nil {
		return t.locate(n.Location, err)
	}
	c := catalog.Column{Name: n.Colname, Type: columnType}
	nullable := false
	for i, node := range n.Constraints {
		switch constraint := node.GetConstraint(); constraint.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			c.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			c.Default, err = t.defaultText(c, constraint, n.Constraints[i+1:])
		case pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
		default:
			err = t.addKey(constraint, []string{c.Name})
		}
		if err == nil && nullable && c.NotNull {
			err = t.errorAt(node.GetConstraint().Location, sqlerr.SyntaxError,
				`conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, c.Name, t.table.Name.Name)
		}
		if err != nil {
			return err
		}
	}
	t.table.Columns = append(t.table.Columns, c)
	return nil
}

// defaultText checks a default and returns its text, which ends at the next constraint
// or with the column.
func (t *tableBuilder) defaultText(c catalog.Column, n *pg.Constraint, later []*pg.Node) (string, error) {
	if c.Default != "" {
		return "", t.errorAt(n.Location, sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, c.Name, t.table.Name.Name)
	}
	if _, err := t.defaultExpr(n.RawExpr, c); err != nil {
		return "", err
	}
	tokens := t.tokens[slices.IndexFunc(t.tokens, func(token parse.Token) bool { return token.From >= n.Location && token.Is("default") })+1:]
	depth := 0
	end := slices.IndexFunc(tokens, func(token parse.Token) bool {
		switch token.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		return depth < 0 || depth == 0 && token.Is(",") || len(later) > 0 && token.From >= later[0].GetConstraint().Location
	})
	return t.source.Slice(tokens[0].From, tokens[end-1].To), nil
}

// addKey takes a constraint on columns, which must be the primary key.
func (t *tableBuilder) addKey(n *pg.Constraint, columns []string) error {
	if err := refuse(
		feature{n.Contype != pg.ConstrType_CONSTR_PRIMARY, cmp.Or(constraintNames[n.Contype], "this constraint")},
		feature{n.Deferrable || n.Initdeferred, "DEFERRABLE"},
		feature{len(n.Including) > 0, "INCLUDE"},
		feature{len(n.Options) > 0, "WITH on a primary key"},
		feature{n.Indexname != "" || n.Indexspace != "", "USING INDEX"},
	); err != nil {
		return t.locate(n.Location, err)
	}
	if t.key != nil {
		return t.errorAt(n.Location, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.table.Name.Name)
	}
	t.key, t.keyColumns = n, columns
	return nil
}

func (t *tableBuilder) resolveKey() error {
	for _, name := range t.keyColumns {
		position := columnPosition(t.table.Columns, name)
		switch {
		case position < 0:
			return t.errorAt(t.key.Location, sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case slices.Contains(t.table.PrimaryKey, position):
			return t.errorAt(t.key.Location, sqlerr.DuplicateColumn, `column "%s" appears twice in primary key constraint`, name)
		}
		t.table.Columns[position].NotNull = true
		t.table.PrimaryKey = append(t.table.PrimaryKey, position)
		t.table.KeyName = cmp.Or(t.key.Conname, t.table.Name.Name+"_pkey")
	}
	return nil
}

func checkColumns(columns []catalog.Column) error {
	if len(columns) > maxTableColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxTableColumns)
	}
	for i, c := range columns {
		if columnPosition(columns[:i], c.Name) >= 0 {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
		}
	}
	return nil
}

// resultColumns returns the columns of a table or view that holds a query's result.
// The aliases rename the first ones.
func resultColumns(query *plan.Query, aliases []*pg.Node) ([]catalog.Column, error) {
	copy(query.Names, identifiers(aliases))
	columns := make([]catalog.Column, len(query.Output))
	for i, t := range query.Types() {
		columns[i] = catalog.Column{Name: query.Names[i], Type: t}
	}
	return columns, checkColumns(columns)
}

func (b *binder) createTableAs(n *pg.CreateTableAsStmt) (Statement, error) {
	if err := refuse(
		feature{n.Objtype != pg.ObjectType_OBJECT_TABLE, "CREATE MATERIALIZED VIEW"},
		feature{n.Query.GetSelectStmt() == nil, "CREATE TABLE AS EXECUTE"},
	); err != nil {
		return nil, err
	}
	return b.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
}

func (b *binder) tableFromQuery(into *pg.IntoClause, n *pg.SelectStmt, ifNotExists bool) (Statement, error) {
	query, err := b.query(n)
	if err != nil {
		return nil, err
	}
	var table catalog.Table
	if table.Name, err = b.newTableName(into.Rel, into.OnCommit, into.TableSpaceName, into.AccessMethod); err != nil {
		return nil, err
	}
	if len(into.ColNames) > len(query.Output) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	if table.Columns, err = resultColumns(query, into.ColNames); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Type.Kind == column.Record }); i >= 0 {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type record`, table.Columns[i].Name)
	}
	table.Declared, err = b.layout(&table, into.Options)
	return &CreateTableAs{CreateTable{table, ifNotExists}, query, into.SkipData}, err
}

// splitInto returns the INTO clause of a statement's first SELECT, if there is one, and
// a copy of the statement without it.
func splitInto(n *pg.SelectStmt) (*pg.IntoClause, *pg.SelectStmt) {
	first := func(n *pg.SelectStmt) *pg.SelectStmt {
		for n.Larg != nil {
			n = n.Larg
		}
		return n
	}
	into := first(n).IntoClause
	if into != nil {
		n = proto.Clone(n).(*pg.SelectStmt)
		first(n).IntoClause = nil
	}
	return into, n
}
