package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

var transactionActions = map[pg.TransactionStmtKind]TransactionAction{
	pg.TransactionStmtKind_TRANS_STMT_BEGIN:       Begin,
	pg.TransactionStmtKind_TRANS_STMT_START:       StartTransaction,
	pg.TransactionStmtKind_TRANS_STMT_COMMIT:      Commit,
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:    Rollback,
	pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:   Savepoint,
	pg.TransactionStmtKind_TRANS_STMT_RELEASE:     Release,
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO: RollbackTo,
}

// transactionModes ignores DEFERRABLE, which only lets a reader wait for a safe snapshot.
func transactionModes(action TransactionAction, modes []*pg.Node) *Transaction {
	t := &Transaction{Action: action}
	for _, o := range parse.OptionList(modes) {
		switch o.Name {
		case "transaction_isolation":
			t.Isolation = o.Text()
		case "transaction_read_only":
			t.ReadOnly = o.Text() == "1"
			t.ReadWrite = !t.ReadOnly
		}
	}
	return t
}

func transaction(n *pg.TransactionStmt) (Statement, error) {
	action, ok := transactionActions[n.Kind]
	t := transactionModes(action, n.Options)
	t.Savepoint, t.Chain = n.SavepointName, n.Chain
	return t, sqlerr.UnsupportedIf(!ok, "two-phase commit")
}

func setConstraints(n *pg.ConstraintsSetStmt) Statement {
	set := &SetConstraints{Deferred: n.Deferred}
	for _, node := range n.Constraints {
		set.Names = append(set.Names, node.GetRangeVar().Relname)
	}
	return set
}
