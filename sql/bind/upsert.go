package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// onConflict turns the change of a plain INSERT into that of an upsert.
func (s *scope) onConflict(c *rowChange, n *pg.OnConflictClause, table *rangeVar) error {
	updates := n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && n.Infer == nil {
		return s.errorAt(n.Location, sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).")
	}
	if c.table.Foreign != nil {
		return s.foreignConflict(c, n, table)
	}
	indexes, err := s.arbiters(c.table, n.Infer, table)
	switch {
	case err != nil || len(indexes) == 0:
		return err
	case updates:
		return s.updateConflicts(c, n, indexes[0], table)
	}
	if indexes[0].Primary {
		c.free = c.new
	}
	return s.skipConflicts(c, indexes)
}

// skipConflicts keeps the first proposed row for each key that the table lacks.
func (b *binder) skipConflicts(c *rowChange, indexes []catalog.Index) error {
	order := c.order
	if len(order) == 0 {
		arrival := &plan.Sequence{Input: c.node, Column: b.columns.Add("arrival", bigintType)}
		c.node, order = arrival, []plan.SortKey{{Column: arrival.Column}}
	}
	keys := make([]*plan.ByKey, len(indexes))
	for i, index := range indexes {
		var err error
		if keys[i], err = b.proposedKey(c, index); err != nil {
			return err
		}
		keys[i].Order = order
		// A row that another key will turn away must not count as the first of this one.
		if len(indexes) == 1 {
			c.node = byKey(c.node, keys[i], plan.KeepFirst)
		}
		stored := b.storedRows(c.table, deleteCommand)
		conflict, err := b.conflict(keys[i], index, stored)
		if err != nil {
			return err
		}
		c.node = b.filter(c.node, []*plan.Expr{notExists(b.filter(stored.node, conflict))})
	}
	if len(indexes) > 1 {
		for _, key := range keys {
			c.node = byKey(c.node, key, plan.KeepFirst)
		}
	}
	return nil
}

// updateConflicts pairs each proposed row with the stored one that has its key, if any.
func (s *scope) updateConflicts(c *rowChange, n *pg.OnConflictClause, index catalog.Index, table *rangeVar) error {
	key, err := s.proposedKey(c, index)
	if err != nil {
		return err
	}
	stored, proposed := s.storedRows(c.table, deleteCommand), c.new
	conflict, err := s.conflict(key, index, stored)
	if err != nil {
		return err
	}
	// A row that WHERE turns away affects nothing, so it may come again.
	repeats := plan.RejectRepeats
	if n.WhereClause != nil {
		repeats = plan.KeepRepeats
	}
	c.node = &plan.Join{Kind: plan.LeftJoin, Left: byKey(c.node, key, repeats), Right: stored.node, Conditions: conflict}
	c.id, c.old = stored.id, stored.ids
	for i, id := range stored.ids {
		table.fields[i].id = id
	}
	ranges := []*rangeVar{table, rowRange("excluded", c.table, proposed)}
	s.block.everyRange = append(s.block.everyRange, ranges[1])
	inner, matched := s.seeing(ranges), s.isSet(stored.id)
	s.block.conditional++
	values, err := inner.assignments(c, n.TargetList, matched)
	if err != nil {
		return err
	}
	if n.WhereClause != nil {
		s.block.clause = inWhere
		wanted, err := inner.condition(n.WhereClause, "WHERE")
		if err != nil {
			return err
		}
		c.node = byKey(s.filter(c.node, []*plan.Expr{ifElse(matched, wanted, plan.Boolean(true))}), key, plan.RejectRepeats)
	}
	if index.Primary {
		c.free = proposed
	}
	for i, e := range values {
		// Taking an unchanged key from the sorted side keeps the order known.
		if e.Column == stored.ids[i] && slices.Contains(key.Positions, i) && column.KeyIsValue(e.Type) {
			e = s.columns.Ref(proposed[i])
		}
		values[i] = ifElse(matched, e, s.columns.Ref(proposed[i]))
	}
	return s.defineRow(c, values)
}

func byKey(input plan.Node, key *plan.ByKey, repeats plan.Repeats) plan.Node {
	sorted := plan.Copy(key).(*plan.ByKey)
	sorted.Input, sorted.Repeats = input, repeats
	return sorted
}

// proposedKey gives each proposed row its key in an index. The node has no input yet.
func (b *binder) proposedKey(c *rowChange, index catalog.Index) (*plan.ByKey, error) {
	values, where, err := b.indexValues(c.table, index, c.new)
	if err != nil {
		return nil, err
	}
	key := &plan.ByKey{Table: c.table, NullsMatch: index.NullsNotDistinct}
	for i, e := range values {
		position := plan.Computed
		if where != nil {
			e = ifElse(where, e, nullOf(e.Type))
		} else if index.Keys[i].Expression == "" {
			position = index.Keys[i].Column
		}
		key.Keys, key.Positions = append(key.Keys, b.define(c, "key", e)), append(key.Positions, position)
	}
	return key, refuse(feature{where != nil && index.NullsNotDistinct, "ON CONFLICT with a partial index that has NULLS NOT DISTINCT"})
}

// conflict returns the conditions under which a stored row has a proposed row's key.
func (b *binder) conflict(key *plan.ByKey, index catalog.Index, stored storedRows) ([]*plan.Expr, error) {
	values, where, err := b.indexValues(stored.table, index, stored.ids)
	var conditions []*plan.Expr
	if where != nil {
		conditions = plan.Conjuncts(where)
	}
	for i, e := range values {
		if where != nil && e.CanFail() {
			e = ifElse(where, e, nullOf(e.Type))
		}
		equal := plan.Compare(function.Equal, b.columns.Ref(key.Keys[i]), e)
		if index.NullsNotDistinct {
			equal = plan.Predicate(plan.NotDistinct, equal.Args...)
		}
		conditions = append(conditions, equal)
	}
	return conditions, err
}

// indexValues returns an index's keys for a row, and its condition if it is partial.
func (b *binder) indexValues(table *catalog.Table, index catalog.Index, row []plan.ColumnID) (keys []*plan.Expr, where *plan.Expr, err error) {
	s := b.rootScope(inIndex).seeing([]*rangeVar{rowRange(table.Name.Name, table, row)})
	stored := func(text string) (e *plan.Expr, err error) {
		err = b.withinExpr(text, func(node *pg.Node) error {
			t, err := s.typedExpr(node)
			e = t.Expr
			return err
		})
		return e, err
	}
	for _, key := range index.Keys {
		var e *plan.Expr
		if key.Expression == "" {
			e = b.columns.Ref(row[key.Column])
		} else if e, err = stored(key.Expression); err != nil {
			return nil, nil, err
		}
		keys = append(keys, e)
	}
	if index.Where != "" {
		where, err = stored(index.Where)
	}
	return keys, where, err
}

// uniqueIndexes returns a table's unique indexes, that of the primary key first.
func uniqueIndexes(table *catalog.Table) []catalog.Index {
	var indexes []catalog.Index
	if len(table.PrimaryKey) > 0 {
		primary := catalog.Index{Name: table.KeyName, Unique: true, Primary: true, Constraint: &catalog.Constraint{Name: table.KeyName}}
		for _, position := range table.PrimaryKey {
			primary.Keys = append(primary.Keys, catalog.IndexKey{Column: position})
		}
		indexes = append(indexes, primary)
	}
	for _, index := range table.Indexes {
		if index.Unique && !index.Primary {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// arbiters returns the unique indexes whose conflicts ON CONFLICT deals with.
func (s *scope) arbiters(table *catalog.Table, n *pg.InferClause, named *rangeVar) ([]catalog.Index, error) {
	indexes := uniqueIndexes(table)
	if n == nil {
		return indexes, nil
	}
	if n.Conname != "" {
		return constraintIndex(table, indexes, n.Conname)
	}
	// The proposed row will not do, as two of its values may be one column.
	row := s.newColumns(table.Columns).ids
	keys, given, err := s.seeing([]*rangeVar{rowRange(named.name, table, row)}).conflictTarget(n)
	if err != nil {
		return nil, err
	}
	var inferred []catalog.Index
	for _, index := range indexes {
		values, where, err := s.indexValues(table, index, row)
		switch {
		case err != nil:
			return nil, err
		case !allAmong(keys, values) || !allAmong(values, keys):
		case where == nil:
			return []catalog.Index{index}, nil
		case allAmong(plan.Conjuncts(where), given):
			inferred = append(inferred, index)
		}
	}
	if inferred == nil {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return inferred, nil
}

func constraintIndex(table *catalog.Table, indexes []catalog.Index, name string) ([]catalog.Index, error) {
	if i := slices.IndexFunc(indexes, func(x catalog.Index) bool { return x.Constraint != nil && x.Name == name }); i >= 0 {
		return indexes[i : i+1], nil
	}
	if constraintNamed(table, name) != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return nil, errNoConstraint(table, name)
}

// conflictTarget binds the keys and conditions that name an index.
func (s *scope) conflictTarget(n *pg.InferClause) (keys, conditions []*plan.Expr, err error) {
	s.block.clause = inIndex
	for _, node := range n.IndexElems {
		item := node.GetIndexElem()
		var t term
		switch {
		case item.Ordering != pg.SortByDir_SORTBY_DEFAULT:
			err = s.errorAt(n.Location, sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
		case item.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
			err = s.errorAt(n.Location, sqlerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
		case len(item.Collation)+len(item.Opclass) > 0:
			err = s.unsupported(n.Location, "a collation or operator class in ON CONFLICT")
		case item.Expr != nil:
			t, err = s.typedExpr(item.Expr)
		default:
			t, err = s.plainColumn(item.Name, n.Location)
		}
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, t.Expr)
	}
	if n.WhereClause != nil {
		conditions, err = s.conditions(n.WhereClause, "WHERE")
	}
	return keys, conditions, err
}

func allAmong(exprs, others []*plan.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return !slices.ContainsFunc(others, e.Equal) })
}
