package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// workingTable is what a recursive query's name means in its own recursive term.
type workingTable struct {
	*plan.Recursion
	names []string
	// readers are the blocks that have it in FROM.
	readers []*block
}

func (b *assembler) readWorkingTable(w *workingTable, reader *block) relation {
	w.readers = append(w.readers, reader)
	feedback := &plan.Feedback{Loop: w.Loop}
	for _, id := range w.Columns {
		feedback.Columns = append(feedback.Columns, b.columnLike(id))
	}
	return relation{node: feedback, ids: slices.Clone(feedback.Columns), names: w.names}
}

// recursion binds a WITH query that mentions itself.
func (s setScope) recursion(n *pg.CommonTableExpr) (relation, error) {
	query := n.Ctequery.GetSelectStmt()
	if err := s.checkRecursion(n); err != nil {
		return relation{}, err
	}
	inner, err := s.newBlock().with(query.WithClause)
	if err != nil {
		return relation{}, err
	}
	seed, err := inner.subselect(query.Larg)
	if err != nil {
		return relation{}, err
	}
	w := &workingTable{names: slices.Clone(seed.names)}
	copy(w.names, parse.Identifiers(n.Aliascolnames))
	s.loops++
	w.Recursion = &plan.Recursion{Loop: s.loops, Name: n.Ctename, Seed: seed.node, Distinct: !query.All}
	for i, id := range seed.ids {
		w.Columns = append(w.Columns, s.columns.Add(w.names[i], s.columns.Type(id)))
	}
	inner = &scope{
		binder: s.binder, parent: inner, block: inner.block, cte: &cte{name: n.Ctename, home: s.scope, working: w},
	}
	step, err := inner.sets().recursiveTerm(w, seed, query)
	w.Step, w.Sources = step.node, [][]plan.ColumnID{slices.Clone(seed.ids), step.ids}
	return relation{node: w.Recursion, ids: slices.Clone(w.Columns), names: w.names}, err
}

func (s setScope) recursiveTerm(w *workingTable, seed relation, query *pg.SelectStmt) (relation, error) {
	step, err := s.openSubselect(query.Rarg)
	if err != nil {
		return step, err
	}
	for _, reader := range w.readers {
		if len(reader.aggregates) > 0 {
			return step, s.errorAt(reader.aggregatesAt[0], sqlerr.InvalidRecursion,
				"aggregate functions are not allowed in a recursive query's recursive term")
		}
	}
	types, err := s.setTypes("UNION", s.resultTerms(seed), s.resultTerms(step))
	if err != nil {
		return step, err
	}
	return s.convertResult(step, func(i int, t term) (*plan.Expr, error) {
		if own := s.columns.Type(w.Columns[i]); own != types[i] {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				w.Name, i+1, own, types[i]).WithHint("Cast the output of the non-recursive term to the correct type.")
		}
		return s.coerce(t, types[i], function.Implicit)
	})
}

// readsWorkingTable reports whether a tree's rows change with the rounds of a recursion around it.
func readsWorkingTable(root plan.Node) bool {
	own, reads := map[int]bool{}, false
	walkWithSubqueries(root, func(node plan.Node) {
		switch n := node.(type) {
		case *plan.Recursion:
			own[n.Loop] = true
		case *plan.Feedback:
			reads = reads || !own[n.Loop]
		}
	}, func(*plan.Subquery) {})
	return reads
}
