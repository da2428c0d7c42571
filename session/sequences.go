package session

import (
	"cmp"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/txn"
)

// drawn is what a session has taken from sequences.
type drawn struct {
	mu     sync.Mutex
	values map[catalog.ID]int64
	last   catalog.ID
}

func (d *drawn) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.values, d.last = nil, 0
}

// note needs d.mu.
func (d *drawn) note(id catalog.ID, value int64) {
	if d.values == nil {
		d.values = map[catalog.ID]int64{}
	}
	d.values[id] = value
}

// sequences implements bind.Sequences for one statement.
type sequences struct {
	txn.Catalog
	drawn    *drawn
	readOnly bool
	rights   *catalog.Rights
}

func (s sequences) Owned(table catalog.ID, position int) *catalog.Sequence {
	for _, q := range s.SequencesOf(table) {
		if s.TableByID(table).Position(q.Column) == position {
			return q
		}
	}
	return nil
}

func (s sequences) Position(q *catalog.Sequence) catalog.Position { return s.Counter(q).Position() }

func (s sequences) checkWritable(q *catalog.Sequence, function string) error {
	if s.readOnly && !q.IsTemporary() {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s() in a read-only transaction", function)
	}
	return nil
}

func (s sequences) Next(q *catalog.Sequence, values []int64) error {
	if err := s.need(catalog.Usage|catalog.Update, q); err != nil {
		return err
	}
	return s.NextIdentity(q, values)
}

func (s sequences) NextIdentity(q *catalog.Sequence, values []int64) error {
	if err := s.checkWritable(q, "nextval"); err != nil {
		return err
	}
	s.drawn.mu.Lock()
	defer s.drawn.mu.Unlock()
	if err := s.Counter(q).Next(q, values); err != nil {
		return err
	}
	s.drawn.note(q.ID, values[len(values)-1])
	s.drawn.last = q.ID
	return nil
}

func (s sequences) Set(q *catalog.Sequence, at catalog.Position) error {
	if err := cmp.Or(s.need(catalog.Update, q), s.checkWritable(q, "setval")); err != nil {
		return err
	}
	s.drawn.mu.Lock()
	defer s.drawn.mu.Unlock()
	if at.Called {
		s.drawn.note(q.ID, at.Last)
	}
	return s.Counter(q).Set(at)
}

func (s sequences) Current(q *catalog.Sequence) (int64, error) {
	s.drawn.mu.Lock()
	defer s.drawn.mu.Unlock()
	if q == nil {
		if q = s.SequenceByID(s.drawn.last); q == nil {
			return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
		}
	}
	if err := s.need(catalog.Usage|catalog.Select, q); err != nil {
		return 0, err
	}
	value, ok := s.drawn.values[q.ID]
	if !ok {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`currval of sequence "%s" is not yet defined in this session`, q.Name.Name)
	}
	return value, nil
}

// need fails unless the role has one of the privileges on a sequence.
func (s sequences) need(wanted catalog.Privileges, q *catalog.Sequence) error {
	o := catalog.Object{Kind: catalog.SequenceKind, ID: q.ID, About: q.About}
	if s.rights.Superuser || s.rights.May(wanted, o.Kind, s.CurrentAbout(o)) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for sequence %s", q.Name.Name)
}
