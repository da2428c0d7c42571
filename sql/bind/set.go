package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// SetStatement binds SET or RESET.
func SetStatement(n *pg.VariableSetStmt) (Statement, error) {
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
			set.Values = append(set.Values, "interval '"+parse.ConstantText(literal)+"'")
			continue
		}
		if arg.GetAConst() == nil {
			return nil, sqlerr.Unsupported("SET to a value that is not a plain constant")
		}
		set.Values = append(set.Values, parse.ConstantText(arg.GetAConst()))
	}
	return set, nil
}

func show(n *pg.VariableShowStmt) Statement { return &Show{strings.ToLower(n.Name)} }

func discard(n *pg.DiscardStmt) Statement {
	return &Discard{parse.SQLWords(n.Target.String(), "DISCARD_")}
}
