package storage

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

var errDamagedCatalog = sqlerr.New(sqlerr.DataCorrupted, "the stored catalog is damaged")

// recover reads the catalog, opens the resource disks, and deletes the chunks that
// no committed transaction refers to.
func (s *Store) recover(dir string) error {
	var root rootRecord
	s.current = newSnapshot()
	err := s.disks[0].scan(rootKey, nil, func(key, value []byte) (bool, error) {
		if s.loadRecord(&root, key, value) != nil {
			return false, errDamagedCatalog
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	for id, d := range s.current.tables {
		s.current.tables[id] = d.withLayers(d.layers) // counts the deleted rows
	}
	s.head = s.current
	if err := s.sweepCounters(); err != nil {
		return err
	}
	listed, err := diskPaths(dir, s.options.Disks)
	if err != nil {
		return err
	}
	if err := s.saveRoot(&root, listed); err != nil {
		return err
	}
	if err := s.openResourceDisks(dir, root, listed, s.liveGroups()); err != nil {
		return err
	}
	if err = s.openBucket(root); err == nil && s.options.MoveToBucket {
		err = s.moveToBucket()
	}
	if err != nil {
		return err
	}
	live := s.liveGroups()
	for _, d := range s.disks {
		if d != nil {
			if err := d.sweep(live[d.number]); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadRecord adds one record to the current snapshot. A table comes before its segments.
func (s *Store) loadRecord(root *rootRecord, key, value []byte) (err error) {
	defer sqlerr.Recover(&err)
	c := s.current
	switch key[0] {
	case prefixRoot:
		if len(key) == len(rootKey) {
			return json.Unmarshal(value, root)
		}
		return load(value, s.lastID.Store)
	case prefixMeta:
		return load(value, func(meta []byte) { c.meta[string(key[1:])] = meta })
	case prefixSchema:
		return load(value, func(id catalog.ID) { c.schemas[string(key[1:])] = id })
	case prefixView:
		return load(value, func(v *catalog.View) { c.views[v.ID], c.names[v.Name] = v, v.ID })
	case prefixTable:
		return load(value, func(t catalog.Table) {
			c.tables[t.ID] = emptyDataSet(s, t)
			maps.Insert(c.names, namesOf(&t))
		})
	case prefixSequence:
		return load(value, func(q *catalog.Sequence) { c.sequences[q.ID], c.names[q.Name] = q, q.ID })
	case prefixAbout:
		return load(value, func(a catalog.About) { c.about[keyID(key)] = a })
	case prefixCounter:
		return load(value, func(at catalog.Position) { s.counter(keyID(key), at) })
	case prefixDeleted:
		d := c.tables[keyID(key)]
		if d.deleted == nil {
			d.deleted = rowSet{}
		}
		rows := deletedRows(value)
		d.deleted[binary.BigEndian.Uint64(key[5:])] = rows
		return nil
	case prefixSegment:
		id := keyID(key)
		return load(value, func(r segmentRecord) {
			d := c.tables[id]
			seg := newSegment(s.groupsOf(r.Groups, d.rows), s.groupsOf(r.Index, d.index), r.Layout, r.sketches())
			c.tables[id] = d.withLayers(append(d.layers, d.newLayer(d.layers, seg, r.Follows)))
		})
	}
	return errDamagedCatalog
}

func load[T any](value []byte, use func(T)) error {
	var record T
	if err := json.Unmarshal(value, &record); err != nil {
		return err
	}
	use(record)
	return nil
}

func (s *Store) groupsOf(records []groupRecord, of *shape) (groups []*RowGroup) {
	for _, r := range records {
		groups = append(groups, newRowGroup(s, of.types, r))
		s.lastGroup.Store(max(s.lastGroup.Load(), r.ID))
	}
	return groups
}

// liveGroups returns the committed row groups of each disk.
func (s *Store) liveGroups() map[int][]*RowGroup {
	live := map[int][]*RowGroup{}
	for _, g := range s.committedGroups() {
		if g.record.Object == nil {
			live[g.record.Disk] = append(live[g.record.Disk], g)
		}
	}
	return live
}

func (s *Store) committedGroups() (groups []*RowGroup) {
	for _, d := range s.current.tables {
		groups = append(groups, groupsIn(d.layers)...)
	}
	return groups
}

// sweep deletes every row group but the live ones, without reading the ingested ones.
func (d *disk) sweep(live []*RowGroup) error {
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
	for _, end := range ingested {
		if err := d.exciseIfUsed(first, end); err != nil {
			return err
		}
		first = end + 1
	}
	var dead [][]byte
	err := d.scan([]byte{prefixLogged}, []byte{prefixLogged + 1}, func(key, _ []byte) (bool, error) {
		if !logged[binary.BigEndian.Uint64(key[1:])] {
			dead = append(dead, slices.Clone(key))
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	// The numbers of dead groups may be given out again, so they must stay dead.
	return d.deleteKeys(pebble.Sync, dead)
}

func (d *disk) exciseIfUsed(first, end uint64) error {
	if first == end {
		return nil
	}
	used := false
	err := d.scan(groupKey(prefixIngested, first, 0), groupKey(prefixIngested, end, 0), func(_, _ []byte) (bool, error) {
		used = true
		return false, nil
	})
	if !used && err == nil {
		return nil
	}
	return d.excise(first, end) // also if what is there cannot be read
}
