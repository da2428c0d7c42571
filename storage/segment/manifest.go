package segment

import "github.com/tutti-sql/tutti/catalog"

// Manifest is some tables of a snapshot as plain data. With it and the bucket, a host
// without the catalog can read them and prepare changes to them.
type Manifest struct {
	ChunkRows int
	Tables    []tableManifest
}

type tableManifest struct {
	Definition catalog.Table
	Segments   []segmentRecord
	Deleted    map[uint64][]uint64
	// Enclosed has the values of the row groups that are not in the bucket.
	Enclosed map[uint64][][]byte
}

// BytesOutsideBucket returns the size of the row groups that a Manifest would have to enclose.
func (d *DataSet) BytesOutsideBucket() (bytes int64) {
	for _, e := range d.all() {
		if e.Group.record.Object == nil {
			bytes += int64(e.Group.record.Bytes)
		}
	}
	return bytes
}

// NewManifest describes some of the store's tables.
func (s *Store) NewManifest(tables []*DataSet) (*Manifest, error) {
	m := &Manifest{ChunkRows: s.Limits.ChunkRows}
	for _, d := range tables {
		table, err := d.manifest()
		if err != nil {
			return nil, err
		}
		m.Tables = append(m.Tables, table)
	}
	return m, nil
}

func (d *DataSet) manifest() (m tableManifest, err error) {
	t := d.table
	m = tableManifest{
		Definition: catalog.Table{
			ID: t.ID, Name: t.Name, Columns: t.Columns, PrimaryKey: t.PrimaryKey, KeyName: t.KeyName,
			Declared: t.Declared,
		},
		Deleted: d.deleted.Words(), Enclosed: map[uint64][][]byte{},
	}
	for _, l := range d.layers {
		segment := segmentRecord{Layout: l.segment.layout, Follows: l.follows}
		for _, g := range l.segment.groups {
			segment.Groups = append(segment.Groups, g.record)
			if g.record.Object != nil {
				continue
			}
			if m.Enclosed[g.record.ID], err = g.storedValues(); err != nil {
				return m, err
			}
		}
		m.Segments = append(m.Segments, segment)
	}
	return m, nil
}
