package rowset

import (
	"maps"
	"math/bits"
	"sync"
	"sync/atomic"
)

// move says where a rewrite put some rows of a group. It keeps their order, so the
// nth row of from became the nth row of to.
type move struct {
	from  Bitmap
	group uint64
	to    Bitmap
}

// Moves has an entry for each group that a rewrite replaced.
type Moves map[uint64][]move

// Apply returns the rows in their new places. Those that had been deleted have none.
func (m Moves) Apply(rows Set) (moved Set, complete bool) {
	var arrived Set
	missing := 0
	for group, b := range rows {
		list, replaced := m[group]
		if !replaced {
			continue
		}
		if arrived == nil {
			moved, arrived = maps.Clone(rows), Set{}
		}
		delete(moved, group)
		missing += b.count
		for _, to := range list {
			if found := to.follow(b); found.count > 0 {
				arrived[to.group] = arrived[to.group].union(found)
				missing -= found.count
			}
		}
	}
	if arrived == nil {
		return rows, true
	}
	return moved.Union(arrived), missing == 0
}

// follow returns the new positions of those rows that took part in the move.
func (m move) follow(rows Bitmap) (found Bitmap) {
	// The counts are of the rows in the words before i and j.
	var fromCount, toCount, j int
	for i, from := range m.from.words {
		for word := from & rows.word(i); word != 0; word &= word - 1 {
			rank := fromCount + bits.OnesCount64(from&(word&-word-1))
			for ; toCount+bits.OnesCount64(m.to.words[j]) <= rank; j++ {
				toCount += bits.OnesCount64(m.to.words[j])
			}
			to := m.to.words[j]
			for range rank - toCount {
				to &= to - 1
			}
			found.addWord(j, to&-to)
		}
		fromCount += bits.OnesCount64(from)
	}
	return found
}

// Tracker gathers the moves of a rewrite from its workers. Set moves to an empty map first.
type Tracker struct {
	mu    sync.Mutex
	Moves Moves
}

// Record notes that a new group has the rows that had the IDs.
func (t *Tracker) Record(to uint64, ids []int64) {
	sources := map[uint64]*move{}
	var m *move
	for i, id := range ids {
		group, row := splitID(id)
		if i == 0 || id>>positionBits != ids[i-1]>>positionBits {
			m = sources[group]
			if m == nil {
				m = &move{group: to}
				sources[group] = m
			}
		}
		m.from.add(row)
		m.to.add(i)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for group, m := range sources {
		t.Moves[group] = append(t.Moves[group], *m)
	}
}

// Epoch is a row-ID epoch: a time during which none of a table's rows has moved.
//
// A compaction gives rows new IDs, and so ends an epoch. The epoch then records the moves, and
// points to the next. Whoever has IDs of an old epoch follows that chain to find the rows again,
// which is why compaction needs no locks. Nothing points back, so an epoch's moves are freed with
// the last snapshot that could need them. A table that is emptied or replaced starts a new chain.
type Epoch struct {
	// moves is set before next.
	moves Moves
	next  atomic.Pointer[Epoch]
}

// End closes the epoch with the moves that lead to the next.
func (e *Epoch) End(m Moves, next *Epoch) {
	e.moves = m
	e.next.Store(next)
}

// Forward returns rows of epoch e as they are in a later one, and whether all still exist.
func (e *Epoch) Forward(rows Set, to *Epoch) (_ Set, complete bool) {
	for complete = true; e != to && len(rows) > 0; {
		next := e.next.Load()
		if next == nil { // the table was emptied or replaced
			return nil, false
		}
		moved, all := e.moves.Apply(rows)
		rows, complete, e = moved, complete && all, next
	}
	return rows, complete
}
