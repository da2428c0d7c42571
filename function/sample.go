package function

import "github.com/tutti-sql/tutti/column"

// Sampled is TABLESAMPLE's test of a row. It takes the row's ID, a seed, the number of
// low bits in which the IDs of a block differ, and the share of blocks to keep.
var Sampled = &Scalar{
	Name: "sampled", Args: takes(tInt8, tInt8, tInt8, tFloat8), Result: tBool, NeverFails: true, Kernel: sampled,
}

func sampled(args []*column.Vector, out *column.Vector) error {
	const fractionBits = 53
	seed, shift := scramble(uint64(args[1].Words[0])), uint(args[2].Words[0])
	bound := int64(args[3].Floats()[0] * (1 << fractionBits))
	for i, id := range args[0].Words {
		draw := int64(scramble(seed+uint64(id)>>shift*splitMixStep) >> (64 - fractionBits))
		out.Words[i] = int64(uint64(draw-bound) >> 63)
	}
	return nil
}

// splitMixStep is what the SplitMix64 generator adds to its state for each number.
const splitMixStep = 0x9e3779b97f4a7c15

// scramble is that generator's output function.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
