package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

func (d tableAlterer) retype(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	n, c := step.Def.GetColumnDef(), &t.table.Columns[position]
	old, before := c.Type, t.table.Clone()
	to, err := t.columnType(n)
	if err != nil {
		return err
	}
	if err := d.checkRetypable(t.table, position); err != nil {
		return err
	}
	if c.Generated != nil && n.RawDefault != nil {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot specify USING when altering type of generated column")
	}
	c.Type, c.MySQL = to, ""
	if err := cmp.Or(d.retypeDefault(t.table, position, old), d.checkRetyped(before, t.table, position)); err != nil {
		return err
	}
	if n.RawDefault == nil && (to == old || onlyWidens(old, to) && !slices.Contains(t.table.PrimaryKey, position)) {
		return d.txn.Catalog.Reshape(*t.table, xslices.Positions(len(t.table.Columns)), nil)
	}
	return d.recompute(t.table, position,
		func(b bind.Builder, old *catalog.Table, ids []plan.ColumnID) (e *plan.Expr, err error) {
			if e, err = b.Convert(n.RawDefault, old, ids, position, to); e != nil || err != nil {
				return e, err
			}
			refusal := sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`,
				c.Name, to.Bare()).
				WithHint(`You might need to specify "USING %s::%s".`, format.Identifier(c.Name), to)
			if n.RawDefault != nil {
				refusal.Message, refusal.Hint = "result of USING clause for "+refusal.Message,
					"You might need to add an explicit cast."
			}
			return nil, refusal
		})
}

// onlyWidens reports whether every value of one type is stored just as it would be in another.
func onlyWidens(from, to column.Type) bool {
	isPlainText := func(t column.Type) bool {
		return t.Bare() == column.Text.Type() || t.Bare() == column.Varchar.Type()
	}
	return isPlainText(from) && isPlainText(to) && (to.Length == 0 || from.Length > 0 && to.Length >= from.Length)
}

// checkRetypable refuses to change the type of a column that anything outside its constraints and indexes reads.
func (d tableAlterer) checkRetypable(table *catalog.Table, position int) error {
	c, all := table.Columns[position], d.txn.Catalog.Definitions()
	refusal := func(user string) *sqlerr.Error {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by %s", user)
	}
	for _, edge := range all.Dependents(catalog.Ref{Object: table.ID, Column: c.ID}) {
		user := all.Get(edge.Of.Object)
		if user == nil || edge.Automatic {
			continue
		}
		switch o := user.Object(); o.Kind {
		case catalog.ViewKind, catalog.MaterializedKind:
			return refusal("a view or rule").WithDetail(`rule _RETURN on %s depends on column "%s"`, o, c.Name)
		case catalog.FunctionKind:
			return refusal("a function or procedure").WithDetail(`%s depends on column "%s"`, o, c.Name)
		case table.Kind():
			generated := table.Columns[table.Position(edge.Of.Column)].Name
			return refusal("a generated column").
				WithDetail(`Column "%s" is used by generated column "%s".`, c.Name, generated)
		}
	}
	return nil
}

// retypeDefault checks that a column's default suits its new type. An identity's sequence takes that type.
func (d tableAlterer) retypeDefault(table *catalog.Table, position int, old column.Type) error {
	c := &table.Columns[position]
	if c.Identity != 0 {
		if !c.Type.Kind.IsInteger() {
			return errIdentityType
		}
		q := *d.ctx.Sequences.SequenceByID(c.IdentitySequence())
		setSequenceKind(&q, c.Type.Kind)
		return d.sequenceDDL().putSequence(q, nil)
	}
	if c.Default == nil {
		return nil
	}
	value, err := d.respell(c.Default, nil, old)
	if err == nil {
		c.Default, err = d.ResolveDefault(value, *c)
	}
	if err != nil || !bind.CanCoerce(old, c.Type, function.Assignment) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`,
			c.Name, c.Type.Bare())
	}
	return nil
}

// checkRetyped resolves again what a table's definition says of a column whose type has changed.
func (d tableAlterer) checkRetyped(before, table *catalog.Table, position int) (err error) {
	err = d.carryOver(before, table, func(e *catalog.Expr) bool {
		return e == table.Columns[position].Generated || slices.Contains(resolved.ColumnsRead(before, e), position)
	})
	for _, k := range table.ForeignKeys {
		if k.Parent != table.ID {
			err = cmp.Or(err, checkForeignKey(table, &k, d.txn.Catalog.TableByID(k.Parent)))
		}
	}
	return err
}
