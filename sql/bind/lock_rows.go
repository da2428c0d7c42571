package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/stored"
)

var lockWords = map[pg.LockClauseStrength]string{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    "FOR KEY SHARE",
	pg.LockClauseStrength_LCS_FORSHARE:       "FOR SHARE",
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: "FOR NO KEY UPDATE",
	pg.LockClauseStrength_LCS_FORUPDATE:      "FOR UPDATE",
}

// buildLocking is build for a SELECT with FOR UPDATE or FOR SHARE. Locking the rows
// of its result becomes one of the statement's effects.
func (q *selection) buildLocking(clauses []*pg.Node, correlated bool) (relation, error) {
	words := lockWords[clauses[0].GetLockingClause().Strength]
	if err := q.checkLockable(words, correlated); err != nil {
		return relation{}, err
	}
	var locks []plan.Change
	for _, node := range clauses {
		clause := node.GetLockingClause()
		ranges, err := q.lockedRanges(clause)
		if err != nil {
			return relation{}, err
		}
		for _, r := range ranges {
			lock, err := q.lockScan(r, clause)
			if err != nil {
				return relation{}, err
			}
			locks = append(locks, lock)
		}
	}
	rel, err := q.build()
	if err != nil || locks == nil {
		return rel, err
	}
	return q.writer.shareWithLocks(rel, locks), nil
}

func (q *selection) checkLockable(words string, correlated bool) error {
	var with string
	switch {
	case q.distinct || len(q.distinctOn) > 0:
		with = "DISTINCT clause"
	case len(q.groupBy) > 0 || q.grouped:
		with = "GROUP BY clause"
	case len(q.block.aggregates) > 0:
		with = "aggregate functions"
	case q.resolution != nil:
		return sqlerr.Unsupported("%s in a view", words)
	case correlated:
		return sqlerr.Unsupported("%s in a correlated subquery", words)
	default:
		return nil
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed with %s", words, with)
}

// lockedRanges returns the tables of FROM that a clause names, or else all of them.
func (q *selection) lockedRanges(clause *pg.LockingClause) ([]*rangeVar, error) {
	words, ranges := lockWords[clause.Strength], q.block.everyRange
	if len(clause.LockedRels) > 0 {
		ranges = nil
	}
	for _, node := range clause.LockedRels {
		v := node.GetRangeVar()
		i := slices.IndexFunc(q.block.everyRange, func(r *rangeVar) bool { return r.name == v.Relname })
		if i < 0 {
			return nil, q.errorAt(v.Location, sqlerr.UndefinedTable,
				`relation "%s" in %s clause not found in FROM clause`, v.Relname, words)
		}
		ranges = append(ranges, q.block.everyRange[i])
	}
	if slices.ContainsFunc(ranges, func(r *rangeVar) bool { return r.nested }) {
		return nil, sqlerr.Unsupported("%s of a view or subquery", words)
	}
	if slices.ContainsFunc(ranges, func(r *rangeVar) bool { return r.table != nil && r.table.Foreign != nil }) {
		return nil, sqlerr.Unsupported("%s of a foreign table", words)
	}
	return slices.DeleteFunc(slices.Clone(ranges), func(r *rangeVar) bool { return r.scan == nil }), nil
}

// lockScan makes a range's scan give row ids, and returns the change that locks them.
func (q *selection) lockScan(r *rangeVar, clause *pg.LockingClause) (lock plan.Change, err error) {
	lock = plan.Change{Table: r.table, Command: "SELECT", Lock: &catalog.RowLock{
		Shared:     clause.Strength <= pg.LockClauseStrength_LCS_FORSHARE,
		NoWait:     clause.WaitPolicy == pg.LockWaitPolicy_LockWaitError,
		SkipLocked: clause.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip,
	}}
	if err := q.NeedOnRows(catalog.Update, r.table.Object()); err != nil {
		return lock, err
	}
	lock.Old = q.rowID(r.scan)
	if lock.Lock.SkipLocked && q.ctx.SkipLocked != nil {
		var unlocked *catalog.Table
		unlocked, err = q.ctx.SkipLocked(r.table.ID, lock.Lock.Shared)
		r.scan.Source = stored.Source{Table: unlocked}
	}
	return lock, err
}

// shareWithLocks computes a result once, for the locks and for whoever reads it.
func (b *writer) shareWithLocks(rel relation, locks []plan.Change) relation {
	kept := slices.Concat(rel.ids, sortColumns(rel.order))
	for _, lock := range locks {
		kept = append(kept, lock.Old)
	}
	rows := &plan.CTE{Name: "locked_rows", Root: rel.node, Columns: distinctIDs(kept)}
	for _, lock := range locks {
		b.changes = append(b.changes, b.fromShared(lock, rows))
	}
	return b.readSharedAs(rel, rows)
}
