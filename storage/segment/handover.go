package segment

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/parcel"
)

// Added is what a guest's Builder stored, as plain data. None of it is part of the
// table until the catalog's Builder adopts it, so work that is done twice counts once.
type Added struct {
	Rows, Index handedFeed
	Sketches    []chunk.Sketch
}

type handedFeed struct {
	Groups []handedGroup
	Broken bool
}

type handedGroup struct {
	Record groupRecord
	Piece  int
	// Bounds is a parcel.
	Bounds []byte
}

// HandOver is Build for a guest's Builder. It returns once the bucket has all the rows.
func (w *Builder) HandOver(ctx context.Context) (added Added, err error) {
	t := newTask(ctx, w.set, len(w.parts))
	rows, keys := w.feeds()
	if added.Rows, err = t.handOver(rows); err == nil && w.target.index != nil {
		added.Index, err = t.handOver(keys)
	}
	if err == nil {
		added.Sketches = w.sketches()
	}
	return added, err
}

func (t task) handOver(feeds []*feed) (handed handedFeed, err error) {
	groups, broken, err := t.closeFeeds(feeds)
	var encoder parcel.Encoder
	for _, g := range groups {
		handed.Groups = append(handed.Groups, handedGroup{g.group.record, g.piece, encoder.Append(nil, g.bounds)})
	}
	handed.Broken = broken
	return handed, err
}

// Adopt takes what a guest's Builder for the same table and layout stored, as one more Part.
func (w *Builder) Adopt(added Added) {
	p := w.NewPart()
	p.adopted = added.Sketches
	p.rows.adopt(added.Rows)
	if p.index != nil {
		p.index.adopt(added.Index)
	}
}

func (f *feed) adopt(handed handedFeed) {
	set, s := f.out.set, f.out.shape
	f.broken = handed.Broken
	for _, h := range handed.Groups {
		h.Record.ID = set.store.lastGroup.Add(1)
		g, bounds := newRowGroup(set.store, s.types, h.Record), column.NewBatch(s.keyTypes)
		parcel.Decode(h.Bounds, bounds)
		set.store.Remote.Keeper.Use(h.Record.Object.Key)
		set.own(g)
		f.out.written = append(f.out.written, writtenGroup{g, h.Piece, bounds})
	}
}
