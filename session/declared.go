package session

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

var errForwardOnly = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// declared is a cursor that DECLARE has made.
type declared struct {
	*pages
	names        []string
	scroll, hold bool
	// committed says that the cursor has outlived its transaction.
	committed bool
	// position is the number of the current row: 0 before the first, and one more than the last after it.
	position int64
}

func (c *command) declare(ctx context.Context, st *bind.DeclareCursor) error {
	if !st.Hold && !c.inBlock() {
		return errNeedsBlock("DECLARE CURSOR")
	}
	if c.cursors[st.Name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, st.Name)
	}
	d := &declared{
		pages: newPages(*c, st.Select, st.Scroll || st.Hold), names: st.Select.Query.Names, scroll: st.Scroll,
		hold: st.Hold,
	}
	if c.cursors == nil {
		c.cursors = map[string]*declared{}
	}
	c.cursors[st.Name] = d
	if st.Hold {
		return d.readAll(ctx)
	}
	// Starting the job fixes what it sees. An error of the query's waits for its FETCH.
	if err := d.readPage(ctx); err != nil {
		return err
	}
	return ctx.Err()
}

func (s *Session) declaredCursor(name string) (*declared, error) {
	if d := s.cursors[name]; d != nil {
		return d, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, `cursor "%s" does not exist`, name)
}

// CursorColumns implements bind.Named.
func (s *Session) CursorColumns(name string) (names []string, types []column.Type, err error) {
	if p := s.queryPortal(name); p != nil {
		query := p.bound.(*bind.Select).Query
		return query.Names, query.Types(), nil
	}
	d, err := s.declaredCursor(name)
	if err != nil {
		return nil, nil, err
	}
	return d.names, d.types, nil
}

// DescribeCursor returns the columns of a cursor that DECLARE has made, if there is one of that name.
func (s *Session) DescribeCursor(name string) ([]Column, bool) {
	names, types, err := s.CursorColumns(name)
	return queryColumns(names, types), err == nil
}

func (s *Session) closeCursor(st *bind.CloseCursor) (string, error) {
	if st.Name == "" {
		s.closeCursors(everyCursor)
		return "CLOSE CURSOR ALL", nil
	}
	named, err := s.declaredCursor(st.Name)
	s.closeCursors(func(d *declared) bool { return d == named })
	return "CLOSE CURSOR", err
}

func everyCursor(*declared) bool { return true }

func (s *Session) closeCursors(chosen func(*declared) bool) {
	for name, d := range s.cursors {
		if chosen(d) {
			d.close()
			delete(s.cursors, name)
		}
	}
}

// holdCursors lets the cursors WITH HOLD outlive a transaction that is about to commit.
func (s *Session) holdCursors() {
	for _, d := range s.cursors {
		d.committed = d.hold
	}
}

func (d *declared) fetch(ctx context.Context, st *bind.Fetch, give func(*column.Batch) error) error {
	target := d.position + st.Count
	if st.Mode == bind.Absolute {
		target = st.Count
	}
	stays := target == d.position && (target == 0 || st.Move && st.Mode != bind.Absolute)
	if !d.scroll && target <= d.position && !stays {
		return errForwardOnly
	}
	switch {
	case st.Mode == bind.Consecutive && st.Count > 0:
		return d.forward(ctx, d.position+1, target, give)
	case st.Mode == bind.Consecutive && st.Count < 0:
		return d.backward(ctx, target, give)
	case st.Mode == bind.Absolute && st.Count < 0:
		if err := d.readAll(ctx); err != nil {
			return err
		}
		target += d.count + 1
	}
	if target <= 0 {
		d.position = 0
		return nil
	}
	return d.forward(ctx, target, target, give)
}

// forward gives the rows from first to last, as far as there are any.
func (d *declared) forward(ctx context.Context, first, last int64, give func(*column.Batch) error) error {
	window := column.NewBatch(d.types)
	for first <= last {
		page, at, err := d.find(ctx, first)
		if page == nil || err != nil {
			d.position = d.count + 1
			return err
		}
		window.View(page, at, at+int(min(int64(page.Rows-at), last-first+1)))
		first += int64(window.Rows)
		d.position = first - 1
		if err := give(window); err != nil {
			return err
		}
	}
	return nil
}

// backward gives the rows before the current one, down to last.
func (d *declared) backward(ctx context.Context, last int64, give func(*column.Batch) error) error {
	reversed := column.NewBatch(d.types)
	for d.position > max(last, 1) {
		page, at, err := d.find(ctx, d.position-1)
		if err != nil {
			return err
		}
		var rows []int32
		for ; at >= 0 && d.position > last; at-- {
			rows = append(rows, int32(at))
			d.position--
		}
		reversed.Gather(page, rows)
		if err := give(reversed); err != nil {
			return err
		}
	}
	d.position = max(last, 0)
	return nil
}
