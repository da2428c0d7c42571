package txn

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Manifest describes tables as the transaction sees them now. It is valid until the transaction ends.
func (t *Txn) Manifest(ids []catalog.ID) (*segment.Manifest, error) {
	tables := make([]*segment.DataSet, len(ids))
	for i, id := range ids {
		var err error
		if tables[i], err = t.DataSet(id); err != nil {
			return nil, err
		}
	}
	return t.store.groups.NewManifest(tables)
}

// NewLease lets other hosts write to the bucket, which the store must have. The lease must be ended.
func (t *Txn) NewLease() *objectstore.Lease { return t.store.groups.Remote.Keeper.NewLease() }

// BeginGuest returns a transaction on a host without the catalog. It sees a manifest's tables, and
// names new row groups with the prefix. It is never committed or rolled back: its Writers and
// Deleters are handed over.
func BeginGuest(g *segment.Guest, m *segment.Manifest, prefix string) *Txn {
	groups, tables := g.Open(m, prefix)
	base := newSnapshot()
	for _, d := range tables {
		base = base.with(d)
	}
	return newTxn(&Manager{groups: groups}, base)
}

// HandOver is Finish for a guest's Writer. It returns once the bucket has all the rows.
func (w *Writer) HandOver(ctx context.Context) (segment.Added, error) {
	added, err := w.builder.HandOver(ctx)
	if err == nil {
		w.end()
	}
	return added, err
}

// Adopt takes what a guest's Writer for the same table and layout stored, as one more Part.
func (w *Writer) Adopt(added segment.Added) { w.builder.Adopt(added) }

// Named is the rows that a guest's Deleter was given, as plain data.
type Named struct {
	Rows  map[uint64][]uint64
	Given int
}

// HandOver is Finish for a guest's Deleter.
func (d *Deleter) HandOver() (Named, error) {
	rows, given, err := d.end()
	return Named{rows.Words(), given}, err
}

// Adopt takes the rows that a guest's Deleter was given, as one more part.
func (d *Deleter) Adopt(named Named) {
	p := d.NewPart()
	p.rows, p.given = rowset.SetOf(named.Rows), named.Given
}
