package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

func init() { register(new(Scan)) }

// Scan reads a source: a stored table, files, a foreign table or any other. Its conditions
// are those that the source's readers test.
//
// A sequential scan reads the pieces in the source's order. A parallel scan of a stored table
// cuts it by Ranges, or into Buckets (no more than are stored), if one of those is set.
type Scan struct {
	Access source.Access
	source.Selection
	KeyFilters []KeyFilter
	// Cutoff, if set, is the first key of a top-N Sort that is combined with the scan.
	// The scan may drop rows that cannot reach the top.
	Cutoff  plan.SortKey
	Ranges  RangeMap
	Buckets int
}

// Kind implements Spec.
func (n *Scan) Kind() string { return n.Access.Traits().Kind }

// Table returns the stored table that the scan reads, or 0 if it reads another kind of source.
func (n *Scan) Table() catalog.ID { return n.Access.Traits().Table }

func (n *Scan) traits(*Stage) Traits {
	t := n.Access.Traits()
	// Only a snapshot gives the same rows each time that it is read.
	return Traits{Rowwise: t.Table != 0, ServerOnly: !t.Portable, Tables: []catalog.ID{t.Table, n.Ranges.Table}}
}

func (*Scan) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (n *Scan) offers(*Inputs) plan.ColumnSet { return plan.SetOf(n.Columns...) }

func (n *Scan) delivers(in *Inputs) Properties {
	return n.properties(in.Tables(n.Table()), in.Stage.Sequential())
}

func (n *Scan) check(in *checking) error {
	if err := n.checkColumns(in); err != nil {
		return err
	}
	if n.Table() == 0 {
		return need(n.Ranges.Pieces == 0 && n.Buckets == 0, "a stored table to cut by its layout")
	}
	table := in.Tables(n.Table())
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

func (n *Scan) describe(d *description) { n.describeReading(d, d.stage.Output) }

func (n *Scan) describeReading(d *description, output []plan.ColumnID) {
	d.phrases = append(d.phrases, n.Access.Explain(n.PositionsOf(output))...)
	d.addIf(n.Ranges.Pieces > 0, "cut by key range")
	d.addIf(n.Buckets > 0, "buckets=%d", n.Buckets)
	d.where(n.Conditions)
	if n.Cutoff.Column != 0 {
		d.add("%s may reach the top", d.name(n.Cutoff.Column))
	}
	for _, f := range n.KeyFilters {
		join, among := d.score.Stages[f.Stage], "keys"
		if MatchesOf(join.Spec)[f.Match].Limits != nil {
			among = "range"
		}
		d.add("%s in %s of %s", d.name(f.Column), among, join.Name)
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

func (n *Scan) properties(table *catalog.Table, sequential bool) Properties {
	var p Properties
	p.assume(n.Conditions)
	if table == nil {
		return p
	}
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
