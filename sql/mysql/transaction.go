package mysql

import (
	"slices"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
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
	tag, err := t.host.Exec(command, nil)
	if err != nil {
		t.host.Fail()
	} else if tag != command { // MySQL would have kept the statements that did not fail
		err = sqlerr.New(sqlerr.InFailedTransaction,
			"the transaction was rolled back, because a statement in it had failed")
	}
	lasting := t.journal.statements
	t.journal = journal{}
	if err != nil || command == "ROLLBACK" {
		t.replay(lasting)
		check(t.host.Sync())
	}
	check(err)
	return tag
}

func (t *translation) lockTables(n *sqlparser.LockTables) {
	t.endBlock("COMMIT")
	t.host.UnlockTables()
	sql := "BEGIN"
	for _, lock := range n.Tables {
		table, ok := lock.Table.(*sqlparser.AliasedTableExpr)
		if !ok {
			refuseNode(n)
		}
		mode := "ACCESS EXCLUSIVE"
		if lock.Lock == sqlparser.Read || lock.Lock == sqlparser.ReadLocal {
			mode = "SHARE"
		}
		sql += "; LOCK TABLE " + quoteRelation(t.nameOf(must(table.TableName()))) + " IN " + mode + " MODE"
	}
	check(t.host.LockTables(sql))
}

func (t *translation) controlTransaction() (tag string) {
	switch n := t.root.(type) {
	case *sqlparser.Begin:
		t.endBlock("COMMIT")
		t.host.UnlockTables()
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
		tag = t.exec("SAVEPOINT " + quoteName(n.Name.Lowered()))
		t.journal.save(n.Name.Lowered())
		return tag
	case *sqlparser.SRollback:
		tag = t.exec("ROLLBACK TO " + quoteName(n.Name.Lowered()))
		t.replay(t.journal.rollBackTo(n.Name.Lowered()))
		return tag
	case *sqlparser.Release:
		tag = t.exec("RELEASE " + quoteName(n.Name.Lowered()))
		t.journal.release(n.Name.Lowered())
		return tag
	case *sqlparser.LockTables:
		t.lockTables(n)
		return "LOCK TABLES"
	case *sqlparser.UnlockTables:
		if t.host.HoldsTables() {
			defer t.host.UnlockTables()
			t.endBlock("COMMIT")
		}
		return "UNLOCK TABLES"
	case *sqlparser.Analyze:
		t.endBlock("COMMIT")
		return "ANALYZE" // statistics are gathered as tables are written
	}
	refuseNode(t.root)
	return ""
}
