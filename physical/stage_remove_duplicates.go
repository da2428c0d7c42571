package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(RemoveDuplicates)) }

// RemoveDuplicates skips Offset and keeps Count (or plan.NoLimit) rows of each run
// of equal keys.
type RemoveDuplicates struct {
	Keys          []plan.ColumnID
	Offset, Count int64
	// NullsDiffer and Rejects go with a Count of 1. The first keeps every row that has
	// a null key, and the second makes a duplicate an error, as an upsert needs.
	NullsDiffer, Rejects bool
	// Acts, if set, goes with Rejects. A duplicate of a row for which it is false is kept.
	Acts plan.ColumnID
}

// Kind implements Spec.
func (*RemoveDuplicates) Kind() string { return "Remove Duplicates" }

func (*RemoveDuplicates) traits(*Stage) Traits { return Traits{Inputs: 1} }

func (r *RemoveDuplicates) reads() plan.ColumnSet {
	reads := plan.SetOf(r.Keys...)
	if r.Acts != 0 {
		reads.Add(r.Acts)
	}
	return reads
}

func (*RemoveDuplicates) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*RemoveDuplicates) delivers(in *Inputs) Properties { return in.Properties[0] }

func (r *RemoveDuplicates) check(in *checking) error {
	return errors.Join(
		need(in.Properties[0].Together(r.Keys), "equal keys to share a piece"),
		need(in.Properties[0].Adjacent(r.Keys, nil), "equal keys to be adjacent"))
}

func (r *RemoveDuplicates) describe(d *description) {
	d.add("key=%s", d.names(r.Keys))
	d.limits(r.Offset, r.Count)
	d.addIf(r.Rejects, "duplicates=fail")
}
