package deparse

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

// query prints a query whose columns take the names, if any are given. With none, and without
// named, the columns' names do not matter.
func (p *printer) query(n *pg.SelectStmt, names []string, named bool) {
	indent, inQuery := p.indent, p.inQuery
	defer func() { p.indent, p.inQuery = indent, inQuery }()
	p.inQuery = inQuery || len(n.FromClause) > 0
	p.with(n.WithClause)
	if len(n.ValuesLists) > 0 {
		p.indent += queryIndent
		p.write(" VALUES ")
		for i, row := range n.ValuesLists {
			p.separate(i)
			p.items("(", row.GetList().GetItems(), ",")
		}
	} else if n.Op == pg.SetOperation_SETOP_NONE {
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
	if n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		p.clause(0, " FETCH FIRST ")
		p.bracket(true, func() { p.expr(n.LimitCount) })
		p.write(" ROWS WITH TIES")
	} else if n.LimitCount != nil {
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
	for i, node := range n.Ctes {
		cte := node.GetCommonTableExpr()
		p.separate(i)
		p.write(format.Identifier(cte.Ctename), nameList(parse.Identifiers(cte.Aliascolnames)), " AS ",
			map[pg.CTEMaterialize]string{
				pg.CTEMaterialize_CTEMaterializeAlways: "MATERIALIZED ",
				pg.CTEMaterialize_CTEMaterializeNever:  "NOT MATERIALIZED ",
			}[cte.Ctematerialized], "(")
		p.line(0, "")
		p.query(cte.Ctequery.GetSelectStmt(), nil, true)
		p.line(0, ")")
	}
	p.indent, p.qualify = p.indent-queryIndent, qualify
	p.line(0, "")
}

func (p *printer) setOperation(n *pg.SelectStmt, names []string, named bool) {
	side := func(q *pg.SelectStmt, chains, named bool) {
		dressed := q.WithClause != nil || len(q.SortClause) > 0 || q.LimitCount != nil || q.LimitOffset != nil
		p.bracket(dressed || q.Op != pg.SetOperation_SETOP_NONE && !chains, func() { p.query(q, names, named) })
	}
	side(n.Larg, n.Larg.Op == n.Op && n.Larg.All == n.All, named)
	p.line(0, strings.TrimPrefix(n.Op.String(), "SETOP_")+optional(n.All, " ALL"))
	p.line(0, "")
	side(n.Rarg, false, false)
}

func (p *printer) selection(n *pg.SelectStmt, names []string, named bool) {
	p.indent += queryIndent
	p.qualify = p.qualify || len(n.FromClause) != 1 || n.FromClause[0].GetJoinExpr() != nil
	p.write(" SELECT")
	if len(n.DistinctClause) > 0 {
		p.write(" DISTINCT")
		if n.DistinctClause[0].Node != nil {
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
		p.clause(1, " GROUP BY "+optional(n.GroupDistinct, "DISTINCT "))
		p.keys(n, n.GroupClause, names)
	}
	if n.HavingClause != nil {
		p.clause(0, " HAVING ")
		p.expr(n.HavingClause)
	}
	for i, w := range n.WindowClause {
		p.separate(i)
		if i == 0 {
			p.clause(1, " WINDOW ")
		}
		p.write(format.Identifier(w.GetWindowDef().Name), " AS ")
		p.window(w.GetWindowDef())
	}
}

// isStar reports whether an item of a select list stands for several columns.
func isStar(target *pg.Node) bool { return parse.IsStar(target.GetResTarget().Val) }

func (p *printer) targets(list []*pg.Node, names []string, named bool) {
	if slices.ContainsFunc(list, isStar) {
		names = nil
	}
	for i, target := range list {
		value, name := target.GetResTarget().Val, target.GetResTarget().Name
		if names != nil {
			name = names[i]
		}
		p.write(optional(i > 0, ","))
		if i == 0 || value.GetCaseExpr() != nil { // which starts a line itself
			p.write(" ")
		} else {
			p.clause(itemIndent, "")
		}
		p.item(value)
		if isUntyped(value) && !p.qualify { // beneath a set operation it may have another type
			p.write("::text")
		}
		own := optional(!named && names == nil, "?column?")
		if ref := value.GetColumnRef(); ref != nil {
			_, own = p.columnName(ref)
		}
		if name != own && !isStar(target) {
			p.write(" AS ", format.Identifier(name))
		}
	}
}

var groupingWords = map[pg.GroupingSetKind]string{
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", pg.GroupingSetKind_GROUPING_SET_CUBE: "CUBE",
	pg.GroupingSetKind_GROUPING_SET_SETS: "GROUPING SETS ",
}

func (p *printer) keys(n *pg.SelectStmt, keys []*pg.Node, names []string) {
	for i, key := range keys {
		p.separate(i)
		p.key(n, key, names)
	}
}

// key prints an item of ORDER BY, GROUP BY or DISTINCT ON. One that is a result column's number is spelled out.
func (p *printer) key(n *pg.SelectStmt, key *pg.Node, names []string) {
	first := parse.FirstSelect(n)
	if number := int(key.GetAConst().GetIval().GetIval()); number > 0 {
		if first != n || !canSpellOut(n.TargetList, number) {
			p.write(strconv.Itoa(number))
			return
		}
		key = n.TargetList[number-1].GetResTarget().Val
	}
	key = p.uncast(key)
	switch {
	case key.GetAConst() != nil: // by itself it would be a number, or an error
		p.withCast(key, p.types[key])
	case key.GetGroupingSet() != nil:
		p.write(groupingWords[key.GetGroupingSet().Kind])
		p.bracket(true, func() { p.keys(n, key.GetGroupingSet().Content, names) })
	case key.GetRowExpr().GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST:
		p.bracket(true, func() { p.keys(n, key.GetRowExpr().Args, names) })
	case key.GetColumnRef() != nil:
		p.keyColumn(first, key.GetColumnRef(), names)
	default:
		p.bracket(p.Pretty || key.GetFuncCall() != nil, func() { p.expr(key) })
	}
}

// canSpellOut reports whether a result column's expression, written as a key, would stand for just that column.
func canSpellOut(targets []*pg.Node, number int) bool {
	if number > len(targets) || slices.ContainsFunc(targets, isStar) {
		return false
	}
	value := targets[number-1].GetResTarget().Val
	repeats := func(earlier *pg.Node) bool { return proto.Equal(earlier.GetResTarget().Val, value) }
	return value.GetAConst() == nil && value.GetRowExpr() == nil && !slices.ContainsFunc(targets[:number-1], repeats)
}

// keyColumn prints a key that is a column, so that it cannot be taken for another result column of that name.
func (p *printer) keyColumn(n *pg.SelectStmt, key *pg.ColumnRef, names []string) {
	qualifier, name := p.columnName(key)
	own, taken := -1, false
	for i, target := range n.TargetList {
		heading := target.GetResTarget().Name
		if i < len(names) {
			heading = names[i]
		}
		if proto.Equal(target.GetResTarget().Val.GetColumnRef(), key) {
			own = i
		} else {
			taken = taken || heading == name
		}
	}
	if taken && qualifier == "" && own >= 0 {
		p.write(strconv.Itoa(own + 1))
	} else {
		p.columnRef(key, p.qualify || taken)
	}
}

func (p *printer) sortList(words string, items []*pg.Node, key func(*pg.Node)) {
	for i, item := range items {
		by := item.GetSortBy()
		p.separate(i)
		if i == 0 {
			p.write(words)
		}
		key(by.Node)
		direction, _ := p.names.Direction(by) // it has been bound
		p.write(format.Direction(direction))
	}
}
