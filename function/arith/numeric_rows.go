package arith

import (
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
)

// eachNumeric sets each row of out, whatever it held, to the value that row returns.
func eachNumeric(out *column.Vector, row func(i int) (decimal.Decimal, error)) error {
	return eachBlock(out, func(int) *decimal.Block { return nil }, row)
}

// eachBlock is eachNumeric, but for the rows from a given one on that block returns.
func eachBlock(
	out *column.Vector, block func(from int) *decimal.Block, row func(i int) (decimal.Decimal, error),
) error {
	out.Reset(out.Type, out.Len())
	for from := 0; from < out.Len(); from += decimal.BlockRows {
		if b := block(from); b != nil {
			out.SetNumerics(from, b)
			continue
		}
		for i := from; i < min(from+decimal.BlockRows, out.Len()); i++ {
			d, err := row(i)
			if err == nil {
				err = d.Check()
			}
			if err != nil {
				return err
			}
			out.SetNumeric(i, d)
		}
	}
	return nil
}

// blockPairs spares each batch the allocation of its blocks.
var blockPairs = sync.Pool{New: func() any { return new([2]decimal.Block) }}

// inBlocks is eachValue with a twin for blocks.
func inBlocks(in, out *column.Vector, twin func(*decimal.Block), f func(decimal.Decimal) decimal.Decimal) error {
	blocks := blockPairs.Get().(*[2]decimal.Block)
	defer blockPairs.Put(blocks)
	return eachBlock(out, func(from int) *decimal.Block {
		if !in.Numerics(from, &blocks[0]) {
			return nil
		}
		twin(&blocks[0])
		return &blocks[0]
	}, func(i int) (decimal.Decimal, error) { return f(in.Numeric(i)), nil })
}

// pairsInBlocks is eachPair with a twin for blocks.
func pairsInBlocks(
	args []*column.Vector, out *column.Vector, twin func(a, b *decimal.Block) bool,
	f func(a, b decimal.Decimal) decimal.Decimal,
) error {
	blocks := blockPairs.Get().(*[2]decimal.Block)
	defer blockPairs.Put(blocks)
	return eachBlock(out, func(from int) *decimal.Block {
		if a, b := &blocks[0], &blocks[1]; args[0].Numerics(from, a) && args[1].Numerics(from, b) && twin(a, b) {
			return a
		}
		return nil
	}, func(i int) (decimal.Decimal, error) { return f(args[0].Numeric(i), args[1].Numeric(i)), nil })
}

// OnNumeric returns the kernel of a function of one numeric.
func OnNumeric(f func(decimal.Decimal) (decimal.Decimal, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return eachNumeric(out, func(i int) (decimal.Decimal, error) { return f(args[0].Numeric(i)) })
	}
}

// OnNumericPair returns the kernel of a function of two numerics.
func OnNumericPair(f func(a, b decimal.Decimal) (decimal.Decimal, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return eachNumeric(out, func(i int) (decimal.Decimal, error) {
			return f(args[0].Numeric(i), args[1].Numeric(i))
		})
	}
}

func eachValue(in, out *column.Vector, f func(decimal.Decimal) decimal.Decimal) error {
	return eachNumeric(out, func(i int) (decimal.Decimal, error) { return f(in.Numeric(i)), nil })
}

func eachPair(args []*column.Vector, out *column.Vector, f func(a, b decimal.Decimal) decimal.Decimal) error {
	return eachNumeric(out, func(i int) (decimal.Decimal, error) {
		return f(args[0].Numeric(i), args[1].Numeric(i)), nil
	})
}
