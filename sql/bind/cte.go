package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// cte is a WITH query.
type cte struct {
	name string
	// home is the scope of its definition.
	home       *scope
	definition *pg.CommonTableExpr
	recursive  bool
	// working is set, and little else, inside the query's own recursive term.
	working *workingTable
	bound   relation
	// shared is nil if the query reads an enclosing query's columns.
	shared *plan.CTE
	reads  int
}

// with returns a scope that also sees the queries of a WITH clause, if there is one.
func (s *scope) with(n *pg.WithClause) (*scope, error) {
	defined := map[string]bool{}
	for _, node := range n.GetCtes() {
		definition := node.GetCommonTableExpr()
		if defined[definition.Ctename] {
			return nil, s.errorAt(definition.Location, sqlerr.DuplicateAlias,
				`WITH query name "%s" specified more than once`, definition.Ctename)
		}
		defined[definition.Ctename] = true
	}
	members := n.GetCtes()
	if n.GetRecursive() {
		var err error
		if members, err = s.inOrderOfUse(members); err != nil {
			return nil, err
		}
	}
	for _, node := range members {
		c, err := s.defineCTE(node.GetCommonTableExpr(), n.Recursive)
		if err != nil {
			return nil, err
		}
		s = &scope{binder: s.binder, parent: s, block: s.block, cte: c}
	}
	return s, nil
}

// defineCTE binds a WITH query.
func (s *scope) defineCTE(n *pg.CommonTableExpr, mayRecurse bool) (*cte, error) {
	c := &cte{name: n.Ctename, home: s, definition: n, recursive: mayRecurse && len(mentionsOf(n.Ctename, n)) > 0}
	if !c.recursive && (n.SearchClause != nil || n.CycleClause != nil) {
		return nil, s.errorAt(n.Location, sqlerr.SyntaxError, "WITH query is not recursive")
	}
	if err := s.countRelation(); err != nil {
		return nil, err
	}
	marks := s.block.mark()
	rel, err := c.bind()
	if err != nil {
		return nil, err
	}
	if len(n.Aliascolnames) > len(rel.ids) {
		return nil, s.errorAt(n.Location, sqlerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, n.Ctename, len(rel.ids),
			len(n.Aliascolnames))
	}
	copy(rel.names, parse.Identifiers(n.Aliascolnames))
	c.bound = rel
	if outer, _ := s.block.innermostRead(marks); outer == nil && (s.loops == 0 || !readsWorkingTable(rel.node)) {
		c.shared = &plan.CTE{
			Name: n.Ctename, Root: rel.node, Columns: distinctIDs(slices.Concat(rel.ids, sortColumns(rel.order))),
		}
	}
	return c, nil
}

func (c *cte) changesRows() bool { return c.definition.Ctequery.GetSelectStmt() == nil }

func (c *cte) bind() (relation, error) {
	switch {
	case c.changesRows() && c.recursive:
		return relation{}, c.home.errorAt(c.definition.Location, sqlerr.InvalidRecursion,
			`recursive query "%s" must not contain data-modifying statements`, c.name)
	case c.changesRows():
		return c.home.changing().changeInWith(c.definition)
	case c.recursive:
		return c.home.sets().recursion(c.definition)
	}
	return c.home.subselect(c.definition.Ctequery.GetSelectStmt())
}

func (s *scope) findCTE(v *pg.RangeVar) *cte {
	for ; s != nil && v.Schemaname == ""; s = s.parent {
		if s.cte != nil && s.cte.name == v.Relname {
			return s.cte
		}
	}
	return nil
}

// read returns the CTE's rows under new columns.
func (c *cte) read(reader *block) (relation, error) {
	if c.working != nil {
		return c.home.readWorkingTable(c.working, reader), nil
	}
	c.reads++
	if c.shared == nil {
		rel, err := c.bind()
		rel.names = c.bound.names
		if c.isFence() {
			rel.node = &plan.Fence{Input: rel.node}
		}
		return rel, err
	}
	c.shared.Fenced = c.shared.Fenced || c.isFence()
	if c.bound.ids == nil && c.changesRows() {
		return relation{}, sqlerr.New(sqlerr.FeatureNotSupported,
			`WITH query "%s" does not have a RETURNING clause`, c.name)
	}
	return c.home.readSharedAs(c.bound, c.shared), nil
}

// isFence reports whether PostgreSQL would materialize the query. The optimizer may still
// put it in its readers' places, but must give the errors and side effects of one that is.
func (c *cte) isFence() bool {
	hint := c.definition.Ctematerialized
	return hint == pg.CTEMaterialize_CTEMaterializeAlways ||
		c.reads > 1 && hint != pg.CTEMaterialize_CTEMaterializeNever ||
		c.reads == 1 && !c.changesRows() && plan.HasExpr(c.bound.node, (*plan.Expr).HasEffects)
}
