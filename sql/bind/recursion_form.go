package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// mention is an unqualified relation name that the query around it does not define.
type mention struct {
	*pg.RangeVar
	// within names the construct around it, if that is one that recursion cannot pass through.
	within string
}

type mentionFinder struct {
	found  []mention
	hidden []string
}

func mentionsIn(tree proto.Message) []mention {
	var f mentionFinder
	f.visit(tree.ProtoReflect(), "")
	return f.found
}

func (f *mentionFinder) visit(m protoreflect.Message, within string) {
	var barred func(field protoreflect.Name) string
	switch n := m.Interface().(type) {
	case *pg.RangeVar:
		if n.Schemaname == "" && !slices.Contains(f.hidden, n.Relname) {
			f.found = append(f.found, mention{n, within})
		}
	case *pg.SubLink:
		within = "a subquery"
	case *pg.JoinExpr:
		barred = func(field protoreflect.Name) string { return barredInJoin(n.Jointype, field) }
	case *pg.SelectStmt:
		defer func(outer int) { f.hidden = f.hidden[:outer] }(len(f.hidden))
		f.visitWith(n.WithClause, within)
		barred = func(field protoreflect.Name) string { return barredInSetOperation(n, field) }
	case *pg.WithClause:
		return
	}
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		inner := within
		if barred != nil {
			inner = cmp.Or(within, barred(field.Name()))
		}
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range v.List().Len() {
				f.visit(v.List().Get(i).Message(), inner)
			}
		default:
			f.visit(v.Message(), inner)
		}
		return true
	})
}

func (f *mentionFinder) visitWith(n *pg.WithClause, within string) {
	for _, node := range n.GetCtes() {
		if n.Recursive {
			f.hidden = append(f.hidden, node.GetCommonTableExpr().Ctename)
		}
	}
	for _, node := range n.GetCtes() {
		f.visit(node.ProtoReflect(), within)
		f.hidden = append(f.hidden, node.GetCommonTableExpr().Ctename)
	}
}

func barredInJoin(kind pg.JoinType, side protoreflect.Name) string {
	full := kind == pg.JoinType_JOIN_FULL
	if side == "larg" && (full || kind == pg.JoinType_JOIN_RIGHT) ||
		side == "rarg" && (full || kind == pg.JoinType_JOIN_LEFT) {
		return "an outer join"
	}
	return ""
}

func barredInSetOperation(n *pg.SelectStmt, side protoreflect.Name) string {
	either := n.All && (side == "larg" || side == "rarg")
	if n.Op == pg.SetOperation_SETOP_INTERSECT && either ||
		n.Op == pg.SetOperation_SETOP_EXCEPT && (either || side == "rarg") {
		return parse.SQLWords(n.Op.String(), "SETOP_")
	}
	return ""
}

func mentionsOf(name string, tree proto.Message) []mention {
	return slices.DeleteFunc(mentionsIn(tree), func(m mention) bool { return m.Relname != name })
}

// inOrderOfUse sorts the queries of WITH RECURSIVE so that each follows the others that it reads.
func (b *binder) inOrderOfUse(nodes []*pg.Node) ([]*pg.Node, error) {
	byName := map[string]*pg.Node{}
	for _, node := range nodes {
		byName[node.GetCommonTableExpr().Ctename] = node
	}
	var sorted []*pg.Node
	done := map[*pg.Node]bool{}
	var place func(*pg.Node) error
	place = func(node *pg.Node) error {
		if placed, begun := done[node]; placed {
			return nil
		} else if begun {
			return b.errorAt(parse.StartOf(node), sqlerr.FeatureNotSupported,
				"mutual recursion between WITH items is not implemented")
		}
		if err := b.enter(); err != nil {
			return err
		}
		defer b.leave()
		done[node] = false
		for _, m := range mentionsIn(node) {
			if other := byName[m.Relname]; other != nil && m.Relname != node.GetCommonTableExpr().Ctename {
				if err := place(other); err != nil {
					return err
				}
			}
		}
		done[node], sorted = true, append(sorted, node)
		return nil
	}
	for _, node := range nodes {
		if err := place(node); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// checkRecursion applies PostgreSQL's rules to a query that mentions itself.
func (b *binder) checkRecursion(n *pg.CommonTableExpr) error {
	query := n.Ctequery.GetSelectStmt()
	switch {
	case query.Op != pg.SetOperation_SETOP_UNION:
		return b.errorAt(n.Location, sqlerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, n.Ctename)
	case len(query.SortClause) > 0:
		return b.errorAt(parse.StartOf(query.SortClause[0].GetSortBy().Node), sqlerr.FeatureNotSupported,
			"ORDER BY in a recursive query is not implemented")
	case query.LimitOffset != nil:
		return b.errorAt(parse.StartOf(query.LimitOffset), sqlerr.FeatureNotSupported,
			"OFFSET in a recursive query is not implemented")
	case query.LimitCount != nil:
		return b.errorAt(parse.StartOf(query.LimitCount), sqlerr.FeatureNotSupported,
			"LIMIT in a recursive query is not implemented")
	case len(query.LockingClause) > 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "FOR UPDATE/SHARE in a recursive query is not implemented")
	case n.SearchClause != nil || n.CycleClause != nil:
		return b.unsupported(n.Location, "SEARCH or CYCLE")
	}
	misplaced := func(m mention, where string) error {
		return b.errorAt(m.Location, sqlerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`,
			n.Ctename, where)
	}
	if found := mentionsOf(n.Ctename, &pg.SelectStmt{WithClause: query.WithClause}); len(found) > 0 {
		return misplaced(found[0], "within a subquery")
	}
	if found := mentionsOf(n.Ctename, query.Larg); len(found) > 0 {
		return misplaced(found[0], "within its non-recursive term")
	}
	found := mentionsOf(n.Ctename, query.Rarg)
	slices.SortFunc(found, func(a, b mention) int { return cmp.Compare(a.Location, b.Location) })
	for i, m := range found {
		if m.within != "" {
			return misplaced(m, "within "+m.within)
		}
		if i > 0 {
			return misplaced(m, "more than once")
		}
	}
	return nil
}
