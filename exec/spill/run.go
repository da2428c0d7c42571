// Package spill puts rows aside on the scratch disks, for stages that are refused memory.
package spill

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/storage/scratch"
)

// Run is spilled batches, in the order that they were written.
type Run struct {
	batches []scratch.Spilled
	Rows    int
}

// Add spills a batch and counts it against the stage.
func (r *Run) Add(env *flow.Env, b *column.Batch) error {
	at, err := env.Scratch.Put(b)
	if err != nil {
		return err
	}
	r.batches, r.Rows = append(r.batches, at), r.Rows+b.Rows
	env.Counts.Spilled += int64(at.Bytes)
	return env.Context.Err()
}

// Extend moves another run's batches to the end of r.
func (r *Run) Extend(other Run) {
	r.batches, r.Rows = append(r.batches, other.batches...), r.Rows+other.Rows
}

// Cursor returns a function that gives the batches one at a time, and then nil.
// Several goroutines may each have one.
func (r *Run) Cursor(env *flow.Env, types []column.Type) func() (*column.Batch, error) {
	left, b := r.batches, column.NewBatch(types)
	return func() (*column.Batch, error) {
		if err := env.Context.Err(); err != nil || len(left) == 0 {
			return nil, err
		}
		at := left[0]
		left = left[1:]
		return b, env.Scratch.Get(at, b)
	}
}

// Each lends the batches to f.
func (r *Run) Each(env *flow.Env, types []column.Type, f func(*column.Batch) error) error {
	for next := r.Cursor(env, types); ; {
		b, err := next()
		if b == nil || err != nil {
			return err
		}
		if err := f(b); err != nil {
			return err
		}
	}
}

// Drop returns the run's space.
func (r *Run) Drop(env *flow.Env) {
	for _, at := range r.batches {
		env.Scratch.Drop(at)
	}
	*r = Run{}
}
