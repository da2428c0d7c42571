package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// parallelism is the subject of the decisions on how many nodes to use.
const parallelism = "Parallelism"

// playersFor returns how many players so many rows of work are worth (R5).
func (p *planner) playersFor(rows float64) int {
	nodes := p.nodes
	if p.options.ForceParallel {
		return nodes
	}
	return int(max(min(math.Ceil(rows/rowsForPlayer), float64(nodes)), 1))
}

// fillsBuckets reports whether so many different keys are enough to partition by (R6).
func (p *planner) fillsBuckets(keys float64) bool {
	return keys >= float64(keysForPlayer*minBuckets*p.nodes)
}

// cutBy returns a request for pieces that follow a stored layout.
func (p *planner) cutBy(l layout, players int) request {
	want := request{players: players}
	switch {
	case l.table == nil || players == 1:
	case l.buckets > 0:
		want.buckets = l.buckets
	default:
		want.ranges = physical.RangeMap{
			Table: l.table.ID, Pieces: max(int(l.rows()/rowsInRange), rangesForPlayer*players),
		}
	}
	return want
}

// cutFor is cutBy, unless the consumer has asked for a cut of its own.
func (p *planner) cutFor(l layout, want request, rows float64) request {
	if want.cut() {
		return want
	}
	return p.cutBy(l, max(p.playersFor(rows), want.players))
}

// scannedRows returns the most rows that any stage of r's own pipeline sees.
func (r *relation) scannedRows() float64 {
	if scan, ok := r.op.(*scanOp); ok {
		return scan.scanned
	}
	if len(r.inputs) == 0 || r.layout.table == nil {
		return r.rows
	}
	return max(r.rows, r.inputs[0].scannedRows())
}

func same(s *stage) feed { return feed{from: s, players: s.Partitions} }

// collected brings all rows to one player, by the given collector if one is needed.
func collected(s *stage, link physical.Link) feed {
	if s.Sequential() {
		return same(s)
	}
	return feed{s, link, 1}
}

func collectedAnyhow(s *stage) feed { return collected(s, physical.Link{Method: physical.CollectAny}) }

// collectedNaturally keeps whatever order the rows have that a user would expect.
func collectedNaturally(s *stage) feed {
	if s.natural || s.properties.Consecutive {
		return collected(s, physical.Link{Method: physical.CollectOrdered})
	}
	return collectedAnyhow(s)
}

// inNaturalOrder changes a feed that would mix rows whose order a user expects to see. One
// player then takes them all, unless they come from a table and are to be grouped by keys:
// PostgreSQL does not keep a table's order either when it works in parallel.
func inNaturalOrder(in feed) feed {
	if !in.from.natural || in.link.Method == physical.Same || in.link.Method.Keyed() && in.from.readsTable() {
		return in
	}
	return collectedNaturally(in.from)
}

// readsTable reports whether a stage's primary rows come from a stored table.
func (s *stage) readsTable() bool {
	if len(s.inputs) > 0 {
		return s.inputs[0].readsTable()
	}
	return s.scan != nil && s.scan.table != nil
}

// dealt shares rows out among exactly so many players.
func dealt(s *stage, players int) feed {
	switch players {
	case s.Partitions:
		return same(s)
	case 1:
		return collectedNaturally(s)
	}
	return feed{s, physical.Link{Method: physical.RoundRobin}, players}
}

// hashed cuts rows into buckets that are sized for a stage that sees so many rows.
func hashed(s *stage, keys []plan.ColumnID, rows float64, players int) feed {
	buckets := minBuckets
	for buckets < maxBuckets && (float64(buckets*rowsInBucket) < rows || buckets < 2*players) {
		buckets *= 2
	}
	return feed{s, physical.Link{Method: physical.Hash, Keys: keys, Buckets: buckets}, players}
}

// together brings rows that agree on keys into one piece, and moves none if they
// are so already (R18). The keys determine the carried columns.
func (p *planner) together(s *stage, keys, carried []plan.ColumnID, want request) feed {
	players := p.playersFor(s.Rows)
	switch {
	case len(keys) > 0 && s.properties.Together(slices.Concat(keys, carried)):
		return same(s)
	case len(keys) == 0 || players == 1:
		return collectedAnyhow(s)
	case want.grouped != nil && plan.SetOf(want.grouped...).SubsetOf(plan.SetOf(keys...)):
		keys = want.grouped
	}
	return hashed(s, keys, s.Rows, players)
}
