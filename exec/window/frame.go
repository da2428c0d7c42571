package window

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// spans has, for each of some rows, the rows of the block from lo up to hi, where
// lo <= hi.
type spans struct{ lo, hi []int32 }

func (s *spans) resize(n int) { s.lo, s.hi = column.Resize(s.lo, n), column.Resize(s.hi, n) }

// framer finds the frames of rows, which it must be asked about in order.
type framer struct {
	block *block
	frame plan.Frame
	// parts are the pieces of each frame that the exclusion leaves, in order.
	parts   []spans
	seekers [2]seeker
}

func newFramer(b *block, frame plan.Frame, order []plan.SortKey) *framer {
	f := &framer{block: b, frame: frame, parts: make([]spans, [...]int{1, 2, 2, 3}[frame.Exclude])}
	if len(order) > 0 {
		for side := range f.seekers {
			f.seekers[side] = seeker{block: b, key: cmp.Or(frame.Key, order[0].Column), Direction: order[0].Direction}
		}
	}
	return f
}

func (f *framer) open() {
	for side := range f.seekers {
		s := &f.seekers[side]
		s.row, s.pageEnd = 0, 0
	}
}

// frames returns the parts of each row's frame.
func (f *framer) frames(at *places) ([]spans, error) {
	for i := range f.parts {
		f.parts[i].resize(at.rows.Rows)
	}
	whole := f.parts[0]
	if err := f.edge(whole.lo, at, f.frame.Start, 0); err != nil {
		return nil, err
	}
	if err := f.edge(whole.hi, at, f.frame.End, 1); err != nil {
		return nil, err
	}
	for i, lo := range whole.lo {
		whole.hi[i] = max(whole.hi[i], lo)
	}
	if f.frame.Exclude != plan.ExcludeNone {
		f.exclude(at)
	}
	return f.parts, nil
}

// edge finds the first row of each frame if side is 0, and the row after its last if 1.
func (f *framer) edge(dst []int32, at *places, bound plan.FrameBound, side int) error {
	offset := min(bound.Offset, math.MaxInt32)
	if bound.Kind == plan.Preceding {
		offset = -offset
	}
	offset += int64(side)
	switch {
	case bound.Kind == plan.Unbounded && side == 0:
		copy(dst, at.start)
	case bound.Kind == plan.Unbounded:
		copy(dst, at.end)
	case f.frame.Unit == plan.RowsFrame:
		offset += int64(at.first)
		for i := range dst {
			dst[i] = clamp(int64(i)+offset, at.start[i], at.end[i])
		}
	case f.frame.Unit == plan.GroupsFrame || bound.Kind == plan.CurrentRow:
		for i := range dst {
			dst[i] = f.block.peers[clamp(int64(at.group[i])+offset, at.firstGroup[i], at.endGroup[i])]
		}
	default:
		return f.seekers[side].seek(dst, at, bound, side)
	}
	return nil
}

func clamp(n int64, least, most int32) int32 { return int32(min(max(n, int64(least)), int64(most))) }

// exclude cuts the excluded rows out of the first part.
func (f *framer) exclude(at *places) {
	before, after := f.parts[0], f.parts[len(f.parts)-1]
	for i, lo := range before.lo {
		hi, row := before.hi[i], int64(at.first)+int64(i)
		from, to := row, row+1
		if f.frame.Exclude != plan.ExcludeCurrentRow {
			from, to = int64(f.block.peers[at.group[i]]), int64(f.block.peers[at.group[i]+1])
		}
		before.hi[i], after.lo[i], after.hi[i] = clamp(from, lo, hi), clamp(to, lo, hi), hi
		if f.frame.Exclude == plan.ExcludeTies {
			f.parts[1].lo[i], f.parts[1].hi[i] = clamp(row, lo, hi), clamp(row+1, lo, hi)
		}
	}
}
