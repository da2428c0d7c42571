package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// InputIsValid is pg_input_is_valid, once the binder has turned the type's name into a null of that type.
var InputIsValid = &Scalar{
	Name: "pg_input_is_valid", Args: takes(tText, Any), Result: tBool, SeesNulls: true, Kernel: inputIsValid,
}

func declarePredicates(t *table) {
	t.scalar("num_nulls", takes(Any), tInt4, countNulls(true), "Counts the arguments that are null.").variadic().seesNulls().neverFails()
	t.scalar("num_nonnulls", takes(Any), tInt4, countNulls(false), "Counts the arguments that are not null.").variadic().seesNulls().neverFails()
	for _, start := range takes(tTimestamp, tTimestampTZ, tTime) {
		for _, first := range takes(start, tInterval) {
			for _, second := range takes(start, tInterval) {
				t.scalar("overlaps", takes(start, first, start, second), tBool, nil, "Is OVERLAPS.").stateful(newOverlaps(start)).seesNulls()
			}
		}
	}
}

func countNulls(null bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		clear(out.Words)
		for _, arg := range args {
			for i := range out.Words {
				out.Words[i] += simd.Bit(arg.IsNull(i) == null)
			}
		}
		return nil
	}
}

func inputIsValid(args []*column.Vector, out *column.Vector) error {
	var rest, parsed column.Vector
	for i := range out.Words {
		if out.Words[i] = 1; args[0].IsNull(i) {
			out.SetNull(i)
		}
	}
	const stride = 64 // rows, so that little is prepared again after a bad one
	for from := 0; from < out.Len(); {
		rest.View(args[0], from, min(from+stride, out.Len()))
		switch row, err := format.ParseText(args[1].Type, &rest, &parsed); {
		case err == nil:
			from += rest.Len()
		case sqlerr.From(err).Code == sqlerr.FeatureNotSupported:
			return err
		default:
			out.Words[from+row], from = 0, from+row+1
		}
	}
	return nil
}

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

func newOverlaps(start column.Type) func() Kernel {
	shift := shiftTimes(1)
	switch start {
	case tTimestamp:
		shift = shiftMoments(false)
	case tTimestampTZ:
		shift = inSessionZone(shiftInstants(false))
	}
	return func() Kernel {
		var sums [2]column.Vector
		return func(args []*column.Vector, out *column.Vector) (err error) {
			ends := [2]*column.Vector{args[1], args[3]}
			for k := range ends {
				if ends[k].Spans {
					if ends[k], err = &sums[k], addLengths(shift, args[2*k], args[2*k+1], &sums[k]); err != nil {
						return err
					}
				}
			}
			for i := range out.Words {
				overlaps, known := periodAt(args[0], ends[0], i).overlaps(periodAt(args[2], ends[1], i))
				if out.Words[i] = simd.Bit(overlaps); !known {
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
