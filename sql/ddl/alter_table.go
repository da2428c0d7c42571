package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// tableAlterer runs the steps of ALTER TABLE.
type tableAlterer struct{ *definer }

func (d *definer) tables() tableAlterer { return tableAlterer{d} }

// alterRelation takes the steps of ALTER TABLE in turn, those that drop first.
func (d tableAlterer) alterRelation(n *pg.AlterTableStmt) error {
	var drops, others []*pg.AlterTableCmd
	for _, node := range n.Cmds {
		if step := node.GetAlterTableCmd(); step.Subtype == pg.AlterTableType_AT_DropColumn ||
			step.Subtype == pg.AlterTableType_AT_DropConstraint {
			drops = append(drops, step)
		} else {
			others = append(others, step)
		}
	}
	if err := checkRetypesApart(others); err != nil {
		return err
	}
	for _, step := range append(drops, others...) {
		found, err := d.findAltered(n.Relation, n.Objtype, n.MissingOk)
		if found == nil || err != nil {
			return err
		}
		switch {
		case step.Subtype == pg.AlterTableType_AT_ChangeOwner:
			err = d.admin.SetOwner(found.Object(), step.Newowner)
		case found.kind == catalog.ForeignKind:
			err = d.foreign().alterForeignTable(found.Table.Clone(), step)
		case found.Table != nil && (step.Subtype == pg.AlterTableType_AT_SetRelOptions ||
			step.Subtype == pg.AlterTableType_AT_ResetRelOptions):
			err = d.setLayout(found.Table.Clone(), step)
		case found.kind == catalog.TableKind:
			err = d.alterTable(d.newTableBuilder(found.Table.Clone()), step)
		default:
			err = sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`,
				stepName(step), found.name.Name).
				WithDetail("This operation is not supported for %s.", catalog.Plural(found.kind))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkRetypesApart refuses a change of type that would read what an earlier one has written,
// since in PostgreSQL they all read the row as it was before the statement.
func checkRetypesApart(steps []*pg.AlterTableCmd) error {
	var retyped []string
	for _, step := range steps {
		if step.Subtype != pg.AlterTableType_AT_AlterColumnType {
			continue
		}
		if slices.Contains(retyped, step.Name) {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, step.Name)
		}
		for _, ref := range parse.PartsOf[*pg.ColumnRef](step.Def) {
			if name := parse.LastName(ref.Fields); slices.Contains(retyped, name) {
				return sqlerr.Unsupported(
					`a USING that reads column "%s" after a change of its type in the same statement`, name).
					WithHint(
						"Put this step first to read the old values, or in a later statement to read the new ones.")
			}
		}
		retyped = append(retyped, step.Name)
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

func (d tableAlterer) alterTable(t *tableBuilder, step *pg.AlterTableCmd) error {
	switch step.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		return d.addColumn(t, step)
	case pg.AlterTableType_AT_AddConstraint:
		t.postpone(step.Def.GetConstraint(), "")
		return d.install(t)
	case pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_ValidateConstraint:
		constraint := catalog.ConstraintNamed(t.table, step.Name)
		switch {
		case constraint == nil:
			return d.excuse(step.MissingOk, sqlerr.New(sqlerr.UndefinedObject,
				`constraint "%s" of relation "%s" does not exist`, step.Name, t.table.Name.Name))
		case step.Subtype == pg.AlterTableType_AT_DropConstraint:
			return d.dropConstraint(t.table, constraint.ID, step.Behavior == pg.DropBehavior_DROP_CASCADE)
		}
		constraint.NotValid = false
		return d.install(t)
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged, pg.AlterTableType_AT_SetStatistics,
		pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster,
		pg.AlterTableType_AT_DropOids:
		return nil // hints on how PostgreSQL stores a table, which bear on no result
	}
	return d.alterColumn(t, step)
}

// install stores the builder's definition with its pending constraints, and checks
// the rows against each constraint that is new. The columns must be as they are stored.
func (d tableAlterer) install(t *tableBuilder) error {
	if err := t.addPending(pg.ConstrType_CONSTR_FOREIGN); err != nil {
		return err
	}
	old := d.txn.Catalog.TableByID(t.table.ID)
	if err := d.putSequences(t); err != nil {
		return err
	}
	var err error
	if slices.Equal(old.PrimaryKey, t.table.PrimaryKey) {
		err = d.txn.Catalog.Redefine(*t.table)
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
		return old.Index(id) != nil || slices.ContainsFunc(old.Constraints(), func(c *catalog.Constraint) bool {
			return c.ID == id && !c.NotValid
		})
	}
	return d.validate(t.table.ID, func(id catalog.ID, _ []int) bool { return !wasValid(id) })
}

func (d tableAlterer) putSequences(t *tableBuilder) error {
	for ; len(t.sequences) > 0; t.sequences = t.sequences[1:] {
		if err := d.sequenceDDL().storeSequence(t.sequences[0]); err != nil {
			return err
		}
	}
	return nil
}

func (d tableAlterer) dropConstraint(table *catalog.Table, id catalog.ID, cascade bool) error {
	table.Checks = slices.DeleteFunc(table.Checks, func(c catalog.Check) bool { return c.ID == id })
	table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k catalog.ForeignKey) bool { return k.ID == id })
	i := slices.IndexFunc(table.Indexes, func(x catalog.Index) bool {
		return x.Constraint != nil && x.Constraint.ID == id
	})
	if i < 0 {
		return d.txn.Catalog.Redefine(*table)
	}
	index := table.Indexes[i]
	if err := d.remove([]catalog.ID{index.ID}, cascade); err != nil {
		return blame(err, "constraint "+index.Name+" on table "+table.Name.Name)
	}
	if !index.Primary {
		return nil
	}
	t := d.newTableBuilder(d.txn.Catalog.TableByID(table.ID).Clone())
	t.table.PrimaryKey, t.table.KeyName = nil, ""
	return d.install(t)
}
