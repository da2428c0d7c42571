package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// alterRelation takes the steps of ALTER TABLE in turn, those that drop first.
func (d *definer) alterRelation(n *pg.AlterTableStmt) error {
	var drops, others []*pg.AlterTableCmd
	for _, node := range n.Cmds {
		if step := node.GetAlterTableCmd(); step.Subtype == pg.AlterTableType_AT_DropColumn || step.Subtype == pg.AlterTableType_AT_DropConstraint {
			drops = append(drops, step)
		} else {
			others = append(others, step)
		}
	}
	for _, step := range append(drops, others...) {
		found, err := d.findAltered(n.Relation, n.Objtype, n.MissingOk)
		if found == nil || err != nil {
			return err
		}
		switch {
		case step.Subtype == pg.AlterTableType_AT_ChangeOwner:
			err = d.setOwner(found.object(), step.Newowner)
		case found.kind == catalog.ForeignKind:
			err = d.alterForeignTable(found.Table.Clone(), step)
		case found.Table != nil && (step.Subtype == pg.AlterTableType_AT_SetRelOptions || step.Subtype == pg.AlterTableType_AT_ResetRelOptions):
			err = d.setLayout(found.Table.Clone(), step)
		case found.kind == catalog.TableKind:
			err = d.alterTable(d.newTableBuilder(found.Table.Clone()), step)
		default:
			err = sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, stepName(step), found.name.Name).
				WithDetail("This operation is not supported for %s.", plural(found.kind))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stepName spells the parser's name of a step as words.
func stepName(step *pg.AlterTableCmd) string {
	var words strings.Builder
	for _, letter := range strings.TrimPrefix(step.Subtype.String(), "AT_") {
		if letter <= 'Z' && words.Len() > 0 {
			words.WriteByte(' ')
		}
		words.WriteRune(letter)
	}
	return strings.ToUpper(words.String())
}

func (d *definer) alterTable(t *tableBuilder, step *pg.AlterTableCmd) error {
	switch step.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		return d.addColumn(t, step)
	case pg.AlterTableType_AT_AddConstraint:
		t.postpone(step.Def.GetConstraint(), "")
		return d.install(t)
	case pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_ValidateConstraint:
		constraint := constraintNamed(t.table, step.Name)
		switch {
		case constraint == nil:
			return d.excuse(step.MissingOk, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, step.Name, t.table.Name.Name))
		case step.Subtype == pg.AlterTableType_AT_DropConstraint:
			return d.dropConstraint(t.table, constraint.ID, step.Behavior == pg.DropBehavior_DROP_CASCADE)
		}
		constraint.NotValid = false
		return d.install(t)
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged, pg.AlterTableType_AT_SetStatistics,
		pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_DropOids:
		return nil // hints on how PostgreSQL stores a table, which bear on no result
	}
	return d.alterColumn(t, step)
}

// install stores the builder's definition with its pending constraints, and checks
// the rows against each constraint that is new. The columns must be as they are stored.
func (d *definer) install(t *tableBuilder) error {
	if err := t.addPending(pg.ConstrType_CONSTR_FOREIGN); err != nil {
		return err
	}
	old := d.editor.TableByID(t.table.ID)
	if err := d.putSequences(t); err != nil {
		return err
	}
	var err error
	if slices.Equal(old.PrimaryKey, t.table.PrimaryKey) {
		err = d.editor.Redefine(*t.table)
	} else {
		if slices.Equal(old.Declared.Order, old.KeyOrder()) {
			t.table.Declared.Order = t.table.KeyOrder()
		}
		err = d.rewrite(t.table, -1, nil)
	}
	if err != nil {
		return err
	}
	wasValid := func(id catalog.ID) bool {
		return old.Index(id) != nil || slices.ContainsFunc(old.Constraints(), func(c *catalog.Constraint) bool { return c.ID == id && !c.NotValid })
	}
	return d.validate(t.table.ID, func(id catalog.ID, _ []int) bool { return !wasValid(id) })
}

func (d *definer) putSequences(t *tableBuilder) error {
	for ; len(t.sequences) > 0; t.sequences = t.sequences[1:] {
		if err := d.editor.PutSequence(t.sequences[0]); err != nil {
			return err
		}
	}
	return nil
}

// validate checks all of a table's rows against the valid constraints and unique
// indexes that are chosen by their ID and columns.
func (d *definer) validate(id catalog.ID, chosen func(catalog.ID, []int) bool) error {
	table := d.editor.TableByID(id)
	if table.Foreign != nil {
		return nil // its constraints only say what its server is taken to keep
	}
	v := verifier{ctx: d.ctx, runner: d.editor}
	var checks []func() error
	for _, x := range table.Indexes {
		if needsJob(table, &x) && chosen(x.ID, indexReads(table, &x)) {
			checks = append(checks, func() error { return asIndexFailure(v.unique(table, &x, nil)) })
		}
	}
	for _, c := range table.Checks {
		if !c.NotValid && chosen(c.ID, c.Columns) {
			checks = append(checks, func() error { return v.check(table, &c) })
		}
	}
	for _, k := range table.ForeignKeys {
		// The parent's writers did not know of the key, so they must wait or fail.
		holdParent := func() error { return d.edit(k.Parent, func(*catalog.Table) error { return nil }) }
		if chosen(k.ID, k.Columns) {
			checks = append(checks, holdParent)
		}
		if !k.NotValid && chosen(k.ID, k.Columns) {
			checks = append(checks, func() error { return d.editor.HoldRows(k.Parent) }, func() error { return v.parents(table, &k, nil) })
		}
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	if len(checks) == 0 {
		return nil
	}
	return d.editor.HoldRows(id)
}

// asIndexFailure words a duplicate key as it is when rows were there before their index.
func asIndexFailure(err error) error {
	if err == nil || sqlerr.From(err).Code != sqlerr.UniqueViolation {
		return err
	}
	failure := *sqlerr.From(err)
	failure.Message = `could not create unique index "` + failure.Constraint + `"`
	failure.Detail = strings.TrimSuffix(failure.Detail, "already exists.") + "is duplicated."
	return &failure
}

func errHasNulls(table *catalog.Table, column string) error {
	err := sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column, table.Name.Name)
	err.Schema, err.Table, err.Column = table.Schema, table.Name.Name, column
	return err
}

// computation gives a column its value from a row as it was before a rewrite.
type computation func(b *binder, old *catalog.Table, ids []plan.ColumnID) (*plan.Expr, error)

// rewrite writes a table's rows again under a new definition. The column at computed,
// unless that is -1, comes from compute, and the others from those of the same name.
func (d *definer) rewrite(table *catalog.Table, computed int, compute computation) error {
	old, err := d.editor.Rebuild(*table)
	if err != nil {
		return err
	}
	b := newBinder(d.ctx, d.source)
	before := b.newColumns(old.Columns)
	p := b.projectOver(&plan.Scan{Table: old, Alias: old.Name.Name, Columns: slices.Clone(before.ids), Positions: positions(len(before.ids))})
	var after relation
	for i, c := range table.Columns {
		if after.names = append(after.names, c.Name); i != computed {
			after.ids = append(after.ids, before.ids[columnPosition(old.Columns, c.Name)])
			continue
		}
		e, err := compute(b, old, before.ids)
		if err != nil {
			return err
		}
		after.ids = append(after.ids, p.column(c.Name, e))
	}
	after.node = p.node()
	if _, err = d.editor.Fill(table.ID, b.queryOf(after)); err != nil && sqlerr.From(err).Code == sqlerr.NotNullViolation {
		return errHasNulls(table, sqlerr.From(err).Column)
	}
	return asIndexFailure(err)
}

func (d *definer) dropConstraint(table *catalog.Table, id catalog.ID, cascade bool) error {
	table.Checks = slices.DeleteFunc(table.Checks, func(c catalog.Check) bool { return c.ID == id })
	table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k catalog.ForeignKey) bool { return k.ID == id })
	i := slices.IndexFunc(table.Indexes, func(x catalog.Index) bool { return x.Constraint != nil && x.Constraint.ID == id })
	if i < 0 {
		return d.editor.Redefine(*table)
	}
	index := table.Indexes[i]
	if err := d.editor.Remove([]catalog.ID{index.ID}, cascade); err != nil {
		return blame(err, "constraint "+index.Name+" on table "+table.Name.Name)
	}
	if !index.Primary {
		return nil
	}
	t := d.newTableBuilder(d.editor.TableByID(table.ID).Clone())
	t.table.PrimaryKey, t.table.KeyName = nil, ""
	return d.install(t)
}

// blame names the object that the user dropped, in an error about what went with it.
func blame(err error, object string) error {
	if err == nil || sqlerr.From(err).Code != sqlerr.DependentObjectsStillExist {
		return err
	}
	return errDependents(object, sqlerr.From(err).Detail)
}

func errDependents(object, detail string) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", object).
		WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// setLayout applies SET or RESET of partition_by and sort_by, each of which leaves the other as it is.
func (d *definer) setLayout(table *catalog.Table, step *pg.AlterTableCmd) error {
	options := step.Def.GetList().GetItems()
	written := options
	if step.Subtype == pg.AlterTableType_AT_ResetRelOptions {
		written = nil
	}
	layout, err := d.layout(table, written)
	if err != nil {
		return err
	}
	names := func(name string) bool {
		return slices.ContainsFunc(options, func(n *pg.Node) bool { return n.GetDefElem().Defname == name })
	}
	old := table.Declared
	if !names("partition_by") {
		layout.Method, layout.Keys, layout.Buckets = old.Method, old.Keys, old.Buckets
	}
	if !names("sort_by") && slices.Equal(layout.Order, table.KeyOrder()) {
		layout.Order = old.Order
	}
	if !names("partition_by") && !names("sort_by") {
		return nil
	}
	table.Declared = layout
	return d.rewrite(table, -1, nil)
}
