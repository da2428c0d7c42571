package txn

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/segment"
)

// CommitNumber returns the last commit that the transaction includes: that of its snapshot, or its
// own once it has committed a change.
func (t *Txn) CommitNumber() changelog.Number {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(t.workspace.base.commit, t.committed)
}

// Subscribe returns the subscription that has the name. If there is none it makes one, which
// starts after the last commit. It lasts, across restarts, until it is dropped.
func (s *Manager) Subscribe(name string) (*changelog.Subscription, error) {
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	subscription, err := s.log.Subscribe(name, s.head.commit, s.head.definitions)
	if err == nil {
		err = s.disk().Sync()
	}
	if err == nil {
		// A transaction that begins next must have every commit that the subscription lacks.
		s.makeCurrent(s.head)
	}
	return subscription, err
}

// logEntry describes the changes of a workspace that is being committed.
func (w workspace) logEntry() (e changelog.Entry) {
	for id, set := range w.writes.All() {
		if !set.changesRows() {
			continue
		}
		d, table := w.view.tables.Get(id), changelog.TableEntry{ID: id, Reset: set.replacement != nil}
		if table.Reset {
			table.Added = d.RecordSegments(d.Segments())
		} else {
			table.Deleted, table.Added = w.base.tables.Get(id).RecordRows(set.deleted), d.RecordSegments(set.added)
		}
		e.Tables = append(e.Tables, table)
	}
	slices.SortFunc(e.Tables, func(a, b changelog.TableEntry) int { return cmp.Compare(a.ID, b.ID) })
	for _, d := range immutable.Diff(w.base.meta, w.view.meta) {
		if e.Meta == nil {
			e.Meta = map[string][]byte{}
		}
		e.Meta[d.Key] = []byte(d.New)
	}
	return e
}

// keepLogged retires, at start-up, the row groups that only the change log still needs.
func (s *Manager) keepLogged(needed []changelog.Needed) {
	accounted := map[uint64]bool{}
	for _, g := range s.LiveGroups() {
		accounted[g.ID()] = true
	}
	// A group must last until the last commit that names it has been acknowledged.
	for _, n := range slices.Backward(needed) {
		r := retirement{commit: n.Commit}
		for _, g := range n.Groups {
			if !accounted[g.ID()] {
				accounted[g.ID()] = true
				r.groups = append(r.groups, g)
			}
		}
		s.retired, s.logged = append(s.retired, r), append(s.logged, n.Groups...)
	}
	slices.Reverse(s.retired)
	s.groups.ReserveIDs(s.logged)
}

// LoggedGroups returns the row groups that the change log named at start-up.
func (s *Manager) LoggedGroups() []*segment.RowGroup { return s.logged }
