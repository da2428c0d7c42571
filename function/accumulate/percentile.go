package accumulate

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// eachRun calls f for each run of rows that have the same group.
func eachRun(groups []int32, f func(group int32, from, to int) error) error {
	for from, to := 0, 0; from < len(groups); from = to {
		for to < len(groups) && groups[to] == groups[from] {
			to++
		}
		if err := f(groups[from], from, to); err != nil {
			return err
		}
	}
	return nil
}

// Percentiles keeps only those of a group's sorted values that its fractions point at.
type Percentiles struct {
	result           column.Type
	many, continuous bool
	sizes            []int64
	// groups has each group's range of points, unless its result is null.
	groups []seen[[2]int]
	points []point
	kept   *column.Vector
	// headers has the shapes of the groups whose fractions are not a plain array.
	headers map[int32]string

	// wanted lists the rows of the current group that are yet to come, in order.
	wanted          []wantedRow
	position        int64
	rows            rows
	fractions, view column.Vector
}

// point is a percentile. It lies between two kept values, or is null if those are negative.
type point struct {
	between [2]int32
	weight  float64
}

type wantedRow struct {
	position    int64
	point, side int
}

// NewPercentiles returns the state of percentile_cont or percentile_disc.
func NewPercentiles(values, result column.Type, many, continuous bool) *Percentiles {
	return &Percentiles{result: result, many: many, continuous: continuous, kept: column.NewVector(values)}
}

// Expect notes how many rows each group has.
func (p *Percentiles) Expect(sizes []int64) { p.sizes = sizes }

// Resize adds empty groups.
func (p *Percentiles) Resize(n int) { p.groups = grown(p.groups, n) }

// Clear drops all groups.
func (p *Percentiles) Clear() {
	clear(p.headers)
	p.groups, p.points = p.groups[:0], p.points[:0]
	p.kept.Reset(p.kept.Type, 0)
}

// Size returns the bytes in use.
func (p *Percentiles) Size() int {
	return len(p.groups)*int(unsafe.Sizeof(seen[[2]int]{})) + len(p.points)*int(unsafe.Sizeof(point{})) + p.kept.Size()
}

// AddRuns adds each run to its group.
func (p *Percentiles) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return p.Add(p.rows.expand(first, ends), args)
}

// Add keeps the rows that are wanted.
func (p *Percentiles) Add(groups []int32, args []*column.Vector) error {
	return eachRun(groups, func(group int32, from, to int) error {
		if args[0].IsNull(from) {
			return nil
		}
		if !p.groups[group].ok {
			if err := p.open(group, int(p.sizes[group]), args[0], from); err != nil {
				return err
			}
		}
		for p.position += int64(to - from); len(p.wanted) > 0 &&
			p.wanted[0].position < p.position; p.wanted = p.wanted[1:] {
			w := p.wanted[0]
			row := to - int(p.position-w.position)
			p.points[w.point].between[w.side] = int32(p.kept.Len())
			p.view.View(args[1], row, row+1)
			p.kept.Append(&p.view)
		}
		return nil
	})
}

// open works out which rows of a group are wanted.
func (p *Percentiles) open(group int32, rows int, arg *column.Vector, row int) error {
	if p.many {
		p.fractions = column.Vector{}
		arg.Elements(row, &p.fractions)
		if header, _ := column.SplitArray(arg.Bytes(row)); len(header) > 0 {
			if p.headers == nil {
				p.headers = map[int32]string{}
			}
			p.headers[group] = string(header)
		}
	} else {
		p.fractions.View(arg, row, row+1)
	}
	first, size := len(p.points), float64(rows)
	for i, fraction := range p.fractions.Floats() {
		at := point{between: [2]int32{-1, -1}}
		switch {
		case p.fractions.IsNull(i):
		case !(fraction >= 0 && fraction <= 1):
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", fraction)
		case p.continuous:
			exact := float64(fraction * (size - 1))
			at.weight = exact - math.Floor(exact)
			p.wanted = append(p.wanted, wantedRow{int64(exact), first + i, 0},
				wantedRow{int64(math.Ceil(exact)), first + i, 1})
		default:
			p.wanted = append(p.wanted, wantedRow{max(int64(math.Ceil(fraction*size))-1, 0), first + i, 0})
		}
		p.points = append(p.points, at)
	}
	slices.SortFunc(p.wanted, func(a, b wantedRow) int { return cmp.Compare(a.position, b.position) })
	p.groups[group], p.position = seen[[2]int]{[2]int{first, len(p.points)}, true}, 0
	return nil
}

// Results gives each group's percentile, or its array of them.
func (p *Percentiles) Results(from, to int, out *column.Vector) error {
	var points []point
	for _, group := range p.groups[from:to] {
		points = append(points, p.points[group.state[0]:group.state[1]]...)
		if !group.ok && !p.many {
			points = append(points, point{between: [2]int32{-1, -1}})
		}
	}
	if !p.many {
		return p.values(points, out)
	}
	var elements column.Vector
	if err := p.values(points, &elements); err != nil {
		return err
	}
	out.Reset(p.result, to-from)
	next := 0
	for i, group := range p.groups[from:to] {
		start, n := len(out.Data), group.state[1]-group.state[0]
		out.Data = append(out.Data, p.headers[int32(from+i)]...)
		out.Data, next = column.AppendArray(out.Data, &elements, next, next+n), next+n
		out.SetTail(i, start)
		if !group.ok {
			out.SetNull(i)
		}
	}
	return nil
}

func (p *Percentiles) values(points []point, out *column.Vector) error {
	lows := make([]int32, len(points))
	for i, at := range points {
		lows[i] = at.between[0]
	}
	out.GatherOrNull(p.kept, lows)
	for i, at := range points {
		low, high := int(at.between[0]), int(at.between[1])
		switch {
		case at.weight == 0:
		case !p.kept.Spans:
			floats := p.kept.Floats()
			out.Floats()[i] = floats[low] + float64(at.weight*(floats[high]-floats[low]))
		default:
			v, err := intervalBetween(datetime.DecodeInterval(p.kept.Bytes(low)),
				datetime.DecodeInterval(p.kept.Bytes(high)), at.weight)
			if err != nil {
				return err
			}
			putInterval(v, out, i)
		}
	}
	return nil
}

func intervalBetween(low, high datetime.Interval, weight float64) (datetime.Interval, error) {
	step, err := high.Subtract(low)
	if err == nil {
		step, err = step.Multiply(weight)
	}
	if err != nil {
		return step, err
	}
	return step.Add(low)
}
