package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func findCandidate() {
	routine("findCandidate", "(haystack *byte, blocks int, needle *byte, middle, last int) (left int, candidates uint64)",
		"finds the first block of 32 starts where some match the needle's first, middle and last byte.")
	haystack, needle := walk("haystack", vectorBytes), param("needle")
	offsets := []reg.Register{nil, param("middle"), param("last")}
	at := func(base, offset reg.Register) operand.Mem {
		if offset == nil {
			return operand.Mem{Base: base}
		}
		return operand.Mem{Base: base, Index: offset, Scale: 1}
	}
	wanted := make([]reg.VecVirtual, len(offsets))
	for i, offset := range offsets {
		wanted[i] = build.YMM()
		build.VPBROADCASTB(at(needle, offset), wanted[i])
	}
	var candidates reg.GPVirtual
	left := eachBlock(func() {
		all, one := build.YMM(), build.YMM()
		build.VPCMPEQB(haystack.Mem, wanted[0], all)
		for i := 1; i < len(offsets); i++ {
			build.VPCMPEQB(at(haystack.Base, offsets[i]), wanted[i], one)
			build.VPAND(one, all, all)
		}
		candidates = signs(build.VPMOVMSKB, all)
		build.TESTQ(candidates, candidates)
		build.JNZ(operand.LabelRef("done"))
	}, haystack)
	build.Label("done")
	build.Store(left, build.Return("left"))
	build.Store(candidates, build.Return("candidates"))
	finish()
}

func byteMask() {
	routine("byteMask", "(mask *uint64, data *byte, blocks int, a, b, c, d uint64)", "marks four bytes among 64 a block.")
	mask, data := walk("mask", 8), walk("data", 64)
	var wanted []reg.VecVirtual
	for _, name := range []string{"a", "b", "c", "d"} {
		wanted = append(wanted, bytes.splat(param(name)))
	}
	eachBlock(func() {
		build.MOVQ(maskWord(32, func(i int) reg.GPVirtual {
			v, found, one := load(data.Offset(i*vectorBytes)), build.YMM(), build.YMM()
			build.VPCMPEQB(v, wanted[0], found)
			for _, w := range wanted[1:] {
				build.VPCMPEQB(v, w, one)
				build.VPOR(one, found, found)
			}
			return signs(build.VPMOVMSKB, found)
		}), mask.Mem)
	}, mask, data)
	finish()
}
