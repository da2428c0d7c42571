package mysql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column"
)

// changed returns the one table of an UPDATE or DELETE, with its alias, and the scope of its rows.
func (t *translation) changed(
	tables []sqlparser.TableExpr, with *sqlparser.With,
) (r relation, withClause, sql string, s *scope) {
	table, ok := tables[0].(*sqlparser.AliasedTableExpr)
	refuseIf(!ok || len(tables) > 1 || len(table.Partitions) > 0,
		"UPDATE or DELETE with several tables, or of a PARTITION,")
	name, ok := table.Expr.(sqlparser.TableName)
	refuseIf(!ok, "changing the rows of a query")
	r = t.relation(name)
	written := cmp.Or(table.As.String(), r.name.Name)
	alias := t.alias(written)
	s = t.rowScope(r, written, alias+".")
	s.storing = true
	return r, s.with(with), quoteRelation(r.name) + " AS " + alias, s
}

func (s *scope) where(n *sqlparser.Where) string {
	if n == nil {
		return ""
	}
	return " WHERE " + s.expr(n.Expr).condition()
}

func (t *translation) update(n *sqlparser.Update) string {
	refuseIf(bool(n.Ignore) || n.Limit != nil || len(n.OrderBy) > 0, "UPDATE with IGNORE, ORDER BY or LIMIT")
	r, with, table, s := t.changed(n.TableExprs, n.With)
	where := s.where(n.Where)
	return with + "UPDATE " + table + " SET " + s.assignments(r, n.Exprs) + where
}

func (t *translation) delete(n *sqlparser.Delete) string {
	refuseIf(bool(n.Ignore) || n.Limit != nil || len(n.OrderBy) > 0 || len(n.Partitions) > 0,
		"DELETE with IGNORE, PARTITION, ORDER BY or LIMIT")
	r, with, table, s := t.changed(n.TableExprs, n.With)
	t.checkActions(r, nil)
	return with + "DELETE FROM " + table + s.where(n.Where)
}

// assignments translates SET. Each assignment sees those before it, so it changes the fields of s.
func (s *scope) assignments(r relation, list sqlparser.UpdateExprs) string {
	old, assigned := slices.Clone(s.fields), make([]string, len(r.columns))
	var changes []string
	for _, e := range list {
		s.column(e.Name)
		position := r.position(e.Name.Name.String())
		c := &r.columns[position]
		refuseIf(c.AutoIncrement && !sqlparser.Equals.Expr(e.Name, e.Expr), "updating an AUTO_INCREMENT column")
		f := &s.fields[position]
		if d, ok := e.Expr.(*sqlparser.Default); ok && d.ColName == "" {
			assigned[position] = s.once(e, s.defaultOf(c.Column))
		} else if v := s.expr(e.Expr); v.instant != "" && v.instant == f.instant {
			assigned[position] = v.instant
		} else {
			assigned[position] = c.stored(v)
		}
		f.value = f.carriedBy(c.asRead(assigned[position]))
		changes = append(changes, infix(f.carried(), "IS DISTINCT FROM", old[position].carried()))
	}
	isAssigned := func(position int) bool { return assigned[position] != "" }
	r.checkKeysCompare(isAssigned)
	s.checkActions(r, isAssigned)
	var sets []string
	for i, c := range r.columns {
		if c.OnUpdate && assigned[i] == "" {
			moment := now(localNow, []value{numberOf(strconv.Itoa(c.scale))}).sql
			if c.Type.Kind == column.TimestampTZ {
				moment = currentInstant(c.scale)
			}
			assigned[i] = expand("CASE WHEN $1 THEN $2 ELSE $3 END", strings.Join(changes, " OR "), moment,
				old[i].carried())
		}
		if assigned[i] != "" {
			sets = append(sets, quoteName(c.Name)+" = "+assigned[i])
		}
	}
	return strings.Join(sets, ", ")
}

// asRead returns what the column carries once it has been assigned to.
func (c *storedColumn) asRead(assigned string) string {
	if c.class == textClass {
		return cast(assigned, "text")
	}
	if c.class == foreignClass {
		return assigned
	}
	if c.Type.Kind == column.TimestampTZ {
		return cast(assigned, c.Type.String())
	}
	return cast(cast(assigned, c.Type.String()), c.typeName())
}
