package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Write)) }

// Write changes a table, as a plan.Change does. Columns has an entry for each of the
// table's, or none if it only deletes. A job's Writes take effect together, once
// all its players have ended.
type Write struct {
	Table   catalog.ID
	Columns []plan.ColumnID
	// Arrives is the layout that the rows have already (R11). Under Hash and
	// Modulus a piece is a bucket. Under Ranges with an Order, the pieces follow each
	// other in that order.
	Arrives catalog.Layout

	Old, Adds         plan.ColumnID
	Command           string
	Counted, FreeKeys bool
	Spared            plan.ColumnID
	SparedLock        catalog.RowLock
	// Lock, if set, says that the rows are locked and not deleted.
	Lock *catalog.RowLock
	// All deletes every row, in place of those that the input names.
	All bool
}

// Kind implements Spec.
func (*Write) Kind() string { return "Data Set" }

func (w *Write) traits(*Stage) Traits {
	return Traits{Inputs: 1, Feeds: NoLink, Tables: []catalog.ID{w.Table}}
}

func (w *Write) reads() plan.ColumnSet {
	return (&plan.Change{Old: w.Old, New: w.Columns, Adds: w.Adds, Spared: w.Spared}).Reads()
}

func (*Write) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Write) delivers(in *Inputs) Properties { return in.Properties[0] }

func (w *Write) check(in *checking) error {
	claimed, known := w.Arrives, in.Properties[0].Layout(w.Columns)
	if claimed.Method == catalog.Ranges && len(claimed.Order) == 0 {
		return nil
	}
	partitioned := claimed.Method == known.Method && claimed.Buckets == known.Buckets &&
		slices.Equal(claimed.Keys, known.Keys)
	sorted := len(claimed.Order) <= len(known.Order) && slices.Equal(claimed.Order, known.Order[:len(claimed.Order)])
	return need(partitioned && sorted, "rows in the layout that it claims")
}

func (w *Write) describe(d *description) {
	d.addIf(w.All, "delete all")
	if w.Lock != nil {
		d.add("lock=%s", d.name(w.Old))
	} else if w.Old != 0 {
		d.add("delete=%s", d.name(w.Old))
	}
	if w.Adds != 0 {
		d.add("append if %s", d.name(w.Adds))
	} else if w.Columns != nil {
		d.add("append")
	}
}
