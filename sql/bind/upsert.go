package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// onConflict turns the change of a plain INSERT into that of an upsert.
func (s changeScope) onConflict(c *rowChange, n *pg.OnConflictClause, table *rangeVar) error {
	updates := n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && n.Infer == nil {
		return s.errorAt(n.Location, sqlerr.SyntaxError,
			"ON CONFLICT DO UPDATE requires inference specification or constraint name").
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
		indexes = indexes[:1]
	}
	if err := s.writer.checkProposed(c, indexes); err != nil {
		return err
	}
	if indexes[0].Primary {
		c.free = c.new
	}
	if updates {
		return s.updateConflicts(c, n, indexes[0], table)
	}
	c.checked = true
	return s.writer.skipConflicts(c, indexes)
}

// checkProposed tests each proposed row for NOT NULL and CHECK, as it may never reach storage.
func (b *writer) checkProposed(c *rowChange, indexes []catalog.Index) error {
	// A row with a null that keeps it from every conflict does reach it.
	isStoredIfNull := func(position int) bool {
		return !slices.ContainsFunc(indexes, func(x catalog.Index) bool {
			return x.NullsNotDistinct || !slices.ContainsFunc(x.Keys, func(k catalog.IndexKey) bool {
				return k.Expression == nil && k.Column == position
			})
		})
	}
	return b.applyChecks(c, slices.DeleteFunc(notNullColumns(c.table), func(position int) bool {
		return c.notNull.Has(c.new[position]) || isStoredIfNull(position)
	}))
}

// joinConflicts pairs each proposed row with the stored one that has its key, if any.
func (b *writer) joinConflicts(c *rowChange, key *plan.ByKey, index catalog.Index) (storedRows, error) {
	stored := b.untouchedRows(c, func(earlier *rowChange) bool {
		return earlier.new == nil || earlier.sets(IndexReads(c.table, &index))
	})
	conflict, err := b.conflict(key, index, stored)
	c.node = &plan.Join{Kind: plan.LeftJoin, Left: c.node, Right: stored.node, Conditions: conflict}
	return stored, err
}

// skipConflicts adds each proposed row that shares no key with a stored row, or with an earlier one that is added.
func (b *writer) skipConflicts(c *rowChange, indexes []catalog.Index) error {
	spared := nullOf(bigintType)
	keys := make([]*plan.ByKey, len(indexes))
	for i, index := range indexes {
		key, err := b.proposedKey(c, index)
		if err != nil {
			return err
		}
		keys[i] = key
		if len(indexes) == 1 {
			c.node = byKey(c.node, key, plan.KeepFirst, c.arrival)
		}
		stored, err := b.joinConflicts(c, key, index)
		if err != nil {
			return err
		}
		if i == 0 {
			spared = b.columns.Ref(stored.id)
		} else {
			spared = ifElse(isNull(spared), b.columns.Ref(stored.id), spared)
		}
		c.spared = b.define(c, "conflict", spared)
		spared = b.columns.Ref(c.spared)
	}
	c.sparedLock = catalog.RowLock{OnlyWaits: true}
	if len(indexes) == 1 || c.single {
		c.adds = b.define(c, "is_new", isNull(spared))
		return nil
	}
	b.divertSpared(c, keys)
	b.keepFirstComers(c, keys)
	return nil
}

// divertSpared gives the rows that conflict with stored ones an output of their own, to keep them out of later sorts.
func (b *writer) divertSpared(c *rowChange, keys []*plan.ByKey) {
	needed := slices.Concat(c.new, sortColumns(c.arrival), []plan.ColumnID{c.spared})
	for _, key := range keys {
		needed = append(needed, key.Keys...)
	}
	rows := &plan.CTE{Name: c.table.Name.Name + "_proposed", Root: c.node, Columns: distinctIDs(needed)}
	wait := plan.Change{Table: c.table, Command: c.command, Old: c.spared, Lock: &c.sparedLock}
	b.changes = append(b.changes, b.fromShared(wait, rows))

	reader, renaming := b.readShared(rows)
	c.node, c.spared = b.filter(reader, []*plan.Expr{isNull(b.columns.Ref(renaming[c.spared]))}), 0
	c.new, c.free = renamed(c.new, renaming), renamed(c.free, renaming)
	c.order, c.arrival = renamedOrder(c.order, renaming), renamedOrder(c.arrival, renaming)
	for _, key := range keys {
		key.Keys = renamed(key.Keys, renaming)
	}
}

// keepFirstComers drops each row that shares one of several keys with an earlier row that is added.
// Whether a row is added thus depends on all those before it. So each key is replaced, in parallel,
// by the number of one of its rows, and a single pass then needs only a bit for each row and key.
func (b *writer) keepFirstComers(c *rowChange, keys []*plan.ByKey) {
	number := c.arrival[len(c.arrival)-1].Column
	first := plan.WindowCall{Column: b.columns.Add("is_first", boolType), Func: function.FirstComer}
	for _, key := range keys {
		call := plan.WindowCall{
			Column: b.columns.Add("key_number", bigintType), Func: function.FirstValue, Args: []plan.ColumnID{number},
			Frame: plan.Frame{Unit: plan.RowsFrame, End: plan.FrameBound{Kind: plan.CurrentRow}},
		}
		c.node = &plan.Window{
			Input: c.node, Partition: xslices.SortedSet(slices.Clone(key.Keys)), Calls: []plan.WindowCall{call},
		}
		claims := []*plan.Expr{plan.Boolean(true)}
		for _, id := range key.Keys {
			if !key.NullsMatch {
				claims = append(claims, b.isSet(id))
			}
		}
		claim := ifElse(plan.AndOf(claims...), b.columns.Ref(call.Column), nullOf(bigintType))
		first.Args = append(first.Args, b.define(c, "claim", claim))
	}
	c.node = &plan.Window{Input: c.node, Order: slices.Clone(c.arrival), Calls: []plan.WindowCall{first}}
	c.node = b.filter(c.node, []*plan.Expr{b.columns.Ref(first.Column)})
}

// updateConflicts makes each proposed row update the stored one that has its key, if any.
func (s changeScope) updateConflicts(c *rowChange, n *pg.OnConflictClause, index catalog.Index, table *rangeVar) error {
	key, err := s.writer.proposedKey(c, index)
	if err != nil {
		return err
	}
	if n.WhereClause == nil {
		c.node = byKey(c.node, key, plan.RejectRepeats, nil)
	} else {
		c.node = byKey(c.node, key, plan.KeepRepeats, c.arrival)
	}
	stored, err := s.writer.joinConflicts(c, key, index)
	if err != nil {
		return err
	}
	proposed := c.new
	c.id, c.old = stored.id, stored.ids
	for i, id := range stored.ids {
		table.fields[i].id = id
	}
	ranges := []*rangeVar{table, rowRange("excluded", c.table, proposed)}
	s.block.everyRange = append(s.block.everyRange, ranges[1])
	s.block.conditional++
	if n.WhereClause != nil {
		c.id = s.columns.Add("updated", bigintType)
	}
	inner, updates := s.seeing(ranges), s.isSet(c.id)
	values, err := inner.changing().assignments(c, n.TargetList, updates)
	if err == nil && n.WhereClause != nil {
		err = inner.changing().spareUnwanted(c, n.WhereClause, key, stored.id)
	}
	if err != nil {
		return err
	}
	c.restoreOrderFor(values...)
	for i, e := range values {
		// Taking an unchanged key from the sorted side keeps the order known.
		if e.Column == stored.ids[i] && slices.Contains(key.Positions, i) && column.KeyIsValue(e.Type) {
			e = s.columns.Ref(proposed[i])
		}
		values[i] = ifElse(updates, e, s.columns.Ref(proposed[i]))
	}
	return s.writer.defineRow(c, values)
}

// restoreOrderFor puts the rows back in the source's order if any of the expressions has side effects.
func (c *rowChange) restoreOrderFor(exprs ...*plan.Expr) {
	if c.arrival != nil && slices.ContainsFunc(exprs, (*plan.Expr).HasEffects) {
		c.node = &plan.Limit{Input: c.node, Order: slices.Clone(c.arrival), Count: plan.NoLimit}
	}
}

// spareUnwanted binds the WHERE of DO UPDATE, and defines c.id. A row that it turns away
// only locks the stored one, so its key may come again. No other row's may.
func (s changeScope) spareUnwanted(c *rowChange, where *pg.Node, key *plan.ByKey, stored plan.ColumnID) error {
	s.block.clause = inWhere
	wanted, err := s.condition(where, "WHERE")
	if err != nil {
		return err
	}
	c.restoreOrderFor(wanted)
	yes, id, none := plan.Boolean(true), s.columns.Ref(stored), nullOf(bigintType)
	c.adds = s.writer.define(c, "acts", ifElse(s.isSet(stored), ifElse(wanted, yes, plan.Boolean(false)), yes))
	checked := byKey(c.node, key, plan.RejectRepeats, c.arrival)
	checked.Acts = c.adds
	acts := s.columns.Ref(c.adds)
	c.node = &plan.Project{Input: checked, Definitions: []plan.Definition{{Column: c.id, Expr: ifElse(acts, id, none)}}}
	c.spared = s.writer.define(c, "conflict", ifElse(acts, none, id))
	return nil
}

func byKey(input plan.Node, key *plan.ByKey, repeats plan.Repeats, order []plan.SortKey) *plan.ByKey {
	sorted := plan.Copy(key).(*plan.ByKey)
	sorted.Input, sorted.Repeats, sorted.Order = input, repeats, slices.Clone(order)
	return sorted
}

// proposedKey gives each proposed row its key in an index. The node has no input yet.
func (b *writer) proposedKey(c *rowChange, index catalog.Index) (*plan.ByKey, error) {
	values, where, err := b.indexValues(c.table, index, c.new)
	if err != nil {
		return nil, err
	}
	key := &plan.ByKey{Table: c.table, NullsMatch: index.NullsNotDistinct}
	for i, e := range values {
		position := plan.Computed
		if where != nil {
			e = ifElse(where, e, nullOf(e.Type))
		} else if index.Keys[i].Expression == nil {
			position = index.Keys[i].Column
		}
		key.Keys, key.Positions = append(key.Keys, b.define(c, "key", e)), append(key.Positions, position)
	}
	return key, sqlerr.UnsupportedIf(where != nil && index.NullsNotDistinct,
		"ON CONFLICT with a partial index that has NULLS NOT DISTINCT")
}

// conflict returns the conditions under which a stored row has a proposed row's key.
func (b *writer) conflict(key *plan.ByKey, index catalog.Index, stored storedRows) ([]*plan.Expr, error) {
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
func (b *binder) indexValues(
	table *catalog.Table, index catalog.Index, row []plan.ColumnID,
) (keys []*plan.Expr, where *plan.Expr, err error) {
	stored := func(expr *catalog.Expr) (e *plan.Expr, err error) {
		err = b.withinExpr(expr, func(node *pg.Node) error {
			t, err := b.rowExpr(node, table, row, inIndex)
			if err == nil {
				e = t.asText()
			}
			return err
		})
		return e, err
	}
	for _, key := range index.Keys {
		var e *plan.Expr
		if key.Expression == nil {
			e = b.columns.Ref(row[key.Column])
		} else if e, err = stored(key.Expression); err != nil {
			return nil, nil, err
		}
		keys = append(keys, e)
	}
	if index.Where != nil {
		where, err = stored(index.Where)
	}
	return keys, where, err
}

// uniqueIndexes returns a table's unique indexes, that of the primary key first.
func uniqueIndexes(table *catalog.Table) []catalog.Index {
	var indexes []catalog.Index
	if len(table.PrimaryKey) > 0 {
		primary := catalog.Index{
			Name: table.KeyName, Unique: true, Primary: true, Constraint: &catalog.Constraint{Name: table.KeyName},
		}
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
func (s changeScope) arbiters(table *catalog.Table, n *pg.InferClause, named *rangeVar) ([]catalog.Index, error) {
	indexes := uniqueIndexes(table)
	if n == nil {
		return indexes, nil
	}
	if n.Conname != "" {
		return constraintIndex(table, indexes, n.Conname)
	}
	// The proposed row will not do, as two of its values may be one column.
	row := s.newColumns(table.Columns).ids
	keys, given, err := s.seeing([]*rangeVar{rowRange(named.name, table, row)}).changing().conflictTarget(n)
	if err != nil {
		return nil, err
	}
	var whole, inferred []catalog.Index
	for _, index := range indexes {
		values, where, err := s.indexValues(table, index, row)
		switch {
		case err != nil:
			return nil, err
		case !allAmong(keys, values) || !allAmong(values, keys):
		case where == nil:
			// Of several on one key, the strictest finds every conflict.
			if whole == nil || index.NullsNotDistinct && !whole[0].NullsNotDistinct {
				whole = []catalog.Index{index}
			}
		case allAmong(plan.Conjuncts(where), given):
			inferred = append(inferred, index)
		}
	}
	if whole != nil {
		return whole, nil
	}
	if inferred == nil {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference,
			"there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return inferred, nil
}

func constraintIndex(table *catalog.Table, indexes []catalog.Index, name string) ([]catalog.Index, error) {
	i := slices.IndexFunc(indexes, func(x catalog.Index) bool { return x.Constraint != nil && x.Name == name })
	if i >= 0 {
		return indexes[i : i+1], nil
	}
	if catalog.ConstraintNamed(table, name) != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return nil, catalog.ErrNoConstraint(table, name)
}

// conflictTarget binds the keys and conditions that name an index.
func (s changeScope) conflictTarget(n *pg.InferClause) (keys, conditions []*plan.Expr, err error) {
	s.block.clause = inIndex
	for _, node := range n.IndexElems {
		item := node.GetIndexElem()
		var t term
		switch {
		case item.Ordering != pg.SortByDir_SORTBY_DEFAULT:
			err = s.errorAt(n.Location, sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause")
		case item.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
			err = s.errorAt(n.Location, sqlerr.InvalidColumnReference,
				"NULLS FIRST/LAST is not allowed in ON CONFLICT clause")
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

// allAmong ignores a cast to text that changes nothing, which a printed index has where its author wrote none.
func allAmong(exprs, others []*plan.Expr) bool {
	plain := func(e *plan.Expr) *plan.Expr {
		return e.Rewrite(func(part *plan.Expr) *plan.Expr {
			isCast := part.Op == plan.Call && part.Func.Name == "" && len(part.Args) == 1
			if isCast && part.Type.Kind == column.Text && function.Passes(part.Args[0].Type, textType) {
				return part.Args[0]
			}
			return part
		})
	}
	return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool {
		return !slices.ContainsFunc(others, func(other *plan.Expr) bool { return plain(e).Equal(plain(other)) })
	})
}
