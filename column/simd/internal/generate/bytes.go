package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func findCandidate() {
	routine("findCandidate",
		"(haystack *byte, blocks int, needle *byte, middle, last int) (left int, candidates uint64)",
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
	routine("byteMask", "(mask *uint64, data *byte, blocks int, a, b, c, d uint64)",
		"marks four bytes among 64 a block.")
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

func textFaults() {
	routine("textFaults", "(data *byte, blocks int, tables *[3][16]byte) (faults uint64)",
		"looks among 32 bytes a block for one that is zero, or that UTF-8 forbids after the three before it.")
	data, tables := walk("data", vectorBytes), operand.Mem{Base: param("tables")}
	var byHalf [3]reg.VecVirtual
	for i := range byHalf {
		byHalf[i] = build.YMM()
		build.VBROADCASTI128(tables.Offset(16*i), byHalf[i])
	}
	lowHalf, highBit, zero, faults := bytes.constant(0x0f), bytes.constant(0x80), zeros(), zeros()
	leadOfThree, leadOfFour := bytes.constant(0xe0-0x80), bytes.constant(0xf0-0x80)
	lookUp := func(table, v reg.VecVirtual, shift operand.U8) reg.VecVirtual {
		found := build.YMM()
		build.VPSRLW(shift, v, found)
		build.VPAND(lowHalf, found, found)
		build.VPSHUFB(found, table, found)
		return found
	}
	eachBlock(func() {
		v, before := load(data.Mem), load(data.Offset(-1))
		found := lookUp(byHalf[0], before, 4)
		build.VPAND(lookUp(byHalf[1], before, 0), found, found)
		build.VPAND(lookUp(byHalf[2], v, 4), found, found)
		// Two continuations in a row are due in the third and fourth bytes of a character, and only there.
		third, fourth := load(data.Offset(-2)), load(data.Offset(-3))
		build.VPSUBUSB(leadOfThree, third, third)
		build.VPSUBUSB(leadOfFour, fourth, fourth)
		build.VPOR(third, fourth, fourth)
		build.VPAND(highBit, fourth, fourth)
		build.VPXOR(fourth, found, found)
		build.VPCMPEQB(zero, v, v)
		build.VPOR(v, found, found)
		build.VPOR(found, faults, faults)
	}, data)
	build.VPCMPEQB(zero, faults, faults)
	sound := signs(build.VPMOVMSKB, faults)
	build.NOTL(sound.As32())
	build.Store(sound, build.Return("faults"))
	finish()
}
