package storage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// Sequence returns the sequence that has the name, or nil.
func (t *Txn) Sequence(name catalog.Name) *catalog.Sequence {
	s := t.view.Load()
	return s.sequences[s.names[name]]
}

// SequenceByID returns the sequence that has the ID, or nil.
func (t *Txn) SequenceByID(id catalog.ID) *catalog.Sequence { return t.view.Load().sequences[id] }

// Sequences returns all sequences, oldest first.
func (t *Txn) Sequences() []*catalog.Sequence {
	return slices.SortedFunc(maps.Values(t.view.Load().sequences), func(a, b *catalog.Sequence) int { return cmp.Compare(a.ID, b.ID) })
}

// PutSequence adds a sequence, or replaces the one that has its ID. Without a Counter
// it gets a new one.
func (t *Txn) PutSequence(q catalog.Sequence) error {
	if q.Counter == 0 {
		q.Counter = t.store.newID()
	}
	seen := t.SequenceByID(q.ID)
	return t.apply(func(s *snapshot) error {
		if s.sequences[q.ID] != seen {
			return errConcurrentUpdate
		}
		s.releaseNames(q.ID)
		s.sequences[q.ID] = &q
		return s.claimName(q.Name, q.ID)
	})
}

// Counter returns a sequence's counter, which no transaction's end affects.
func (t *Txn) Counter(q *catalog.Sequence) *Counter { return t.store.counter(q.Counter, q.Initial) }
