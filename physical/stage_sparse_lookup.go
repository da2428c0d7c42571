package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

func init() { register(new(SparseLookup)) }

// SparseLookup is a Lookup that fetches, for each batch, only those rows of a source that have the batch's
// first keys (R13). The reference's Access is a source.SeekableAccess. In a stored table the first right
// key is the first sort key, and is ordinal. The kind gives no right rows on their own.
type SparseLookup struct {
	Reference Scan
	Match     Match
}

// Kind implements Spec.
func (*SparseLookup) Kind() string { return "Sparse Lookup" }

func (l *SparseLookup) traits(*Stage) Traits {
	t := l.Reference.Access.Traits()
	if t.Table == 0 {
		return Traits{Inputs: 1, ServerOnly: !t.Portable}
	}
	return Traits{Inputs: 1, Rowwise: true, Order: PassesOrder, Tables: []catalog.ID{t.Table}}
}

// Fetched returns the columns of the reference that the match needs.
func (l *SparseLookup) Fetched() []plan.ColumnID {
	return l.Match.Reads().Union(plan.SetOf(l.Match.Output...)).Intersect(plan.SetOf(l.Reference.Columns...)).List()
}

func (*SparseLookup) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (l *SparseLookup) offers(in *Inputs) plan.ColumnSet {
	return l.Match.Kind.Output(in.Columns[0], plan.SetOf(l.Reference.Columns...), l.Match.Mark)
}

func (l *SparseLookup) delivers(in *Inputs) Properties {
	return in.Properties[0].afterMatch(Properties{}, &l.Match)
}

func (l *SparseLookup) check(in *checking) error {
	_, seeks := l.Reference.Access.(source.SeekableAccess)
	return errors.Join(
		l.Reference.checkColumns(in),
		in.checkMatches([]Match{l.Match}, []plan.ColumnSet{in.Columns[0], plan.SetOf(l.Reference.Columns...)}),
		need(l.Match.PlainKeys() > 0 && !GivesRightAlone(l.Match.Kind),
			"a key, and a match that gives no right rows alone"),
		need(seeks, "a source that can seek"),
		l.checkStoredOrder(in))
}

func (l *SparseLookup) checkStoredOrder(in *checking) error {
	if l.Reference.Table() == 0 {
		return nil
	}
	table := in.Tables(l.Reference.Table())
	if table == nil {
		return errNoTable
	}
	position, ranged := table.RangeKey()
	ordered := ranged && table.Columns[position].Type.IsOrdinal() &&
		l.Match.PlainKeys() > 0 && l.Reference.ColumnAt(position) == l.Match.RightKeys[0]
	return need(ordered, "its table to be stored in the order of its first key")
}

func (l *SparseLookup) describe(d *description) {
	d.add("%s%s", l.Match.Kind, d.on(&l.Match))
	l.Reference.describeReading(d, l.Fetched())
}

func (l *SparseLookup) narrow(_ *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	l.Match.Output = output.List()
	return []plan.ColumnSet{output.Union(l.Match.Reads())}
}
