// Package flow is the contract by which rows pass from stage to stage inside a player.
package flow

import (
	"errors"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column"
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
