package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
)

// period is a start and an end, of which the end may be unknown.
type period struct {
	start, end    int64
	known, closed bool
}

func periodAt(a, b *column.Vector, row int) period {
	x, y := a.Words[row], b.Words[row]
	switch {
	case a.IsNull(row):
		return period{start: y, known: !b.IsNull(row)}
	case b.IsNull(row):
		return period{start: x, known: true}
	}
	return period{min(x, y), max(x, y), true, true}
}

func (p period) overlaps(q period) (overlaps, known bool) {
	if p.start > q.start {
		p, q = q, p
	}
	if p.known && q.known && p.start < q.start && p.closed && q.start < p.end {
		return true, true
	}
	return p.start == q.start, p.closed && q.closed
}

func newOverlaps(start column.Type) styledKernel {
	return func(style *datetime.Style) Kernel {
		shift := shiftTimes(1)
		switch start {
		case tTimestamp:
			shift = shiftMoments(false)
		case tTimestampTZ:
			shift = inSessionZone(shiftInstants(false))(style)
		}
		var sums [2]column.Vector
		return func(args []*column.Vector, out *column.Vector) (err error) {
			ends := [2]*column.Vector{args[1], args[3]}
			for k := range ends {
				if ends[k].Spans {
					ends[k], err = &sums[k], addLengths(shift, args[2*k], args[2*k+1], &sums[k])
					if err != nil {
						return err
					}
				}
			}
			for i := range out.Words {
				overlaps, known := periodAt(args[0], ends[0], i).overlaps(periodAt(args[2], ends[1], i))
				out.Words[i] = simd.Bit(overlaps)
				if !known {
					out.SetNull(i)
				}
			}
			return nil
		}
	}
}

// addLengths sets ends to starts plus lengths, either of which may have nulls.
func addLengths(shift Kernel, starts, lengths, ends *column.Vector) error {
	ends.Reset(starts.Type, starts.Len())
	var start, length, end column.Vector
	run := []*column.Vector{&start, &length}
	for from, to := 0, 0; from < ends.Len(); from = to + 1 {
		for to = from; to < ends.Len() && !starts.IsNull(to) && !lengths.IsNull(to); {
			to++
		}
		start.View(starts, from, to)
		length.View(lengths, from, to)
		end.View(ends, from, to)
		if err := shift(run, &end); err != nil {
			return err
		}
		if to < ends.Len() {
			ends.SetNull(to)
		}
	}
	return nil
}
