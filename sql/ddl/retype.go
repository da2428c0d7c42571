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
)

func (d *definer) retype(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	n, c := step.Def.GetColumnDef(), &t.table.Columns[position]
	old := c.Type
	to, err := t.columnType(n)
	if err != nil {
		return err
	}
	if err := d.checkRetypable(t.table, position); err != nil {
		return err
	}
	if c.Generated != "" && n.RawDefault != nil {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot specify USING when altering type of generated column")
	}
	c.Type, c.MySQL = to, ""
	if err := cmp.Or(d.retypeDefault(t.table, position, old), d.checkRetyped(t.table)); err != nil {
		return err
	}
	if n.RawDefault == nil && (to == old || onlyWidens(old, to) && !slices.Contains(t.table.PrimaryKey, position)) {
		return d.txn.Reshape(*t.table, xslices.Positions(len(t.table.Columns)), nil)
	}
	return d.recompute(t.table, position, func(b bind.Builder, old *catalog.Table, ids []plan.ColumnID) (e *plan.Expr, err error) {
		if e, err = b.Convert(n.RawDefault, old, ids, position, to); e != nil || err != nil {
			return e, err
		}
		refusal := sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, c.Name, to.Bare()).
			WithHint(`You might need to specify "USING %s::%s".`, format.Identifier(c.Name), to)
		if n.RawDefault != nil {
			refusal.Message, refusal.Hint = "result of USING clause for "+refusal.Message, "You might need to add an explicit cast."
		}
		return nil, refusal
	})
}

// onlyWidens reports whether every value of one type is stored just as it would be in another.
func onlyWidens(from, to column.Type) bool {
	isPlainText := func(t column.Type) bool { return t.Bare() == column.Text.Type() || t.Bare() == column.Varchar.Type() }
	return isPlainText(from) && isPlainText(to) && (to.Length == 0 || from.Length > 0 && to.Length >= from.Length)
}

func (d *definer) checkRetypable(table *catalog.Table, position int) error {
	name := table.Columns[position].Name
	if generated := generatedFrom(table, position); generated != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").
			WithDetail(`Column "%s" is used by generated column "%s".`, name, generated[0])
	}
	readers, err := d.readersOfColumn(table.ID, position)
	if err == nil && len(readers) > 0 {
		err = sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
			WithDetail(`rule _RETURN on %s %s depends on column "%s"`, readers[0].kind, readers[0].name.Name, name)
	}
	return err
}

// retypeDefault checks that a column's default suits its new type. An identity's sequence takes that type.
func (d *definer) retypeDefault(table *catalog.Table, position int, old column.Type) error {
	c := table.Columns[position]
	if c.Identity != 0 {
		if !c.Type.Kind.IsInteger() {
			return errIdentityType
		}
		q := *d.ctx.Sequences.SequenceByID(c.Reads[0])
		setSequenceKind(&q, c.Type.Kind)
		return d.putSequence(q, nil)
	}
	_, err := d.builder().Default(c)
	if err != nil || c.Default != "" && !bind.CanCoerce(old, c.Type, function.Assignment) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, c.Name, c.Type.Bare())
	}
	return nil
}

// checkRetyped binds again what a table's definition says of columns whose types have changed.
func (d *definer) checkRetyped(table *catalog.Table) (err error) {
	b := d.builder()
	_, ids := b.Scan(table)
	try := func(text string, as column.Type) {
		if text != "" && err == nil {
			_, err = b.RowValue(text, table, ids, catalog.Column{Type: as})
		}
	}
	for _, c := range table.Columns {
		try(c.Generated, c.Type)
	}
	for _, c := range table.Checks {
		try(c.Expression, column.Bool.Type())
	}
	for _, x := range table.Indexes {
		try(x.Where, column.Bool.Type())
		for _, key := range x.Keys {
			try(key.Expression, column.Text.Type())
		}
	}
	for _, k := range table.ForeignKeys {
		if k.Parent != table.ID {
			err = cmp.Or(err, checkForeignKey(table, &k, d.txn.TableByID(k.Parent)))
		}
	}
	return err
}
