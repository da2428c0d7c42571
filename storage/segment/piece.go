package segment

import (
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/storage/rowset"
)

// Extent is the rows of a group from From up to To. It is never empty, but any of
// its rows may be deleted.
type Extent struct {
	Group    *RowGroup
	From, To int
	deleted  rowset.Bitmap
}

// HasDeleted reports whether any row of the group is deleted.
func (e *Extent) HasDeleted() bool { return e.deleted.Count() > 0 }

// ClearDeleted clears bit i of mask if row From+i is deleted.
func (e *Extent) ClearDeleted(mask []uint64) { e.deleted.ClearIn(mask, e.From) }

func (e *Extent) isOneDeletedRow() bool { return e.To-e.From == 1 && e.deleted.Has(e.From) }

// Piece is rows that one player reads, in order.
type Piece []Extent

func pieceOf(groups []*RowGroup) Piece { return appendExtents(nil, groups, nil) }

// extentOf returns all of a group, with some rows deleted.
func extentOf(g *RowGroup, deleted rowset.Set) Extent {
	return Extent{g, 0, g.Rows(), deleted[g.record.ID]}
}

func appendExtents(p Piece, groups []*RowGroup, deleted rowset.Set) Piece {
	p = slices.Grow(p, len(groups))
	for _, g := range groups {
		p = append(p, extentOf(g, deleted))
	}
	return p
}

// Rows returns the number of rows, counting those that are deleted.
func (p Piece) Rows() (rows int) {
	for _, e := range p {
		rows += e.To - e.From
	}
	return rows
}

// add appends rows of e's group, if any, joining them to the last extent if it can.
func (p Piece) add(e Extent, from, to int) Piece {
	switch last := len(p) - 1; {
	case from >= to:
	case last >= 0 && p[last].Group == e.Group && p[last].To == from:
		p[last].To = to
	default:
		p = append(p, Extent{e.Group, from, to, e.deleted})
	}
	return p
}

// position is a row of the group of one of a piece's extents.
// The piece's end is row 0 of the extent after its last.
type position struct{ extent, row int }

func (p Piece) start() position { return p.startOf(0) }

func (p Piece) end() position { return position{extent: len(p)} }

func (p Piece) last() position { return position{len(p) - 1, p[len(p)-1].To - 1} }

func (p Piece) startOf(extent int) position {
	if extent == len(p) {
		return p.end()
	}
	return position{extent, p[extent].From}
}

// advance returns the position that is some rows after at, or the end.
func (p Piece) advance(at position, rows int) position {
	for at.extent < len(p) {
		left := p[at.extent].To - at.row
		if rows < left {
			return position{at.extent, at.row + rows}
		}
		at, rows = p.startOf(at.extent+1), rows-left
	}
	return at
}

// appendBetween appends to dst the rows of p from one position up to another.
func (p Piece) appendBetween(dst Piece, from, to position) Piece {
	for ; from.extent < to.extent; from = p.startOf(from.extent + 1) {
		dst = dst.add(p[from.extent], from.row, p[from.extent].To)
	}
	if from.extent == to.extent && to.extent < len(p) {
		dst = dst.add(p[to.extent], from.row, to.row)
	}
	return dst
}

// rowTest is false of the rows before some point, and true of the rest.
type rowTest func(g *RowGroup, row int) (bool, error)

// search returns the first position at which reached is true.
func (p Piece) search(reached rowTest) (at position, err error) {
	test := func(g *RowGroup, row int) (ok bool) {
		if err == nil {
			ok, err = reached(g, row)
		}
		return ok
	}
	at = p.startOf(sort.Search(len(p), func(i int) bool { return test(p[i].Group, p[i].To-1) }))
	if at.extent < len(p) {
		e := p[at.extent]
		at.row += sort.Search(e.To-1-e.From, func(i int) bool { return test(e.Group, e.From+i) })
	}
	return at, err
}

// cut appends to each of pieces its share of p. Piece i ends where reached(i) begins.
// If wanted is set, no row is read for the sake of the other pieces, which get none.
func (p Piece) cut(pieces []Piece, reached func(i int) rowTest, wanted func(i int) bool) (err error) {
	from, last := p.start(), len(pieces)-1
	for i := range pieces {
		to, keep := p.end(), wanted == nil || wanted(i)
		if i < last && (keep || wanted(i+1)) {
			if to, err = p.search(reached(i)); err != nil {
				return err
			}
		}
		if keep {
			pieces[i] = p.appendBetween(pieces[i], from, to)
		}
		from = to
	}
	return nil
}

// gallop is search from a position on, in time that grows with the distance.
func (p Piece) gallop(from position, reached rowTest) (position, error) {
	var stretch Piece
	for rows := 1; from != p.end(); rows *= 8 {
		to := p.advance(from, rows)
		stretch = p.appendBetween(stretch[:0], from, to)
		at, err := stretch.search(reached)
		if err != nil || at != stretch.end() {
			return p.advance(from, stretch.rowsBefore(at)), err
		}
		from = to
	}
	return from, nil
}

func (p Piece) rowsBefore(at position) int {
	return p[:at.extent].Rows() + at.row - p.startOf(at.extent).row
}
