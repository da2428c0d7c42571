package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func (s *scope) windowFunction(e sqlparser.WindowFunc) value {
	if e.GetOverClause() == nil {
		return refuseNode(e)
	}
	over := func(args ...string) string {
		return "(" + call(strings.ToLower(e.WindowFuncName()), args...) + s.over(e.GetOverClause()) + ")"
	}
	count := func(n sqlparser.Expr) string { return cast(s.expr(n).whole().sql, "integer") }
	switch n := e.(type) {
	case *sqlparser.ArgumentLessWindowExpr:
		if n.Type == sqlparser.CumeDistExprType || n.Type == sqlparser.PercentRankExprType {
			return double(over())
		}
		return rank(over())
	case *sqlparser.NtileExpr:
		return rank(over(count(n.N)))
	case *sqlparser.FirstOrLastValueExpr:
		v := s.windowArgument(n.Expr, n.NullTreatmentClause)
		return v.computed(over(v.sql))
	case *sqlparser.NTHValueExpr:
		refuseIf(n.FromFirstLastClause != nil && n.FromFirstLastClause.Type == sqlparser.FromLastType, "FROM LAST")
		v := s.windowArgument(n.Expr, n.NullTreatmentClause)
		return v.computed(over(v.sql, count(n.N)))
	case *sqlparser.LagLeadExpr:
		args, common := unify(append([]value{s.windowArgument(n.Expr, n.NullTreatmentClause)},
			s.present(n.Default)...)...)
		if n.N != nil {
			args = slices.Insert(args, 1, count(n.N))
		}
		return common.with(over(args...))
	}
	return refuseNode(e)
}

func rank(sql string) value {
	return value{sql: sql, class: integerClass, traits: traits{Unsigned: true}}
}

func (s *scope) windowArgument(e sqlparser.Expr, nulls *sqlparser.NullTreatmentClause) value {
	refuseIf(nulls != nil && nulls.Type == sqlparser.IgnoreNullsType, "IGNORE NULLS")
	return s.expr(e).settled()
}

// over writes a window out in full.
func (s *scope) over(n *sqlparser.OverClause) string {
	w := sqlparser.WindowSpecification{Name: n.WindowName}
	if n.WindowSpec != nil {
		w = *n.WindowSpec
	}
	for steps := 0; w.Name.NotEmpty(); steps++ {
		base := s.windows[w.Name.Lowered()]
		if base == nil || steps > len(s.windows) {
			failWith(sqlerr.UndefinedObject, "window %q does not exist", w.Name.String())
		}
		w.Name, w.PartitionClause = base.Name, slices.Concat(base.PartitionClause, w.PartitionClause)
		w.OrderClause = slices.Concat(base.OrderClause, w.OrderClause)
		if w.FrameClause == nil {
			w.FrameClause = base.FrameClause
		}
	}
	order := each(w.OrderClause, func(o *sqlparser.Order) string { return sortKey(s.expr(o.Expr), o.Direction) })
	return " OVER (" + clause("PARTITION BY", each(s.exprs(w.PartitionClause...), value.groupKey)...) +
		clause("ORDER BY", order...) + s.frame(w.FrameClause) + ")"
}

func (s *scope) frame(n *sqlparser.FrameClause) string {
	switch {
	case n == nil:
		return ""
	case n.End == nil:
		return " " + n.Unit.ToString() + " " + s.framePoint(n.Start)
	}
	return " " + n.Unit.ToString() + " BETWEEN " + s.framePoint(n.Start) + " AND " + s.framePoint(n.End)
}

func (s *scope) framePoint(n *sqlparser.FramePoint) string {
	offset := ""
	if n.Unit != sqlparser.IntervalNone {
		offset, _ = interval(s.expr(n.Expr), n.Unit)
	} else if n.Expr != nil {
		offset = s.expr(n.Expr).number().sql
	}
	return offset + " " + n.Type.ToString()
}
