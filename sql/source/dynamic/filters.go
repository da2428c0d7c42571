// Package dynamic holds the filters that a running job sends back to its scans.
//
// They are also known as runtime filters, or sideways information passing. A join offers the keys of its
// held side, and a top-N sort the key of the last row that it holds. A filter may keep rows that it could
// drop, because the stage that made it still tests each row. So a source is free to ignore one.
package dynamic

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// KeyFilter drops the rows whose ordinal Column is null, or is not among a join's keys.
type KeyFilter struct {
	Column plan.ColumnID
	// Keys returns the set for the piece being read, waiting for it if need be.
	Keys func() (*KeySet, error)

	// set is what Keys gave at the last Refresh.
	set *KeySet
}

// Filters is those of one player's scan.
type Filters struct {
	Keys []KeyFilter
	// Cutoff, if set, bounds the ordinal CutoffColumn. It moves as the scan's own rows reach the sort.
	Cutoff       *Cutoff
	CutoffColumn plan.ColumnID
}

// Empty reports whether there is no filter.
func (f *Filters) Empty() bool { return len(f.Keys) == 0 && f.Cutoff == nil }

// Refresh waits for the key sets. The executor calls it before each piece, unless the source filters rows by itself.
func (f *Filters) Refresh() (err error) {
	for i := 0; i < len(f.Keys) && err == nil; i++ {
		f.Keys[i].set, err = f.Keys[i].Keys()
	}
	return err
}

// Range bounds the words that a column has in some rows.
type Range struct {
	Low, High int64
	// NoNulls says that none of the rows is null.
	NoNulls bool
}

// Excludes reports whether none of some rows is wanted, given what is known of their columns.
func (f *Filters) Excludes(rangeOf func(plan.ColumnID) (r Range, known bool)) bool {
	for _, key := range f.Keys {
		if r, known := rangeOf(key.Column); known && !key.set.Meets(r.Low, r.High) {
			return true
		}
	}
	if f.Cutoff == nil || !f.Cutoff.Set {
		return false
	}
	r, known := rangeOf(f.CutoffColumn)
	low, high := f.Cutoff.Range()
	return known && (r.NoNulls || !f.Cutoff.NullsFirst) && max(low, r.Low) > min(high, r.High)
}

// RowFilter applies Filters to decoded batches, for a source that does not do so by itself.
type RowFilter struct {
	filters *Filters
	columns []plan.ColumnID
	// rest counts the batches that are still to pass untested.
	rest int
	rows []int32
	flat column.Vector
	kept *column.Batch
}

// NewRowFilter returns a filter of batches that have the columns.
func NewRowFilter(filters *Filters, columns []plan.ColumnID, types []column.Type) *RowFilter {
	return &RowFilter{filters: filters, columns: columns, kept: column.NewBatch(types)}
}

// Apply returns b, or those of its rows that may be wanted. The result is valid as long as b
// is, and until the next call.
func (r *RowFilter) Apply(b *column.Batch) *column.Batch {
	// A test of decoded rows costs about what the join's own does, and those that stay must be copied.
	// That pays only if most rows go. If they do not, the next batches are likely to be the same.
	const mostKept, restBatches = 0.25, 15
	if r.rest > 0 {
		r.rest--
		return b
	}
	r.rows = column.Resize(r.rows, b.Rows)
	for i := range r.rows {
		r.rows[i] = int32(i)
	}
	for _, key := range r.filters.Keys {
		r.narrow(b, key.Column, key.set, false)
	}
	if cutoff := r.filters.Cutoff; cutoff != nil && cutoff.Set {
		var within KeySet
		within.low, within.high = cutoff.Range()
		r.narrow(b, r.filters.CutoffColumn, &within, cutoff.NullsFirst)
	}
	if float64(len(r.rows)) > mostKept*float64(b.Rows) {
		r.rest = restBatches
		return b
	}
	r.kept.Gather(b, r.rows)
	return r.kept
}

func (r *RowFilter) narrow(b *column.Batch, c plan.ColumnID, set *KeySet, keepNulls bool) {
	if at := slices.Index(r.columns, c); at >= 0 {
		r.rows = set.narrow(r.rows, b.Columns[at].Flat(&r.flat), keepNulls)
	}
}
