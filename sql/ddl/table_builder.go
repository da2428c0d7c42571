package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// tableBuilder adds columns and constraints to a table's definition.
type tableBuilder struct {
	*definer
	table *catalog.Table
	// sequences are those of the new serial and identity columns.
	sequences []catalog.Sequence
	// pending are the constraints that wait until all columns are known.
	pending []pendingConstraint
}

// pendingConstraint is a constraint as it was written, on the table or on a column.
type pendingConstraint struct {
	*pg.Constraint
	// column is empty for a constraint on the table.
	column               string
	deferrable, deferred bool
}

func (d *definer) newTableBuilder(table *catalog.Table) *tableBuilder {
	return &tableBuilder{definer: d, table: table}
}

var serialKinds = map[string]column.Kind{
	"smallserial": column.Int2, "serial2": column.Int2, "serial": column.Int4,
	"serial4": column.Int4, "bigserial": column.Int8, "serial8": column.Int8,
}

// addColumn leaves the column's constraints pending.
func (t *tableBuilder) addColumn(n *pg.ColumnDef) (err error) {
	c, position := catalog.Column{ID: t.table.NewColumnID(), Name: n.Colname}, len(t.table.Columns)
	kind, serial := serialKinds[strings.TrimPrefix(strings.Join(parse.Identifiers(n.TypeName.Names), "."),
		bind.SystemSchema+".")]
	switch {
	case !serial:
		c.Type, err = t.columnType(n)
	case len(n.TypeName.ArrayBounds) > 0:
		err = t.source.ErrorAt(n.TypeName.Location, sqlerr.FeatureNotSupported, "array of serial is not implemented")
	default:
		c.Type = kind.Type()
	}
	if err == nil && t.table.Foreign != nil {
		c.Options, err = withOptions(nil, n.Fdwoptions, remote.ColumnRules)
	}
	t.table.Columns = append(t.table.Columns, c)
	if err == nil && serial {
		err = t.number(position, nil)
	}
	if err != nil {
		return err
	}
	nullable := false
	for _, node := range n.Constraints {
		constraint := node.GetConstraint()
		nullable = nullable || constraint.Contype == pg.ConstrType_CONSTR_NULL
		if err := t.addToColumn(position, constraint); err != nil {
			return err
		}
		if nullable && t.table.Columns[position].NotNull {
			return t.columnError(constraint, c.Name, "conflicting NULL/NOT NULL declarations")
		}
	}
	return nil
}

func (t *tableBuilder) columnError(n *pg.Constraint, name, problem string) error {
	return t.source.ErrorAt(n.Location, sqlerr.SyntaxError, `%s for column "%s" of table "%s"`, problem,
		name, t.table.Name.Name)
}

// addToColumn takes a clause of a column's definition.
func (t *tableBuilder) addToColumn(position int, n *pg.Constraint) error {
	c := &t.table.Columns[position]
	switch n.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		c.NotNull, c.NotNullName = true, n.Conname
	case pg.ConstrType_CONSTR_DEFAULT:
		if c.Identity != 0 {
			return t.columnError(n, c.Name, "both default and identity specified")
		} else if c.Default != nil {
			return t.columnError(n, c.Name, "multiple default values specified")
		}
		return t.setDefault(c, n.RawExpr)
	case pg.ConstrType_CONSTR_IDENTITY:
		if c.Identity != 0 {
			return t.columnError(n, c.Name, "multiple identity specifications")
		} else if c.Default != nil {
			return t.columnError(n, c.Name, "both default and identity specified")
		}
		return t.addIdentity(position, n)
	case pg.ConstrType_CONSTR_ATTR_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_DEFERRED:
		last := len(t.pending) - 1
		if last < 0 || t.pending[last].column != c.Name {
			return t.source.ErrorAt(n.Location, sqlerr.SyntaxError, "misplaced DEFERRABLE clause")
		}
		p := &t.pending[last]
		p.deferrable, p.deferred = true, p.deferred || n.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED
	case pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
	default:
		t.postpone(n, c.Name)
	}
	return nil
}

func (t *tableBuilder) postpone(n *pg.Constraint, column string) {
	t.pending = append(t.pending, pendingConstraint{n, column, n.Deferrable || n.Initdeferred, n.Initdeferred})
}

func (t *tableBuilder) setDefault(c *catalog.Column, value *pg.Node) (err error) {
	c.Default, err = t.ResolveDefault(value, *c)
	return err
}

func (t *tableBuilder) addIdentity(position int, n *pg.Constraint) error {
	c := &t.table.Columns[position]
	if !c.Type.Kind.IsInteger() {
		return errIdentityType
	}
	c.Identity = catalog.Identity(n.GeneratedWhen[0])
	return t.number(position, n.Options)
}

var errIdentityType = sqlerr.InvalidValue("identity column type must be smallint, integer, or bigint")

// number gives a column a sequence of its own.
func (t *tableBuilder) number(position int, options []*pg.Node) error {
	c := &t.table.Columns[position]
	q := t.sequenceDDL().newSequence(catalog.Name{Schema: t.table.Schema, Name: t.chooseName([]string{c.Name}, "seq")})
	q.Kind = c.Type.Kind
	for _, node := range options {
		if o := node.GetDefElem(); o.Defname == "sequence_name" {
			q.Name.Name = parse.LastName(o.Arg.GetList().GetItems())
		}
	}
	if err := t.sequenceDDL().setSequenceOptions(&q, options); err != nil {
		return err
	}
	return t.own(position, q)
}

// own makes a new sequence the source of a column's values.
func (t *tableBuilder) own(position int, q catalog.Sequence) (err error) {
	q.Table, q.Column, q.Owner = t.table.ID, t.table.Columns[position].ID, t.table.Owner
	c := &t.table.Columns[position]
	c.NotNull = true
	c.Default, err = resolved.NextValue(q.ID)
	t.sequences = append(t.sequences, q)
	return err
}

func (t *tableBuilder) addGeneration(p pendingConstraint) (err error) {
	c := &t.table.Columns[catalog.ColumnPosition(t.table.Columns, p.column)]
	switch {
	case c.Identity != 0:
		return t.columnError(p.Constraint, c.Name, "both identity and generation expression specified")
	case c.Default != nil:
		return t.columnError(p.Constraint, c.Name, "both default and generation expression specified")
	case c.Generated != nil:
		return t.columnError(p.Constraint, c.Name, "multiple generation clauses specified")
	}
	return t.setGeneration(c, p.RawExpr)
}

func (t *tableBuilder) setGeneration(c *catalog.Column, expr *pg.Node) (err error) {
	if c.Generated, err = t.ResolveGenerated(expr, t.table, *c); err != nil {
		return err
	}
	for _, generated := range t.table.Columns {
		for _, read := range xslices.Pick(t.table.Columns, resolved.ColumnsRead(t.table, generated.Generated)) {
			if read.Generated != nil {
				return sqlerr.New(sqlerr.InvalidObjectDefinition,
					`cannot use generated column "%s" in column generation expression`, read.Name).
					WithDetail("A generated column cannot reference another generated column.")
			}
		}
	}
	return nil
}

// isTaken reports whether a relation of the table's schema has a name, or soon will.
func (t *tableBuilder) isTaken(name string) bool {
	_, exists := t.ctx.Relation(t.table.Schema, name)
	return exists || name == t.table.Name.Name ||
		slices.ContainsFunc(t.table.Indexes, func(x catalog.Index) bool { return x.Name == name }) ||
		slices.ContainsFunc(t.sequences, func(q catalog.Sequence) bool { return q.Name.Name == name })
}

// chooseName names a part of the table as PostgreSQL does.
func (t *tableBuilder) chooseName(columns []string, label string) string {
	return catalog.PartName(t.table.Name.Name, strings.Join(columns, "_"), label, func(name string) bool {
		return t.isTaken(name) || catalog.ConstraintNamed(t.table, name) != nil
	})
}

// renumber moves the positions in a table's indexes and constraints.
func renumber(t *catalog.Table, move func(int) int) {
	for i := range t.Indexes {
		x := &t.Indexes[i]
		x.Include = xslices.Moved(x.Include, move)
		for k, key := range x.Keys {
			if key.Expression == nil {
				x.Keys[k].Column = move(key.Column)
			}
		}
	}
	for i := range t.Checks {
		t.Checks[i].Columns = xslices.Moved(t.Checks[i].Columns, move)
	}
	for i := range t.ForeignKeys {
		k := &t.ForeignKeys[i]
		k.Columns, k.ClearedColumns = xslices.Moved(k.Columns, move), xslices.Moved(k.ClearedColumns, move)
	}
	t.PrimaryKey = xslices.Moved(t.PrimaryKey, move)
}
