package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// writer turns the rows that a statement picks into its changes, with their checks and obligations.
type writer struct {
	*binder
	// changes are the statement's effects so far.
	changes []plan.Change
	// hasParts says that a WITH query changes rows. parts are then the changes that have been bound.
	hasParts bool
	parts    []changePart
	// rejecting has the records of each call that reads files and has a reject table.
	rejecting map[*pg.FuncCall]*plan.CTE
}

// The commands that change rows.
const (
	insertCommand = "INSERT"
	updateCommand = "UPDATE"
	deleteCommand = "DELETE"
	mergeCommand  = "MERGE"
)

// rowChange is what a statement does to a table: each row of node deletes a stored
// row, adds a row, or does both.
type rowChange struct {
	command string
	table   *catalog.Table
	node    plan.Node
	// id and old are the stored row that goes. They are null where a row is only
	// added, and unset if that is all that the statement does.
	id  plan.ColumnID
	old []plan.ColumnID
	// new is the row that comes, with exactly the table's types. DELETE has none.
	new []plan.ColumnID
	// adds, if set, is false where a row is only deleted. There new repeats old.
	adds  plan.ColumnID
	order []plan.SortKey
	// arrival, if set, is the order in which an INSERT's source gives the rows. Its last key is unique.
	arrival []plan.SortKey
	// single says that there is at most one row, and checked that new is known to meet the CHECK constraints.
	single, checked bool
	// notNull has columns that are plainly never null, so that a small statement plans no test of them.
	notNull plan.ColumnSet
	// spared is set by an upsert that may pass a row by. There adds is false, id is null,
	// and spared is the stored row that was the reason.
	spared     plan.ColumnID
	sparedLock catalog.RowLock
	reads      []yieldingRead
	// free, if set, is a row whose primary key no stored row has once old has gone.
	free []plan.ColumnID

	// foreign has the clauses that a foreign table's server is sent.
	foreign *plan.DelegatedChange

	// returning reads the columns of node.
	returning []target
	// counted says that the change is the statement's own, and not one in its WITH.
	counted bool
}

// changeRows makes a change one of the statement's effects, and returns the rows of
// its RETURNING. Every row that INSERT, COPY, UPDATE, DELETE or MERGE writes passes here.
func (b *writer) changeRows(c *rowChange) (relation, error) {
	switch {
	case c.table.Foreign != nil:
		return relation{}, b.changeForeignRows(c)
	case c.table.Materialized != nil:
		return relation{}, sqlerr.New(sqlerr.WrongObjectType, `cannot change materialized view "%s"`, c.table.Name.Name)
	case c.new != nil && !c.checked:
		if err := b.applyChecks(c, nil); err != nil {
			return relation{}, err
		}
	}
	obligations, witnesses := b.obligations(c)
	returned := b.returnedRows(c)
	change := plan.Change{
		Input: returned.node, Table: c.table, Old: c.id, New: c.new, Adds: c.adds, Order: c.order,
		Spared: c.spared, SparedLock: c.sparedLock,
		Command: c.command, Counted: c.counted, FreeKeys: c.keysAreFree(), Obligations: obligations,
	}.Clone()
	shared := slices.Concat(change.Reads().List(), returned.ids, sortColumns(returned.order))
	for _, w := range witnesses {
		shared = append(shared, w.Reads().List()...)
	}
	rows := &plan.CTE{Name: c.table.Name.Name + "_changes", Root: change.Input, Columns: distinctIDs(shared)}
	isRead := c.returning != nil || !c.counted
	if isRead || witnesses != nil || b.isAwaited(c) {
		change = b.fromShared(change, rows)
	}
	for _, w := range witnesses {
		b.changes = append(b.changes, b.fromShared(w, rows))
	}
	b.changes, b.parts = append(b.changes, change), append(b.parts, changePart{c, rows})
	if !isRead {
		return relation{}, nil
	}
	reader, renaming := b.readShared(rows)
	returned.node, returned.ids = reader, renamed(returned.ids, renaming)
	returned.order = renamedOrder(returned.order, renaming)
	if c.spared != 0 {
		returned.node = b.filter(reader, []*plan.Expr{b.columns.Ref(renaming[c.adds])})
	}
	return returned, nil
}

// returnedRows adds the values of RETURNING to the rows of a change.
func (b *writer) returnedRows(c *rowChange) (returned relation) {
	result := b.projectOver(c.node)
	for _, t := range c.returning {
		e := t.asText()
		if c.spared != 0 && (e.CanFail() || e.Volatile()) {
			e = ifElse(b.columns.Ref(c.adds), e, nullOf(e.Type))
		}
		returned.ids, returned.names = append(returned.ids, result.column(t.name, e)), append(returned.names, t.name)
	}
	returned.node = result.node()
	if c.returning != nil {
		returned.order = c.arrival
	}
	return returned
}

// keysAreFree reports whether storage need not look for the new rows' primary keys.
func (c *rowChange) keysAreFree() bool {
	key := c.table.PrimaryKey
	return c.free != nil && c.new != nil && slices.Equal(xslices.Pick(c.new, key), xslices.Pick(c.free, key))
}

// fromShared makes a change read its columns from a CTE.
func (b *writer) fromShared(change plan.Change, rows *plan.CTE) plan.Change {
	var renaming plan.Renaming
	change.Input, renaming = b.readShared(rows)
	change.VisitOperands(func(id *plan.ColumnID) { *id = renaming[*id] })
	return change
}

// withChanges returns the root of a statement whose result, if it has one, is node.
func (b *writer) withChanges(node plan.Node) plan.Node {
	if len(b.changes) == 0 {
		return node
	}
	if b.hasParts {
		b.orderParts(node)
	}
	return &plan.Effects{Result: node, Changes: b.changes}
}

// changeStatement binds INSERT, UPDATE, DELETE or MERGE as a statement of its own.
func (b *writer) changeStatement(node *pg.Node) (*Change, error) {
	c, err := b.rootScope(inFrom).changing().rowChange(node)
	if err != nil {
		return nil, err
	}
	c.counted = true
	returned, err := b.changeRows(c)
	return &Change{Command: c.command, Query: b.queryOf(returned), Returns: c.returning != nil}, err
}

// changeInWith binds a WITH query that changes rows. Its result has no node unless it has RETURNING.
func (s changeScope) changeInWith(n *pg.CommonTableExpr) (relation, error) {
	switch {
	case s.depth > 1:
		return relation{}, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"WITH clause containing a data-modifying statement must be at the top level")
	case s.resolution != nil:
		return relation{}, sqlerr.New(sqlerr.FeatureNotSupported,
			"views must not contain data-modifying statements in WITH")
	}
	s.writer.hasParts = true
	c, err := s.rowChange(n.Ctequery)
	if err != nil {
		return relation{}, err
	}
	return s.writer.changeRows(c)
}

func (s changeScope) rowChange(node *pg.Node) (*rowChange, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.leave()
	var with *pg.WithClause
	var bind func(*scope) (*rowChange, error)
	switch n := node.GetNode().(type) {
	case *pg.Node_InsertStmt:
		with, bind = n.InsertStmt.WithClause, func(s *scope) (*rowChange, error) {
			return s.changing().insert(n.InsertStmt)
		}
	case *pg.Node_UpdateStmt:
		with, bind = n.UpdateStmt.WithClause, func(s *scope) (*rowChange, error) {
			return s.changing().update(n.UpdateStmt)
		}
	case *pg.Node_DeleteStmt:
		with, bind = n.DeleteStmt.WithClause, func(s *scope) (*rowChange, error) {
			return s.changing().delete(n.DeleteStmt)
		}
	case *pg.Node_MergeStmt:
		with, bind = n.MergeStmt.WithClause, func(s *scope) (*rowChange, error) {
			return s.changing().merge(n.MergeStmt)
		}
	default:
		return nil, sqlerr.Unsupported("%s", constructName(node))
	}
	inner, err := s.newBlock().with(with)
	if err != nil {
		return nil, err
	}
	c, err := bind(inner)
	if err != nil {
		return nil, err
	}
	return c, s.writer.needToChange(node, c.table)
}

// changedTable finds the table that a command names.
func (b *binder) changedTable(command string, v *pg.RangeVar) (*catalog.Table, error) {
	found, name, err := b.LookUp(v)
	switch {
	case err != nil:
		return nil, err
	case found.View != nil:
		preposition := map[string]string{
			insertCommand: "into", updateCommand: "of", deleteCommand: "from", mergeCommand: "into",
		}
		return nil, b.unsupported(v.Location, "%s %s a view", command, preposition[command])
	case found.Sequence != nil, found.Index != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot change %s "%s"`, found.Object().Kind, name.Name)
	case found.Table == nil:
		return nil, sqlerr.Denied("permission denied for table %s", name.Name)
	}
	return found.Table, nil
}

// tableRange makes the name that a statement gives its table stand for the columns.
func (s changeScope) tableRange(table *catalog.Table, v *pg.RangeVar, ids []plan.ColumnID) (*rangeVar, error) {
	r := &rangeVar{name: v.Relname, relation: table.Name}
	_, err := s.addRange(r, relation{ids: ids, names: catalog.ColumnNames(table.Columns)}, v.Alias)
	return r, err
}

// rowRange returns a range of a table's columns that no FROM clause declares.
func rowRange(name string, table *catalog.Table, ids []plan.ColumnID) *rangeVar {
	r := &rangeVar{name: name, aliased: true}
	for i, c := range table.Columns {
		r.fields = append(r.fields, field{name: c.Name, id: ids[i], owner: r})
	}
	return r
}

// defineRow makes values the change's new row.
func (b *writer) defineRow(c *rowChange, values []*plan.Expr) error {
	p := b.projectOver(c.node)
	c.new = make([]plan.ColumnID, len(values))
	for i, e := range values {
		c.new[i] = p.column(c.table.Columns[i].Name, e)
	}
	c.node = p.node()
	return b.computeGenerated(c)
}

// define adds a column to the rows of a change.
func (b *writer) define(c *rowChange, name string, e *plan.Expr) plan.ColumnID {
	p := b.projectOver(c.node)
	id := p.column(name, e)
	c.node = p.node()
	return id
}
