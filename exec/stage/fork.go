package stage

import (
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// NewFork sends every call to each output, until none of them wants more.
func NewFork(outputs []flow.Consumer) flow.Consumer { return &fork{outputs} }

type fork struct{ outputs []flow.Consumer }

func (f *fork) each(call func(flow.Consumer) error) (err error) {
	f.outputs = slices.DeleteFunc(f.outputs, func(out flow.Consumer) bool {
		if err != nil {
			return false
		}
		if err = call(out); !errors.Is(err, flow.ErrEnough) {
			return false
		}
		err = nil
		return true
	})
	if len(f.outputs) == 0 {
		return flow.ErrEnough
	}
	return err
}

func (f *fork) Begin(piece int) error {
	return f.each(func(out flow.Consumer) error { return out.Begin(piece) })
}

func (f *fork) Push(b *column.Batch) error {
	return f.each(func(out flow.Consumer) error { return out.Push(b) })
}

func (f *fork) End() error { return f.each(flow.Consumer.End) }

func (f *fork) Finish() error { return f.each(flow.Consumer.Finish) }
