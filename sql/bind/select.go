package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

var errTooManyResults = sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxResultColumns)

// target is an item of a select list.
type target struct {
	term
	name string
	// aggregatesAt has the locations of the block's aggregates that it calls.
	aggregatesAt []int32
}

// selection is a SELECT whose clauses are being bound. All its expressions are
// written over the columns of FROM and the aggregates' results; grouping then
// rewrites them over the keys. Clauses name targets by their positions.
type selection struct {
	*scope
	from source
	// targets are the result's columns, of which there are shown, and then those
	// that only other clauses need.
	targets []target
	shown   int

	where, having []*plan.Expr
	grouped       bool
	groupBy       []int
	orderBy       []sortItem
	distinct      bool
	distinctOn    []int
	offset, count int64
	// lateCounts has the LIMIT and OFFSET that only the job can compute.
	lateCounts map[clause]*plan.Expr
	withTies   bool
	// limited says that there is a LIMIT or OFFSET, even one that drops no row.
	limited bool
}

// selectBlock binds the clauses in PostgreSQL's order, which decides the first error
// and the types of parameters.
func (s *scope) selectBlock(n *pg.SelectStmt) (relation, error) {
	outerUses := s.block.outerUses()
	from, err := s.fromClause().from(n.FromClause)
	if err != nil {
		return relation{}, err
	}
	q := &selection{scope: s.seeing(from.ranges), from: from}
	q.block.windows.clause = n.WindowClause
	for _, bind := range []func(*pg.SelectStmt) error{
		q.bindTargets, q.bindConditions, q.bindOrderBy, q.bindGroupBy, q.bindDistinct, q.bindLimit, q.bindWindows,
		q.checkDirectArguments,
	} {
		if err := bind(n); err != nil {
			return relation{}, err
		}
	}
	if len(n.LockingClause) > 0 {
		return q.buildLocking(n.LockingClause, s.block.outerUses() > outerUses)
	}
	return q.build()
}

// sortAndLimit applies ORDER BY and LIMIT to VALUES or to a set operation.
func (s *scope) sortAndLimit(n *pg.SelectStmt, rel relation) (relation, error) {
	from, err := s.addRange(&rangeVar{}, rel, nil)
	if err != nil {
		return relation{}, err
	}
	q := &selection{scope: s.seeing(from.ranges), from: from, shown: len(rel.ids)}
	q.targets = q.readAll(from.ranges, noLocation)
	if err := q.bindOrderBy(n); err != nil {
		return relation{}, err
	}
	if n.Op != pg.SetOperation_SETOP_NONE && len(q.targets) > q.shown {
		return relation{}, s.errorAt(q.targets[q.shown].at, sqlerr.FeatureNotSupported,
			"invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.")
	}
	if err := q.bindLimit(n); err != nil {
		return relation{}, err
	}
	return q.build()
}

func (q *selection) bindTargets(n *pg.SelectStmt) error {
	q.block.clause = inSelectList
	for _, node := range n.TargetList {
		item := node.GetResTarget()
		if parse.IsStar(item.Val) {
			expanded, err := q.expand(item.Val)
			if err != nil {
				return err
			}
			q.targets = append(q.targets, expanded...)
		} else {
			t, err := q.target(item.Val, item.Name)
			if err != nil {
				return err
			}
			q.targets = append(q.targets, t)
			if q.resolution != nil {
				q.resolution.edit(item, func() { item.Name = t.name })
			}
		}
		if len(q.targets) > maxResultColumns {
			return errTooManyResults
		}
	}
	q.shown = len(q.targets)
	return nil
}

func (q *selection) target(node *pg.Node, alias string) (target, error) {
	before := len(q.block.aggregatesAt)
	t, err := q.expr(node)
	if err != nil {
		return target{}, err
	}
	if alias == "" {
		alias = q.heading(node)
	}
	return target{t, alias, q.block.aggregatesAt[before:]}, nil
}

func (q *selection) bindConditions(n *pg.SelectStmt) (err error) {
	if n.WhereClause != nil {
		q.block.clause = inWhere
		if q.where, err = q.conditions(n.WhereClause, "WHERE"); err != nil {
			return err
		}
	}
	if n.HavingClause != nil {
		q.block.clause, q.grouped = inHaving, true
		q.having, err = q.conditions(n.HavingClause, "HAVING")
	}
	return err
}

// findTarget resolves an item of ORDER BY, GROUP BY or DISTINCT ON: a result
// column's name or number, or else an expression, which it adds if it is new.
func (q *selection) findTarget(node *pg.Node) (position int, at int32, err error) {
	position = -1
	if constant := node.GetAConst(); constant != nil {
		at = constant.Location
		position, err = q.targetByNumber(constant)
	} else if ref := node.GetColumnRef(); len(ref.GetFields()) == 1 {
		at = ref.Location
		position, err = q.targetByName(parse.Identifiers(ref.Fields)[0], at)
		if number := int64(position + 1); number > 0 && q.resolution != nil {
			q.resolution.edit(node, func() { node.Node = pg.MakeAConstIntNode(number, 0).Node })
		}
	}
	if err == nil && position < 0 {
		position, at, err = q.targetByValue(node)
	}
	if err == nil {
		q.targets[position].term, err = q.resolveUnknown(q.targets[position].term)
	}
	return position, at, err
}

func (q *selection) targetByNumber(n *pg.A_Const) (int, error) {
	if n.GetIval() == nil {
		return 0, q.errorAt(n.Location, sqlerr.SyntaxError, "non-integer constant in %s", q.block.clause)
	}
	number := int(n.GetIval().Ival)
	if number < 1 || number > q.shown {
		return 0, q.errorAt(n.Location, sqlerr.InvalidColumnReference, "%s position %d is not in select list",
			q.block.clause, number)
	}
	return number - 1, nil
}

// targetByName returns -1 if the name is not a result column's. In GROUP BY the
// columns of FROM come first.
func (q *selection) targetByName(name string, at int32) (int, error) {
	found := -1
	if _, _, count := q.findPlain(name); count > 0 && q.block.clause == inGroupBy {
		return found, nil
	}
	for i, t := range q.targets[:q.shown] {
		switch {
		case t.name != name:
		case found < 0:
			found = i
		case !q.same(t.Expr, q.targets[found].Expr):
			return 0, q.errorAt(at, sqlerr.AmbiguousColumn, `%s "%s" is ambiguous`, q.block.clause, name)
		}
	}
	return found, nil
}

func (q *selection) targetByValue(node *pg.Node) (position int, at int32, err error) {
	t, err := q.target(node, "")
	if err != nil {
		return 0, 0, err
	}
	position = slices.IndexFunc(q.targets, func(other target) bool {
		return q.same(other.Expr, t.Expr) && other.param == t.param
	})
	if position >= 0 {
		return position, t.at, nil
	}
	q.targets = append(q.targets, t)
	if len(q.targets) > maxResultColumns {
		return 0, 0, errTooManyResults
	}
	return len(q.targets) - 1, t.at, nil
}
