package spill

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/storage/scratch"
)

// Rows is a list of batches that stays in memory as far as it may. It can be read in
// any order, and by several goroutines while none adds to it.
type Rows struct {
	env   *flow.Env
	types []column.Type
	// held is followed by spilled.
	held    []*column.Batch
	spilled []scratch.Spilled
	spare   *column.Batch
	bytes   int
	Count   int
}

// NewRows returns an empty list that charges env's account.
func NewRows(env *flow.Env, types []column.Type) *Rows { return &Rows{env: env, types: types} }

// Add copies a batch to the end of the list.
func (r *Rows) Add(b *column.Batch) error {
	r.Count += b.Rows
	if size := b.Size(); len(r.spilled) == 0 && r.env.Hold(r.bytes+size) {
		last := r.room(b.Rows)
		r.bytes -= last.Size()
		last.Append(b)
		r.bytes += last.Size()
		return nil
	}
	at, err := r.env.Scratch.Put(b)
	if err == nil {
		r.spilled = append(r.spilled, at)
		r.env.Counts.Spilled += int64(at.Bytes)
	}
	return err
}

// room returns the last batch, after adding one if that many rows do not fit.
func (r *Rows) room(rows int) *column.Batch {
	if n := len(r.held); n == 0 || r.held[n-1].Rows+rows > r.env.BatchRows {
		if r.spare == nil {
			r.spare = column.NewBatch(r.types)
		}
		r.held, r.spare = append(r.held, r.spare), nil
	}
	return r.held[len(r.held)-1]
}

// Batches returns the length of the list.
func (r *Rows) Batches() int { return len(r.held) + len(r.spilled) }

// Batch returns batch i. If that was spilled, it is read into scratch.
func (r *Rows) Batch(i int, scratch *column.Batch) (*column.Batch, error) {
	if i < len(r.held) {
		return r.held[i], nil
	}
	return scratch, r.env.Scratch.Get(r.spilled[i-len(r.held)], scratch)
}

// Each lends every batch to f.
func (r *Rows) Each(scratch *column.Batch, f func(*column.Batch) error) error {
	for i := range r.Batches() {
		b, err := r.Batch(i, scratch)
		if err == nil {
			err = f(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Clear empties the list and returns its memory and space.
func (r *Rows) Clear() {
	if len(r.held) > 0 {
		r.spare = r.held[0]
		r.spare.Clear()
	}
	for _, at := range r.spilled {
		r.env.Scratch.Drop(at)
	}
	clear(r.held)
	r.held, r.spilled, r.bytes, r.Count = r.held[:0], r.spilled[:0], 0, 0
	r.env.Hold(0)
}
