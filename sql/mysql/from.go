package mysql

import (
	"cmp"
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// from translates a list of tables. Those before each are known to it if it is LATERAL.
func (s *scope) from(list []sqlparser.TableExpr, before names) (items []string, all names) {
	for _, n := range list {
		sql, added := s.fromItem(n, before.and(all))
		items, all = append(items, sql), all.and(added)
		s.spend(len(all.fields))
	}
	return slices.DeleteFunc(items, func(sql string) bool { return sql == "" }), all
}

func (s *scope) fromItem(e sqlparser.TableExpr, before names) (string, names) {
	defer s.enter()()
	switch n := e.(type) {
	case *sqlparser.AliasedTableExpr:
		return s.table(n, before)
	case *sqlparser.JoinTableExpr:
		return s.join(n, before)
	case *sqlparser.ParenTableExpr:
		items, all := s.from(n.Exprs, before)
		if len(items) == 1 {
			return items[0], all
		}
		return "(" + strings.Join(items, " CROSS JOIN ") + ")", all
	}
	refuseNode(e)
	return "", names{}
}

// table returns no SQL for DUAL. Hints about indexes cannot change a result.
func (s *scope) table(n *sqlparser.AliasedTableExpr, before names) (string, names) {
	refuseIf(len(n.Partitions) > 0, "reading a table's PARTITION")
	var sql string
	var from source
	switch table := n.Expr.(type) {
	case *sqlparser.DerivedTable:
		outer := s.seeing(names{})
		if table.Lateral {
			outer, sql = s.seeing(before), "LATERAL "
		}
		q := outer.query(table.Select).asTable(n.Columns)
		sql, from.fields = sql+"("+q.sql()+")", q.outputs()
	case sqlparser.TableName:
		from.name = table.Name.String()
		if found := s.findCTE(table); found != nil {
			sql, from.fields = found.name, found.fields
		} else if from.name == "dual" && table.Qualifier.IsEmpty() {
			return "", names{}
		} else {
			stored := s.relation(table)
			if stored.view != nil {
				s.volatiles++
			}
			sql, from.schema = quoteRelation(stored.name), stored.name.Schema
			from.name = cmp.Or(n.As.String(), from.name)
			alias := s.alias(from.name)
			from.fields = stored.fields(alias + ".")
			return sql + " AS " + alias, names{[]source{from}, from.fields}
		}
	}
	from.name = cmp.Or(n.As.String(), from.name)
	alias := s.alias(from.name)
	from.fields = fieldsUnder(alias, from.fields)
	return sql + " AS " + alias, names{[]source{from}, from.fields}
}

func (s *scope) join(n *sqlparser.JoinTableExpr, before names) (string, names) {
	leftSQL, left := s.fromItem(n.LeftExpr, before)
	rightSQL, right := s.fromItem(n.RightExpr, before.and(left))
	all, kind := left.and(right), "JOIN"
	switch n.Join {
	case sqlparser.LeftJoinType, sqlparser.NaturalLeftJoinType:
		kind = "LEFT JOIN"
	case sqlparser.RightJoinType, sqlparser.NaturalRightJoinType:
		kind, left, right = "RIGHT JOIN", right, left
	}
	condition := "true"
	if n.Condition != nil && n.Condition.On != nil {
		condition = s.seeing(all).expr(n.Condition.On).condition()
	} else if shared := sharedNames(n, left, right); len(shared) > 0 {
		condition, all.fields = using(shared, left.fields, right.fields)
	}
	return "(" + leftSQL + " " + kind + " " + rightSQL + " ON " + condition + ")", all
}

func sharedNames(n *sqlparser.JoinTableExpr, left, right names) (shared []string) {
	if n.Condition != nil && len(n.Condition.Using) > 0 {
		return each(n.Condition.Using, sqlparser.IdentifierCI.String)
	}
	if n.Join == sqlparser.NaturalJoinType || n.Join == sqlparser.NaturalLeftJoinType ||
		n.Join == sqlparser.NaturalRightJoinType {
		for _, f := range left.fields {
			if _, ok := findField(right.fields, f.name); ok {
				shared = append(shared, f.name)
			}
		}
	}
	return shared
}

// using returns the condition of a join on shared columns, and its fields, which start with
// those of the preserved side.
func using(shared []string, preserved, other []field) (condition string, fields []field) {
	conditions := each(shared, func(name string) string {
		a, inFirst := findField(preserved, name)
		b, inSecond := findField(other, name)
		if !inFirst || !inSecond {
			failWith(sqlerr.UndefinedColumn, "column %q specified in USING clause does not exist in both tables", name)
		}
		return compare(a.value, "=", b.value)
	})
	isShared := func(f field) bool {
		return slices.ContainsFunc(shared, func(name string) bool { return strings.EqualFold(name, f.name) })
	}
	fields = slices.DeleteFunc(slices.Clone(preserved), func(f field) bool { return !isShared(f) })
	return strings.Join(conditions, " AND "), append(fields,
		slices.DeleteFunc(slices.Concat(preserved, other), isShared)...)
}
