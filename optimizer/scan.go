package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// scanOp reads a table.
type scanOp struct {
	*plan.Scan
	conditions []*plan.Expr
	// scanned is the number of rows in the chunks that cannot be skipped.
	scanned float64
	// avoidable is the part of the cost that falls after the tests on encoded data.
	avoidable float64
}

func (p *planner) chooseScan(n *plan.Scan, conditions []*plan.Expr, g goal) *relation {
	p.tables[n.Table.ID] = n.Table
	for i, c := range n.Columns {
		*p.statsOf(c) = storedStats(n.Table, n.Positions[i])
	}
	stored := max(float64(n.Table.Contents.Rows), 1)
	op := &scanOp{Scan: n, conditions: conditions, scanned: stored}
	r := &relation{op: op, columns: plan.SetOf(n.Columns...), name: n.Table.Name.Name}
	if n.Alias != "" && n.Alias != r.name {
		r.name += " " + n.Alias
	}
	r.rows = max(stored*p.scanShare(n, conditions), 1)
	r.layout = p.storedLayout(op)

	var encoded []*plan.Expr
	for _, e := range conditions {
		if _, _, comparison := againstConstant(e); comparison != 0 || e.Op == plan.In && e.Args[0].Op == plan.Ref {
			encoded = append(encoded, e)
		}
	}
	others := float64(len(conditions) - len(encoded))
	op.avoidable = r.rows*costDecode*p.width(r.columns.Intersect(g.needed)) +
		others*costCondition*max(stored*p.selectivity(encoded), r.rows)
	p.narrow(op, r.layout, encoded)
	r.cost = op.scanned*costEncodedTest*float64(len(encoded)) + op.avoidable
	return r
}

// narrow takes note of the values that comparisons with constants leave a column.
func (p *planner) narrow(op *scanOp, stored layout, comparisons []*plan.Expr) {
	for _, c := range plan.Reads(comparisons...).List() {
		own := slices.DeleteFunc(slices.Clone(comparisons), func(e *plan.Expr) bool { return !plan.Reads(e).Has(c) })
		share, f := p.selectivity(own), p.statsOf(c)
		if f.distinct > 0 {
			f.distinct = max(f.distinct*share, 1)
		}
		if stored.sorted && stored.buckets == 0 && stored.keys[0] == c && len(own) <= 2 && own[0].Op != plan.In {
			op.scanned = max(op.scanned*share, 1)
		}
	}
}

func (op *scanOp) spec() *physical.Scan {
	return &physical.Scan{Table: op.Table.ID, Columns: op.Columns, Positions: op.Positions, Conditions: op.conditions}
}

// storedLayout returns the layout that a scan can usefully be cut by.
func (p *planner) storedLayout(op *scanOp) layout {
	stored := op.Table.Contents.Layout
	positions := stored.Keys
	if position, ok := op.Table.RangeKey(); ok {
		positions = []int{position}
	}
	l := layout{keys: op.spec().ColumnsAt(positions), table: op.Table}
	if l.keys == nil || p.lopsided(op, l.keys) {
		return layout{}
	}
	if stored.Method != catalog.Ranges {
		l.buckets = stored.Buckets
	}
	l.sorted = op.Table.Contents.Sorted && len(stored.Order) > 0 && stored.Order[0] == column.SortKey{Column: positions[0]}
	return l
}

// lopsided reports whether cutting a table by keys would leave nodes idle (R6).
func (p *planner) lopsided(op *scanOp, keys []plan.ColumnID) bool {
	players := float64(p.playersFor(op.scanned))
	if players == 1 || p.options.ForceParallel {
		return false
	}
	values := 1.0
	for _, key := range keys {
		values *= p.statsOf(key).distinct
	}
	return values < 2*players ||
		p.hasChoice && len(keys) == 1 && values < (1-heavyShare)*op.scanned && p.heavyValues(keys[0], max(1/players, heavyShare)) != nil
}

func (op *scanOp) distinct(p *planner, r *relation, c plan.ColumnID) float64 {
	f := p.statsOf(c)
	if f.distinct == 0 {
		return r.rows
	}
	// Conditions on the column itself took whole values away, with their rows.
	rows := float64(op.Table.Contents.Rows) * f.distinct / storedStats(op.Table, f.position).distinct
	return min(thinned(f.distinct, rows, r.rows), r.rows)
}

func (op *scanOp) build(p *planner, r *relation, want request) *stage {
	spec := op.spec()
	players := max(p.playersFor(op.scanned), want.players)
	if want.cut() {
		players = want.players
		spec.Ranges, spec.Buckets = want.ranges, want.buckets
	}
	s := p.source(spec, r.rows, players)
	s.Name = op.Table.Name.Name
	if nodes := p.nodes; nodes > 1 {
		s.decide(parallelism, 5, "%s, %s to read, runs on %d of %d nodes", r.name, countRows(op.scanned), players, nodes)
	}
	if stored := len(op.Table.Columns); len(op.Columns) < stored {
		s.decide("Columns", 24, "%s reads %d of its %d columns", r.name, len(op.Columns), stored)
	}
	return s
}
