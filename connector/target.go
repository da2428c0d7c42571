package connector

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Target is a file that is written in parts, of which several are encoded at once.
type Target interface {
	// PartSize says how many rows or bytes end a part.
	PartSize() (rows, bytes int)
	// Begin starts the file, given its first part, which may be empty.
	Begin(first *column.Batch) error
	// NewEncoder returns an encoder for one goroutine.
	NewEncoder() (Encoder, error)
	End() error
}

// Encoder makes one part of a Target at a time.
type Encoder interface {
	Encode(rows *column.Batch) error
	// Write adds the part to the file. Encoders take turns at it.
	Write() error
}

// part is rows on their way to a target. It may be written once before is closed, and then closes after.
type part struct {
	rows          *column.Batch
	before, after chan struct{}
}

// exporter cuts rows into parts for the goroutines that encode them.
type exporter struct {
	ctx    context.Context
	target Target
	types  []column.Type
	begun  bool
	next   part
	// spelled is the spelledSize of next.
	spelled int
	parts   chan part
	free    chan *column.Batch
}

// PartsHeld returns about how many times the size of a part Export holds: the rows that are being
// gathered, and on each goroutine a part's rows and its encoded form.
func PartsHeld(workers int) int { return 1 + 2*workers }

// Export writes the rows that produce pushes to a target, in their order, and encodes them on so many goroutines.
func Export(
	ctx context.Context, target Target, types []column.Type, workers int,
	produce func(push func(*column.Batch) error) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	e := &exporter{
		ctx: ctx, target: target, types: types, parts: make(chan part), free: make(chan *column.Batch, workers+1),
	}
	e.next = part{column.NewBatch(types), make(chan struct{}), make(chan struct{})}
	close(e.next.before)
	for range workers {
		group.Go(e.encode)
	}
	group.Go(func() (err error) {
		defer close(e.parts)
		defer sqlerr.Recover(&err)
		if err := produce(e.push); err != nil {
			return err
		}
		return e.send()
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return target.End()
}

func (e *exporter) push(rows *column.Batch) error {
	e.next.rows.Append(rows)
	e.spelled += spelledSize(rows)
	if most, bytes := e.target.PartSize(); e.next.rows.Rows < most && max(e.spelled, e.next.rows.Size()) < bytes {
		return nil
	}
	e.spelled = 0
	return e.send()
}

// spelledSize returns how many bytes the rows' values have, counting one that they share each time.
func spelledSize(rows *column.Batch) (bytes int) {
	for _, v := range rows.Columns {
		switch {
		case v.Dict != nil && v.Dict.Spans:
			for _, code := range v.Words {
				bytes += column.SpanLength(v.Dict.Words[code])
			}
		case v.Dict == nil && v.Spans:
			for _, span := range v.Words {
				bytes += column.SpanLength(span)
			}
		}
	}
	return bytes
}

func (e *exporter) send() error {
	if !e.begun {
		if err := e.target.Begin(e.next.rows); err != nil {
			return err
		}
		e.begun = true
	}
	if e.next.rows.Rows == 0 {
		return nil
	}
	select {
	case e.parts <- e.next:
	case <-e.ctx.Done():
		return context.Cause(e.ctx)
	}
	e.next = part{before: e.next.after, after: make(chan struct{})}
	select {
	case e.next.rows = <-e.free:
	default:
		e.next.rows = column.NewBatch(e.types)
	}
	return nil
}

func (e *exporter) encode() (err error) {
	defer sqlerr.Recover(&err)
	var encoder Encoder
	for p := range e.parts {
		if encoder == nil {
			if encoder, err = e.target.NewEncoder(); err != nil {
				return err
			}
		}
		if err := encoder.Encode(p.rows); err != nil {
			return err
		}
		p.rows.Clear()
		e.free <- p.rows
		select {
		case <-p.before:
		case <-e.ctx.Done():
			return context.Cause(e.ctx)
		}
		if err := encoder.Write(); err != nil {
			return err
		}
		close(p.after)
	}
	return nil
}
