package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// scanOp reads a source, and filters its rows.
type scanOp struct {
	*plan.Scan
	planned *source.Plan
	// table is set if the source is a stored table, whose layout and sample then count.
	table *catalog.Table
	// conditions are tested by the source's readers, and residual by a Filter stage after them.
	conditions, residual []*plan.Expr
	// scanned is the number of rows in the chunks that cannot be skipped, and given the number that leave the scan.
	scanned, given float64
	// avoidable is the part of the cost that falls after the tests on encoded data.
	avoidable float64
}

func (p *planner) chooseScan(n *plan.Scan, conditions []*plan.Expr, g goal) *relation {
	info := n.Source.Describe()
	request := &source.Request{
		Selection: source.Selection{Columns: n.Columns, Positions: n.Positions, Conditions: conditions},
		Name:      info.Name, ForceParallel: p.options.ForceParallel, Remote: p.options.Remote,
	}
	if n.Alias != "" && n.Alias != info.Name {
		request.Name += " " + n.Alias
	}
	var planned *source.Plan
	if p.failure == nil {
		planned, p.failure = n.Source.(source.Source).PlanScan(request)
	}
	if p.failure != nil { // planning goes on, and Plan then returns the failure
		return chooseValues(&plan.Values{Columns: n.Columns})
	}

	op := &scanOp{Scan: n, planned: planned, table: info.Table, scanned: max(planned.Rows, 1)}
	for i, e := range conditions {
		switch {
		case planned.Pushdown == nil || planned.Pushdown[i] == source.Residual:
			op.residual = append(op.residual, e)
		case planned.Pushdown[i] == source.Tested:
			op.conditions = append(op.conditions, e)
		}
	}
	if op.table != nil {
		p.tables[op.table.ID] = op.table
	}
	for i, c := range n.Columns {
		p.noteStats(c, op.statistics(c), op.table, n.Positions[i])
	}
	r := &relation{op: op, columns: plan.SetOf(n.Columns...), name: request.Name}
	op.given = max(op.scanned*p.scanShare(op), 1)
	r.rows = max(op.given*p.selectivity(op.residual), 1)
	r.layout = p.storedLayout(op)
	p.costScan(op, r, g)
	return r
}

func (op *scanOp) statistics(c plan.ColumnID) source.Statistics {
	if op.planned.Statistics == nil {
		return source.Statistics{}
	}
	return op.planned.Statistics[slices.Index(op.Columns, c)]
}

func (p *planner) costScan(op *scanOp, r *relation, g goal) {
	var encoded []*plan.Expr
	for _, e := range op.conditions {
		if _, _, comparison := e.AgainstConstant(); comparison != 0 || e.Op == plan.In && e.Args[0].Op == plan.Ref {
			encoded = append(encoded, e)
		}
	}
	others := float64(len(op.conditions) - len(encoded))
	op.avoidable = op.given*costDecode*p.width(r.columns.Intersect(g.needed)) +
		others*costCondition*max(op.scanned*p.selectivity(encoded), op.given) + op.residualCost()
	p.narrow(op, r.layout, encoded)
	r.cost = fetchCost(op.planned.Cost, op.scanned, p.width(r.columns)) +
		op.scanned*costEncodedTest*float64(len(encoded)) + op.avoidable
}

func (op *scanOp) residualCost() float64 { return op.given * expressionCost(op.residual...) }

func fetchCost(c source.Cost, rows, width float64) float64 {
	return c.Start + rows*(c.Row+c.Word*width)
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

func (op *scanOp) selection() source.Selection {
	return source.Selection{Columns: op.Columns, Positions: op.Positions, Conditions: op.conditions}
}

// storedLayout returns the layout that a scan can usefully be cut by.
func (p *planner) storedLayout(op *scanOp) layout {
	if op.table == nil {
		return layout{}
	}
	selection, stored := op.selection(), op.table.Contents.Layout
	positions := stored.Keys
	if position, ok := op.table.RangeKey(); ok {
		positions = []int{position}
	}
	l := layout{keys: selection.ColumnsAt(positions), table: op.table}
	if l.keys == nil || p.lopsided(op, l.keys) {
		return layout{}
	}
	if stored.Method != catalog.Ranges {
		l.buckets = stored.Buckets
	}
	l.sorted = op.table.Contents.Sorted && len(stored.Order) > 0 &&
		stored.Order[0] == column.SortKey{Column: positions[0]}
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
		p.hasChoice && len(keys) == 1 && values < (1-heavyShare)*op.scanned &&
			p.heavyValues(keys[0], max(1/players, heavyShare)) != nil
}

func (op *scanOp) distinct(p *planner, r *relation, c plan.ColumnID) float64 {
	f := p.statsOf(c)
	if f.distinct == 0 {
		return r.rows
	}
	// Conditions on the column itself took whole values away, with their rows.
	rows := op.planned.Rows * f.distinct / op.statistics(c).Distinct
	return min(thinned(f.distinct, rows, r.rows), r.rows)
}

func (op *scanOp) build(p *planner, r *relation, want request) *stage {
	planned := op.planned
	spec := &physical.Scan{Access: planned.Access, Selection: op.selection()}
	players := max(p.playersFor(op.scanned), min(planned.MinReaders, p.nodes), want.players)
	if planned.MaxReaders > 0 {
		players = min(players, planned.MaxReaders)
	}
	if want.cut() {
		players = want.players
		spec.Ranges, spec.Buckets = want.ranges, want.buckets
	}
	s := p.source(spec, op.given, players)
	s.Name, s.scan = planned.StageName, op
	if p.nodes > 1 && planned.MinReaders == 0 {
		s.decide(parallelism, 5, "%s, %s to read, runs on %d of %d nodes", r.name, countRows(op.scanned),
			players, p.nodes)
	}
	if planned.Notes != nil {
		for _, note := range planned.Notes(players) {
			s.decide(note.Subject, note.Rule, "%s", note.Reason)
		}
	}
	if op.residual == nil {
		return s
	}
	s.Work = r.cost - op.residualCost()
	p.work += s.Work
	return p.add(&physical.Filter{Conditions: op.residual}, r.rows, same(s))
}

// pushLimit returns r, having told its source if no more than so many rows are wanted.
func pushLimit(r *relation, n *plan.Limit) *relation {
	rows := n.Offset + n.Count
	if len(n.Order)+len(n.Per) > 0 || n.Count == plan.NoLimit || rows <= 0 {
		return r
	}
	limited := *r
	switch op := r.op.(type) {
	case *projectOp:
		input := pushLimit(r.inputs[0], n)
		if input == r.inputs[0] {
			return r
		}
		limited.inputs = []*relation{input}
	case *scanOp:
		if op.planned.Limit == nil || op.residual != nil {
			return r
		}
		first := *op
		first.planned = op.planned.Limit(rows)
		first.scanned, first.given = min(op.scanned, float64(rows)), min(op.given, float64(rows))
		limited.op = &first
	default:
		return r
	}
	limited.rows = min(r.rows, float64(rows))
	return &limited
}
