package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// What stands in for the number of a row that there is not.
const (
	noRow      = -1
	defaultRow = -2
)

// navigation is a call that gives its argument's value in another row.
type navigation struct {
	block  *block
	spec   *plan.WindowCall
	framer *framer
	result column.Type

	rows, local         []int32
	number, values, out column.Vector
}

func newNavigation(b *block, spec *plan.WindowCall, f *framer) *navigation {
	return &navigation{block: b, spec: spec, framer: f, result: b.env.Columns.Type(spec.Column)}
}

func (n *navigation) open() error {
	n.framer.open()
	return nil
}

func (n *navigation) compute(at *places) (*column.Vector, error) {
	n.rows = column.Resize(n.rows, at.rows.Rows)
	number := &n.number
	if len(n.spec.Args) > 1 {
		number = at.rows.Columns[n.block.position(n.spec.Args[1])].Flat(number)
	} else {
		number.Fill(column.Int4.Type(), column.WordValue(1), at.rows.Rows)
	}
	if !n.spec.Func.UsesFrame() {
		n.shift(at, number)
	} else if err := n.findInFrames(at, number); err != nil {
		return nil, err
	}
	for i, null := range number.Nulls {
		if null {
			n.rows[i] = noRow
		}
	}
	return &n.out, n.fetch(at)
}

func (n *navigation) shift(at *places, offsets *column.Vector) {
	sign := 1 - 2*simd.Bit(n.spec.Func == function.Lag)
	for i, offset := range offsets.Words {
		row := int64(at.first) + int64(i) + sign*offset
		if row < int64(at.start[i]) || row >= int64(at.end[i]) {
			row = defaultRow
		}
		n.rows[i] = int32(row)
	}
}

func (n *navigation) findInFrames(at *places, nth *column.Vector) error {
	parts, err := n.framer.frames(at)
	if err != nil {
		return err
	}
	last := n.spec.Func == function.LastValue
	for i, left := range nth.Words {
		n.rows[i] = noRow
		if left <= 0 && !nth.IsNull(i) {
			return sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		}
		for p := range parts {
			lo, hi := parts[p].lo[i], parts[p].hi[i]
			if last && lo < hi {
				n.rows[i] = hi - 1
			} else if !last && left > 0 && left <= int64(hi-lo) {
				n.rows[i] = lo + int32(left) - 1
			}
			left -= int64(hi - lo)
		}
	}
	return nil
}

// fetch sets out to the values of the rows that were found.
func (n *navigation) fetch(at *places) error {
	arg, rows := n.block.position(n.spec.Args[0]), n.rows
	if !n.block.spilled() && len(n.spec.Args) < 3 {
		n.out.GatherOrNull(n.block.held.Columns[arg], rows)
		n.out.Type = n.result
		return nil
	}
	n.values.Reset(n.result, 0)
	for i := 0; i < len(rows); {
		if rows[i] < 0 {
			i++
			continue
		}
		page, first, err := n.block.pageOf(int(rows[i]))
		if err != nil {
			return err
		}
		for n.local = n.local[:0]; i < len(rows) && (rows[i] < 0 || uint(int(rows[i])-first) < uint(page.Rows)); i++ {
			if row := rows[i]; row >= 0 {
				rows[i], n.local = int32(n.values.Len()+len(n.local)), append(n.local, row-int32(first))
			}
		}
		n.values.AppendRows(page.Columns[arg], n.local)
	}
	if len(n.spec.Args) == 3 {
		n.local = n.local[:0]
		for i, row := range rows {
			if row == defaultRow {
				rows[i], n.local = int32(n.values.Len()+len(n.local)), append(n.local, int32(i))
			}
		}
		n.values.AppendRows(at.rows.Columns[n.block.position(n.spec.Args[2])], n.local)
	}
	n.out.GatherOrNull(&n.values, rows)
	return nil
}
