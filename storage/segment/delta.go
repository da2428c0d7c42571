package segment

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// Delta is the physical difference between two versions of a table.
type Delta struct {
	id catalog.ID
	// Either version is nil if there is no such table.
	old, next *DataSet
	shared    int
}

// NewDelta compares two versions of a table, either of which may be nil.
func NewDelta(id catalog.ID, old, next *DataSet) Delta {
	return Delta{id, old, next, sharedLayers(old, next)}
}

// sharedLayers returns how many leading layers two versions of a table have in
// common. Either version may be nil.
func sharedLayers(a, b *DataSet) (n int) {
	if a == nil || b == nil {
		return 0
	}
	for n < min(len(a.layers), len(b.layers)) && a.layers[n] == b.layers[n] {
		n++
	}
	return n
}

// own returns the layers that only d, one of the two versions, has.
func (c Delta) own(d *DataSet) []*layer {
	if d == nil {
		return nil
	}
	return d.layers[c.shared:]
}

// Groups returns the row groups of the segments that only the old version has, and of those that
// only the new one has. A group that is in both lists has the same ID in both.
func (c Delta) Groups() (old, next []*RowGroup) {
	return groupsIn(c.own(c.old)), groupsIn(c.own(c.next))
}

// Write stores the difference.
func (c Delta) Write(b *disk.Batch) {
	added := c.own(c.next)
	for i, l := range added {
		b.SetJSON(keys.Segment(c.id, c.shared+i), recordOf(l))
	}
	for i := len(added); i < len(c.own(c.old)); i++ {
		b.Delete(keys.Segment(c.id, c.shared+i))
	}
	var was, is rowset.Set
	if c.old != nil {
		was = c.old.deleted
	}
	if c.next != nil {
		is = c.next.deleted
	}
	for group := range was {
		if _, kept := is[group]; !kept {
			b.Delete(keys.Deleted(c.id, group))
		}
	}
	for group, rows := range is {
		if rows.Count() != was[group].Count() { // deleted rows never come back
			b.AppendTo(keys.Deleted(c.id, group), rows.AppendSince(nil, was[group]))
		}
	}
}
