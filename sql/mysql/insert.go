package mysql

import (
	"slices"
	"strconv"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// insertion is an INSERT or REPLACE that is being translated.
type insertion struct {
	*scope
	relation relation
	// columns are those that take values.
	columns []storedColumn
	// drawn and given say whether some rows leave the AUTO_INCREMENT column to its counter, and whether some do not.
	drawn, given bool
	// greatest is the greatest that was given, unless some were computed.
	greatest int64
	computed bool
}

func (t *translation) insertion(n *sqlparser.Insert) *insertion {
	refuseIf(len(n.Partitions) > 0, "writing a table's PARTITION")
	in := &insertion{scope: t.rootScope(), relation: t.relation(must(n.Table.TableName()))}
	refuseIf(in.relation.table == nil, "changing the rows of a view")
	if t.uniqueChecks || bool(n.Ignore) || n.Action == sqlparser.ReplaceAct || len(n.OnDup) > 0 {
		in.relation.checkKeysCompare(func(int) bool { return true })
	}
	in.storing, in.columns = !bool(n.Ignore), in.relation.columns
	if len(n.Columns) > 0 {
		in.columns = each(n.Columns, in.relation.column)
	}
	return in
}

func (in *insertion) target() string { return quoteRelation(in.relation.name) + in.columnList() }

func (in *insertion) columnList() string {
	return " (" + commaList(in.columns, func(c storedColumn) string { return quoteName(c.Name) }) + ")"
}

func (t *translation) insert(n *sqlparser.Insert) (tag string) {
	if bool(n.Ignore) || n.Action == sqlparser.ReplaceAct || len(n.OnDup) > 0 {
		t.report(t.addPostponedKeys())
	}
	in := t.insertion(n)
	var rows string
	switch source := n.Rows.(type) {
	case sqlparser.Values:
		in.oneRow = true
		rows = "VALUES " + commaList(source, in.row)
	case sqlparser.TableStatement:
		rows = in.selected(in.query(source))
	default:
		refuseNode(n)
	}
	if n.Action == sqlparser.ReplaceAct && t.foreignKeyChecks && len(t.host.Children(in.relation.table.ID)) > 0 {
		tag = in.replaceReferenced(rows, n.Rows)
	} else {
		tag = t.exec("INSERT INTO " + in.target() + " " + rows + in.onConflict(n))
	}
	in.advanceCounter()
	return tag
}

func (in *insertion) checkWidth(values int) {
	if values != len(in.columns) {
		failWith(sqlerr.SyntaxError, "INSERT has %d values for %d columns", values, len(in.columns))
	}
}

func (in *insertion) row(values sqlparser.ValTuple) string {
	if len(values) == 0 {
		values = slices.Repeat(sqlparser.ValTuple{&sqlparser.Default{}}, len(in.columns))
	}
	in.checkWidth(len(values))
	row := make([]string, len(values))
	for i, e := range values {
		c := &in.columns[i]
		if l, ok := e.(*sqlparser.Literal); ok && l.Type == sqlparser.StrVal &&
			(c.class == binaryClass || c.Bits != 0) {
			e = &sqlparser.IntroducerExpr{CharacterSet: "_binary", Expr: l} // MariaDB dumps bytes as a plain string
		}
		// MariaDB's dumps have the values of generated columns, which are computed again.
		if d, ok := e.(*sqlparser.Default); ok && d.ColName == "" || c.Generated != nil {
			row[i], in.drawn = "DEFAULT", in.drawn || c.AutoIncrement
		} else if v := in.expr(e); c.AutoIncrement && v.literal != nil && in.drawsNumber(c, *v.literal) {
			row[i], in.drawn = "DEFAULT", true
		} else {
			row[i] = in.storedIn(c, v)
		}
	}
	refuseIf(in.drawn && in.given, "an INSERT that gives some AUTO_INCREMENT values and draws others")
	return rowOf(row)
}

func (in *insertion) selected(q query) string {
	in.checkWidth(len(q.fields))
	list := make([]string, len(q.fields))
	for i, v := range q.values() {
		if c := &in.columns[i]; c.AutoIncrement && v.literal != nil && in.drawsNumber(c, *v.literal) {
			list[i], in.drawn = in.defaultOf(c.Column), true
		} else {
			list[i] = in.storedIn(c, v)
		}
	}
	return "(" + q.selecting(list) + ")"
}

func (in *insertion) storedIn(c *storedColumn, v value) string {
	sql := c.stored(v)
	if !c.AutoIncrement || v.literal != nil {
		return sql
	}
	in.given, in.computed = true, true
	if in.zeroIsValue {
		return sql
	}
	return requiring(infix(sql, "<>", "0"), sqlerr.FeatureNotSupported,
		"a computed 0 for an AUTO_INCREMENT column is not supported", sql)
}

// drawsNumber reports whether a literal for the AUTO_INCREMENT column asks for its next
// number, and else notes the value.
func (in *insertion) drawsNumber(c *storedColumn, l literal) bool {
	if l.kind == nullLiteral {
		return true
	}
	number, err := strconv.ParseInt(c.storedText(l), 10, 64)
	if err == nil && number == 0 && !in.zeroIsValue {
		return true
	}
	in.given, in.greatest = true, max(in.greatest, number)
	return false
}

// advanceCounter moves the AUTO_INCREMENT counter past the values that were given.
func (in *insertion) advanceCounter() {
	if in.computed {
		in.advanceCounterPast(in.relation, "")
	} else if in.given {
		in.advanceCounterPast(in.relation, strconv.FormatInt(in.greatest, 10))
	}
}

// advanceCounterPast takes the greatest stored value if it is given none. It never goes back.
func (t *translation) advanceCounterPast(r relation, greatest string) {
	for _, c := range r.columns {
		if !c.AutoIncrement || len(c.Default.References()) != 1 {
			continue
		}
		if greatest == "" {
			greatest = "(SELECT CAST(max(" + quoteName(c.Name) + ") AS bigint) FROM " + quoteRelation(r.name) + ")"
		}
		counter := quoteRelation(t.host.Sequence(c.Default.Refs[0].Object))
		t.exec(expand("SELECT setval($1, $3) FROM $2 WHERE last_value <= $3", quote(counter), counter, greatest))
	}
}
