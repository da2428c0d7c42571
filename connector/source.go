// Package connector is the edge of a job: files, and rows that come from outside.
package connector

import "github.com/tutti-sql/tutti/column"

// Source is outside rows that several players read at once (R9).
type Source interface {
	// NewReader returns a reader for one player.
	NewReader() Reader
}

// Reader takes pieces of a Source that no other reader has taken.
type Reader interface {
	// Claim takes the next piece. Pieces count from 0 in the source's own order.
	Claim() (piece int, ok bool, err error)
	// Read lends the claimed piece's rows to emit, at most batchRows at a time.
	Read(batchRows int, emit func(*column.Batch) error) error
}
