package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// DeclareCursor is DECLARE.
type DeclareCursor struct {
	Name         string
	Select       *Select
	Scroll, Hold bool
}

// FetchMode says how a Fetch counts.
type FetchMode uint8

// Only Consecutive can give more than one row.
const (
	// Consecutive takes Count rows, backwards if Count is negative.
	Consecutive FetchMode = iota
	// Absolute takes row number Count, from the end if Count is negative.
	Absolute
	// Relative takes the row that is Count away from the current one.
	Relative
)

// Fetch is FETCH or MOVE. Names and Types describe the cursor's rows.
type Fetch struct {
	Name  string
	Mode  FetchMode
	Count int64
	Move  bool
	Names []string
	Types []column.Type
}

// CloseCursor closes a cursor, or all of them if Name is empty.
type CloseCursor struct{ Name string }

func (*DeclareCursor) statement() {}
func (*Fetch) statement()         {}
func (*CloseCursor) statement()   {}

// The bits of a DeclareCursorStmt's options.
const cursorBinary, cursorScroll, cursorNoScroll, cursorHold = 0x1, 0x2, 0x4, 0x20

func (b commandBinder) declareCursor(n *pg.DeclareCursorStmt) (Statement, error) {
	has := func(option int32) bool { return n.Options&option != 0 }
	if has(cursorScroll) && has(cursorNoScroll) {
		return nil, sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	}
	if has(cursorBinary) {
		return nil, sqlerr.Unsupported("a BINARY cursor")
	}
	query, err := b.query(n.Query.GetSelectStmt())
	if err == nil && slices.ContainsFunc(query.Changes(), func(c plan.Change) bool { return c.Lock == nil }) {
		err = sqlerr.New(sqlerr.FeatureNotSupported,
			"DECLARE CURSOR must not contain data-modifying statements in WITH")
	}
	if err == nil && usesSequences(query.Root) {
		err = sqlerr.Unsupported("a sequence function in a cursor").
			WithDetail("A cursor runs ahead of FETCH, so it would be called for other rows.")
	}
	return &DeclareCursor{
		Name: n.Portalname, Select: &Select{Query: query}, Scroll: has(cursorScroll), Hold: has(cursorHold),
	}, err
}

func usesSequences(root plan.Node) (uses bool) {
	isSequenceCall := func(e *plan.Expr) bool { return e.Op == plan.Call && sequenceParameters[e.Func.Name] != nil }
	roots := []plan.Node{root}
	for _, cte := range plan.CTEs(root) {
		roots = append(roots, cte.Root)
	}
	for _, root := range roots {
		walkWithSubqueries(root, func(node plan.Node) {
			plan.VisitExprs(node, func(e **plan.Expr) { uses = uses || (*e).Contains(isSequenceCall) })
		}, func(*plan.Subquery) {})
	}
	return uses
}

func (b commandBinder) fetch(n *pg.FetchStmt) (_ Statement, err error) {
	// ALL is the greatest count. A smaller one leaves room to add a position to it.
	f := &Fetch{Name: n.Portalname, Count: min(n.HowMany, math.MaxInt64/2), Move: n.Ismove}
	switch n.Direction {
	case pg.FetchDirection_FETCH_BACKWARD:
		f.Count = -f.Count
	case pg.FetchDirection_FETCH_ABSOLUTE:
		f.Mode = Absolute
	case pg.FetchDirection_FETCH_RELATIVE:
		f.Mode = Relative
	}
	f.Names, f.Types, err = b.ctx.Named.CursorColumns(f.Name)
	return f, err
}
