package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Limits on one statement. Those on columns and parameters are PostgreSQL's.
const (
	MaxTableColumns  = 1600
	maxResultColumns = 1664
	maxJoinColumns   = 32767
	maxParameters    = 65535
	// maxRelations bounds the items of all FROM clauses, and so the depth of a join tree.
	maxRelations = 5000
	// maxDepth bounds the nesting of expressions and queries, through views.
	maxDepth = 2 * parse.MaxDepth
	// A plan may have baseBudget parts, and budgetPerByte more for each byte of SQL.
	// Only views and repeated operands, which can double it at each level, come near that.
	baseBudget    = 500_000
	budgetPerByte = 4
)

// binder holds what all parts of one statement share. It rests on two layers that know nothing of
// scopes: a typer for values and an assembler for plan nodes. Above it, a scope binds what can see columns.
type binder struct {
	typer
	assembler
	writer *writer

	// readings are the tables and views that have been read so far.
	readings []reading
	// loops counts the recursive queries.
	loops int
	// openViews are being expanded, outermost first; seenViews have added to the budget.
	openViews, seenViews []catalog.ID
	// function is the innermost SQL function that is being inlined.
	function *openFunction
	// subqueryNames holds the heading of each scalar subquery's column.
	subqueryNames map[*pg.SubLink]string
	// subqueryTrees holds what each subquery was bound from.
	subqueryTrees map[*plan.Subquery]*pg.SubLink
}

func newBinder(ctx *Context, s parse.Statement) *binder {
	b := &binder{
		typer: typer{Resolver: Resolver{Guard: Guard{ctx: ctx}, source: s}},
		assembler: assembler{
			columns:  &plan.Columns{},
			budget:   baseBudget + budgetPerByte*len(s.Text),
			hoisted:  map[plan.ColumnID]*plan.Expr{},
			operands: map[plan.ColumnID]*plan.Expr{},
		},
		subqueryNames: map[*pg.SubLink]string{},
		subqueryTrees: map[*plan.Subquery]*pg.SubLink{},
	}
	b.execution, b.writer = &execution{ctx: ctx, schemas: b.Schemas}, &writer{binder: b}
	return b
}

// Bind resolves a statement's names and types.
func Bind(ctx *Context, s parse.Statement) (bound Statement, err error) {
	defer sqlerr.Recover(&err)
	b := newBinder(ctx, s)
	if bound, err = b.statement(s.Tree); err == nil {
		err = b.commands().authorize(bound)
	}
	if err != nil {
		return nil, err
	}
	if i := slices.Index(ctx.ParamTypes, untyped); i >= 0 && ctx.Describe {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	return bound, nil
}

func (b *binder) statement(node *pg.Node) (Statement, error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_SelectStmt:
		if into, rest := parse.SplitInto(n.SelectStmt); into != nil {
			return b.definitionOf(node, rest)
		}
		query, err := b.query(n.SelectStmt)
		if err != nil {
			return nil, err
		}
		return &Select{query, b.origins(query)}, nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return b.writer.changeStatement(node)
	case *pg.Node_CopyStmt:
		return b.commands().copy(n.CopyStmt)
	case *pg.Node_ConstraintsSetStmt:
		return setConstraints(n.ConstraintsSetStmt), nil
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype != pg.ObjectType_OBJECT_MATVIEW {
			return b.definitionOf(node, n.CreateTableAsStmt.Query.GetSelectStmt())
		}
	case *pg.Node_VacuumStmt:
		return b.commands().analyze(n.VacuumStmt)
	case *pg.Node_ExplainStmt:
		return b.commands().explain(n.ExplainStmt)
	case *pg.Node_VariableSetStmt:
		return SetStatement(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return show(n.VariableShowStmt), nil
	case *pg.Node_LockStmt:
		return b.commands().lockTables(n.LockStmt)
	case *pg.Node_CallStmt:
		return callProcedure(n.CallStmt)
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_UnlistenStmt:
		return &Unlisten{}, nil
	case *pg.Node_DiscardStmt:
		return discard(n.DiscardStmt), nil
	case *pg.Node_DeclareCursorStmt:
		return b.commands().declareCursor(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return b.commands().fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return &CloseCursor{n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_PrepareStmt:
		return b.commands().prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.commands().execute(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return &Deallocate{n.DeallocateStmt.Name}, nil
	}
	return b.definitionOf(node, nil)
}

// enter counts one level of nesting, which the caller must leave if there is no error.
func (b *assembler) enter() error {
	if b.depth == maxDepth {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply")
	}
	if err := b.spend(1); err != nil {
		return err
	}
	b.depth++
	return nil
}

func (b *assembler) leave() { b.depth-- }

// spend counts parts of the plan against the budget.
func (b *assembler) spend(parts int) error {
	b.budget -= parts
	if b.budget < 0 {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex").
			WithDetail("It grows too large when its views and repeated operands are written out.")
	}
	return nil
}
