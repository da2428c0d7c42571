package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(SparseLookup)) }

// SparseLookup is a Lookup that reads, for each batch, only those rows of a table
// that have the batch's keys (R13). The first right key is the table's first sort
// key and is ordinal. The kind gives no right rows on their own.
type SparseLookup struct {
	Reference Scan
	Match     Match
}

// Kind implements Spec.
func (*SparseLookup) Kind() string { return "Sparse Lookup" }

func (l *SparseLookup) traits(*Stage) Traits {
	return Traits{Inputs: 1, Rowwise: true, Order: PassesOrder, Tables: []catalog.ID{l.Reference.Table}}
}

func (*SparseLookup) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (l *SparseLookup) offers(in *Inputs) plan.ColumnSet {
	return l.Match.Kind.Output(in.Columns[0], plan.SetOf(l.Reference.Columns...), l.Match.Mark)
}

func (l *SparseLookup) delivers(in *Inputs) Properties {
	return in.Properties[0].afterMatch(Properties{}, &l.Match)
}

func (l *SparseLookup) check(in *checking) error {
	table := in.Tables(l.Reference.Table)
	if table == nil {
		return errNoTable
	}
	position, ranged := table.RangeKey()
	seeks := ranged && table.Columns[position].Type.IsOrdinal() &&
		l.Match.PlainKeys() > 0 && l.Reference.ColumnAt(position) == l.Match.RightKeys[0]
	return errors.Join(
		l.Reference.checkColumns(in),
		in.checkSparseMatch(l.Match, l.Reference.Columns),
		need(seeks, "its table to be stored in the order of its first key"))
}

func (l *SparseLookup) describe(d *description) {
	d.add("%s%s", l.Match.Kind, d.on(&l.Match))
	l.Reference.describe(d)
}

func (l *SparseLookup) narrow(_ *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	l.Match.Output = output.List()
	return []plan.ColumnSet{output.Union(l.Match.Reads())}
}

func (c *checking) checkSparseMatch(m Match, reference []plan.ColumnID) error {
	return errors.Join(
		c.checkMatches([]Match{m}, []plan.ColumnSet{c.Columns[0], plan.SetOf(reference...)}),
		need(m.PlainKeys() > 0 && !GivesRightAlone(m.Kind), "a key, and a match that gives no right rows alone"))
}
