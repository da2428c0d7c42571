package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// A statement may change a table in several parts: its own, and those of its WITH. All read
// one snapshot, but a row changes only once, by the part that PostgreSQL would run first.
// That order is known only when the whole statement has been bound, so each read of stored
// rows gets an empty Filter, which orderParts then fills.

// changePart is a change, and the CTE through which others can read its rows.
type changePart struct {
	*rowChange
	rows *plan.CTE
}

// storedRows is the rows that a table has before the statement, with their ids.
type storedRows struct {
	relation
	table *catalog.Table
	id    plan.ColumnID
}

// yieldingRead is a read of stored rows that leaves out those that some earlier parts change.
type yieldingRead struct {
	filter   *plan.Filter
	id       plan.ColumnID
	yieldsTo func(earlier *rowChange) bool
}

// storedRows reads a table to change it.
func (b *writer) storedRows(table *catalog.Table) storedRows {
	rows := storedRows{relation: b.newColumns(table.Columns), table: table}
	scan := scanOf(table, rows.ids)
	rows.node, rows.id = scan, b.rowID(scan)
	return rows
}

// untouchedRows is storedRows without those that an earlier part changes, if yieldsTo picks that part.
func (b *writer) untouchedRows(c *rowChange, yieldsTo func(earlier *rowChange) bool) storedRows {
	rows := b.storedRows(c.table)
	if b.hasParts {
		filter := &plan.Filter{Input: rows.node, Conditions: []*plan.Expr{plan.Boolean(true)}}
		rows.node, c.reads = filter, append(c.reads, yieldingRead{filter, rows.id, yieldsTo})
	}
	return rows
}

// isAwaited reports whether a part that has been bound may have to leave out the rows of c.
func (b *writer) isAwaited(c *rowChange) bool {
	return c.id != 0 && slices.ContainsFunc(b.parts, func(p changePart) bool {
		return p.table.ID == c.table.ID && len(p.reads) > 0
	})
}

// orderParts makes each part leave out the rows of those that run before it.
func (b *writer) orderParts(result plan.Node) {
	parts := b.partsInOrder(result)
	for i, part := range parts {
		for _, read := range part.reads {
			for _, earlier := range parts[:i] {
				if earlier.table.ID != part.table.ID || earlier.id == 0 || !read.yieldsTo(earlier.rowChange) {
					continue
				}
				changed, renaming := b.readShared(earlier.rows)
				same := b.filter(changed, []*plan.Expr{b.equal(renaming[earlier.id], read.id)})
				read.filter.Conditions = append(read.filter.Conditions, notExists(same))
			}
		}
	}
	b.parts = nil
}

// partsInOrder returns the parts as PostgreSQL runs them: each after those whose rows it reads,
// starting from the statement itself. Those that nothing reads follow, the last written first.
func (b *writer) partsInOrder(result plan.Node) (ordered []changePart) {
	seen := map[*plan.CTE]bool{}
	var visit func(*plan.CTE)
	visitReads := func(root plan.Node) {
		walkWithSubqueries(root, func(node plan.Node) {
			if ref, ok := node.(*plan.CTERef); ok {
				visit(ref.CTE)
			}
		}, func(*plan.Subquery) {})
	}
	visit = func(rows *plan.CTE) {
		if seen[rows] {
			return
		}
		seen[rows] = true
		visitReads(rows.Root)
		if i := slices.IndexFunc(b.parts, func(p changePart) bool { return p.rows == rows }); i >= 0 {
			ordered = append(ordered, b.parts[i])
		}
	}
	if result != nil {
		visitReads(result)
	}
	for _, part := range slices.Backward(b.parts) {
		visit(part.rows)
	}
	return ordered
}
