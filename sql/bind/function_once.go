package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/plan"
)

// onceName is the function by which the MySQL translator says that several places in a query block
// are one expression: each mysql_once('label', x) with the same label has the same value for a row.
const onceName = "mysql_once"

// once returns nil if the call is not of that function.
func (s *scope) once(name string, n *pg.FuncCall) (*plan.Expr, error) {
	if name != onceName || len(n.Args) != 2 || n.Args[0].GetAConst().GetSval() == nil {
		return nil, nil
	}
	label := n.Args[0].GetAConst().GetSval().Sval
	if id, known := s.block.shared[label]; known {
		return s.columns.Ref(id), nil
	}
	t, err := s.typedExpr(n.Args[1])
	if err != nil {
		return nil, err
	}
	if !t.Volatile() {
		return t.Expr, nil
	}
	if !s.canHoist() {
		return nil, s.unsupported(t.at, "a volatile operand that is needed twice in %s", s.block.clause)
	}
	id := s.columns.Add("operand", t.Type)
	if s.block.shared == nil {
		s.block.shared = map[string]plan.ColumnID{}
	}
	s.hoisted[id], s.block.shared[label] = t.Expr, id
	return s.columns.Ref(id), nil
}
