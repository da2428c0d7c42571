package txn

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/segment"
)

// A snapshot's row groups stay on disk for as long as anyone holds it. A commit that removes groups
// retires them under its version, and they are deleted once every older snapshot has been released
// and no subscription needs them.

// acquire returns the latest snapshot, and keeps its row groups until release.
func (s *Manager) acquire() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[s.current.version]++
	return s.current
}

// latest returns the latest snapshot. An open transaction may read its row groups.
func (s *Manager) latest() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *Manager) latestRows(id catalog.ID) *segment.DataSet { return s.latest().tables.Get(id) }

// retirement is row groups that only snapshots before a version can see, and that only the change
// log's entries up to a commit can name.
type retirement struct {
	version uint64
	commit  changelog.Number
	groups  []*segment.RowGroup
}

// retire notes that a snapshot has none of the removed groups but the kept ones. With
// revives, some of those may be groups that a compaction retired while a transaction
// was giving their table a new definition.
func (s *Manager) retire(next *snapshot, removed []*segment.RowGroup, kept map[uint64]*segment.RowGroup, revives bool) {
	isKept := func(g *segment.RowGroup) bool { return kept[g.ID()] != nil }
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; revives && len(kept) > 0 && i < len(s.retired); i++ {
		s.retired[i].groups = slices.DeleteFunc(s.retired[i].groups, isKept)
	}
	if removed = slices.DeleteFunc(removed, isKept); len(removed) > 0 {
		s.retired = append(s.retired, retirement{next.version, next.commit, removed})
	}
}

// release ends a transaction's hold on its snapshot.
func (s *Manager) release(version uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[version]--
	if s.readers[version] == 0 {
		delete(s.readers, version)
	}
	if len(s.retired) == 0 || !s.log.Acknowledged(s.retired[0].commit) ||
		s.readers[version] > 0 && version < s.retired[0].version {
		return
	}
	oldest := s.current.version
	for v := range s.readers {
		oldest = min(oldest, v)
	}
	for len(s.retired) > 0 && s.retired[0].version <= oldest && s.log.Acknowledged(s.retired[0].commit) {
		s.groups.Delete(s.retired[0].groups)
		s.retired[0], s.retired = retirement{}, s.retired[1:]
	}
}
