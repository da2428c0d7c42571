package physical

import (
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Scan)) }

// Scan reads a table: Columns[i] is the table's column at Positions[i].
//
// A sequential scan reads the table in stored order. A parallel one cuts it by
// Ranges, or into Buckets (no more than are stored), or else into runs of rows
// that follow each other in stored order.
type Scan struct {
	Table     catalog.ID
	Columns   []plan.ColumnID
	Positions []int
	// Conditions must all be true. Those that can fail are tried last, in this order.
	Conditions []*plan.Expr
	KeyFilters []KeyFilter
	// Cutoff, if set, is the first key of a top-N Sort that is combined with the scan.
	// The scan may drop rows that cannot reach the top.
	Cutoff  plan.SortKey
	Ranges  RangeMap
	Buckets int
}

// Kind implements Spec.
func (*Scan) Kind() string { return "Data Set" }

func (n *Scan) traits(*Stage) Traits {
	return Traits{Rowwise: true, Tables: []catalog.ID{n.Table, n.Ranges.Table}}
}

func (*Scan) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (n *Scan) offers(*Inputs) plan.ColumnSet { return plan.SetOf(n.Columns...) }

func (n *Scan) delivers(in *Inputs) Properties {
	return n.properties(in.Tables(n.Table), in.Stage.Sequential())
}

func (n *Scan) check(in *checking) error {
	if err := n.checkColumns(in); err != nil {
		return err
	}
	table := in.Tables(n.Table)
	if table == nil {
		return errNoTable
	}
	layout := table.Contents.Layout
	switch {
	case in.Stage.Sequential():
	case n.Ranges.Pieces > 0:
		position, ok := table.RangeKey()
		if !ok {
			return errors.New("its table cannot be cut into ranges")
		}
		return in.checkRangeMap(n.Ranges, table.Columns[position].Type)
	case n.Buckets > 0:
		return need(layout.Method != catalog.Ranges && powerOfTwo(n.Buckets) && n.Buckets <= layout.Buckets,
			"buckets that are stored")
	}
	return nil
}

func (n *Scan) describe(d *description) {
	d.addIf(n.Ranges.Pieces > 0, "cut by key range")
	d.addIf(n.Buckets > 0, "buckets=%d", n.Buckets)
	d.where(n.Conditions)
	if n.Cutoff.Column != 0 {
		d.add("%s may reach the top", d.name(n.Cutoff.Column))
	}
	for _, f := range n.KeyFilters {
		source, among := d.score.Stages[f.Stage], "keys"
		if MatchesOf(source.Spec)[f.Match].Limits != nil {
			among = "range"
		}
		d.add("%s in %s of %s", d.name(f.Column), among, source.Name)
	}
}

var errNoTable = errors.New("its table does not exist")

func (n *Scan) checkColumns(in *checking) error {
	reads := plan.Reads(n.Conditions...)
	for _, filter := range n.KeyFilters {
		reads.Add(filter.Column)
	}
	return in.available(reads, plan.SetOf(n.Columns...))
}

// ColumnAt returns the column that holds the table's column at a position, or 0.
func (n *Scan) ColumnAt(position int) plan.ColumnID {
	if i := slices.Index(n.Positions, position); i >= 0 {
		return n.Columns[i]
	}
	return 0
}

// ColumnsAt is ColumnAt for several positions. It returns nil unless all are read.
func (n *Scan) ColumnsAt(positions []int) []plan.ColumnID {
	var columns []plan.ColumnID
	for _, position := range positions {
		c := n.ColumnAt(position)
		if c == 0 {
			return nil
		}
		columns = append(columns, c)
	}
	return columns
}

func (n *Scan) properties(table *catalog.Table, sequential bool) Properties {
	var p Properties
	p.assume(n.Conditions)
	layout := table.Contents.Layout
	switch {
	case sequential:
	case n.Ranges.Pieces > 0:
		if keys := n.ColumnsAt([]int{layout.Order[0].Column}); keys != nil {
			p.Partitioning = Partitioning{Method: Range, Keys: keys, Ranges: n.Ranges}
		}
	case n.Buckets > 0:
		if keys := n.ColumnsAt(layout.Keys); keys != nil {
			p.Partitioning = Partitioning{Method: bucketMethod(layout), Keys: keys, Buckets: n.Buckets}
		}
	}
	// Each bucket has an order of its own, which a piece of several buckets lacks.
	ranged := layout.Method == catalog.Ranges
	if !table.Contents.Sorted || !ranged && (sequential || n.Buckets != layout.Buckets) {
		return p
	}
	p.Consecutive = ranged
	for _, key := range layout.Order {
		c := n.ColumnAt(key.Column)
		if c == 0 {
			break
		}
		p.Order = append(p.Order, plan.SortKey{Column: c, Direction: key.Direction})
	}
	return p
}

// KeyFilter lets a scan drop rows whose ordinal Column is null or is not among a
// join's right keys. It may keep rows that it could drop, so the join still checks.
//
// For a Lookup the scan waits until the reference is built, so it must not feed
// that reference, even through other filters. For a Join or Merge the filter is
// made for each piece, and applies only if the scan is combined with that stage.
type KeyFilter struct {
	Column plan.ColumnID
	// Stage, Match and Key name the keys: RightKeys[Key] of the stage's Matches[Match].
	// If that has Limits, the column must instead be within Limits[Key] for some right row.
	Stage      StageID
	Match, Key int
}
