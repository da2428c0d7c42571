package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// orInto builds a loop that ORs what change makes of each vector of words into dst.
func orInto(change func(v operand.Op, half int), more ...pointer) {
	dst, values := walk("dst", wordBlockBytes), walk("words", wordBlockBytes)
	eachBlock(func() {
		for half := range 2 {
			v := load(values.Offset(half * vectorBytes))
			change(v, half)
			build.VPOR(dst.Offset(half*vectorBytes), v, v)
			build.VMOVDQU(v, dst.Offset(half*vectorBytes))
		}
	}, append(more, dst, values)...)
	finish()
}

func orField() {
	routine("orField", "(dst, words *int64, blocks int, low, shift int64)", "does 8 words a block.")
	low, shift := words.splat(param("low")), words.splat(param("shift"))
	orInto(func(v operand.Op, _ int) {
		build.VPSUBQ(low, v, v)
		build.VPSLLVQ(shift, v, v)
	})
}

func orFlipped() {
	routine("orFlipped", "(dst, words *int64, blocks int, flip int64)", "does 8 words a block.")
	flip := words.splat(param("flip"))
	orInto(func(v operand.Op, _ int) { build.VPXOR(flip, v, v) })
}

func orFlippedUnlessNull() {
	routine("orFlippedUnlessNull", "(dst, words *int64, nulls *bool, blocks int, flip int64)", "does 8 words a block.")
	flip, zero, nulls := words.splat(param("flip")), zeros(), walk("nulls", 8)
	orInto(func(v operand.Op, half int) {
		present := build.YMM()
		build.VPMOVZXBQ(nulls.Offset(4*half), present)
		build.VPCMPEQQ(zero, present, present)
		build.VPXOR(flip, v, v)
		build.VPAND(present, v, v)
	}, nulls)
}

func sumFourGroups() {
	routine("sumFourGroups", "(groups *int32, words *int64, blocks int, first, bias int64, sums *[5][8]int64)",
		"adds up 4 rows a block for four groups, and then gives the OR of each word plus the bias.")
	groups, values := walk("groups", 16), walk("words", vectorBytes)
	first, bias, biased := param("first"), words.splat(param("bias")), zeros()
	var numbers []operand.Op
	sums := []reg.VecVirtual{zeros(), zeros(), zeros(), zeros()}
	for range sums {
		numbers = append(numbers, words.splat(first))
		build.INCQ(first)
	}
	eachBlock(func() {
		group, v, part := build.YMM(), load(values.Mem), build.YMM()
		build.VPMOVZXDQ(groups.Mem, group)
		for i, sum := range sums {
			build.VPCMPEQQ(numbers[i], group, part)
			build.VPAND(v, part, part)
			build.VPADDQ(part, sum, sum)
		}
		build.VPADDQ(bias, v, v)
		build.VPOR(v, biased, biased)
	}, groups, values)
	storeApart("sums", wideBytes, build.VMOVDQU, append(sums, biased))
	finish()
}
