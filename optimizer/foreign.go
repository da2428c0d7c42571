package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/optimizer/pushdown"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// The costs of another database.
const (
	costRemoteUnit   = 4000    // one of its planner's
	costRemoteRow    = 150     // sending and decoding a row
	costRemoteColumn = 40      // and each of its columns
	costRoundTrip    = 300_000 // a query, however small

	// A reader needs a connection of its own, which takes as long to make as so many pages do to read.
	pagesForReader   = 1024
	maxRemoteReaders = 8
)

// foreignOp reads a foreign table.
type foreignOp struct {
	scan  physical.ForeignScan
	scope pushdown.Scope
	// local are the conditions that the database is not sent.
	local    []*plan.Expr
	estimate remote.Estimate
	// probes has what it takes to fetch the rows of one key.
	probes map[string]remote.Estimate
}

// describe goes on after a failure, which Plan then returns, as if nothing were known.
func (p *planner) describe(f *plan.Foreign) *remote.Table {
	if p.failure == nil {
		table, err := p.options.Remote.Describe(f.Table, f.Role)
		if p.failure = err; err == nil {
			return table
		}
	}
	return &remote.Table{Columns: make([]remote.Column, len(f.Table.Columns))}
}

func (p *planner) estimate(q *remote.Query) (estimate remote.Estimate) {
	if p.failure == nil {
		estimate, p.failure = p.options.Remote.Estimate(q)
	}
	return estimate
}

func (p *planner) chooseForeign(n *plan.Import, conditions []*plan.Expr) *relation {
	table := p.describe(n.Foreign)
	op := &foreignOp{
		scan:  physical.ForeignScan{Query: remote.Query{Relation: table.Relation, Columns: pick(table.Columns, n.Positions)}, Columns: n.Columns},
		scope: pushdown.NewScope(table, n.Columns, n.Positions), probes: map[string]remote.Estimate{},
	}
	q := &op.scan.Query
	for _, e := range conditions {
		if sql, ok := op.scope.Condition(e); ok {
			q.Conditions = append(q.Conditions, sql)
		} else {
			op.local = append(op.local, e)
		}
	}
	if op.estimate = p.estimate(q); op.estimate.ReadsAll || q.Conditions == nil {
		q.Pages = table.Pages
	}
	for i, c := range q.Columns {
		f := p.statsOf(n.Columns[i])
		if f.distinct = c.Distinct; c.Width > 0 && !c.Type.InWords() {
			f.bytes = 8 + c.Width
		}
	}
	r := &relation{op: op, columns: plan.SetOf(n.Columns...), name: n.Name, rows: max(op.estimate.Rows*p.selectivity(op.local), 1)}
	r.cost = costRoundTrip + op.estimate.Cost*costRemoteUnit + op.estimate.Rows*remoteRowCost(p.width(r.columns))
	return r
}

func remoteRowCost(width float64) float64 { return costRemoteRow + costRemoteColumn*width }

func (op *foreignOp) build(p *planner, r *relation, _ request) *stage {
	spec := op.scan
	q := &spec.Query
	readers := min(p.nodes, maxRemoteReaders)
	if !p.options.ForceParallel || q.Pages == 0 {
		readers = max(min(readers, int(q.Pages/pagesForReader)), 1)
	}
	s := p.source(&spec, max(op.estimate.Rows, 1), readers)
	s.Name = q.Local
	if readers > 1 {
		s.decide("Readers", 9, "%s is read from server %s in ranges of pages, by %d connections that share a snapshot", r.name, q.ServerName, readers)
	}
	if sent := len(q.Conditions); sent+len(op.local) > 0 {
		s.decide("Pushdown", 14, "server %s tests %d of the %d conditions on %s", q.ServerName, sent, sent+len(op.local), r.name)
	}
	if op.local == nil {
		return s
	}
	return p.add(&physical.Filter{Conditions: op.local}, r.rows, same(s))
}

// limitedRemotely returns r, having told its server if no more than so many rows are wanted.
func limitedRemotely(r *relation, n *plan.Limit) *relation {
	rows := n.Offset + n.Count
	if len(n.Order)+len(n.Per) > 0 || n.Count == plan.NoLimit || rows <= 0 {
		return r
	}
	limited := *r
	switch op := r.op.(type) {
	case *projectOp:
		input := limitedRemotely(r.inputs[0], n)
		if input == r.inputs[0] {
			return r
		}
		limited.inputs = []*relation{input}
	case *foreignOp:
		if op.local != nil {
			return r
		}
		first := *op
		first.scan.Query.Limit, first.scan.Query.Pages, first.estimate.Rows = rows, 0, min(op.estimate.Rows, float64(rows))
		limited.op = &first
	default:
		return r
	}
	limited.rows = min(r.rows, float64(rows))
	return &limited
}

// weighForeignLookup offers a sparse lookup by each key that the server can find without reading all rows.
func (m *matchup) weighForeignLookup(op *foreignOp) {
	computed := func(key stepKey) bool { return key.classes[m.r].memberIn(m.right.inputs).expr.Op != plan.Ref }
	if attached := m.step.sides[1].attached; attached != nil && attached.attached.Test != nil ||
		volatile(op.local) || slices.ContainsFunc(m.step.keys, computed) {
		return
	}
	for lead, key := range m.step.keys {
		left, right := m.left.streaming(key.classes[m.l]), m.right.streaming(key.classes[m.r])
		_, condition, ok := op.scope.Sought(right.Column, left.Type)
		if !ok || key.nullsMatch {
			continue
		}
		probe, known := op.probes[condition]
		if !known {
			probe = m.p.estimate(op.scan.Query.Where(condition))
			op.probes[condition] = probe
		}
		if probe.ReadsAll && m.p.options.ForceJoin != UseSparseLookup {
			continue
		}
		c := m.begin(UseSparseLookup)
		c.lead, c.layout = lead, m.left.layout
		c.cost += costRoundTrip - m.right.cost
		c.leftCost = m.left.rows * (costRoundTrip/column.BatchRows + probe.Cost*costRemoteUnit + probe.Rows*remoteRowCost(m.right.width))
		m.end(&c)
	}
}

func (op *joinOp) buildForeignLookup(p *planner, r *relation, want request) *stage {
	reference := r.inputs[1]
	foreign := reference.op.(*foreignOp)
	m, left, _ := op.match(p, op.buildPrimary(p, r, want), nil)
	m.Conditions = slices.Concat(foreign.local, m.Conditions)
	among, _, _ := foreign.scope.Sought(m.RightKeys[0], p.columns.Type(m.LeftKeys[0]))
	spec := &physical.ForeignLookup{Reference: physical.ForeignScan{Query: *foreign.scan.Query.Where(among), Columns: foreign.scan.Columns}, Match: m}
	s := p.add(spec, r.rows, same(left))
	s.decide("Sparse lookup", 13, "%s, %s on server %s, is asked only for the keys of %s, %s, in batches",
		reference.name, countRows(reference.rows), spec.Reference.Query.ServerName, r.inputs[0].name, countRows(left.Rows))
	return s
}

// changeForeign builds the stages that change a foreign table.
func (p *planner) changeForeign(c *plan.Change, r *relation) *stage {
	write, sent, err := pushdown.Write(c, p.describe(&c.Foreign.Foreign), p.columns)
	if p.failure == nil {
		p.failure = err
	}
	key := pick(c.New, c.Foreign.Key)
	order := append(physical.Ascending(key), c.Order...)
	in := p.inOrder(p.build(r, p.towards(r, order)), order, 0)
	// The server would not notice a key that comes again in a later batch.
	if len(key) > 0 && c.Foreign.Set != nil {
		in = same(p.add(&physical.RemoveDuplicates{Keys: key, Count: 1, NullsDiffer: true, Rejects: true}, r.rows, in))
	}
	w := p.add(&physical.ForeignWrite{Write: write, Columns: sent, Counted: c.Counted}, r.rows, in)
	if w.Name = c.Table.Name.Name; len(key) > 0 {
		w.decide("Upsert", 25, "the rows for %s are sorted by its key, %s", w.Name, p.list(key))
	}
	return w
}
