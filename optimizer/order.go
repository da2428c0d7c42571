package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// inTotalOrder reports whether reading the pieces one after another gives the order.
func (s *stage) inTotalOrder(order []plan.SortKey) bool {
	return s.properties.Sorted(order) == len(order) && (s.Sequential() || s.properties.Consecutive)
}

// towards returns the request for rows that will be put in order. If only its start
// is stored, ranges let each piece be finished on its own.
func (p *planner) towards(r *relation, order []plan.SortKey) request {
	var want request
	if len(order) > 1 && order[0].Direction == (column.Direction{}) {
		if l := r.layoutOn(plan.SetOf(order[0].Column)); l.sorted && l.buckets == 0 {
			want = p.cutBy(l, p.playersFor(r.scannedRows()))
		}
	}
	want.order, want.natural = order, true
	return want
}

// inOrder brings rows to one player in the given order. If top is not 0, only that
// many leading rows will be read.
func (p *planner) inOrder(s *stage, order []plan.SortKey, top int64) feed {
	sorted := s.properties.Sorted(order)
	merge := physical.Link{Method: physical.CollectSortMerge, Order: order}
	switch {
	case len(order) == 0:
		return collectedNaturally(p.firstOfEachPlayer(s, top))
	case s.inTotalOrder(order):
		if _, limited := s.Spec.(*physical.Head); !limited {
			s.decide("No sort", 19, "the rows are in order of %s already", p.list(physical.OrderColumns(order)))
		}
		return collectedNaturally(p.firstOfEachPlayer(s, top))
	case top == 0 && sorted == len(order):
		s.decide("No sort", 18, "each piece is in order of %s already, so they are merged",
			p.list(physical.OrderColumns(order)))
		return collected(s, merge)
	case s.Sequential():
		return same(p.sort(same(s), physical.Sort{Order: order, Top: top}))
	case top == 0 && s.properties.RangesLead(order):
		return collectedNaturally(p.sort(same(s), physical.Sort{Order: order}))
	case p.playersFor(s.Rows) == 1 && top == 0:
		return same(p.sort(collectedAnyhow(s), physical.Sort{Order: order}))
	case top == 0 && p.suitsSampling(s, order[0]):
		in := hashed(s, nil, s.Rows, p.playersFor(s.Rows))
		in.link.Method, in.link.Order = physical.Sampled, order[:1]
		ranges := p.sort(in, physical.Sort{Order: order})
		ranges.decide("Range", 6, "a sample cuts the rows into ranges of %s, so the sorted pieces need no merge",
			p.list([]plan.ColumnID{order[0].Column}))
		return collectedNaturally(ranges)
	}
	return collected(p.sort(same(s), physical.Sort{Order: order, Top: top, Whole: true}), merge)
}

// suitsSampling reports whether ranges of a sort's first key would share its work evenly.
func (p *planner) suitsSampling(s *stage, first plan.SortKey) bool {
	if memory := float64(p.options.Memory); memory > 0 && s.Rows*p.rowBytes(s.offers) > sampledMemories*memory {
		return false
	}
	// A sample would have to pass between hosts before any of them could route a row.
	f := p.statsOf(first.Column)
	return p.hosts == 0 && s.Rows >= minBuckets*rowsInBucket/4 && p.playersFor(s.Rows) > 1 &&
		p.columns.Type(first.Column).InWords() && f.distinct >= maxBuckets && f.nulls < heavyShare
}

// firstOfEachPlayer stops each player once it alone has given enough rows.
func (p *planner) firstOfEachPlayer(s *stage, top int64) *stage {
	if top == 0 || s.Sequential() {
		return s
	}
	return p.add(&physical.Head{Count: top}, min(s.Rows, float64(top)*float64(s.Partitions)), same(s))
}

// sort adds a Sort that reuses as much order as there is (R19).
func (p *planner) sort(in feed, spec physical.Sort) *stage {
	if !spec.Whole {
		spec.Presorted = in.properties().Sorted(spec.Order)
	}
	rows := in.from.Rows
	s := p.add(&spec, rows, in)
	keys := physical.OrderColumns(spec.Order)
	switch {
	case spec.Presorted > 0:
		s.decide("Sort", 19, "the rows are in order of %s already, so only each run of those is sorted",
			p.list(keys[:spec.Presorted]))
	case spec.Top > 0:
		s.decide("Sort", 17, "of %s, only the first %d by %s are kept", countRows(rows), spec.Top, p.list(keys))
	default:
		s.decide("Sort", 17, "%s are sorted by %s", countRows(rows), p.list(keys))
	}
	if spec.Top > 0 {
		s.Rows = min(rows, float64(spec.Top)*float64(s.Partitions))
	}
	return s
}

// sortedPieces puts each piece in order, unless it is.
func (p *planner) sortedPieces(in feed, order []plan.SortKey) feed {
	if in.properties().Sorted(order) == len(order) {
		return in
	}
	return same(p.sort(in, physical.Sort{Order: order}))
}

// groupOrder returns an order that makes equal keys adjacent, and that begins as
// the preferred one does for as long as it can (R18).
func groupOrder(keys []plan.ColumnID, preferred []plan.SortKey) []plan.SortKey {
	var order []plan.SortKey
	rest := slices.Clone(keys)
	for _, key := range preferred {
		i := slices.Index(rest, key.Column)
		if i < 0 {
			break
		}
		order, rest = append(order, key), slices.Delete(rest, i, i+1)
	}
	return append(order, physical.Ascending(rest)...)
}

// thenBy appends to an order the keys whose columns it does not have yet.
func thenBy(order, keys []plan.SortKey) []plan.SortKey {
	for _, key := range keys {
		if !slices.Contains(physical.OrderColumns(order), key.Column) {
			order = append(order, key)
		}
	}
	return order
}
