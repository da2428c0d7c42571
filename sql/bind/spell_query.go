package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

// query prints a query whose columns take the names, if any are given. With none, and without
// named, the columns' names do not matter.
func (p *printer) query(n *pg.SelectStmt, names []string, named bool) {
	indent, hiding := p.indent, p.hiding
	defer func() { p.indent, p.hiding = indent, hiding }()
	if len(n.ValuesLists) > 0 || len(n.WindowClause) > 0 || len(n.LockingClause) > 0 || n.GroupDistinct ||
		n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		p.failed = true
		return
	}
	p.with(n.WithClause)
	if n.Op == pg.SetOperation_SETOP_NONE {
		p.selection(n, names, named)
	} else {
		p.qualify = true
		p.setOperation(n, names, named)
	}
	if len(n.SortClause) > 0 {
		p.clause(1, "")
		p.sortList(" ORDER BY ", n.SortClause, func(key *pg.Node) { p.key(n, key, names) })
	}
	if n.LimitOffset != nil {
		p.clause(0, " OFFSET ")
		p.expr(n.LimitOffset)
	}
	if n.LimitCount != nil {
		p.clause(0, " LIMIT ")
		if n.LimitCount.GetAConst().GetIsnull() {
			p.write("ALL")
		} else {
			p.expr(n.LimitCount)
		}
	}
}

func (p *printer) subquery(node *pg.Node, named bool) {
	qualify := p.qualify
	p.qualify = true
	p.bracket(true, func() { p.query(node.GetSelectStmt(), nil, named) })
	p.qualify = qualify
}

func (p *printer) with(n *pg.WithClause) {
	if n == nil {
		return
	}
	qualify := p.qualify
	p.indent, p.qualify = p.indent+queryIndent, true
	p.write(" WITH ", optional(n.Recursive, "RECURSIVE "))
	for _, node := range n.Ctes {
		p.hiding = append(slices.Clip(p.hiding), node.GetCommonTableExpr().Ctename)
	}
	for i, node := range n.Ctes {
		cte := node.GetCommonTableExpr()
		if cte.SearchClause != nil || cte.CycleClause != nil || cte.Ctequery.GetSelectStmt() == nil {
			p.failed = true
			return
		}
		p.separate(i)
		p.write(format.Identifier(cte.Ctename), nameList(cte.Aliascolnames), " AS ", map[pg.CTEMaterialize]string{
			pg.CTEMaterialize_CTEMaterializeAlways: "MATERIALIZED ", pg.CTEMaterialize_CTEMaterializeNever: "NOT MATERIALIZED ",
		}[cte.Ctematerialized], "(")
		p.line(0, "")
		p.query(cte.Ctequery.GetSelectStmt(), nil, true)
		p.line(0, ")")
	}
	p.indent, p.qualify = p.indent-queryIndent, qualify
	p.line(0, "")
}

func nameList(names []*pg.Node) string {
	if len(names) == 0 {
		return ""
	}
	return "(" + format.Join(parse.Identifiers(names), ", ", format.Identifier) + ")"
}

func (p *printer) setOperation(n *pg.SelectStmt, names []string, named bool) {
	side := func(q *pg.SelectStmt, chains bool) {
		dressed := q.WithClause != nil || len(q.SortClause) > 0 || q.LimitCount != nil || q.LimitOffset != nil
		p.bracket(dressed || q.Op != pg.SetOperation_SETOP_NONE && !chains, func() { p.query(q, names, named) })
	}
	side(n.Larg, n.Larg.Op == n.Op && n.Larg.All == n.All)
	p.line(0, strings.TrimPrefix(n.Op.String(), "SETOP_")+optional(n.All, " ALL"))
	p.line(0, "")
	side(n.Rarg, false)
}

func (p *printer) selection(n *pg.SelectStmt, names []string, named bool) {
	p.indent += queryIndent
	p.qualify = p.qualify || len(n.FromClause) != 1 || n.FromClause[0].GetJoinExpr() != nil
	if p.write(" SELECT"); len(n.DistinctClause) > 0 {
		if p.write(" DISTINCT"); n.DistinctClause[0].Node != nil {
			p.write(" ON ")
			p.bracket(true, func() { p.keys(n, n.DistinctClause, names) })
		}
	}
	p.targets(n.TargetList, names, named)
	for i, item := range n.FromClause {
		if i == 0 {
			p.clause(2, " FROM ")
		} else {
			p.write(",")
			p.clause(itemIndent, "")
		}
		p.fromItem(item)
	}
	if n.WhereClause != nil {
		p.clause(1, " WHERE ")
		p.expr(n.WhereClause)
	}
	if len(n.GroupClause) > 0 {
		p.clause(1, " GROUP BY ")
		p.keys(n, n.GroupClause, names)
	}
	if n.HavingClause != nil {
		p.clause(0, " HAVING ")
		p.expr(n.HavingClause)
	}
}

func (p *printer) headingOf(target *pg.Node) string {
	return cmp.Or(target.GetResTarget().Name, p.bound.heading(target.GetResTarget().Val))
}

func (p *printer) targets(list []*pg.Node, names []string, named bool) {
	if names != nil && len(names) != len(list) {
		p.failed = true
		return
	}
	for i, target := range list {
		value, name := target.GetResTarget().Val, p.headingOf(target)
		if names != nil {
			name = names[i]
		}
		if i > 0 {
			p.write(",")
		}
		if i == 0 || value.GetCaseExpr() != nil { // which starts a line itself
			p.write(" ")
		} else {
			p.clause(itemIndent, "")
		}
		p.failed = p.failed || isStar(value)
		p.expr(value)
		if isUntyped(value) && !p.qualify { // beneath a set operation it may have another type
			p.write("::text")
		}
		if ref := value.GetColumnRef(); ref != nil && parse.LastName(ref.Fields) != name || ref == nil && (named || names != nil || name != "?column?") {
			p.write(" AS ", format.Identifier(name))
		}
	}
}

var groupingWords = map[pg.GroupingSetKind]string{
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", pg.GroupingSetKind_GROUPING_SET_CUBE: "CUBE", pg.GroupingSetKind_GROUPING_SET_SETS: "GROUPING SETS ",
}

func (p *printer) keys(n *pg.SelectStmt, keys []*pg.Node, names []string) {
	for i, key := range keys {
		p.separate(i)
		p.key(n, key, names)
	}
}

// key prints an item of ORDER BY, GROUP BY or DISTINCT ON. One that stands for an output column is spelled out.
func (p *printer) key(n *pg.SelectStmt, key *pg.Node, names []string) {
	first := parse.FirstSelect(n)
	position := int(key.GetAConst().GetIval().GetIval()) - 1
	if _, bound := p.types[key]; !bound && parse.PlainName(key) != "" {
		position = slices.IndexFunc(first.TargetList, func(target *pg.Node) bool { return p.headingOf(target) == parse.PlainName(key) })
	}
	if position >= 0 && position < len(first.TargetList) {
		if key = first.TargetList[position].GetResTarget().Val; first != n || key.GetAConst() != nil {
			p.write(strconv.Itoa(position + 1))
			return
		}
	}
	switch {
	case key.GetGroupingSet() != nil:
		p.write(groupingWords[key.GetGroupingSet().Kind])
		p.bracket(true, func() { p.keys(n, key.GetGroupingSet().Content, names) })
	case key.GetRowExpr().GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST:
		p.bracket(true, func() { p.keys(n, key.GetRowExpr().Args, names) })
	case key.GetColumnRef() != nil:
		name := parse.LastName(key.GetColumnRef().Fields)
		taken := false // by another output column
		for i, target := range first.TargetList {
			heading, ref := p.headingOf(target), target.GetResTarget().Val.GetColumnRef()
			if i < len(names) {
				heading = names[i]
			}
			taken = taken || heading == name && (ref == nil || parse.LastName(ref.Fields) != name)
		}
		p.failed = p.failed || taken && p.ranges[key] == ""
		p.columnRef(key, p.qualify || taken)
	default:
		p.bracket(p.Pretty || key.GetFuncCall() != nil, func() { p.expr(key) })
	}
}

func (p *printer) sortList(words string, items []*pg.Node, key func(*pg.Node)) {
	for i, item := range items {
		by := item.GetSortBy()
		if p.separate(i); i == 0 {
			p.write(words)
		}
		key(by.Node)
		direction, err := p.bound.Direction(by)
		p.failed = p.failed || err != nil
		p.write(format.Direction(direction))
	}
}

func (p *printer) fromItem(node *pg.Node) {
	switch n := node.GetNode().(type) {
	case *pg.Node_RangeVar:
		p.tableName(n.RangeVar)
		p.alias(n.RangeVar.Alias)
	case *pg.Node_RangeSubselect:
		p.write(optional(n.RangeSubselect.Lateral, "LATERAL "))
		p.subquery(n.RangeSubselect.Subquery, true)
		p.alias(n.RangeSubselect.Alias)
	case *pg.Node_JoinExpr:
		p.bracket(!p.Pretty || n.JoinExpr.Alias != nil, func() { p.join(n.JoinExpr) })
		p.alias(n.JoinExpr.Alias)
	case *pg.Node_RangeFunction:
		f := n.RangeFunction
		p.failed = p.failed || f.IsRowsfrom || len(f.Coldeflist) > 0
		p.write(optional(f.Lateral, "LATERAL "))
		p.expr(f.Functions[0].GetList().GetItems()[0])
		p.write(optional(f.Ordinality, " WITH ORDINALITY"))
		p.alias(f.Alias)
	default:
		p.failed = true
	}
}

func (p *printer) tableName(v *pg.RangeVar) {
	_, found, _ := p.seen.Search(&pg.RangeVar{Relname: v.Relname})
	if v.Schemaname != "" && (found.Schema != v.Schemaname || slices.Contains(p.hiding, v.Relname)) {
		p.write(format.Identifier(v.Schemaname), ".")
	}
	p.write(format.Identifier(v.Relname))
}

func (p *printer) alias(n *pg.Alias) {
	if n != nil {
		p.write(" ", format.Identifier(n.Aliasname), nameList(n.Colnames))
	}
}

func (p *printer) join(n *pg.JoinExpr) {
	p.failed = p.failed || n.IsNatural || n.JoinUsingAlias != nil
	words := " " + strings.TrimPrefix(n.Jointype.String(), "JOIN_") + " JOIN "
	if n.Jointype == pg.JoinType_JOIN_INNER {
		words = optional(n.Quals == nil && len(n.UsingClause) == 0, " CROSS") + " JOIN "
	}
	p.fromItem(n.Larg)
	p.clause(itemIndent, words)
	p.bracket(p.Pretty && n.Rarg.GetJoinExpr() != nil && n.Rarg.GetJoinExpr().Alias == nil, func() { p.fromItem(n.Rarg) })
	if len(n.UsingClause) > 0 {
		p.write(" USING ", nameList(n.UsingClause))
	} else if n.Quals != nil {
		p.write(" ON ")
		p.bracket(!p.Pretty, func() { p.expr(n.Quals) })
	}
}
