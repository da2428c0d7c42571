package catalog

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ErrConcurrentUpdate says that another transaction has committed a change that conflicts with this one's.
var ErrConcurrentUpdate = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")

// Change is an object that was created, altered or dropped between two snapshots.
type Change struct {
	ID ID
	// Old is nil if the object was created, and New if it was dropped.
	Old, New Definition

	old, next *entry
}

// Changes lists what differs from an earlier snapshot, by ID. These are the records to store.
func (s *Snapshot) Changes(since *Snapshot) []Change {
	return slices.DeleteFunc(s.Differences(since), func(c Change) bool {
		return c.old != nil && c.next != nil && c.old.stamp == c.next.stamp
	})
}

// Differences is Changes, plus the objects in which only a copy of something else's name or descriptor differs.
func (s *Snapshot) Differences(since *Snapshot) (changes []Change) {
	for _, d := range immutable.Diff(since.objects, s.objects) {
		changes = append(changes, Change{ID: d.Key, Old: since.Get(d.Key), New: s.Get(d.Key), old: d.Old, next: d.New})
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.ID, b.ID) })
	return changes
}

// OnlyAnnotates reports whether nothing changed but owners, grants, comments and an enum's
// labels. Such a change concerns neither the object's dependents nor a table's writers.
func (c Change) OnlyAnnotates() bool {
	return c.old != nil && c.next != nil && c.old.revision == c.next.revision
}

// NewNames lists the names that the object or its parts have gained.
func (c Change) NewNames() []NameKey {
	return gained(c, func(e *entry) (keys []NameKey) {
		for _, n := range e.definition.names() {
			keys = append(keys, e.key(n))
		}
		return keys
	})
}

// NewRefs lists what the object has come to depend on.
func (c Change) NewRefs() []Ref {
	return gained(c, func(e *entry) (refs []Ref) {
		for _, d := range e.dependencies() {
			refs = append(refs, d.On)
		}
		return refs
	})
}

// NewRoles lists the roles that the object has come to name.
func (c Change) NewRoles() []ID {
	return gained(c, func(e *entry) []ID { return rolesOf(e.definition) })
}

// gained returns the items that the new entry has and the old one lacks, without repeats.
func gained[T comparable](c Change, items func(*entry) []T) []T {
	if c.next == nil {
		return nil
	}
	seen := map[T]bool{}
	if c.old != nil {
		for _, item := range items(c.old) {
			seen[item] = true
		}
	}
	return slices.DeleteFunc(items(c.next), func(item T) bool {
		known := seen[item]
		seen[item] = true
		return known
	})
}

// SameForWriters reports whether a statement that was bound to change a table's rows in the
// other snapshot would be bound in the same way in this one.
func (s *Snapshot) SameForWriters(other *Snapshot, table ID) bool {
	a, b := s.objects.Get(table), other.objects.Get(table)
	return a == b || a != nil && b != nil && a.revision == b.revision && a.referrers == b.referrers
}

// Rebase returns onto with the changes that s has made to base: a three-way merge. It fails if
// both have changed one object or taken one name, or if one has come to depend on something that
// the other has altered or dropped. Locks normally prevent all of these.
func (s *Snapshot) Rebase(base, onto *Snapshot) (*Snapshot, error) {
	switch base {
	case onto:
		return s, nil
	case s:
		return onto, nil
	}
	next, changes := *onto, s.Changes(base)
	for _, c := range changes {
		theirs := onto.objects.Get(c.ID)
		if c.old != nil && (theirs == nil || theirs.stamp != c.old.stamp) || s.missedRevision(c, base, onto) {
			return nil, ErrConcurrentUpdate
		}
		if theirs != nil {
			next.uninstall(theirs)
		}
	}
	// Every old name is free by now, so objects may have swapped names.
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.next == nil })
	for _, c := range changes {
		mine := *c.next
		if theirs := onto.objects.Get(c.ID); theirs != nil {
			mine.referrers = theirs.referrers
		}
		if err := next.install(&mine); err != nil {
			return nil, err
		}
	}
	for _, c := range changes {
		next.refresh(c.ID)
		next.propagate(c.old, c.next)
	}
	return &next, next.Check(onto)
}

// missedRevision reports whether a change depends on an object that differs between base and onto.
func (s *Snapshot) missedRevision(c Change, base, onto *Snapshot) bool {
	return slices.ContainsFunc(c.NewRefs(), func(ref Ref) bool {
		id := s.Owner(ref.Object)
		was, is := base.objects.Get(id), onto.objects.Get(id)
		return was != nil && is != nil && was.revision != is.revision && was.definition.Object().Kind != SchemaKind
	})
}

// Check fails if the changes since an earlier snapshot have left a reference to something that does not exist.
func (s *Snapshot) Check(since *Snapshot) error {
	for _, c := range s.Changes(since) {
		for _, ref := range c.NewRefs() {
			if !s.has(ref) {
				return sqlerr.New(sqlerr.UndefinedObject, "%s depends on an object with OID %d, which does not exist",
					s.describe(Address{Ref: Ref{Object: c.ID}}, DefaultSpelling), ref.Object)
			}
		}
		if c.old == nil || c.OnlyAnnotates() {
			continue
		}
		for _, id := range append(partsOf(c.Old), c.ID) {
			for _, d := range s.Dependents(Ref{Object: id}) {
				if !s.has(d.On) {
					lost := since.describe(Address{Ref: d.On}, DefaultSpelling)
					return errDependents(lost, s.describe(d.Of, DefaultSpelling)+" depends on "+lost)
				}
			}
		}
	}
	return nil
}

// has reports whether the object, part or column exists.
func (s *Snapshot) has(ref Ref) bool {
	definition := s.Get(s.Owner(ref.Object))
	return definition != nil && (ref.Column == 0 || columnOf(definition, ref.Column) != nil)
}

// columnOf returns nil unless the definition is that of a relation that has the column.
func columnOf(definition Definition, id ColumnID) *Column {
	var columns []Column
	switch d := definition.(type) {
	case *Table:
		columns = d.Columns
	case *View:
		columns = d.Columns
	}
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.ID == id }); i >= 0 {
		return &columns[i]
	}
	return nil
}
