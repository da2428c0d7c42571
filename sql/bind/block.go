package bind

import (
	"cmp"

	"github.com/tutti-sql/tutti/sql/plan"
)

// clause names the part of a block that is being bound, as error messages do.
type clause string

const (
	inSelectList clause = "SELECT"
	inFrom       clause = "FROM clause of their own query level"
	inFunction   clause = "functions in FROM"
	inJoin       clause = "JOIN conditions"
	inWhere      clause = "WHERE"
	inGroupBy    clause = "GROUP BY"
	inHaving     clause = "HAVING"
	inOrderBy    clause = "ORDER BY"
	inDistinctOn clause = "DISTINCT ON"
	inFilter     clause = "FILTER"
	inLimit      clause = "LIMIT"
	inOffset     clause = "OFFSET"
	inValues     clause = "VALUES"
	inUpdate     clause = "UPDATE"
	inReturning  clause = "RETURNING"
	inMergeWhen  clause = "MERGE WHEN conditions"
	inIndex      clause = "index expressions"
	inDefault    clause = "DEFAULT expressions"
)

// allowsAggregates reports whether the clause is computed after grouping.
func (c clause) allowsAggregates() bool {
	return c == inSelectList || c == inHaving || c == inOrderBy || c == inDistinctOn
}

// block is one level of query: a SELECT, a VALUES or a set operation.
type block struct {
	outer  *block
	clause clause
	// conditional counts the CASEs and COALESCEs around the expression being bound.
	conditional int
	// shared has the columns of the block's volatile calls of mysql_once, by label.
	shared map[string]plan.ColumnID
	// mergeAction is what merge_action() reads.
	mergeAction plan.ColumnID
	// everyRange includes those out of sight, for error messages.
	everyRange []*rangeVar
	// uses logs each reference to the block's columns, from any depth. What a piece
	// of SQL reads is what it adds to the logs while it is bound.
	uses []use
	// subqueryUses holds the part of uses that each subquery of an expression added.
	subqueryUses map[*plan.Subquery]span

	aggregates   []*aggregateCall
	groupings    []*groupingCall
	groupingSets []groupingSet
	// aggregatesAt has the location of every call, shared or not.
	aggregatesAt []int32
	windows      windowing
	// sets are the select list's set-returning functions, and setUses counts their mentions.
	sets    []*setCall
	setUses int
	// groupedSets has the columns of those that are computed before grouping.
	groupedSets plan.ColumnSet
}

type span struct{ from, to int }

// use is one reference to a column.
type use struct {
	field
	ref *plan.Expr
	via *rangeVar
	at  int32
	// aggregated says that it is in the argument of one of the block's aggregates.
	aggregated bool
}

// useMarks is the length of the logs of a block and of those around it, innermost first.
type useMarks []int

func (k *block) mark() useMarks {
	var marks useMarks
	for ; k != nil; k = k.outer {
		marks = append(marks, len(k.uses))
	}
	return marks
}

// innermostRead returns the nearest block, from k outwards, whose columns have been
// read since the marks were taken, and how many levels out it is. It may be nil.
func (k *block) innermostRead(since useMarks) (*block, int) {
	for level := 0; k != nil; k, level = k.outer, level+1 {
		if len(k.uses) > since[level] {
			return k, level
		}
	}
	return nil, 0
}

// outerUses counts the references to the columns of enclosing queries.
func (k *block) outerUses() (uses int) {
	for k = k.outer; k != nil; k = k.outer {
		uses += len(k.uses)
	}
	return uses
}

// aggregateOwner is innermostRead for the arguments of an aggregate or of GROUPING. A call
// that reads no column is k's own.
func (k *block) aggregateOwner(since useMarks) (*block, int) {
	owner, level := k.innermostRead(since)
	return cmp.Or(owner, k), level
}

// noteAggregate logs such a call, whose arguments have made the uses from firstUse on.
func (k *block) noteAggregate(at int32, firstUse int) {
	for i := firstUse; i < len(k.uses); i++ {
		k.uses[i].aggregated = true
	}
	k.aggregatesAt = append(k.aggregatesAt, at)
}

// noteSubquery logs what a subquery reads of the block.
func (k *block) noteSubquery(sub *plan.Subquery, uses span) {
	if k.subqueryUses == nil {
		k.subqueryUses = map[*plan.Subquery]span{}
	}
	k.subqueryUses[sub] = uses
}
