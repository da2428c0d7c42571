package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// feed turns one player's rows into row groups that are each in a shape's order.
// It writes them as they come for as long as they are, and then starts to sort.
type feed struct {
	out      *groupWriter
	bucketer bucketer
	// unsorted is set once the feed sorts. It holds rows from any number of pieces.
	unsorted *column.Batch
	sorter   order.Sorter
	// broken says that the rows do not have a layout that was only claimed.
	broken bool
}

// add takes rows, and holds about memory bytes at most in order to sort them.
func (f *feed) add(rows *column.Batch, memory int) error {
	if rows = f.bucketer.extend(f.out.shape, rows); f.unsorted != nil {
		const sortBytesPerRow = 32
		if f.unsorted.Append(rows); f.unsorted.Size()+sortBytesPerRow*f.unsorted.Rows >= memory {
			return f.writeSorted()
		}
		return nil
	}
	if f.out.buffer.Append(rows); f.out.full() && f.mayWrite() {
		return f.out.cut()
	}
	return nil
}

func (f *feed) endPiece() error {
	if f.unsorted == nil && f.mayWrite() {
		return f.out.flush()
	}
	return nil
}

// mayWrite checks the order of the buffered rows, and takes them away if they need sorting.
func (f *feed) mayWrite() bool {
	s := f.out.shape
	switch {
	case f.broken || len(s.keys) == 0 || order.IsSorted(f.out.buffer, s.keys):
	case s.enforced:
		f.unsorted, f.out.buffer = f.out.buffer, column.NewBatch(s.workTypes)
		return false
	default:
		f.broken = true
	}
	return true
}

func (f *feed) writeSorted() error {
	rows := column.NewBatch(f.out.shape.workTypes)
	for some := range slices.Chunk(f.sorter.Sort(f.unsorted, f.out.shape.keys), column.BatchRows) {
		rows.Gather(f.unsorted, some)
		if err := f.out.add(rows); err != nil {
			return err
		}
	}
	f.unsorted.Clear()
	return f.out.flush()
}

// close writes the rows that are left, and returns all the groups.
func (f *feed) close() (_ []writtenGroup, err error) {
	if err = f.endPiece(); err == nil && f.unsorted != nil {
		err = f.writeSorted()
	}
	written := f.out.written
	*f = feed{broken: f.broken} // leaves the memory to the merge
	return written, err
}

// assemble makes one run of all that the feeds were given, and returns the layout that it has.
func (t task) assemble(s *shape, feeds []*feed) (run, catalog.Layout, error) {
	written := make([][]writtenGroup, len(feeds))
	err := t.each(len(feeds), func(_ context.Context, i int) (err error) {
		written[i], err = feeds[i].close()
		return err
	})
	if err != nil {
		return nil, s.layout, err
	}
	groups := slices.Concat(written...)
	slices.SortStableFunc(groups, func(a, b writtenGroup) int { return cmp.Compare(a.piece, b.piece) })
	runs, err := s.chain(groups)
	if err != nil {
		return nil, s.layout, err
	}
	if !s.enforced && (len(runs) > 1 || slices.ContainsFunc(feeds, func(f *feed) bool { return f.broken })) {
		s, runs = s.claiming(catalog.Layout{}), []run{slices.Concat(runs...)}
	}
	merged, err := t.merge(s, runs)
	if err == nil {
		merged, err = t.coalesce(s, merged)
	}
	return merged, s.layout, err
}
