package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func (b *binder) explain(n *pg.ExplainStmt) (Statement, error) {
	explain := &Explain{Costs: true, Format: ExplainText}
	timingGiven := false
	for _, o := range optionList(n.Options) {
		var err error
		switch o.name {
		case "analyze":
			explain.Analyze, err = o.boolean()
		case "verbose":
			explain.Verbose, err = o.boolean()
		case "costs":
			explain.Costs, err = o.boolean()
		case "timing":
			timingGiven = true
			explain.Timing, err = o.boolean()
		case "format":
			explain.Format, err = b.explainFormat(o)
		case "buffers", "memory", "settings", "summary", "wal":
			// Tools send these by habit. A score has no such sections to add or leave out.
			_, err = o.boolean()
		case "generic_plan", "serialize":
			err = b.unsupported(o.at, "EXPLAIN option %s", strings.ToUpper(o.name))
		default:
			err = b.errorAt(o.at, sqlerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, o.name)
		}
		if err != nil {
			return nil, err
		}
	}
	if !timingGiven {
		explain.Timing = explain.Analyze
	} else if explain.Timing && !explain.Analyze {
		return nil, invalidValue("EXPLAIN option TIMING requires ANALYZE")
	}
	var err error
	explain.Statement, err = b.statement(n.Query)
	return explain, err
}

func (b *binder) explainFormat(o option) (ExplainFormat, error) {
	text, err := o.requiredText()
	switch format := ExplainFormat(text); {
	case err != nil || slices.Contains([]ExplainFormat{ExplainText, ExplainJSON, ExplainDOT, ExplainMermaid}, format):
		return format, err
	case format == "xml" || format == "yaml":
		return "", b.unsupported(o.at, "EXPLAIN in format %s", text)
	}
	return "", b.errorAt(o.at, sqlerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, text)
}

func set(n *pg.VariableSetStmt) (Statement, error) {
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch {
		case n.Name == "TRANSACTION":
			return transactionModes(SetModes, n.Args), nil
		case n.Name == "SESSION CHARACTERISTICS" && !n.IsLocal:
			return transactionModes(SetDefaultModes, n.Args), nil
		}
		return nil, sqlerr.Unsupported("SET %s", n.Name)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return nil, sqlerr.Unsupported("SET ... FROM CURRENT")
	}
	set := &Set{
		Name:  strings.ToLower(n.Name),
		Local: n.IsLocal,
		Reset: n.Kind == pg.VariableSetKind_VAR_RESET || n.Kind == pg.VariableSetKind_VAR_RESET_ALL,
	}
	for _, arg := range n.Args {
		if literal := arg.GetTypeCast().GetArg().GetAConst(); literal != nil { // only SET TIME ZONE INTERVAL has a cast
			set.Values = append(set.Values, "interval '"+constantText(literal)+"'")
			continue
		}
		if arg.GetAConst() == nil {
			return nil, sqlerr.Unsupported("SET to a value that is not a plain constant")
		}
		set.Values = append(set.Values, constantText(arg.GetAConst()))
	}
	return set, nil
}

func show(n *pg.VariableShowStmt) Statement { return &Show{strings.ToLower(n.Name)} }

func discard(n *pg.DiscardStmt) Statement { return &Discard{sqlWords(n.Target.String(), "DISCARD_")} }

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
	for _, o := range optionList(modes) {
		switch o.name {
		case "transaction_isolation":
			t.Isolation = o.text()
		case "transaction_read_only":
			t.ReadOnly = o.text() == "1"
			t.ReadWrite = !t.ReadOnly
		}
	}
	return t
}

func transaction(n *pg.TransactionStmt) (Statement, error) {
	action, ok := transactionActions[n.Kind]
	t := transactionModes(action, n.Options)
	t.Savepoint, t.Chain = n.SavepointName, n.Chain
	return t, refuse(feature{!ok, "two-phase commit"})
}
