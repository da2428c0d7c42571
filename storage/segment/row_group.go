package segment

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// RowGroup is rows that are stored together, as one chunk for each column.
// It never changes, so goroutines may share it.
type RowGroup struct {
	store  *Store
	types  []column.Type
	record groupRecord
	slots  []slot
	// enclosed has the stored values of a group that came in a Manifest.
	enclosed [][]byte
}

// Zone is what is known of a chunk without reading it.
type Zone struct {
	// Min and Max are set for a discrete column that has a value other than null.
	Min, Max int64
	Nulls    int
}

func newRowGroup(s *Store, types []column.Type, record groupRecord) *RowGroup {
	return &RowGroup{store: s, types: types, record: record, slots: make([]slot, len(types))}
}

// Rows returns the number of rows, which is never 0.
func (g *RowGroup) Rows() int { return g.record.Rows }

// Width returns the number of columns.
func (g *RowGroup) Width() int { return len(g.types) }

// Zone describes a column.
func (g *RowGroup) Zone(col int) Zone {
	c := &g.record.Columns[col]
	return Zone{Min: c.Min, Max: c.Max, Nulls: c.Nulls}
}

// Chunk returns a column, through the cache. An enum in its type may be an older version than the
// table has now, so a caller that reads vectors from it first calls As.
func (g *RowGroup) Chunk(col int) (*chunk.Chunk, error) {
	s := &g.slots[col]
	if c := s.chunk.Load(); c != nil {
		if !s.used.Load() {
			s.used.Store(true)
		}
		return c, nil
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	if c := s.chunk.Load(); c != nil {
		return c, nil
	}
	c, err := g.load(col)
	if err == nil {
		g.store.cache.fill(s, c)
	}
	return c, err
}

// chunkOnce is Chunk for a column that is not worth caching.
func (g *RowGroup) chunkOnce(col int) (*chunk.Chunk, error) {
	if c := g.slots[col].chunk.Load(); c != nil {
		return c, nil
	}
	return g.load(col)
}

func (g *RowGroup) load(col int) (c *chunk.Chunk, err error) {
	value := g.source(col)
	if value == filled {
		return g.fill(col, g.Rows())
	}
	err = g.read(value, func(stored []byte) (err error) {
		c, err = decodeChunk(g.types[col], stored, g.Rows())
		return err
	})
	return c, err
}

func decodeChunk(t column.Type, stored []byte, rows int) (*chunk.Chunk, error) {
	c, err := chunk.Decode(t, stored)
	if err == nil && c.Rows() != rows {
		return nil, chunk.ErrDamaged
	}
	return c, err
}

// read lends f one of the stored values.
func (g *RowGroup) read(value int, f func(stored []byte) error) error {
	switch {
	case g.record.Object != nil:
		return g.store.Remote.Read(g.record.Object, value, f)
	case g.enclosed != nil:
		return f(g.enclosed[value])
	}
	return g.disk().Read(g.key(value), f)
}

// Prefetch brings columns of a group in a bucket into the cache side by side, so that
// a scan waits for the bucket once and not for each. Positions below 0 are passed over.
func (g *RowGroup) Prefetch(columns []int) error {
	if g.record.Object == nil {
		return nil
	}
	var fetches errgroup.Group
	fetches.SetLimit(objectstore.BucketRequests)
	for _, col := range columns {
		if col >= 0 && g.slots[col].chunk.Load() == nil {
			fetches.Go(func() (err error) {
				defer sqlerr.Recover(&err)
				_, err = g.Chunk(col)
				return err
			})
		}
	}
	return fetches.Wait()
}

// checkValue verifies the checksums of a stored value.
func (g *RowGroup) checkValue(value int, stored []byte) (err error) {
	chunks := [][]byte{stored}
	if value == g.storedWidth() {
		chunks, err = splitSample(stored, g.storedWidth())
	}
	if err == nil && slices.ContainsFunc(chunks, func(c []byte) bool { return !chunk.IsIntact(c) }) {
		err = chunk.ErrDamaged
	}
	return err
}

func (g *RowGroup) disk() *disk.Disk { return g.store.Disks[g.record.Disk] }

// valueCount returns how many values are stored: the chunks, and perhaps a sample.
func (g *RowGroup) valueCount() int { return g.storedWidth() + min(g.record.SampleRows, 1) }

func (g *RowGroup) key(value int) []byte {
	if g.record.Ingested || g.record.Object != nil {
		return keys.Group(keys.IngestedPrefix, g.record.ID, value)
	}
	return keys.Group(keys.LoggedPrefix, g.record.ID, value)
}

// flatBytes returns about how many bytes the rows take as a batch.
func (g *RowGroup) flatBytes() int {
	size := 0
	for _, c := range g.record.Columns {
		size += 8*g.Rows() + int(c.Bytes)
	}
	return size
}

// storedValues returns a copy of each of the group's values.
func (g *RowGroup) storedValues() ([][]byte, error) {
	values := make([][]byte, g.valueCount())
	for i := range values {
		err := g.read(i, func(stored []byte) error {
			values[i] = slices.Clone(stored)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ID returns the number that identifies the group within its store.
func (g *RowGroup) ID() uint64 { return g.record.ID }

// FirstID returns the ID of the group's first row. The others count up from it.
// An ID stands for one version of a row, and means something only to the data set
// that it was read from.
func (g *RowGroup) FirstID() int64 { return rowset.FirstRowID(g.record.ID) }

// ReadIDs makes out the IDs of n rows: those listed, counting from the row from, or
// without a list those that start there.
func (g *RowGroup) ReadIDs(from, n int, listed []int32, out *column.Vector) {
	out.Reset(column.Int8.Type(), n)
	first := g.FirstID() + int64(from)
	if listed == nil {
		for i := range out.Words {
			out.Words[i] = first + int64(i)
		}
	}
	for i, row := range listed {
		out.Words[i] = first + int64(row)
	}
}

// countIn counts those of the rows that lie in some groups.
func countIn(rows rowset.Set, groups []*RowGroup) (count int64) {
	for i := 0; i < len(groups) && len(rows) > 0; i++ {
		count += int64(rows[groups[i].record.ID].Count())
	}
	return count
}

// hasLost reports whether more than a share of the group's rows are among the deleted ones.
func (g *RowGroup) hasLost(deleted rowset.Set, share float64) bool {
	return float64(deleted[g.record.ID].Count()) > share*float64(g.Rows())
}

// place names the object in the bucket for the group's values, and returns its contents.
func (g *RowGroup) place(values [][]byte) (data []byte) {
	g.record.Object, data = g.store.Remote.Place(values)
	g.record.Disk, g.record.Ingested = 0, false
	return data
}

// EachValue checks each of the group's stored values, and lends f a copy of it with its key on a disk.
func (g *RowGroup) EachValue(f func(key, value []byte) error) error {
	var value []byte
	for i := range g.valueCount() {
		// The copy keeps a slow f from holding the disk open.
		err := g.read(i, func(stored []byte) error {
			value = append(value[:0], stored...)
			return g.checkValue(i, stored)
		})
		if err == nil {
			err = f(g.key(i), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
