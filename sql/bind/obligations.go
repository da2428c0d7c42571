package bind

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// sets reports whether a change may give a row new values in any of the columns.
func (c *rowChange) sets(columns []int) bool {
	return c.new != nil &&
		(c.command != updateCommand || slices.ContainsFunc(columns, func(i int) bool { return c.new[i] != c.old[i] }))
}

// obligations returns what a change leaves to be checked after it, and the outputs that
// it needs for that: changes to transient tables, which have no Input yet. It returns nil
// if there is nothing.
func (b *writer) obligations(c *rowChange) (o *plan.Obligations, witnesses []plan.Change) {
	if b.ctx.Describe {
		return nil, nil
	}
	o = &plan.Obligations{Table: c.table.ID}
	var newKeys, oldKeys []int
	for _, x := range c.table.Indexes {
		if !NeedsJob(c.table, &x) {
			continue
		}
		if reads := IndexReads(c.table, &x); c.sets(reads) {
			o.Indexes, newKeys = append(o.Indexes, x.ID), append(newKeys, reads...)
		}
	}
	for _, k := range c.table.ForeignKeys {
		if c.sets(k.Columns) {
			o.ForeignKeys, newKeys = append(o.ForeignKeys, k.ID), append(newKeys, k.Columns...)
		}
	}
	if len(newKeys) > 0 && c.table.Contents.Rows > 0 {
		w := b.addedKeys(c, xslices.SortedSet(newKeys))
		o.Added, witnesses = w.Table, append(witnesses, w)
	}
	for _, k := range b.referrers(c) {
		o.Referrers, oldKeys = append(o.Referrers, k.ID), append(oldKeys, c.table.Positions(k.ParentColumns)...)
	}
	if len(oldKeys) > 0 {
		w := b.removedKeys(c, xslices.SortedSet(oldKeys))
		o.Removed, witnesses = w.Table, append(witnesses, w)
	}
	if len(o.Indexes)+len(o.ForeignKeys)+len(o.Referrers) == 0 {
		return nil, nil
	}
	return o, witnesses
}

// referrers returns the foreign keys whose parents a change may take away.
func (b *writer) referrers(c *rowChange) (keys []catalog.ForeignKey) {
	if c.id == 0 {
		return nil
	}
	for _, child := range b.ctx.Objects.Children(c.table.ID) {
		for _, k := range child.ForeignKeys {
			if k.Parent == c.table.ID && (c.new == nil || c.sets(c.table.Positions(k.ParentColumns))) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

func (b *writer) addedKeys(c *rowChange, keys []int) plan.Change {
	columns := catalog.NamesAndTypes(xslices.Pick(c.table.Columns, keys))
	for i, position := range keys {
		columns[i].ID = c.table.Columns[position].ID // by which an index's expressions find it
	}
	return plan.Change{
		Table: transient(c.table.Name.Name+"_new_keys", columns), New: xslices.Pick(c.new, keys), Adds: c.adds,
	}
}

// KeyColumns names the two columns of Obligations.Removed that have a key column's value before and
// after the change. That table's first column says whether the row was deleted.
func KeyColumns(position int) (before, after string) {
	return fmt.Sprint("old", position), fmt.Sprint("new", position)
}

func (b *writer) removedKeys(c *rowChange, keys []int) plan.Change {
	deleted, after := plan.Boolean(c.new == nil), c.new
	if c.new == nil {
		after = c.old
	} else if c.adds != 0 {
		deleted = not(b.columns.Ref(c.adds))
	}
	w := plan.Change{New: []plan.ColumnID{b.define(c, "deleted", deleted)}}
	columns, goes := []catalog.Column{{Name: "deleted", Type: boolType}}, []*plan.Expr{deleted}
	for _, i := range keys {
		t := c.table.Columns[i].Type
		oldName, newName := KeyColumns(i)
		columns = append(columns, catalog.Column{Name: oldName, Type: t}, catalog.Column{Name: newName, Type: t})
		w.New = append(w.New, c.old[i], after[i])
		goes = append(goes, not(plan.Predicate(plan.NotDistinct, b.equal(c.old[i], after[i]).Args...)))
	}
	w.Table = transient(c.table.Name.Name+"_old_keys", columns)
	w.Adds = b.define(c, "key_goes", plan.AndOf(b.isSet(c.id), plan.OrOf(goes...)))
	return w
}

// NeedsJob reports whether an index forbids rows that the primary key, which storage enforces, allows.
func NeedsJob(table *catalog.Table, index *catalog.Index) bool {
	lacks := func(position int) bool { return !slices.Contains(index.Columns(), position) }
	return index.Unique && (table.PrimaryKey == nil || slices.ContainsFunc(table.PrimaryKey, lacks))
}

// transient describes a table that has no place in the catalog.
func transient(name string, columns []catalog.Column) *catalog.Table {
	return &catalog.Table{Name: catalog.Name{Name: name}, Columns: columns}
}
