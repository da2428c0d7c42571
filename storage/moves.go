package storage

import (
	"maps"
	"math/bits"
	"sync"
	"sync/atomic"
)

// move says where a rewrite put some rows of a group. It keeps their order, so the
// nth row of from became the nth row of to.
type move struct {
	from  bitmap
	group uint64
	to    bitmap
}

// moves has an entry for each group that a rewrite replaced.
type moves map[uint64][]move

// apply returns the rows in their new places. Those that had been deleted have none.
func (m moves) apply(rows rowSet) (moved rowSet, complete bool) {
	var arrived rowSet
	missing := 0
	for group, b := range rows {
		list, replaced := m[group]
		if !replaced {
			continue
		}
		if arrived == nil {
			moved, arrived = maps.Clone(rows), rowSet{}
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
	return moved.union(arrived), missing == 0
}

// follow returns the new positions of those rows that took part in the move.
func (m move) follow(rows bitmap) (found bitmap) {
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

// tracker gathers the moves of a rewrite from its workers.
type tracker struct {
	mu    sync.Mutex
	moves moves
}

// record notes that a new group has the rows that had the IDs.
func (t *tracker) record(g *RowGroup, ids []int64) {
	sources := map[uint64]*move{}
	var m *move
	for i, id := range ids {
		group, row := splitID(id)
		if i == 0 || id>>positionBits != ids[i-1]>>positionBits {
			if m = sources[group]; m == nil {
				m = &move{group: g.record.ID}
				sources[group] = m
			}
		}
		m.from.add(row)
		m.to.add(i)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for group, m := range sources {
		t.moves[group] = append(t.moves[group], *m)
	}
}

// era is a time during which none of a table's rows moved. It leads to the later
// ones, so that a transaction can find a row again whatever compaction has done.
// Nothing leads back, so moves are forgotten with the last snapshot that needs them.
type era struct {
	// moves is set before next.
	moves moves
	next  atomic.Pointer[era]
}

func (e *era) end(m moves, next *era) {
	e.moves = m
	e.next.Store(next)
}

// forward returns rows of era e as they are in a later one, and whether all still exist.
func (e *era) forward(rows rowSet, to *era) (_ rowSet, complete bool) {
	for complete = true; e != to && len(rows) > 0; {
		next := e.next.Load()
		if next == nil { // the table was emptied or replaced
			return nil, false
		}
		moved, all := e.moves.apply(rows)
		rows, complete, e = moved, complete && all, next
	}
	return rows, complete
}
