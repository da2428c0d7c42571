package flow

import "github.com/tutti-sql/tutti/column"

func pieceStarts(pieces, starts []int32) {
	clear(starts)
	for _, piece := range pieces {
		starts[piece]++
	}
	SizesToStarts(starts)
}

// SizesToStarts replaces the sizes of ranges that follow each other with where they start.
func SizesToStarts(sizes []int32) {
	total := int32(0)
	for i, size := range sizes {
		sizes[i] = total
		total += size
	}
}

// LayOut appends to block the rows of staged in the order of their pieces, which it
// overwrites, and sets where each piece ends among them.
func LayOut(block, staged *column.Batch, pieces, ends []int32) {
	pieceStarts(pieces, ends)
	for row, piece := range pieces {
		pieces[row] = ends[piece]
		ends[piece]++
	}
	block.Rows += staged.Rows
	for i, v := range block.Columns {
		v.AppendPermuted(staged.Columns[i], pieces)
	}
}

// GroupByPiece returns the row numbers in the order of their pieces, in dst's
// memory, and sets where each piece ends among them.
func GroupByPiece(dst, pieces, ends []int32) []int32 {
	pieceStarts(pieces, ends)
	dst = column.Resize(dst, len(pieces))
	for row, piece := range pieces {
		dst[ends[piece]] = int32(row)
		ends[piece]++
	}
	return dst
}
