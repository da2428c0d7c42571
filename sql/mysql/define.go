package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
)

func isTemporary(statement sqlparser.Statement) bool {
	switch n := statement.(type) {
	case *sqlparser.CreateTable:
		return n.Temp
	case *sqlparser.DropTable:
		return n.Temp
	}
	return false
}

// defineTemporary neither commits the transaction nor is undone with it.
func (t *translation) defineTemporary(statement sqlparser.Statement) (tag string) {
	t.beginWork()
	t.lasting = true
	before, done := len(t.journal.statements), false
	defer func() {
		if !done {
			t.journal.statements = t.journal.statements[:before]
		}
	}()
	tag = t.define(statement)
	done = true
	return tag
}

func (t *translation) define(statement sqlparser.Statement) (tag string) {
	switch n := statement.(type) {
	case *sqlparser.CreateTable:
		return t.createTable(n)
	case *sqlparser.CreateView:
		t.createView(n)
		return "CREATE VIEW"
	case *sqlparser.DropTable:
		return t.drop("TABLE", n.FromTables, n.IfExists, n.Temp)
	case *sqlparser.DropView:
		return t.drop("VIEW", n.FromTables, n.IfExists, false)
	case *sqlparser.TruncateTable:
		return t.exec("TRUNCATE " + quoteRelation(t.nameOf(n.Table)) + " RESTART IDENTITY")
	case *sqlparser.RenameTable:
		for _, pair := range n.TablePairs {
			t.rename(t.relation(pair.FromTable), pair.ToTable)
		}
		return "ALTER TABLE"
	case *sqlparser.AlterTable:
		refuseIf(n.PartitionSpec != nil, "changing a table's partitions")
		for _, option := range n.AlterOptions {
			t.alter(t.relation(n.Table), option)
		}
		return "ALTER TABLE"
	case *sqlparser.CreateDatabase:
		t.createDatabase(n)
		return "CREATE DATABASE"
	case *sqlparser.DropDatabase:
		if name := n.DBName.String(); !n.IfExists || t.hasDatabase(name) {
			t.suspendDependents(t.relationsIn(name))
			t.exec("DROP SCHEMA " + quoteName(name) + " CASCADE")
			t.postponed.forget(func(relation catalog.Name) bool { return relation.Schema == name })
		}
		return "DROP DATABASE"
	}
	refuseNode(statement)
	return ""
}

// newName returns the full name of a relation that is to be made.
func (t *translation) newName(n sqlparser.TableName) catalog.Name {
	name := t.nameOf(n)
	if name.Schema == "" {
		name.Schema = t.currentDatabase()
	}
	return name
}

func (t *translation) drop(kind string, list sqlparser.TableNames, ifExists, temporary bool) (tag string) {
	var dropped []relation
	for _, written := range list {
		name := t.nameOf(written)
		if temporary {
			name.Schema = "pg_temp"
		}
		waiting := len(t.postponed.views)
		if full := t.newName(written); kind == "VIEW" {
			t.postponed.forget(func(other catalog.Name) bool { return other == full })
		}
		// A dump drops each name both as a table and as a view.
		r, err := t.find(name)
		if err == nil && (!ifExists || (r.table == nil) == (kind == "VIEW")) {
			dropped = append(dropped, r)
		} else if !ifExists && waiting == len(t.postponed.views) {
			fail(err)
		}
	}
	if len(dropped) == 0 {
		return "DROP " + kind
	}
	t.suspendDependents(dropped)
	names := each(dropped, func(r relation) catalog.Name { return r.name })
	tag = t.exec("DROP " + kind + " " + commaList(names, quoteRelation))
	t.postponed.forget(func(name catalog.Name) bool { return slices.Contains(names, name) })
	return tag
}

func (t *translation) rename(r relation, to sqlparser.TableName) {
	refuseIf(t.newName(to).Schema != r.name.Schema, "moving a table to another database")
	t.checkNothingWaits()
	t.suspendReaders([]relation{r})
	t.exec("ALTER TABLE " + quoteRelation(r.name) + " RENAME TO " + quoteName(to.Name.String()))
}

func (t *translation) checkNothingWaits() {
	refuseIf(len(t.postponed.uniqueKeys)+len(t.postponed.foreignKeys) > 0,
		"renaming while keys wait for their checks to be turned on")
}

func (t *translation) alter(r relation, option sqlparser.AlterOption) {
	b := &tableBuilder{translation: t, relation: r, collation: t.tableCollation(r)}
	table := "ALTER TABLE " + quoteRelation(r.name)
	switch n := option.(type) {
	case *sqlparser.KeyState, sqlparser.AlgorithmValue, *sqlparser.LockOption:
		// They only say how MySQL is to go about its work.
	case *sqlparser.AddColumns:
		refuseIf(n.First || n.After != nil, "adding a column elsewhere than at the end")
		b.addColumns(n.Columns)
	case *sqlparser.AddIndexDefinition:
		b.addIndex(n.IndexDefinition)
	case *sqlparser.AddConstraintDefinition:
		b.addConstraint(n.ConstraintDefinition)
	case *sqlparser.RenameTableName:
		t.rename(r, n.Table)
	case *sqlparser.RenameColumn:
		t.checkNothingWaits()
		t.exec(table + " RENAME " + quoteName(r.column(n.OldName.Name).Name) + " TO " +
			quoteName(n.NewName.Name.String()))
	case sqlparser.TableOptions:
		options := tableOptions(n)
		refuseIf(options["charset"]+options["collate"] != "", "changing a table's character set")
		t.applyOptions(r.name, options)
	default:
		refuseNode(option)
	}
	if len(b.parts) == 0 {
		b.finish("")
	} else {
		b.finish(table + " ADD " + strings.Join(b.parts, ", ADD "))
	}
}

// tableCollation is what a new column takes. For a table that was not given one, it is that of its first string.
func (t *translation) tableCollation(r relation) string {
	if len(r.columns) > 0 && r.columns[0].TableCollation != "" {
		return r.columns[0].TableCollation
	}
	for _, c := range r.columns {
		if c.class == textClass {
			return c.Collation
		}
	}
	return t.databaseCollation(r.name.Schema)
}
