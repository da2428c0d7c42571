package segment

import (
	"encoding/binary"
	"encoding/json"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// segmentRecord is the stored form of a segment, as JSON. The names of its fields, and of theirs, are the format.
type segmentRecord struct {
	Groups  []groupRecord
	Index   []groupRecord `json:",omitzero"`
	Layout  catalog.Layout
	Follows bool
	// Sketches are little-endian words.
	Sketches [][]byte
}

type groupRecord struct {
	ID   uint64
	Disk int `json:",omitzero"`
	// Ingested says that the group is a file of its own.
	Ingested bool `json:",omitzero"`
	// Object is set if the group lies in the bucket, and not on a disk.
	Object  *objectstore.Object `json:",omitzero"`
	Rows    int
	Bytes   int
	Columns []chunk.Summary
	// SampleRows is the size of the sample that is stored after the chunks.
	SampleRows int         `json:",omitzero"`
	Buckets    []bucketRun `json:",omitzero"`
	// Stored is set if the table has gained or lost columns since the group was written.
	Stored *storedColumns `json:",omitzero"`
}

// bucketRun says that a row group's rows from the end of the run before, up to
// End, are in one bucket.
type bucketRun struct{ Bucket, End int }

func recordOf(l *layer) segmentRecord {
	r := segmentRecord{Layout: l.segment.layout, Follows: l.follows}
	for _, g := range l.segment.groups {
		r.Groups = append(r.Groups, g.record)
	}
	for _, g := range l.segment.index {
		r.Index = append(r.Index, g.record)
	}
	for _, c := range l.segment.totals.columns {
		words := make([]byte, 0, 8*len(c.sketch))
		for _, hash := range c.sketch {
			words = binary.LittleEndian.AppendUint64(words, hash)
		}
		r.Sketches = append(r.Sketches, words)
	}
	return r
}

func (r *segmentRecord) sketches() []chunk.Sketch {
	sketches := make([]chunk.Sketch, len(r.Sketches))
	for i, words := range r.Sketches {
		for ; len(words) >= 8; words = words[8:] {
			sketches[i] = append(sketches[i], binary.LittleEndian.Uint64(words))
		}
	}
	return sketches
}

// suitsBucket is false for the groups of small writes, which are quicker to store beside the catalog.
func (r *groupRecord) suitsBucket() bool { return r.Bytes >= minIngestedBytes || r.Rows > maxMinorRows }

func (s *Store) groupsOf(records []groupRecord, types []column.Type) (groups []*RowGroup) {
	for _, r := range records {
		groups = append(groups, newRowGroup(s, types, r))
	}
	return groups
}

// Loaded returns an empty data set with the rows that its stored records describe: its segments in
// order, and the deleted rows of each row group.
func (d *DataSet) Loaded(segments [][]byte, deleted map[uint64][]byte) (_ *DataSet, err error) {
	defer sqlerr.Recover(&err) // a damaged record may not fit the table's columns
	var layers []*layer
	for _, stored := range segments {
		var r segmentRecord
		if err := json.Unmarshal(stored, &r); err != nil {
			return nil, err
		}
		var index []*RowGroup
		if len(r.Index) > 0 {
			index = d.store.groupsOf(r.Index, d.index.types)
		}
		s := newSegment(d.store.groupsOf(r.Groups, d.rows.types), index, r.Layout, r.sketches())
		layers = append(layers, d.newLayer(layers, s, r.Follows))
	}
	rows := rowset.Set{}
	for group, stored := range deleted {
		if rows[group], err = rowset.DecodeBitmap(stored); err != nil {
			return nil, err
		}
	}
	d.store.ReserveIDs(groupsIn(layers))
	return d.with(layers, rows), nil
}

// Relocate returns a segment's stored record as it must be once all its row groups lie on disk 0.
func Relocate(stored []byte) ([]byte, error) {
	var r segmentRecord
	if err := json.Unmarshal(stored, &r); err != nil {
		return nil, err
	}
	for _, groups := range [][]groupRecord{r.Groups, r.Index} {
		for i := range groups {
			g := &groups[i]
			g.Disk, g.Ingested, g.Object = 0, g.Ingested || g.Object != nil, nil
		}
	}
	return json.Marshal(r)
}
