package segment

import (
	"cmp"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/objectstore"
)

// Limits bound the row groups that a Store makes, and the memory that making them takes.
type Limits struct {
	// ChunkRows is the most rows in a row group.
	ChunkRows int
	// LoadBytes bounds the rows that one load or compaction holds in order to sort them.
	LoadBytes int64
	// SmallTableRows is the size up to which a table is kept as one sorted segment.
	SmallTableRows int
}

// NewLimits fills in the defaults for the arguments that are 0.
func NewLimits(chunkRows int, loadBytes int64) Limits {
	const defaultLoadBytes = 256 << 20
	return Limits{
		ChunkRows: min(max(cmp.Or(chunkRows, chunk.MaxRows), 1), chunk.MaxRows),
		LoadBytes: cmp.Or(loadBytes, defaultLoadBytes), SmallTableRows: smallTableRows,
	}
}

// Store is where one database's row groups lie. Its fields are set before any rows are read or written.
type Store struct {
	Limits Limits
	// Disks is indexed by the number that row groups record. Disk 0 is the data folder
	// and has the catalog. A disk that is neither listed nor holds data is nil.
	Disks []*disk.Disk
	// Targets are the disks that take new row groups.
	Targets []*disk.Disk
	// Remote is nil without a bucket.
	Remote *objectstore.Remote

	cache     *Cache
	cleaner   *cleaner
	lastGroup atomic.Uint64
}

// NewStore returns a store that has no disks yet.
func NewStore(limits Limits, cache *Cache) *Store {
	return &Store{Limits: limits, cache: cache, cleaner: newCleaner()}
}

// ReserveIDs keeps the IDs of groups that were found at start-up from being given out again.
func (s *Store) ReserveIDs(groups []*RowGroup) {
	for _, g := range groups {
		s.lastGroup.Store(max(s.lastGroup.Load(), g.record.ID))
	}
}

// Delete deletes row groups that nobody can read any more, in the background.
func (s *Store) Delete(groups []*RowGroup) { s.cleaner.add(groups) }

// AwaitDeletes returns once the background deletes are done.
func (s *Store) AwaitDeletes() { s.cleaner.wait() }

// ByDisk sorts out the groups that are not in the bucket by the numbers of their disks.
func ByDisk(groups []*RowGroup) map[int][]*RowGroup {
	sorted := map[int][]*RowGroup{}
	for _, g := range groups {
		if g.record.Object == nil {
			sorted[g.record.Disk] = append(sorted[g.record.Disk], g)
		}
	}
	return sorted
}

// ObjectKeys returns the keys of the groups that are in the bucket.
func ObjectKeys(groups []*RowGroup) (objects []string) {
	for _, g := range groups {
		if g.record.Object != nil {
			objects = append(objects, g.record.Object.Key)
		}
	}
	return objects
}

// MoveToBucket uploads the large row groups that lie on disks, a segment at a time, and stores
// their new places. It changes the groups, so nothing may be reading them.
func (d *DataSet) MoveToBucket() error {
	for position, l := range d.layers {
		var uploads errgroup.Group
		uploads.SetLimit(objectstore.BucketRequests)
		for _, g := range groupsIn([]*layer{l}) {
			if g.record.Object == nil && g.record.suitsBucket() {
				uploads.Go(g.upload)
			}
		}
		if err := uploads.Wait(); err != nil {
			return err
		}
		store := func(b *disk.Batch) { b.SetJSON(keys.Segment(d.table.ID, position), recordOf(l)) }
		if err := d.store.Disks[0].WriteSynced(store); err != nil {
			return err
		}
	}
	return nil
}

func (g *RowGroup) upload() error {
	values, err := g.storedValues()
	if err != nil {
		return err
	}
	data := g.place(values)
	return g.store.Remote.Upload(g.record.Object, data)
}
