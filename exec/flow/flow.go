// Package flow is the contract between the stages inside a player: how batches
// and pieces pass from one to the next.
package flow

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
)

// Consumer receives one player's share of a link: any number of pieces, each as
// Begin, Push..., End, and then Finish. A stage embeds the Consumer that it feeds
// and overrides the calls that concern it.
type Consumer interface {
	Begin(piece int) error
	// Push lends a batch of at least one row until it returns.
	Push(*column.Batch) error
	End() error
	Finish() error
}

// ErrEnough is what a Consumer returns when it wants no more rows. It has then
// finished those after it, and need not be called again.
var ErrEnough = errors.New("enough rows")

// Source is one player's access to pieces that it shares with its fellows.
type Source interface {
	// Claim takes the lowest piece that no player has taken.
	Claim() (piece int, ok bool, err error)
	Read(piece int, push func(*column.Batch) error) error
}

// Feed is a source and the first of the stages that it feeds.
type Feed struct {
	Source Source
	To     Consumer
}

// Piece runs one piece through the stages.
func (f Feed) Piece(piece int) error {
	return Piece(f.To, piece, func() error { return f.Source.Read(piece, f.To.Push) })
}

// Piece gives a consumer one piece, whose rows push pushes.
func Piece(to Consumer, piece int, push func() error) error {
	if err := to.Begin(piece); err != nil {
		return err
	}
	if err := push(); err != nil {
		return err
	}
	return to.End()
}

func (f Feed) drain() error {
	for {
		piece, ok, err := f.Source.Claim()
		if err != nil {
			return err
		}
		if !ok {
			return f.To.Finish()
		}
		if err := f.Piece(piece); err != nil {
			return err
		}
	}
}

// Drain runs each feed in turn until it has no pieces left or they are not wanted.
func Drain(feeds []Feed) error {
	for _, f := range feeds {
		if err := f.drain(); err != nil && !errors.Is(err, ErrEnough) {
			return err
		}
	}
	return nil
}

// Claims hands out the numbers of a known count of pieces.
type Claims struct {
	Pieces int
	taken  atomic.Int64
}

// Claim implements Source.
func (c *Claims) Claim() (piece int, ok bool, err error) {
	piece = int(c.taken.Add(1)) - 1
	return piece, piece < c.Pieces, nil
}

// Sink gives a Consumer that feeds no other the calls that it has no use for.
type Sink struct{}

// Begin implements Consumer.
func (Sink) Begin(int) error { return nil }

// End implements Consumer.
func (Sink) End() error { return nil }

// Finish implements Consumer.
func (Sink) Finish() error { return nil }

// Env is what one player's instance of a stage knows of its job.
type Env struct {
	// Context ends when the job does. Work that pushes nothing for long checks it.
	Context   context.Context
	Columns   *plan.Columns
	BatchRows int
	Stage     *physical.Stage
	Partition int
	// Pieces is how many the stage gives over all its players, or negative if unknown.
	Pieces int
	Counts *physical.Counts
	// Clock is nil unless the job is timed or watched.
	Clock *Clock
	// KeepsOrder says that a later stage may rely on the pieces and order of the output.
	KeepsOrder bool
	// Prompt says that each piece must be given before the next is taken.
	Prompt bool
	// Cutoff, if set, is where a top-N Sort keeps its cutoff for a scan to see.
	Cutoff *Cutoff

	Memory  *memory.Account
	Scratch *storage.Area
}

// Fork returns an Env for another holder of rows within the stage. It has an
// account of its own, and may define columns.
func (e *Env) Fork() *Env {
	fork := *e
	fork.Columns, fork.Memory = &plan.Columns{List: slices.Clip(e.Columns.List)}, e.Memory.Sibling()
	return &fork
}

// Idle runs f, which waits for other players, without counting its time.
func (e *Env) Idle(f func() error) error {
	defer e.Clock.Charge(e.Clock.Charge(nil))
	return f()
}

// NewBatch returns an empty batch of the columns.
func (e *Env) NewBatch(columns []plan.ColumnID) *column.Batch {
	return column.NewBatch(e.Columns.Types(columns))
}

// Hold asks for the stage to hold that many bytes in all. If it may not, it must spill.
func (e *Env) Hold(bytes int) bool {
	e.Counts.Memory = max(e.Counts.Memory, int64(bytes))
	return e.Memory.Hold(bytes)
}

// Windows calls each for consecutive ranges of at most size that cover 0 to n.
func Windows(n, size int, each func(from, to int) error) error {
	for from := 0; from < n; from += size {
		if err := each(from, min(from+size, n)); err != nil {
			return err
		}
	}
	return nil
}

// EachWindow lends a large batch to f, at most size rows at a time.
func EachWindow(b *column.Batch, size int, f func(*column.Batch) error) error {
	window := column.NewBatch(make([]column.Type, len(b.Columns)))
	return Windows(b.Rows, size, func(from, to int) error {
		window.View(b, from, to)
		return f(window)
	})
}

// Doubled returns s with room for one more. append alone grows a large slice by a
// quarter, which copies it too often.
func Doubled[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// Resize returns s with length n and any contents, in s's memory if that suffices.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
