package optimizer

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// columnStats is what is known or guessed of a column where it is defined.
type columnStats struct {
	// distinct is the number of different values, or 0 if that is not known.
	distinct float64
	// nulls is the share of rows that are null, and bytes the size of a value.
	nulls, bytes float64
	// low and high bound the words of an ordinal column if bounded is set.
	low, high float64
	bounded   bool
	// spread is the share of that range over which the rows that a scan keeps are
	// scattered, or 0 if that is not known.
	spread float64
	// table and position name the stored column that the values come from, if any.
	table    *catalog.Table
	position int
}

// statsOf returns a column's statistics, to read or to fill in.
func (p *planner) statsOf(c plan.ColumnID) *columnStats {
	if int(c) >= len(p.stats) {
		p.stats = append(p.stats, make([]*columnStats, len(p.columns.List)+1-len(p.stats))...)
	}
	if p.stats[c] == nil {
		p.stats[c] = &columnStats{bytes: 8}
		if !p.columns.Type(c).InWords() {
			p.stats[c].bytes = guessBytes
		}
	}
	return p.stats[c]
}

// noteStats takes in what a source says of a column, which is at a position of the table if that is set.
func (p *planner) noteStats(c plan.ColumnID, s source.Statistics, table *catalog.Table, position int) {
	f := p.statsOf(c)
	*f = columnStats{
		distinct: s.Distinct, nulls: s.Nulls, bytes: cmp.Or(s.Bytes, f.bytes), low: s.Low, high: s.High,
		bounded: s.Bounded,
	}
	if table != nil && position != catalog.RowID {
		f.table, f.position = table, position
	}
}

// span returns how many words lie within the bounds.
func (f *columnStats) span() float64 {
	if !f.bounded {
		return math.Inf(1)
	}
	return f.high - f.low + 1
}

// span is columnStats.span for an expression.
func (p *planner) span(e *plan.Expr) float64 {
	if e.Op != plan.Ref {
		return math.Inf(1)
	}
	return p.statsOf(e.Column).span()
}

// width weighs the columns by the work of moving them: 1 for a word, more for a long string.
func (p *planner) width(columns plan.ColumnSet) float64 {
	width := 0.0
	for c := range columns.All() {
		width += 1 + (p.statsOf(c).bytes-8)/16
	}
	return width
}

// rowBytes returns the memory that one row of the columns takes.
func (p *planner) rowBytes(columns plan.ColumnSet) float64 {
	bytes := 0.0
	for c := range columns.All() {
		bytes += p.statsOf(c).bytes
	}
	return bytes
}

// thinned returns how many of some distinct values remain when rows are cut down to kept.
func thinned(distinct, rows, kept float64) float64 {
	if kept >= rows || distinct <= 1 {
		return distinct
	}
	return max(1, -distinct*math.Expm1(max(rows/distinct, 1)*math.Log1p(-kept/rows)))
}

// distinct estimates how many different values a column has among r's rows.
func (p *planner) distinct(r *relation, c plan.ColumnID) float64 {
	switch op := r.op.(type) {
	case *scanOp:
		return op.distinct(p, r, c)
	case *projectOp:
		for i, d := range op.definitions {
			if d.Column == c {
				if op.distinct[i] == 0 {
					op.distinct[i] = p.distinctValues(r.inputs[0], d.Expr)
				}
				return op.distinct[i]
			}
		}
	case *joinOp:
		for _, key := range op.keys {
			if op.kind == plan.InnerJoin && (key.left.Column == c || key.right.Column == c) {
				return min(key.distinct, r.rows)
			}
		}
	case *aggregateOp:
		if r.inputs[0].columns.Has(c) {
			return min(p.distinct(r.inputs[0], c), r.rows)
		}
	}
	for _, input := range r.inputs {
		if input.columns.Has(c) {
			return thinned(p.distinct(input, c), input.rows, r.rows)
		}
	}
	if known := p.statsOf(c).distinct; known > 0 {
		return min(known, r.rows)
	}
	return r.rows
}

// distinctValues is distinct for an expression.
func (p *planner) distinctValues(r *relation, e *plan.Expr) float64 {
	switch {
	case e.Op == plan.Ref:
		return p.distinct(r, e.Column)
	case e.Type.Kind == column.Bool:
		return 2
	case e.Volatile():
		return r.rows
	}
	values := 1.0
	if e.Op == plan.Case {
		for i := 1; i < len(e.Args); i += 2 {
			values += p.distinctValues(r, e.Args[i])
		}
		return min(values+p.distinctValues(r, e.Args[len(e.Args)-1])-1, r.rows)
	}
	for _, arg := range e.Args {
		values *= p.distinctValues(r, arg)
	}
	if periods, ok := p.periods(e); ok {
		values = min(values, periods)
	} else if e.Op == plan.Call && len(e.Args) == 2 && e.Args[0].Type.Kind.IsString() &&
		e.Args[1].Type.Kind >= column.Date {
		// A function that turns a date into a number takes one of its few fields.
		values = math.Cbrt(values)
	}
	if e.Op == plan.Call && e.Func.Operation == function.Remainder && e.Type.Kind.IsInteger() &&
		e.Args[1].Op == plan.Const {
		values = min(values, max(math.Abs(float64(e.Args[1].Value.Word)), 1))
	}
	return min(values, r.rows)
}

// groups estimates how many different rows of the columns r has. The columns of one
// table can have no more than the table has rows.
func (p *planner) groups(r *relation, columns []plan.ColumnID) float64 {
	byTable := map[*catalog.Table]float64{}
	product, most := 1.0, 1.0
	for _, c := range columns {
		distinct := p.distinct(r, c)
		most = max(most, distinct)
		if table := p.statsOf(c).table; table != nil {
			before := max(byTable[table], 1)
			distinct = max(min(distinct, float64(table.Contents.Rows)/before), 1)
			byTable[table] = before * distinct
		}
		product = min(product*distinct, math.MaxFloat32)
	}
	return min(max(most, -product*math.Expm1(-r.rows/product)), r.rows)
}

// periods returns how many values date_trunc can make of a column whose bounds are known.
func (p *planner) periods(e *plan.Expr) (float64, bool) {
	if e.Op != plan.Call || e.Func.Operation != function.Truncate || e.Args[0].Op != plan.Const {
		return 0, false
	}
	moment := e.Args[1]
	if moment.Op == plan.Call && moment.Func.IsCast() {
		moment = moment.Args[0]
	}
	micros, length := p.span(moment), datetime.ParseUnit(e.Args[0].Value.Bytes).Micros()
	if moment.Type.Kind == column.Date {
		micros *= datetime.MicrosPerDay
	}
	return micros/float64(length) + 1, length > 0 && !math.IsInf(micros, 0)
}
