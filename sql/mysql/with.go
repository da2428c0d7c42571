package mysql

import (
	"slices"

	"vitess.io/vitess/go/vt/sqlparser"
)

// cte is a query of WITH.
type cte struct {
	name   string
	fields []field
	read   bool
}

func (s *scope) findCTE(table sqlparser.TableName) *cte {
	for ; s != nil && table.Qualifier.IsEmpty(); s = s.parent {
		if found := s.ctes[table.Name.String()]; found != nil {
			found.read = true
			return found
		}
	}
	return nil
}

// with makes the queries of WITH known in s, and returns the clause.
func (s *scope) with(n *sqlparser.With) string {
	if n == nil {
		return ""
	}
	s.ctes = map[string]*cte{}
	definitions := commaList(n.CTEs, func(written *sqlparser.CommonTableExpr) string {
		defined := &cte{name: s.alias(written.ID.String())}
		sql, recursive := "", false
		if union, ok := written.Subquery.(*sqlparser.Union); ok && n.Recursive {
			sql, recursive = s.recursion(written, union, defined)
		}
		if !recursive {
			q := s.query(written.Subquery).asTable(written.Columns)
			sql, defined.fields = q.sql(), q.outputs()
		}
		s.ctes[written.ID.String()] = defined
		return defined.name + " AS (" + sql + ")"
	})
	if n.Recursive {
		return "WITH RECURSIVE " + definitions + " "
	}
	return "WITH " + definitions + " "
}

// recursion translates a UNION whose last query reads it, and takes its types from those before.
func (s *scope) recursion(
	written *sqlparser.CommonTableExpr, n *sqlparser.Union, defined *cte,
) (sql string, recursive bool) {
	if n.With != nil {
		return "", false
	}
	start := s.query(n.Left)
	start.materialized = true
	start = start.asTable(written.Columns)
	defined.fields = each(start.outputs(), func(f field) field { return field{f.name, f.computed(f.carried())} })
	s.ctes[written.ID.String()] = defined
	step := s.query(n.Right)
	if !defined.read {
		return "", false
	}
	refuseIf(n.Limit != nil || len(n.OrderBy) > 0, "ORDER BY or LIMIT in a recursive query")
	operator := " UNION ALL "
	if n.Distinct {
		refuseIf(slices.ContainsFunc(defined.fields, func(f field) bool { return f.class == textClass }),
			"a recursive UNION of strings without ALL")
		operator = " UNION "
	}
	return start.convertedTo(defined.fields) + operator + step.convertedTo(defined.fields), true
}
