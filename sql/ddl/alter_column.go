package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// addColumn rewrites no row if they all take one value.
func (d tableAlterer) addColumn(t *tableBuilder, step *pg.AlterTableCmd) error {
	n := step.Def.GetColumnDef()
	if catalog.ColumnPosition(t.table.Columns, n.Colname) >= 0 {
		return d.excuse(step.MissingOk, errColumnExists(t.table.Name.Name, n.Colname))
	}
	if err := t.addColumn(n); err != nil {
		return err
	}
	if err := cmp.Or(checkColumns(t.table.Columns), t.addPending(pg.ConstrType_CONSTR_GENERATED),
		d.putSequences(t)); err != nil {
		return err
	}
	if err := d.fillLastColumn(t.table.Clone()); err != nil {
		return err
	}
	t.table = d.txn.Catalog.TableByID(t.table.ID).Clone()
	return d.install(t)
}

func (d tableAlterer) fillLastColumn(table *catalog.Table) error {
	last := len(table.Columns) - 1
	c := table.Columns[last]
	e, err := d.builder().Default(c)
	switch {
	case err != nil:
		return err
	case c.Generated != nil:
		return d.rewrite(table, last, generation(c))
	case e.Op != plan.Const:
		return d.rewrite(table, last, func(b bind.Builder, _ *catalog.Table, _ []plan.ColumnID) (*plan.Expr, error) {
			return b.Default(c)
		})
	}
	if e.Value.Null && c.NotNull && table.Contents.Rows > 0 {
		return errHasNulls(table, c.Name)
	}
	return d.txn.Catalog.Reshape(*table, xslices.Positions(last), []column.Value{e.Value})
}

func (d tableAlterer) alterColumn(t *tableBuilder, step *pg.AlterTableCmd) error {
	change := map[pg.AlterTableType]func(*tableBuilder, int, *pg.AlterTableCmd) error{
		pg.AlterTableType_AT_DropColumn:      d.dropColumn,
		pg.AlterTableType_AT_AlterColumnType: d.retype,
		pg.AlterTableType_AT_ColumnDefault:   d.changeDefault,
		pg.AlterTableType_AT_SetNotNull:      d.setNotNull,
		pg.AlterTableType_AT_DropNotNull:     d.dropNotNull,
		pg.AlterTableType_AT_AddIdentity:     d.addIdentity,
		pg.AlterTableType_AT_SetIdentity:     d.changeIdentity,
		pg.AlterTableType_AT_DropIdentity:    d.changeIdentity,
		pg.AlterTableType_AT_SetExpression:   d.changeGeneration,
		pg.AlterTableType_AT_DropExpression:  d.changeGeneration,
	}[step.Subtype]
	if change == nil {
		return sqlerr.Unsupported("ALTER TABLE ... %s", stepName(step))
	}
	position := catalog.ColumnPosition(t.table.Columns, step.Name)
	if position < 0 {
		return d.excuse(step.MissingOk && step.Subtype == pg.AlterTableType_AT_DropColumn,
			catalog.ErrNoColumn(t.table.Name.Name, step.Name))
	}
	return change(t, position, step)
}

// errColumnIs reports what keeps a column from being altered.
func (t *tableBuilder) errColumnIs(position int, code sqlerr.Code, state string) *sqlerr.Error {
	return sqlerr.New(code, `column "%s" of relation "%s" %s`, t.table.Columns[position].Name, t.table.Name.Name, state)
}

func (d tableAlterer) changeDefault(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	switch c := &t.table.Columns[position]; {
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.SyntaxError, "is an identity column")
	case c.Generated != nil:
		return t.errColumnIs(position, sqlerr.SyntaxError, "is a generated column")
	case step.Def == nil:
		c.Default = nil
	default:
		if err := t.setDefault(c, step.Def); err != nil {
			return err
		}
	}
	return d.install(t)
}

func (d tableAlterer) setNotNull(t *tableBuilder, position int, _ *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if t.table.Contents.Stats[position].Nulls > 0 {
		hasNulls, err := d.checker().HasNulls(t.table, position)
		if err != nil {
			return err
		} else if hasNulls {
			return errHasNulls(t.table, c.Name)
		}
	}
	c.NotNull = true
	return cmp.Or(d.txn.Catalog.HoldRows(t.table.ID), d.install(t))
}

func (d tableAlterer) dropNotNull(t *tableBuilder, position int, _ *pg.AlterTableCmd) error {
	switch c := &t.table.Columns[position]; {
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.SyntaxError, "is an identity column")
	case slices.Contains(t.table.PrimaryKey, position):
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.Name)
	default:
		c.NotNull, c.NotNullName = false, ""
	}
	return d.install(t)
}

func (d tableAlterer) addIdentity(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	switch c := t.table.Columns[position]; {
	case !c.NotNull:
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState,
			"must be declared NOT NULL before identity can be added")
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is already an identity column")
	case c.Default != nil || c.Generated != nil:
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "already has a default value")
	}
	if err := t.addIdentity(position, step.Def.GetConstraint()); err != nil {
		return err
	}
	return d.install(t)
}

func (d tableAlterer) changeIdentity(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if c.Identity == 0 {
		return d.excuse(step.MissingOk,
			t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is not an identity column"))
	}
	q := *d.ctx.Sequences.SequenceByID(c.IdentitySequence())
	if step.Subtype == pg.AlterTableType_AT_DropIdentity {
		c.Identity, c.Default = 0, nil
		return cmp.Or(d.install(t), d.remove([]catalog.ID{q.ID}, false))
	}
	options := step.Def.GetList().GetItems()
	for _, node := range options {
		if o := node.GetDefElem(); o.Defname == "generated" {
			c.Identity = catalog.Identity(o.Arg.GetInteger().GetIval())
		}
	}
	return cmp.Or(d.sequenceDDL().putSequence(q, options), d.install(t))
}

func (d tableAlterer) changeGeneration(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if c.Generated == nil {
		return d.excuse(step.MissingOk,
			t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is not a generated column"))
	}
	if step.Def == nil {
		c.Generated = nil
		return d.install(t)
	}
	if err := t.setGeneration(c, step.Def); err != nil {
		return err
	}
	return d.recompute(t.table, position, generation(*c))
}
