package storage

import (
	"slices"

	"github.com/tutti-sql/tutti/storage/keys"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/chunk"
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
	// Min and Max are set for an ordinal column that has a value other than null.
	Min, Max int64
	Nulls    int
}

func newRowGroup(s *Store, types []column.Type, record groupRecord) *RowGroup {
	return &RowGroup{store: s, types: types, record: record, slots: make([]slot, len(types))}
}

// Rows returns the number of rows, which is never 0.
func (g *RowGroup) Rows() int { return g.record.Rows }

// Zone describes a column.
func (g *RowGroup) Zone(col int) Zone {
	c := &g.record.Columns[col]
	return Zone{Min: c.Min, Max: c.Max, Nulls: c.Nulls}
}

// Chunk returns a column, through the cache.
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
		return g.store.remote.read(g.record.Object, value, f)
	case g.enclosed != nil:
		return f(g.enclosed[value])
	}
	return g.disk().read(g.key(value), f)
}

// Prefetch brings columns of a group in a bucket into the cache side by side, so that
// a scan waits for the bucket once and not for each. Positions below 0 are passed over.
func (g *RowGroup) Prefetch(columns []int) error {
	if g.record.Object == nil {
		return nil
	}
	var fetches errgroup.Group
	fetches.SetLimit(bucketRequests)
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

func (g *RowGroup) disk() *disk { return g.store.disks[g.record.Disk] }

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
