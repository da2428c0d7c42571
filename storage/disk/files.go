package disk

import (
	"context"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/storage/keys"
)

// HasIngested reports whether the disk has any of the large row groups from first up to end.
func (d *Disk) HasIngested(first, end uint64) (found bool, err error) {
	err = d.Scan(keys.Group(keys.IngestedPrefix, first, 0), keys.Group(keys.IngestedPrefix, end, 0),
		func(_, _ []byte) (bool, error) {
			found = true
			return false, nil
		})
	return found, err
}

// IngestedStarts returns the row groups with which the files of Pebble's manifest start. It reads none of the files.
func (d *Disk) IngestedStarts() (groups []uint64, err error) {
	err = d.Use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		for _, table := range slices.Concat(levels...) {
			if key := table.Smallest.UserKey; key[0] == keys.IngestedPrefix {
				groups = append(groups, keys.GroupOf(key))
			}
		}
		return err
	})
	return groups, err
}

// CompactFrom rewrites the files that hold the keys from start on, without the values that were replaced.
func (d *Disk) CompactFrom(start []byte) error {
	return d.modify(func(db *pebble.DB) error {
		return db.Compact(context.Background(), start, []byte{math.MaxUint8}, false)
	})
}

// OpenFiles opens all the disk's files, if Pebble can keep that many open. A row group is often
// a file, so a first scan would otherwise spend much of its time on that.
func (d *Disk) OpenFiles() error {
	const maxOpen = 900 // a little under Pebble's limit
	return d.Use(func(db *pebble.DB) error {
		if metrics := db.Metrics(); metrics.Total().TablesCount <= maxOpen {
			_, _ = db.SSTables(pebble.WithProperties()) // a damaged file fails the query that reads it
		}
		return nil
	})
}
