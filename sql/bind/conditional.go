package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (s *scope) caseExpr(n *pg.CaseExpr) (*plan.Expr, error) {
	subject, err := s.caseSubject(n.Arg)
	if err != nil {
		return nil, err
	}
	s.block.conditional++
	defer func() { s.block.conditional-- }()

	// ELSE comes first, as it weighs most in the choice of the type.
	results := []term{{Expr: nullOf(untyped), at: noLocation}}
	var tests []*plan.Expr
	for _, node := range n.Args {
		test, err := s.caseTest(subject, node.GetCaseWhen())
		if err != nil {
			return nil, err
		}
		result, err := s.expr(node.GetCaseWhen().Result)
		if err != nil {
			return nil, err
		}
		tests, results = append(tests, test), append(results, result)
	}
	if n.Defresult != nil {
		if results[0], err = s.expr(n.Defresult); err != nil {
			return nil, err
		}
	}
	branches, common, err := s.unify("CASE", results)
	if err != nil {
		return nil, err
	}
	e := &plan.Expr{Op: plan.Case, Type: common}
	for i, test := range tests {
		e.Args = append(e.Args, test, branches[i+1])
	}
	e.Args = append(e.Args, branches[0])
	return e, nil
}

// caseSubject binds the x of CASE x WHEN, if there is one.
func (s *scope) caseSubject(node *pg.Node) (*operand, error) {
	if node == nil {
		return nil, nil
	}
	t, err := s.typedExpr(node)
	if err != nil {
		return nil, err
	}
	subject := &operand{term: t, node: node}
	return subject, s.hoist(subject)
}

func (s *scope) caseTest(subject *operand, when *pg.CaseWhen) (*plan.Expr, error) {
	if subject == nil {
		return s.condition(when.Expr, "CASE/WHEN")
	}
	value, err := s.operand(when.Expr)
	if err != nil {
		return nil, err
	}
	return s.compare("=", subject, value, when.Location)
}

func (s *scope) coalesce(n *pg.CoalesceExpr) (*plan.Expr, error) {
	s.block.conditional++
	args, err := s.exprs(n.Args)
	s.block.conditional--
	if err != nil {
		return nil, err
	}
	return s.coalesceTerms("COALESCE", args)
}

func (b *typer) coalesceTerms(construct string, args []term) (*plan.Expr, error) {
	exprs, common, err := b.unify(construct, args)
	if err != nil {
		return nil, err
	}
	if len(exprs) == 1 {
		return exprs[0], nil
	}
	return &plan.Expr{Op: plan.Coalesce, Type: common, Args: exprs}, nil
}

// nullIf writes NULLIF(a, b) as CASE WHEN a = b THEN NULL ELSE a END.
func (s *scope) nullIf(n *pg.A_Expr) (*plan.Expr, error) {
	left, err := s.operand(n.Lexpr)
	if err != nil {
		return nil, err
	}
	if err := s.hoist(left); err != nil {
		return nil, err
	}
	right, err := s.operand(n.Rexpr)
	if err != nil {
		return nil, err
	}
	equal, err := s.compare("=", left, right, n.Location)
	if err != nil {
		return nil, err
	}
	kept, err := s.take(left)
	if err != nil {
		return nil, err
	}
	if compared := equal.Func.Args[0]; !comparedAsItIs(kept.Type.Element().Kind, compared.Element().Kind) {
		if kept.Expr, err = s.branch(kept, compared); err != nil {
			return nil, err
		}
	}
	return &plan.Expr{Op: plan.Case, Type: kept.Type, Args: []*plan.Expr{equal, nullOf(kept.Type), kept.Expr}}, nil
}

// comparedAsItIs reports whether PostgreSQL has an operator that takes a value of one
// kind where ours takes the other. NULLIF has the type of that operator's left side.
func comparedAsItIs(value, ours column.Kind) bool {
	return value.IsInteger() && ours.IsInteger() || value.IsFloat() && ours.IsFloat() || value == column.Date
}

func minMaxName(n *pg.MinMaxExpr) string {
	return strings.ToLower(parse.SQLWords(n.Op.String(), "IS_"))
}

func (s *scope) minMax(n *pg.MinMaxExpr) (*plan.Expr, error) {
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	name := minMaxName(n)
	exprs, common, err := s.unify(strings.ToUpper(name), args)
	if err != nil {
		return nil, err
	}
	if len(exprs) == 1 {
		return exprs[0], nil
	}
	for i, e := range exprs {
		args[i] = term{Expr: e, at: args[i].at}
	}
	call, err := s.operator(name, n.Location, args...)
	if err != nil || call.Type != common.Bare() {
		return call, err
	}
	modified := *call
	modified.Type = common // it keeps the modifiers that all arguments share
	return &modified, nil
}
