package segment

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
)

// feed turns one player's rows into row groups that are each in a shape's order.
// It writes them as they come for as long as they are, and then starts to sort.
type feed struct {
	out      *groupWriter
	bucketer bucketer
	// unsorted is set once the feed sorts. It holds rows from any number of pieces.
	unsorted *column.Batch
	emptied  *column.Batch // a buffer to use again
	sorter   order.Sorter
	// broken says that the rows do not have a layout that was only claimed.
	broken bool
}

// add takes rows. The load's memory is shared among so many feeds.
func (f *feed) add(rows *column.Batch, feeds int) error {
	store := f.out.set.store
	f.out.maxBytes = store.groupBytes(feeds)
	rows = f.bucketer.extend(f.out.shape, rows)
	if f.unsorted != nil {
		const sortBytesPerRow = 32
		// Half is left for the room that growing buffers have to spare.
		memory := int(store.Limits.LoadBytes) / feeds / 2
		f.unsorted.Append(rows)
		if f.unsorted.Size()+sortBytesPerRow*f.unsorted.Rows >= memory {
			return f.writeSorted(f.unsorted)
		}
		return nil
	}
	f.out.buffer.Append(rows)
	if f.out.full() {
		return f.write(f.out.cut)
	}
	return nil
}

func (f *feed) endPiece() error {
	if f.unsorted == nil {
		return f.write(f.out.flush)
	}
	return nil
}

// write calls asTheyAre if the buffered rows need no sorting, and else takes them away.
func (f *feed) write(asTheyAre func() error) error {
	s, rows := f.out.shape, f.out.buffer
	if f.broken || len(s.keys) == 0 || order.IsSorted(rows, s.keys) {
		return asTheyAre()
	}
	if !s.enforced {
		f.broken = true
		return asTheyAre()
	}
	f.out.buffer = f.emptied
	if f.emptied == nil {
		f.out.buffer = column.NewBatch(s.workTypes)
	}
	if head, tail, ok := seams(rows, s.keys[:1]); ok {
		f.emptied = rows
		return f.writeSorted(rows, head, tail)
	}
	f.unsorted, f.emptied = rows, nil
	return nil
}

// seams reports whether rows are in order by a leading key that has many values. Only
// the rows before head and from tail on can then overlap those that come before and
// after, so the rest are final once they are sorted among themselves.
func seams(rows *column.Batch, leading []column.SortKey) (head, tail int, ok bool) {
	if !order.IsSorted(rows, leading) {
		return 0, 0, false
	}
	head = sort.Search(rows.Rows, func(i int) bool { return order.CompareRows(rows, i, rows, 0, leading) > 0 })
	tail = sort.Search(rows.Rows, func(i int) bool {
		return order.CompareRows(rows, i, rows, rows.Rows-1, leading) == 0
	})
	return head, tail, 2*(tail-head) >= rows.Rows
}

// writeSorted sorts, writes and clears rows. No group spans one of the breaks.
func (f *feed) writeSorted(rows *column.Batch, breaks ...int) error {
	sorted, from := f.sorter.Sort(rows, f.out.shape.keys), 0
	some := column.NewBatch(f.out.shape.workTypes)
	for _, to := range append(breaks, rows.Rows) {
		for chosen := range slices.Chunk(sorted[from:to], column.BatchRows) {
			some.Gather(rows, chosen)
			if err := f.out.add(some); err != nil {
				return err
			}
		}
		if err := f.out.flush(); err != nil {
			return err
		}
		from = to
	}
	rows.Clear()
	return nil
}

// close writes the rows that are left, and returns all the groups.
func (f *feed) close() (_ []writtenGroup, err error) {
	if err = f.endPiece(); err == nil && f.unsorted != nil {
		err = f.writeSorted(f.unsorted)
	}
	written := f.out.written
	*f = feed{broken: f.broken} // leaves the memory to the merge
	return written, err
}

// closeFeeds returns all the groups of some feeds, and whether any of them is broken.
func (t task) closeFeeds(feeds []*feed) (_ []writtenGroup, broken bool, err error) {
	written := make([][]writtenGroup, len(feeds))
	err = t.each(len(feeds), func(_ context.Context, i int) (err error) {
		written[i], err = feeds[i].close()
		return err
	})
	return slices.Concat(written...), slices.ContainsFunc(feeds, func(f *feed) bool { return f.broken }), err
}

// assemble makes one run of all that the feeds were given, and returns the layout that it has.
func (t task) assemble(s *shape, feeds []*feed) (run, catalog.Layout, error) {
	groups, broken, err := t.closeFeeds(feeds)
	if err != nil {
		return nil, s.layout, err
	}
	slices.SortStableFunc(groups, func(a, b writtenGroup) int { return cmp.Compare(a.piece, b.piece) })
	runs, err := s.chain(groups)
	if err != nil {
		return nil, s.layout, err
	}
	merged := slices.Concat(runs...)
	if s.enforced && len(runs) > 1 {
		merged, err = t.arrange(s, groups)
	} else if len(runs) > 1 || broken {
		s = s.claiming(catalog.Layout{})
	}
	if err == nil {
		merged, err = t.coalesce(s, merged)
	}
	return merged, s.layout, err
}
