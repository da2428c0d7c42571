// Package connector is the edge of a job, where rows meet the outside world.
package connector

import (
	"github.com/tutti-sql/tutti/column"
)

// UnknownPieces is the piece count of a source that finds its end as it reads.
const UnknownPieces = -1

// Source is outside rows that several players read at once (R9).
type Source interface {
	// Pieces returns how many pieces there are, or UnknownPieces.
	Pieces() int
	// NewReader returns a reader for one player.
	NewReader() Reader
}

// Shuffler is a Source that is faster if its pieces may be claimed out of order.
type Shuffler interface {
	// Shuffle allows that. It is called before any reader is made.
	Shuffle()
}

// Reader takes pieces of a Source that no other reader has taken.
type Reader interface {
	// Claim takes the next piece. Pieces count from 0 in the source's own order.
	Claim() (piece int, ok bool, err error)
	// Read lends the claimed piece's rows to emit, at most batchRows at a time.
	Read(batchRows int, emit func(*column.Batch) error) error
}

// Skipper is a Reader that fetches a piece when it claims it, and so must be told which ones not to fetch.
type Skipper interface {
	// SkipWhere makes the pieces for which unwanted is true give no rows. It may be asked of a piece
	// that another reader will claim. It is called before the first Claim.
	SkipWhere(unwanted func(piece int) bool)
}
