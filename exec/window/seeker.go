package window

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/plan"
)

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
	s.overshot = column.Resize(s.overshot, keys.Len())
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
