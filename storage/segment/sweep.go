package segment

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
)

// Sweep deletes every row group of a disk but the live ones, without reading the large ones.
func Sweep(d *disk.Disk, live []*RowGroup) error {
	ingested, logged := []uint64{math.MaxUint64}, map[uint64]bool{}
	for _, g := range live {
		if g.record.Ingested {
			ingested = append(ingested, g.record.ID)
		} else {
			logged[g.record.ID] = true
		}
	}
	slices.Sort(ingested)
	first := uint64(0)
	for _, end := range slices.Compact(ingested) {
		if err := exciseIfUsed(d, first, end); err != nil {
			return err
		}
		first = end + 1
	}
	var dead [][]byte
	err := eachLoggedKey(d, func(key []byte) {
		if !logged[keys.GroupOf(key)] {
			dead = append(dead, slices.Clone(key))
		}
	})
	if err != nil || len(dead) == 0 {
		return err
	}
	// The IDs of dead groups may be given out again, so they must stay dead.
	return d.WriteSynced(deleting(dead))
}

func eachLoggedKey(d *disk.Disk, f func(key []byte)) error {
	return d.Scan([]byte{keys.LoggedPrefix}, []byte{keys.LoggedPrefix + 1}, func(key, _ []byte) (bool, error) {
		f(key)
		return true, nil
	})
}

func deleting(dead [][]byte) func(*disk.Batch) {
	return func(b *disk.Batch) {
		for _, key := range dead {
			b.Delete(key)
		}
	}
}

func exciseIfUsed(d *disk.Disk, first, end uint64) error {
	if first == end {
		return nil
	}
	if used, err := d.HasIngested(first, end); !used && err == nil {
		return nil
	}
	return d.Excise(first, end) // also if what is there cannot be read
}

// MissingGroups returns the IDs of those of the groups that a disk lacks, without reading the large ones.
func MissingGroups(d *disk.Disk, groups []*RowGroup) (missing []uint64, err error) {
	if len(groups) == 0 {
		return nil, nil
	}
	held := map[uint64]bool{}
	if err := eachLoggedKey(d, func(key []byte) { held[keys.GroupOf(key)] = true }); err != nil {
		return nil, err
	}
	starts, err := d.IngestedStarts()
	if err != nil {
		return nil, err
	}
	for _, id := range starts {
		held[id] = true
	}
	for _, g := range groups {
		id := g.record.ID
		// A large group starts a file of the manifest, unless Pebble has queued or compacted it.
		if !held[id] && g.record.Ingested {
			if held[id], err = d.HasIngested(id, id+1); err != nil {
				return nil, err
			}
		}
		if !held[id] && g.valueCount() > 0 { // a table may have no columns
			missing = append(missing, id)
		}
	}
	return missing, nil
}
