package system

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/deparse"
)

// The pg_get_*def functions, which spell objects as the statements that define them do.

func declareDefinitions(t *functionTable) {
	for _, pretty := range [][]column.Type{nil, takes(tBool)} {
		with := func(first ...column.Type) []column.Type { return slices.Concat(first, pretty) }
		t.scalar("pg_get_expr", with(column.NodeTree.Type(), tOID), tText, (*Catalog).getExpression)
		t.scalar("pg_get_viewdef", with(tOID), tText, about((*snapshot).relation, (*Catalog).viewDefinition))
		t.scalar("pg_get_viewdef", with(tText), tText, (*Catalog).namedViewDefinition)
		t.scalar("pg_get_constraintdef", with(tOID), tText,
			about((*snapshot).constraint, (*Catalog).constraintDefinition))
		t.scalar("pg_get_ruledef", with(tOID), tText, about((*snapshot).relation, (*Catalog).ruleDefinition))
		t.constant("pg_get_triggerdef", with(tOID), tText, column.Null)
	}
	t.scalar("pg_get_viewdef", takes(tOID, tInt4), tText,
		about((*snapshot).relation, func(c *Catalog, r *relation, args []column.Value) column.Value {
			return c.viewDefinition(r, []column.Value{args[0], yes})
		}))
	t.scalar("pg_get_indexdef", takes(tOID), tText, about((*snapshot).relation, (*Catalog).indexDefinition))
	t.scalar("pg_get_indexdef", takes(tOID, tInt4, tBool), tText,
		about((*snapshot).relation, (*Catalog).indexDefinition))
	t.scalar("pg_get_serial_sequence", takes(tText, tText), tText, (*Catalog).serialSequence)
	for name := range strings.FieldsSeq(
		"partkeydef partition_constraintdef statisticsobjdef statisticsobjdef_columns") {
		t.constant("pg_get_"+name, takes(tOID), tText, column.Null)
	}
	t.constant("pg_get_statisticsobjdef_expressions", takes(tOID), column.ArrayOf(tText), column.Null)
	t.constant("pg_get_replica_identity_index", takes(tRegClass), tRegClass, column.Null)
}

func (c *Catalog) deparser(pretty bool) deparse.Deparser {
	return deparse.Deparser{Context: c.Scope, Pretty: pretty}
}

// getExpression reads what nodeTree wrote.
func (c *Catalog) getExpression(args []column.Value) (column.Value, error) {
	var trees storedTrees
	if json.Unmarshal([]byte(args[0].Bytes), &trees) != nil || slices.Contains(trees.Exprs, nil) {
		return column.Null, sqlerr.InvalidValue("input is not an expression")
	}
	id := trees.Type
	to, builtin := column.TypeOf(id)
	if !builtin {
		if t := c.snapshot().dataType(catalog.ID(id)); t != nil {
			to = t.form
		}
	}
	var table *catalog.Table
	if r := c.snapshot().relation(idOf(args[1])); r != nil {
		table = r.table
	}
	return text(format.Join(trees.Exprs, ", ", func(e *catalog.Expr) string {
		return c.deparser(flagAt(args, 2)).Expression(e, table, to)
	})), nil
}

func (c *Catalog) viewDefinition(r *relation, args []column.Value) column.Value {
	query := r.query()
	if query == nil {
		return column.Null
	}
	return text(c.deparser(flagAt(args, 1)).Query(query, r.columns) + ";")
}

func (c *Catalog) namedViewDefinition(args []column.Value) (column.Value, error) {
	id, err := c.relationID(args[0].Bytes)
	if err != nil {
		return column.Null, err
	}
	return c.viewDefinition(c.snapshot().relation(id), args), nil
}

func (c *Catalog) ruleDefinition(r *relation, args []column.Value) column.Value {
	query := c.viewDefinition(r, args)
	name := spell(r.name, flagAt(args, 1) && c.isRelationVisible(r))
	return onlyIf(!query.Null, text(`CREATE RULE "_RETURN" AS`+"\n    ON SELECT TO "+name+" DO INSTEAD "+query.Bytes))
}

// serialSequence names the sequence that a column owns. Tools ask it of every kind of relation.
func (c *Catalog) serialSequence(args []column.Value) (column.Value, error) {
	id, err := c.relationID(args[0].Bytes)
	if err != nil {
		return column.Null, err
	}
	r, name := c.snapshot().relation(id), args[1].Bytes
	position := slices.IndexFunc(r.attributes(), func(a catalog.Column) bool { return a.Name == name })
	if position < 0 {
		return column.Null, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`,
			name, r.name.Name)
	}
	if q := c.Scope.Sequences.Owned(id, position); q != nil {
		return text(spell(q.Name, false)), nil
	}
	return column.Null, nil
}

func columnList(t *catalog.Table, positions []int) string {
	return "(" + format.Join(positions, ", ", func(position int) string {
		return format.Identifier(t.Columns[position].Name)
	}) + ")"
}

// indexDefinition gives the whole statement, or with a number only that column.
func (c *Catalog) indexDefinition(r *relation, args []column.Value) column.Value {
	if r.index == nil {
		return column.Null
	}
	x, pretty := r.index, flagAt(args, 2)
	key := func(k catalog.IndexKey) string { return c.deparser(pretty).IndexKey(k, r.table) }
	if len(args) > 1 && args[1].Word != 0 {
		switch i := int(args[1].Word - 1); {
		case i < 0 || i >= r.columnCount():
			return text("")
		case i < len(x.Keys):
			return text(key(x.Keys[i]))
		default:
			return text(key(catalog.IndexKey{Column: x.Include[i-len(x.Keys)]}))
		}
	}
	keys := format.Join(x.Keys, ", ", func(k catalog.IndexKey) string { return key(k) + format.Direction(k.Direction) })
	table := spell(r.table.Name, pretty && c.isRelationVisible(c.snapshot().relation(r.table.ID)))
	definition := "CREATE " + either(x.Unique, "UNIQUE ",
		"") + "INDEX " + format.Identifier(x.Name) + " ON " + table + " USING " + methodOf(x) + " (" + keys + ")" +
		included(r.table, x) + either(x.NullsNotDistinct, " NULLS NOT DISTINCT", "")
	if x.Where != nil {
		definition += " WHERE " + c.deparser(pretty).Expression(x.Where, r.table, tBool)
	}
	return text(definition)
}

func included(t *catalog.Table, x *catalog.Index) string {
	return either(len(x.Include) > 0, " INCLUDE "+columnList(t, x.Include), "")
}

func (c *Catalog) constraintDefinition(k *constraint, args []column.Value) column.Value {
	var definition string
	switch columns := columnList(k.table, k.columns); k.kind {
	case primaryConstraint:
		definition = "PRIMARY KEY " + columns + included(k.table, k.index)
	case uniqueConstraint:
		definition = "UNIQUE " + either(k.index.NullsNotDistinct, "NULLS NOT DISTINCT ",
			"") + columns + included(k.table, k.index)
	case checkConstraint:
		definition = "CHECK (" + c.deparser(flagAt(args, 1)).Expression(k.check.Expression, k.table, tBool) + ")"
	case foreignConstraint:
		definition = "FOREIGN KEY " + columns + c.references(k.table, k.key)
	default:
		definition = "NOT NULL " + format.Identifier(k.table.Columns[k.columns[0]].Name)
	}
	return text(definition + either(k.NotValid, " NOT VALID", ""))
}

var actionNames = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL",
	catalog.SetDefault: "SET DEFAULT",
}

func (c *Catalog) references(t *catalog.Table, k *catalog.ForeignKey) string {
	parent := c.snapshot().relation(k.Parent).table
	clause := " REFERENCES " + c.relationName(k.Parent) + columnList(parent,
		parent.Positions(k.ParentColumns)) + either(k.MatchFull, " MATCH FULL", "")
	if action := actionNames[k.OnUpdate]; action != "" {
		clause += " ON UPDATE " + action
	}
	if action := actionNames[k.OnDelete]; action != "" {
		clause += " ON DELETE " + action + either(len(k.ClearedColumns) > 0, " "+columnList(t, k.ClearedColumns), "")
	}
	return clause + either(k.Deferrable, " DEFERRABLE", "") + either(k.Deferred, " INITIALLY DEFERRED", "")
}
