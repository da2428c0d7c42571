package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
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

// binder holds what all parts of one statement share.
type binder struct {
	Resolver
	columns *plan.Columns
	// readings are the tables and views that have been read so far.
	readings []reading

	// ownFunctions holds the copies of functions that are tied to the session. See call.
	ownFunctions map[*function.Scalar]*function.Scalar
	execution    *execution
	assumptions  plan.Assumptions

	depth, budget, relations, loops int
	// openViews are being expanded, outermost first; seenViews have added to the budget.
	openViews, seenViews []catalog.ID
	// function is the innermost SQL function that is being inlined.
	function *openFunction
	// changes are the statement's effects so far.
	changes []plan.Change
	// hasParts says that a WITH query changes rows. parts are then the changes that have been bound.
	hasParts bool
	parts    []changePart
	// rejecting has the records of each call that reads files and has a reject table.
	rejecting map[*pg.FuncCall]*plan.CTE
	// hoisted holds the operands that await a Project, and operands all as they were written. See scope.hoist.
	hoisted, operands map[plan.ColumnID]*plan.Expr
	// subqueryNames holds the heading of each scalar subquery's column.
	subqueryNames map[*pg.SubLink]string
	// subqueryTrees holds what each subquery was bound from.
	subqueryTrees map[*plan.Subquery]*pg.SubLink
}

func newBinder(ctx *Context, s parse.Statement) *binder {
	b := &binder{
		Resolver:      *NewResolver(ctx, s),
		columns:       &plan.Columns{},
		budget:        baseBudget + budgetPerByte*len(s.Text),
		hoisted:       map[plan.ColumnID]*plan.Expr{},
		operands:      map[plan.ColumnID]*plan.Expr{},
		subqueryNames: map[*pg.SubLink]string{},
		subqueryTrees: map[*plan.Subquery]*pg.SubLink{},
	}
	b.execution = &execution{ctx: ctx, schemas: b.Schemas}
	return b
}

// Bind resolves a statement's names and types.
func Bind(ctx *Context, s parse.Statement) (bound Statement, err error) {
	defer sqlerr.Recover(&err)
	b := newBinder(ctx, s)
	if bound, err = b.statement(s.Tree); err == nil {
		err = b.authorize(bound)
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
		return b.changeStatement(node)
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *pg.Node_ConstraintsSetStmt:
		return setConstraints(n.ConstraintsSetStmt), nil
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype != pg.ObjectType_OBJECT_MATVIEW {
			return b.definitionOf(node, n.CreateTableAsStmt.Query.GetSelectStmt())
		}
	case *pg.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *pg.Node_VacuumStmt:
		return b.analyze(n.VacuumStmt)
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	case *pg.Node_VariableSetStmt:
		return SetStatement(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return show(n.VariableShowStmt), nil
	case *pg.Node_LockStmt:
		return b.lockTables(n.LockStmt)
	case *pg.Node_CallStmt:
		return callProcedure(n.CallStmt)
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_UnlistenStmt:
		return &Unlisten{}, nil
	case *pg.Node_DiscardStmt:
		return discard(n.DiscardStmt), nil
	case *pg.Node_DeclareCursorStmt:
		return b.declareCursor(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return b.fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return &CloseCursor{n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return &Deallocate{n.DeallocateStmt.Name}, nil
	}
	return b.definitionOf(node, nil)
}

// enter counts one level of nesting, which the caller must leave if there is no error.
func (b *binder) enter() error {
	if b.depth == maxDepth {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply")
	}
	if err := b.spend(1); err != nil {
		return err
	}
	b.depth++
	return nil
}

func (b *binder) leave() { b.depth-- }

// spend counts parts of the plan against the budget.
func (b *binder) spend(parts int) error {
	if b.budget -= parts; b.budget < 0 {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex").
			WithDetail("It grows too large when its views and repeated operands are written out.")
	}
	return nil
}
