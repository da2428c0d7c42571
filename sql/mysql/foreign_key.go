package mysql

import (
	"cmp"
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// foreignKey names its tables and columns, since they need not exist. A suspended one is stored as JSON.
type foreignKey struct {
	Name                            string
	Child, Parent                   catalog.Name
	Columns, ParentColumns          []string
	OnDelete, OnUpdate              catalog.Action
	MatchFull, Deferrable, Deferred bool `json:",omitzero"`
}

var actions = map[sqlparser.ReferenceAction]catalog.Action{
	sqlparser.Restrict: catalog.Restrict, sqlparser.Cascade: catalog.Cascade,
	sqlparser.SetNull: catalog.SetNull, sqlparser.SetDefault: catalog.SetDefault,
}

var actionNames = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL",
	catalog.SetDefault: "SET DEFAULT",
}

// namedKey describes one of a child's stored keys.
func namedKey(child, parent *catalog.Table, key catalog.ForeignKey) foreignKey {
	names := func(table *catalog.Table, positions []int) []string {
		return each(positions, func(position int) string { return table.Columns[position].Name })
	}
	return foreignKey{
		key.Name, child.Name, parent.Name, names(child, key.Columns),
		names(parent, parent.Positions(key.ParentColumns)),
		key.OnDelete, key.OnUpdate, key.MatchFull, key.Deferrable, key.Deferred,
	}
}

func (t *translation) foreignKeySQL(key foreignKey) string {
	child, parent := must(t.find(key.Child)), must(t.find(key.Parent))
	option := func(set bool, words string) string {
		if set {
			return words
		}
		return ""
	}
	return "ALTER TABLE " + quoteRelation(child.name) + " ADD " + constraintName(key.Name) + "FOREIGN KEY " +
		child.columnList(key.Columns) +
		" REFERENCES " + quoteRelation(parent.name) + " " + parent.columnList(key.ParentColumns) +
		option(key.MatchFull, " MATCH FULL") +
		clause("ON DELETE", actionNames[key.OnDelete]) + clause("ON UPDATE", actionNames[key.OnUpdate]) +
		option(key.Deferrable, " DEFERRABLE") + option(key.Deferred, " INITIALLY DEFERRED")
}

// parentOf returns a key's parent, if that exists and has the unique key that it refers to.
func (t *translation) parentOf(key foreignKey) (parent relation, ok bool) {
	parent, err := t.find(key.Parent)
	if err != nil || parent.table == nil {
		return parent, false
	}
	positions := each(key.ParentColumns, func(name string) int {
		return slices.IndexFunc(parent.columns, func(c storedColumn) bool { return strings.EqualFold(c.Name, name) })
	})
	return parent, slices.ContainsFunc(parent.table.Indexes, func(index catalog.Index) bool {
		return index.IsKey(positions)
	})
}

// addUncheckedKey does not check the rows that are there, and nor does MySQL.
func (t *translation) addUncheckedKey(key foreignKey) {
	t.exec(t.foreignKeySQL(key) + " NOT VALID")
	count := t.countRespelled(key)
	if count == "0" {
		return
	}
	child := must(t.find(key.Child))
	first := child.columns[child.position(key.Columns[0])]
	first.Respelled = true
	t.exec(first.label(child.name, first.Name))
	t.host.Warn(sqlerr.New(sqlerr.Warning, "%s row(s) of table %q spell a key of table %q otherwise than it does",
		count, child.name.Name, key.Parent.Name).
		WithDetail(
			"Foreign keys compare bytes, "+
				"so rows of %q cannot be deleted or given other keys until those are spelled alike.", key.Parent.Name))
}

// countRespelled counts the rows that refer to their parent only by the collation, as 'us' does to 'US'.
func (t *translation) countRespelled(key foreignKey) string {
	child, parent := must(t.find(key.Child)), must(t.find(key.Parent))
	var equal, different []string
	for i, name := range key.Columns {
		from, to := child.columns[child.position(name)], parent.columns[parent.position(key.ParentColumns[i])]
		if from.hasCollatedKey() {
			equal = append(equal, infix(from.read("c.").key(), "=", from.with(to.read("p.").sql).key()))
			different = append(different, infix(from.read("c.").sql, "<>", to.read("p.").sql))
		} else {
			equal = append(equal, infix(from.read("c.").sql, "=", to.read("p.").sql))
		}
	}
	if len(different) == 0 {
		return "0"
	}
	count, _, err := t.host.Value(expand("SELECT count(*) FROM $1 AS c JOIN $2 AS p ON $3 WHERE $4",
		quoteRelation(child.name), quoteRelation(parent.name), strings.Join(equal, " AND "),
		strings.Join(different, " OR ")))
	check(err)
	return count
}

// checkActions refuses to delete a table's rows, or if assigned is set, to update those columns, where
// the foreign keys that refer to it would not do what they do in MySQL.
func (t *translation) checkActions(r relation, assigned func(position int) bool) {
	if r.table != nil {
		t.checkActionsOn(r.table, assigned, map[catalog.ID]bool{})
	}
}

func (t *translation) checkActionsOn(
	parent *catalog.Table, assigned func(position int) bool, seen map[catalog.ID]bool,
) {
	for _, child := range t.host.Children(parent.ID) {
		for _, key := range child.ForeignKeys {
			if key.Parent != parent.ID || seen[key.ID] ||
				assigned != nil && !slices.ContainsFunc(parent.Positions(key.ParentColumns), assigned) {
				continue
			}
			seen[key.ID] = true
			if t.describe(child.Columns[key.Columns[0]]).Respelled &&
				t.countRespelled(namedKey(child, parent, key)) != "0" {
				fail(sqlerr.Unsupported("removing keys of table %q while table %q spells some of them otherwise",
					parent.Name.Name, child.Name.Name).
					WithHint("Update %q so that it has the keys byte for byte.", child.Name.Name))
			}
			action := key.OnDelete
			if assigned != nil {
				action = key.OnUpdate
			}
			if cmp.Or(action, catalog.NoAction) == catalog.NoAction || action == catalog.Restrict {
				continue
			}
			refuseIf(!t.foreignKeyChecks,
				"removing keys that a foreign key with an action refers to, while FOREIGN_KEY_CHECKS is 0,")
			if assigned == nil && action == catalog.Cascade {
				t.checkActionsOn(child, nil, seen)
			} else {
				t.checkActionsOn(child, func(position int) bool { return slices.Contains(key.Columns, position) }, seen)
			}
		}
	}
}
