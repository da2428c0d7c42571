package txn

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// writeSet is what a transaction has done to the rows of one table. A copy never changes.
type writeSet struct {
	// replacement is set if the transaction has created, emptied or rewritten the table. It then
	// stands in for the committed rows, and nobody else can name any row of the table.
	replacement *segment.DataSet
	// added follow the committed segments, or the replacement's.
	added []*segment.Segment
	// deleted has row IDs of the epoch.
	deleted rowset.Set
	epoch   *rowset.Epoch
	// readAll says that the transaction relies on all the committed rows, as they were after
	// so many edits. It cannot commit after another edit.
	readAll bool
	edits   int
}

func (w writeSet) changesRows() bool {
	return w.replacement != nil || len(w.added) > 0 || len(w.deleted) > 0
}

// in names the deleted rows as in a later epoch, and reports whether all of them still exist.
func (w writeSet) in(later *rowset.Epoch) (_ writeSet, complete bool) {
	w.deleted, complete = w.epoch.Forward(w.deleted, later)
	w.epoch = later
	return w, complete
}

// workspace is a transaction's state, apart from its locks. A copy never changes, so one
// serves as a savepoint.
//
// The invariant is that view is base with the transaction's changes. Its changes to definitions
// and meta values are the difference between the two, and its changes to rows are the write sets.
type workspace struct {
	base, view *snapshot
	writes     immutable.Map[catalog.ID, writeSet]
}

func (w workspace) hasChanges() bool {
	for _, set := range w.writes.All() {
		if set.changesRows() {
			return true
		}
	}
	return w.view.definitions != w.base.definitions || w.view.meta != w.base.meta
}

// rebase makes the same changes on top of a later snapshot. It fails if they conflict with
// what has been committed in between, which locks normally prevent.
func (w workspace) rebase(store *Manager, onto *snapshot) (workspace, error) {
	if w.view == w.base && w.writes.IsEmpty() {
		return workspace{base: onto, view: onto}, nil
	}
	definitions, err := w.view.definitions.Rebase(w.base.definitions, onto.definitions)
	if err != nil {
		return w, err
	}
	next := workspace{base: onto, view: onto.withDefinitions(store, definitions), writes: w.writes}
	for _, d := range immutable.Diff(w.base.meta, w.view.meta) {
		if onto.meta.Get(d.Key) != d.Old {
			return w, catalog.ErrConcurrentUpdate
		}
		next.view.setMeta(d.Key, d.New)
	}
	for id, set := range w.writes.All() {
		if err := next.replay(id, set, w); err != nil {
			return w, err
		}
	}
	return next, nil
}

// replay applies a write set of an older workspace to one that nobody else has yet.
func (w *workspace) replay(id catalog.ID, set writeSet, old workspace) error {
	committed := w.base.tables.Get(id)
	if set.readAll && (committed == nil || committed.Edits() != set.edits) {
		return catalog.ErrConcurrentUpdate
	}
	if !set.changesRows() {
		return nil
	}
	d := w.view.tables.Get(id)
	if d == nil {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, old.view.nameOf(id))
	}
	if !w.base.definitions.SameForWriters(old.base.definitions, id) {
		return catalog.ErrConcurrentUpdate
	}
	if set.replacement != nil {
		d = set.replacement.WithDefinition(w.view.definitions.Get(id).(*catalog.Table))
	}
	if set.epoch != d.Epoch() && len(set.deleted) > 0 {
		var complete bool
		if set, complete = set.in(d.Epoch()); !complete {
			return catalog.ErrConcurrentUpdate
		}
		w.writes = w.writes.With(id, set)
	}
	if d.Deleted().Intersects(set.deleted) {
		return catalog.ErrConcurrentUpdate
	}
	d, err := d.Extended(set.added, set.deleted)
	if err == nil {
		w.view.tables = w.view.tables.With(id, d)
	}
	return err
}

// setMeta changes a snapshot that nobody else has yet.
func (s *snapshot) setMeta(name, value string) {
	if value == "" {
		s.meta = s.meta.Without(name)
	} else {
		s.meta = s.meta.With(name, value)
	}
}
