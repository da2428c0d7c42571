package mysql

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// MySQL's views and foreign keys find their tables by name, so they outlive a table that is dropped,
// and work again once another has its name. The catalog's refer to one table. So before that goes,
// each is suspended: a view's query is replaced by one that fails, and a foreign key by a check that
// fails, as they do in MySQL meanwhile. The replacement is a call of mysql_suspended, whose last
// argument has the definition as JSON. It is thus stored, and any later session can resume it.

func suspension(code sqlerr.Code, message string, definition any) string {
	return call("mysql_suspended", quote(string(code)), quote(message), quote(string(must(json.Marshal(definition)))))
}

// readSuspension reports whether a stored expression stands in for a definition, and reads that.
func readSuspension(e *catalog.Expr, isQuery bool, definition any) bool {
	if !mentions(e, "mysql_suspended") {
		return false
	}
	for _, call := range parse.PartsOf[*pg.FuncCall](must(resolved.Tree(e, isQuery))) {
		if parse.LastName(call.Funcname) == "mysql_suspended" && len(call.Args) == 3 {
			text := cmp.Or(call.Args[2].GetTypeCast().GetArg(), call.Args[2]) // pg_dump adds a cast
			return json.Unmarshal([]byte(parse.ConstantText(text.GetAConst())), definition) == nil
		}
	}
	return false
}

// suspendedView is a view's query, and the columns that it was translated for.
type suspendedView struct {
	Query string
	Reads []readRelation
}

type readRelation struct {
	Name    catalog.Name
	Columns []readColumn
}

// readColumn has what the translation of a query depends on as Meaning. Type may change without that.
type readColumn struct{ Name, Meaning, Type string }

func (c storedColumn) asReadColumn() readColumn {
	tr := c.traits
	tr.AutoIncrement, tr.OnUpdate, tr.Respelled, tr.Trimmed, tr.TableCollation = false, false, false, false, ""
	return readColumn{c.Name, fmt.Sprintf("%s %d %t %s", c.class, c.scale, c.zone != nil, must(json.Marshal(tr))),
		c.Type.String()}
}

func (t *translation) relationsIn(schema string) (list []relation) {
	for _, name := range t.relationNames() {
		if name.Schema == schema {
			list = append(list, must(t.find(name)))
		}
	}
	return list
}

func (t *translation) relationNames() map[catalog.ID]catalog.Name {
	names := map[catalog.ID]catalog.Name{}
	for _, table := range t.host.Tables() {
		names[table.ID] = table.Name
	}
	for _, view := range t.host.Views() {
		names[view.ID] = view.Name
	}
	return names
}

func idsOf(list []relation) map[catalog.ID]bool {
	ids := map[catalog.ID]bool{}
	for _, r := range list {
		ids[r.id()] = true
	}
	return ids
}

// suspendDependents comes before relations are dropped. Foreign keys prevent that unless their checks are off.
func (t *translation) suspendDependents(dropped []relation) {
	t.suspendReaders(dropped)
	going := idsOf(dropped)
	for _, parent := range dropped {
		for _, child := range t.host.Children(parent.id()) {
			for _, key := range child.ForeignKeys {
				if key.Parent != parent.id() || going[child.ID] {
					continue
				}
				if t.foreignKeyChecks || len(key.ClearedColumns) > 0 {
					failWith(sqlerr.DependentObjectsStillExist,
						"cannot drop table %q because foreign key %q of table %q refers to it",
						parent.name.Name, key.Name, child.Name.Name)
				}
				t.exec("ALTER TABLE " + quoteRelation(child.Name) + " DROP CONSTRAINT " + quoteName(key.Name))
				t.suspendKey(namedKey(child, parent.table, key))
			}
		}
	}
}

func (t *translation) suspendKey(key foreignKey) {
	child := must(t.find(key.Child))
	message := fmt.Sprintf("a foreign key of table %q refers to table %q, which is missing or has no such unique key",
		key.Child.Name, key.Parent.Name)
	t.exec("ALTER TABLE " + quoteRelation(child.name) + " ADD " + constraintName(key.Name) +
		"CHECK (CASE WHEN num_nulls" + child.columnList(key.Columns) + " = 0 THEN " +
		suspension(sqlerr.ForeignKeyViolation, message, key) + " END) NOT VALID")
}

// suspendReaders suspends the other views that read some relations.
func (t *translation) suspendReaders(read []relation) {
	going := idsOf(read)
	var names map[catalog.ID]catalog.Name
	for _, view := range t.host.Views() {
		if going[view.ID] || !slices.ContainsFunc(view.Query.Refs, func(ref catalog.Ref) bool {
			return going[ref.Object]
		}) {
			continue
		}
		if names == nil {
			names = t.relationNames()
		}
		suspended := suspendedView{Query: t.host.Deparser().Query(view.Query, view.Columns)}
		for _, ref := range view.Query.Refs {
			if name, ok := names[ref.Object]; ok && ref.Column == 0 {
				used := slices.DeleteFunc(must(t.find(name)).columns, func(c storedColumn) bool {
					return !slices.Contains(view.Query.Refs, catalog.Ref{Object: ref.Object, Column: c.ID})
				})
				suspended.Reads = append(suspended.Reads, readRelation{name, each(used, storedColumn.asReadColumn)})
			}
		}
		message := fmt.Sprintf("view %q reads a table or column that has been dropped, renamed or given another type",
			view.Name.Name)
		nulls := commaList(view.Columns, func(c catalog.Column) string { return cast("NULL", c.Type.String()) })
		t.replaceView(view, "SELECT "+nulls+" WHERE "+suspension(sqlerr.UndefinedTable, message, suspended))
	}
}

// replaceView gives a view another query, and keeps what describes its columns.
func (t *translation) replaceView(view *catalog.View, query string) {
	name := quoteRelation(view.Name)
	t.exec("CREATE OR REPLACE VIEW " + name + " (" +
		commaList(view.Columns, func(c catalog.Column) string { return quoteName(c.Name) }) + ") AS " + query)
	for _, c := range view.Columns {
		if c.MySQL != "" {
			t.exec("SECURITY LABEL FOR mysql ON COLUMN " + name + "." + quoteName(c.Name) + " IS " + quote(c.MySQL))
		}
		if c.Comment != "" {
			t.exec("COMMENT ON COLUMN " + name + "." + quoteName(c.Name) + " IS " + quote(c.Comment))
		}
	}
}

// resume restores what can be, if relations have been defined since it last ran. The rest stays suspended.
func (t *translation) resume() {
	if !t.postponed.resumption {
		return
	}
	var keys []func()
	for _, child := range t.host.Tables() {
		for _, standIn := range child.Checks {
			if key := (foreignKey{}); readSuspension(standIn.Expression, false, &key) {
				keys = append(keys, func() { t.resumeKey(child, standIn.Name, key) })
			}
		}
	}
	t.warn(commitEach(t, &keys, func(resume func()) { resume() }))
	t.resumeViews()
	t.postponed.resumption = !t.uniqueChecks
}

// resumeKey needs one owner for both tables, since anyone could write such a check, and so gain a reference.
func (t *translation) resumeKey(child *catalog.Table, standIn string, key foreignKey) {
	key.Child = child.Name
	if parent, ok := t.parentOf(key); ok && parent.table.Owner == child.Owner {
		t.exec("ALTER TABLE " + quoteRelation(child.Name) + " DROP CONSTRAINT " + quoteName(standIn))
		t.addUncheckedKey(key)
	}
}

func (t *translation) resumeViews() {
	for tried := map[catalog.ID]bool{}; ; {
		var ready []func()
		for _, view := range t.host.Views() {
			var suspended suspendedView
			if tried[view.ID] || !readSuspension(view.Query, true, &suspended) {
				continue
			}
			if meanings, _ := t.compareReads(suspended.Reads); meanings {
				tried[view.ID] = true
				ready = append(ready, func() {
					within(func() { t.resumeView(view, suspended) }, "view %q", view.Name.Name)
				})
			}
		}
		if len(ready) == 0 {
			return
		}
		t.warn(commitEach(t, &ready, func(resume func()) { resume() }))
	}
}

// compareReads reports whether all the columns exist with the same meanings, and whether with the same types too.
func (t *translation) compareReads(reads []readRelation) (meanings, types bool) {
	types = true
	for _, read := range reads {
		r, err := t.find(read.Name)
		if err != nil {
			return false, false
		}
		columns := each(r.columns, storedColumn.asReadColumn)
		for _, was := range read.Columns {
			if !slices.ContainsFunc(columns, func(is readColumn) bool {
				return is.Name == was.Name && is.Meaning == was.Meaning
			}) {
				return false, false
			}
			types = types && slices.Contains(columns, was)
		}
	}
	return true, types
}

func (t *translation) resumeView(view *catalog.View, suspended suspendedView) {
	// Anyone could write a suspension, and this role runs it.
	statements := must(parse.Script(suspended.Query))
	if len(statements) != 1 || statements[0].Tree.GetSelectStmt() == nil {
		failWith(sqlerr.InvalidObjectDefinition, "the suspended definition is not a query")
	}
	// Only a new view can have columns of other types, and it would lose another's ownership and grants.
	if _, types := t.compareReads(suspended.Reads); types || view.Owner != t.host.Role() || len(view.ACL) > 0 {
		t.replaceView(view, suspended.Query)
		return
	}
	t.suspendReaders([]relation{must(t.find(view.Name))})
	t.exec("DROP VIEW " + quoteRelation(view.Name))
	t.replaceView(view, suspended.Query)
	if view.Comment != "" {
		t.exec("COMMENT ON VIEW " + quoteRelation(view.Name) + " IS " + quote(view.Comment))
	}
}
