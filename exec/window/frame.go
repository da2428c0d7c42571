package window

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/sql/plan"
)

// spans has, for each of some rows, the rows of the block from lo up to hi, where
// lo <= hi.
type spans struct{ lo, hi []int32 }

func (s *spans) resize(n int) { s.lo, s.hi = flow.Resize(s.lo, n), flow.Resize(s.hi, n) }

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

// seeker finds an edge of RANGE frames by value. It only moves forward.
type seeker struct {
	block *block
	key   plan.ColumnID
	column.Direction
	row int32

	keys               *column.Vector // of the page that has row
	pageFirst, pageEnd int32
	scratch            [3]column.Vector
	// overshot, for limits that are found by offset, is 1 or -1 where the true limit
	// is above or below all words.
	overshot []int8
}

func (s *seeker) seek(dst []int32, at *places, bound plan.FrameBound, side int) error {
	limits, sign := s.limits(at, bound), 1-2*int(simd.Bit(s.Descending))
	for i := range dst {
		if limits.IsNull(i) {
			dst[i] = s.block.peers[int(at.group[i])+side]
			continue
		}
		for s.row = max(s.row, at.start[i]); s.row < at.end[i]; s.row++ {
			if s.row >= s.pageEnd {
				if err := s.turnPage(); err != nil {
					return err
				}
			}
			var c int
			switch k := int(s.row - s.pageFirst); {
			case s.keys.IsNull(k):
				c = 1 - 2*int(simd.Bit(s.NullsFirst))
			case !s.keys.Spans && !limits.Spans && s.keys.Scale == limits.Scale:
				c = sign * cmp.Compare(s.keys.Words[k], limits.Words[i])
			case limits.Type.Kind == column.Numeric:
				c = sign * s.keys.Numeric(k).Cmp(limits.Numeric(i))
			default:
				c = sign * column.CompareKeys(s.keys, k, limits, i)
			}
			if c == 0 && s.overshot != nil {
				c = -sign * int(s.overshot[i])
			}
			if c >= side {
				break
			}
		}
		dst[i] = s.row
	}
	return nil
}

func (s *seeker) turnPage() error {
	page, first, err := s.block.pageOf(int(s.row))
	if err == nil {
		s.keys = rangeKeys(page.Columns[s.block.position(s.key)], &s.scratch[0])
		s.pageFirst, s.pageEnd = int32(first), int32(first+page.Rows)
	}
	return err
}

// limits returns the key's value at the bound, for each row.
func (s *seeker) limits(at *places, bound plan.FrameBound) *column.Vector {
	if bound.Limit != 0 {
		return rangeKeys(at.rows.Columns[s.block.position(bound.Limit)], &s.scratch[1])
	}
	keys, offset := at.rows.Columns[s.block.position(s.key)].Flat(&s.scratch[1]), bound.Offset
	if bound.Kind == plan.Preceding != s.Descending {
		offset = -offset
	}
	limits := &s.scratch[2]
	limits.Reset(keys.Type, 0)
	limits.Append(keys)
	s.overshot = flow.Resize(s.overshot, keys.Len())
	for i, w := range keys.Words {
		switch sum := w + offset; {
		case offset > 0 && sum < w:
			limits.Words[i], s.overshot[i] = math.MaxInt64, 1
		case offset < 0 && sum > w:
			limits.Words[i], s.overshot[i] = math.MinInt64, -1
		default:
			limits.Words[i], s.overshot[i] = sum, 0
		}
	}
	return limits
}

// rangeKeys returns v's keys, but leaves numerics as they are: their keys depend on their types.
func rangeKeys(v, scratch *column.Vector) *column.Vector {
	if v.Type.Kind == column.Numeric {
		return v.Flat(scratch)
	}
	return column.Key(v, scratch)
}
