package flow

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
)

var (
	spareWords memory.Recycler[int64]
	spareBytes memory.Recycler[byte]
)

// NewBlock returns an empty batch with room for that many rows, and for a few more bytes than like has.
func NewBlock(like *column.Batch, rows int) *column.Batch {
	block := &column.Batch{Columns: make([]*column.Vector, len(like.Columns))}
	for i, model := range like.Columns {
		v := column.NewVector(model.Type)
		v.Words = spareWords.Get(rows)
		if len(model.Data) > 0 {
			v.Data = spareBytes.Get(len(model.Data)*17/16 + 32)
		}
		block.Columns[i] = v
	}
	return block
}

// Recycle takes blocks that own their vectors and that nothing will read again.
func Recycle(blocks []*column.Batch) {
	for _, block := range blocks {
		for _, v := range block.Columns {
			spareWords.Put(v.Words)
			spareBytes.Put(v.Data)
		}
	}
}
