package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

func errNoColumn(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation)
}

func errColumnExists(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, relation)
}

func findColumn(table *catalog.Table, name string) (int, error) {
	if position := columnPosition(table.Columns, name); position >= 0 {
		return position, nil
	}
	return 0, errNoColumn(table.Name.Name, name)
}

// addColumn rewrites no row if they all take one value.
func (d *definer) addColumn(t *tableBuilder, step *pg.AlterTableCmd) error {
	n, before := step.Def.GetColumnDef(), slices.Clone(t.table.Columns)
	if columnPosition(before, n.Colname) >= 0 {
		return d.excuse(step.MissingOk, errColumnExists(t.table.Name.Name, n.Colname))
	}
	if err := t.addColumn(n); err != nil {
		return err
	}
	if err := cmp.Or(checkColumns(t.table.Columns), t.addPending(pg.ConstrType_CONSTR_GENERATED), d.putSequences(t)); err != nil {
		return err
	}
	if err := d.fillLastColumn(t.table.Clone()); err != nil {
		return err
	}
	if err := d.columnsChanged(t.table, before, append(positions(len(before)), -1)); err != nil {
		return err
	}
	t.table = d.editor.TableByID(t.table.ID).Clone()
	return d.install(t)
}

func (d *definer) fillLastColumn(table *catalog.Table) error {
	last := len(table.Columns) - 1
	c := table.Columns[last]
	e, err := d.storedDefault(c)
	switch {
	case err != nil:
		return err
	case c.Generated != "":
		return d.rewrite(table, last, generation(c))
	case !isConstant(e):
		return d.rewrite(table, last, func(b *binder, _ *catalog.Table, _ []plan.ColumnID) (*plan.Expr, error) { return b.storedDefault(c) })
	}
	if e, err = fold(e); err != nil {
		return err
	}
	if e.Value.Null && c.NotNull && table.Contents.Rows > 0 {
		return errHasNulls(table, c.Name)
	}
	return d.editor.Reshape(*table, positions(last), []column.Value{e.Value})
}

func generation(c catalog.Column) computation {
	return func(b *binder, old *catalog.Table, ids []plan.ColumnID) (*plan.Expr, error) {
		return b.storedRowExpr(c.Generated, old, ids, c)
	}
}

func (d *definer) alterColumn(t *tableBuilder, step *pg.AlterTableCmd) error {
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
	position := columnPosition(t.table.Columns, step.Name)
	if position < 0 {
		return d.excuse(step.MissingOk && step.Subtype == pg.AlterTableType_AT_DropColumn, errNoColumn(t.table.Name.Name, step.Name))
	}
	return change(t, position, step)
}

// errColumnIs reports what keeps a column from being altered.
func (t *tableBuilder) errColumnIs(position int, code sqlerr.Code, state string) *sqlerr.Error {
	return sqlerr.New(code, `column "%s" of relation "%s" %s`, t.table.Columns[position].Name, t.table.Name.Name, state)
}

func (d *definer) changeDefault(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	switch c := &t.table.Columns[position]; {
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.SyntaxError, "is an identity column")
	case c.Generated != "":
		return t.errColumnIs(position, sqlerr.SyntaxError, "is a generated column")
	case step.Def == nil:
		c.Default, c.Reads = "", nil
	default:
		if err := t.setDefault(c, step.Def, t.tokens.after("default", step.Def).item()); err != nil {
			return err
		}
	}
	return d.install(t)
}

func (d *definer) setNotNull(t *tableBuilder, position int, _ *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if t.table.Contents.Stats[position].Nulls > 0 {
		row, err := verifier{ctx: d.ctx, runner: d.editor}.firstRow("SELECT true FROM %s WHERE %s IS NULL", fullName(t.table.Name), quote(c.Name))
		if err != nil {
			return err
		} else if row != nil {
			return errHasNulls(t.table, c.Name)
		}
	}
	c.NotNull = true
	return cmp.Or(d.editor.HoldRows(t.table.ID), d.install(t))
}

func (d *definer) dropNotNull(t *tableBuilder, position int, _ *pg.AlterTableCmd) error {
	switch c := &t.table.Columns[position]; {
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.SyntaxError, "is an identity column")
	case slices.Contains(t.table.PrimaryKey, position):
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.Name)
	default:
		c.NotNull = false
	}
	return d.install(t)
}

func (d *definer) addIdentity(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	switch c := t.table.Columns[position]; {
	case !c.NotNull:
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "must be declared NOT NULL before identity can be added")
	case c.Identity != 0:
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is already an identity column")
	case c.Default != "" || c.Generated != "":
		return t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "already has a default value")
	}
	if err := t.addIdentity(position, step.Def.GetConstraint()); err != nil {
		return err
	}
	return d.install(t)
}

func (d *definer) changeIdentity(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if c.Identity == 0 {
		return d.excuse(step.MissingOk, t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is not an identity column"))
	}
	q := *d.ctx.Sequences.SequenceByID(c.Reads[0])
	if step.Subtype == pg.AlterTableType_AT_DropIdentity {
		c.Identity, c.Default, c.Reads = 0, "", nil
		return cmp.Or(d.install(t), d.editor.Remove([]catalog.ID{q.ID}, false))
	}
	options := step.Def.GetList().GetItems()
	for _, node := range options {
		if o := node.GetDefElem(); o.Defname == "generated" {
			c.Identity = catalog.Identity(o.Arg.GetInteger().GetIval())
		}
	}
	return cmp.Or(d.putSequence(q, options), d.install(t))
}

func (d *definer) changeGeneration(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	c := &t.table.Columns[position]
	if c.Generated == "" {
		return d.excuse(step.MissingOk, t.errColumnIs(position, sqlerr.ObjectNotInPrerequisiteState, "is not a generated column"))
	}
	if step.Def == nil {
		c.Generated = ""
		return d.install(t)
	}
	if err := t.setGeneration(c, step.Def); err != nil {
		return err
	}
	return d.recompute(t.table, position, generation(*c))
}

// recompute rewrites one column, and checks the constraints that it is part of.
func (d *definer) recompute(table *catalog.Table, position int, compute computation) error {
	if err := d.rewrite(table, position, compute); err != nil {
		return err
	}
	if err := d.validate(table.ID, func(_ catalog.ID, columns []int) bool { return slices.Contains(columns, position) }); err != nil {
		return err
	}
	for _, child := range d.editor.Children(table.ID) {
		for _, k := range child.ForeignKeys {
			if k.Parent != table.ID || !slices.Contains(k.ParentColumns, position) {
				continue
			}
			if err := checkForeignKey(child, &k, table); err != nil {
				return err
			}
			if err := d.validate(child.ID, func(id catalog.ID, _ []int) bool { return id == k.ID }); err != nil {
				return err
			}
		}
	}
	return nil
}

// generatedFrom returns the generated columns that read a column.
func generatedFrom(table *catalog.Table, position int) (names []string) {
	for _, c := range table.Columns {
		if slices.Contains(columnsIn(table, c.Generated), position) {
			names = append(names, c.Name)
		}
	}
	return names
}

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
		return d.editor.Reshape(*t.table, positions(len(t.table.Columns)), nil)
	}
	return d.recompute(t.table, position, func(b *binder, old *catalog.Table, ids []plan.ColumnID) (e *plan.Expr, err error) {
		value := b.refTerm(ids[position])
		refusal := sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, c.Name, to.Bare()).
			WithHint(`You might need to specify "USING %s::%s".`, identifier(c.Name), to)
		if n.RawDefault != nil {
			if value, err = b.rowExpr(n.RawDefault, old, ids, inTransform); err != nil {
				return nil, err
			}
			refusal.Message, refusal.Hint = "result of USING clause for "+refusal.Message, "You might need to add an explicit cast."
		}
		if !canCoerce(value.Type, to, function.Assignment) {
			return nil, refusal
		}
		return b.coerce(value, to, function.Assignment)
	})
}

// onlyWidens reports whether every value of one type is stored just as it would be in another.
func onlyWidens(from, to column.Type) bool {
	isPlainText := func(t column.Type) bool { return t.Bare() == textType || t.Bare() == column.Varchar.Type() }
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
		if !c.Type.Kind.IsInteger() || c.Type.Array {
			return errIdentityType
		}
		q := *d.ctx.Sequences.SequenceByID(c.Reads[0])
		setSequenceKind(&q, c.Type.Kind)
		return d.putSequence(q, nil)
	}
	_, err := d.storedDefault(c)
	if err != nil || c.Default != "" && !canCoerce(old, c.Type, function.Assignment) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, c.Name, c.Type.Bare())
	}
	return nil
}

// checkRetyped binds again what a table's definition says of columns whose types have changed.
func (d *definer) checkRetyped(table *catalog.Table) (err error) {
	ids := d.newColumns(table.Columns).ids
	try := func(text string, as column.Type) {
		if text != "" && err == nil {
			_, err = d.storedRowExpr(text, table, ids, catalog.Column{Type: as})
		}
	}
	for _, c := range table.Columns {
		try(c.Generated, c.Type)
	}
	for _, c := range table.Checks {
		try(c.Expression, boolType)
	}
	for _, x := range table.Indexes {
		try(x.Where, boolType)
		for _, key := range x.Keys {
			try(key.Expression, textType)
		}
	}
	for _, k := range table.ForeignKeys {
		if k.Parent != table.ID {
			err = cmp.Or(err, checkForeignKey(table, &k, d.editor.TableByID(k.Parent)))
		}
	}
	return err
}

func (d *definer) dropColumn(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	return d.dropColumnNamed(t.table.ID, t.table.Columns[position].Name, step.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func (d *definer) dropColumnNamed(id catalog.ID, name string, cascade bool) error {
	table := d.editor.TableByID(id)
	if err := d.dropColumnDependents(table, columnPosition(table.Columns, name), cascade); err != nil {
		return err
	}
	table = d.editor.TableByID(id)
	position := columnPosition(table.Columns, name)
	if err := d.dropColumnParts(table.Clone(), position, cascade); err != nil {
		return blame(err, "column "+name+" of table "+table.Name.Name)
	}
	return d.removeColumn(d.editor.TableByID(id).Clone(), position)
}

// dropColumnDependents drops the views and generated columns that read a column.
func (d *definer) dropColumnDependents(table *catalog.Table, position int, cascade bool) error {
	readers, err := d.readersOfColumn(table.ID, position)
	if err != nil {
		return err
	}
	var dependents []string
	var ids []catalog.ID
	generated := generatedFrom(table, position)
	for _, name := range generated {
		dependents = append(dependents, fmt.Sprintf("column %s of table %s", name, table.Name.Name))
	}
	for _, r := range readers {
		dependents, ids = append(dependents, fmt.Sprintf("%s %s", r.kind, r.name.Name)), append(ids, r.id)
	}
	object := fmt.Sprintf("column %s of table %s", table.Columns[position].Name, table.Name.Name)
	if len(dependents) > 0 && !cascade {
		return errDependents(object, strings.Join(dependents, " depends on "+object+"\n")+" depends on "+object)
	}
	for _, dependent := range dependents {
		d.editor.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %s", dependent))
	}
	err = d.editor.Remove(ids, true)
	for _, name := range generated {
		err = cmp.Or(err, d.dropColumnNamed(table.ID, name, true))
	}
	return err
}

// dropColumnParts drops the constraints, indexes and sequences that a column is part of.
func (d *definer) dropColumnParts(table *catalog.Table, position int, cascade bool) error {
	table.Checks = slices.DeleteFunc(table.Checks, func(c catalog.Check) bool { return slices.Contains(c.Columns, position) })
	table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, position) })
	table.Columns[position].Default, table.Columns[position].Reads = "", nil
	var ids []catalog.ID
	for _, x := range table.Indexes {
		if slices.Contains(indexReads(table, &x), position) || slices.Contains(x.Include, position) {
			ids = append(ids, x.ID)
		}
	}
	for _, q := range d.sequencesOf(table.ID) {
		if q.Column == position {
			ids = append(ids, q.ID)
		}
	}
	return cmp.Or(d.editor.Redefine(*table), d.editor.Remove(ids, cascade))
}

// removeColumn takes out a column that nothing names. It rewrites the rows only if their layout or key has it.
func (d *definer) removeColumn(table *catalog.Table, position int) (err error) {
	before, kept := slices.Clone(table.Columns), slices.Delete(positions(len(table.Columns)), position, position+1)
	move := func(old int) int { return slices.Index(kept, old) }
	layout, inPlace := table.Declared.Renumbered(kept)
	if table.PrimaryKey != nil && !slices.ContainsFunc(table.Indexes, func(x catalog.Index) bool { return x.Primary }) {
		table.PrimaryKey, table.KeyName, inPlace = nil, "", false
	}
	renumber(table, move)
	table.Columns, table.Declared = pick(before, kept), layout
	if inPlace {
		err = d.editor.Reshape(*table, kept, nil)
	} else {
		table.Declared = withoutLostKeys(layout)
		err = d.rewrite(table, -1, nil)
	}
	for _, q := range d.sequencesOf(table.ID) {
		q.Column = move(q.Column)
		err = cmp.Or(err, d.editor.PutSequence(q))
	}
	for _, child := range d.editor.Children(table.ID) {
		err = cmp.Or(err, d.edit(child.ID, func(child *catalog.Table) error {
			for i, k := range child.ForeignKeys {
				if k.Parent == table.ID {
					child.ForeignKeys[i].ParentColumns = moved(k.ParentColumns, move)
				}
			}
			return nil
		}))
	}
	if err != nil {
		return err
	}
	return d.columnsChanged(table, before, kept)
}

// withoutLostKeys returns what is left of a layout in which -1 stands for a dropped column.
func withoutLostKeys(layout catalog.Layout) catalog.Layout {
	order := slices.DeleteFunc(layout.Order, func(key column.SortKey) bool { return key.Column < 0 })
	if slices.Contains(layout.Keys, -1) {
		layout = catalog.Layout{}
	}
	layout.Order = order
	return layout
}
