package mysql

import (
	"slices"

	"vitess.io/vitess/go/vt/sqlparser"
)

// beginBlock has MySQL's default level of isolation.
const beginBlock = "BEGIN ISOLATION LEVEL REPEATABLE READ"

// beginWork comes before a statement that reads or writes rows.
func (t *translation) beginWork() {
	if !t.autocommit && !t.host.InBlock() {
		t.exec(beginBlock)
	}
}

// endBlock ends the transaction, if one has begun. Many statements do so in MySQL.
func (t *translation) endBlock(command string) (tag string) {
	if !t.host.InBlock() {
		return command
	}
	return t.exec(command)
}

func (t *translation) controlTransaction() (tag string) {
	switch n := t.root.(type) {
	case *sqlparser.Begin:
		t.endBlock("COMMIT")
		if slices.Contains(n.TxAccessModes, sqlparser.ReadOnly) {
			return t.exec(beginBlock + ", READ ONLY")
		}
		return t.exec(beginBlock)
	case *sqlparser.Commit:
		return t.endBlock("COMMIT")
	case *sqlparser.Rollback:
		return t.endBlock("ROLLBACK")
	case *sqlparser.Savepoint:
		t.beginWork()
		return t.exec("SAVEPOINT " + quoteName(n.Name.Lowered()))
	case *sqlparser.SRollback:
		return t.exec("ROLLBACK TO " + quoteName(n.Name.Lowered()))
	case *sqlparser.Release:
		return t.exec("RELEASE " + quoteName(n.Name.Lowered()))
	case *sqlparser.LockTables:
		t.endBlock("COMMIT")
		t.lockedTables = true
		return "LOCK TABLES"
	case *sqlparser.UnlockTables:
		if t.lockedTables {
			t.endBlock("COMMIT")
		}
		t.lockedTables = false
		return "UNLOCK TABLES"
	case *sqlparser.Analyze:
		return "ANALYZE" // statistics are gathered as tables are written
	}
	refuseNode(t.root)
	return ""
}
