package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The routines here are for AVX-512, where its masks, compression and permutes save much.

const wideBytes = 64

// wideSplat is splat for 64 bytes.
func (l lane) wideSplat(r operand.Op) reg.VecVirtual {
	v := build.ZMM()
	l.broadcast(l.splat(r).AsX(), v)
	return v
}

func (l lane) wideConstant(value uint64) reg.VecVirtual {
	return l.wideSplat(copyOf(operand.U64(value)))
}

func wideLoad(m operand.Mem) reg.VecVirtual {
	v := build.ZMM()
	build.VMOVDQU64(m, v)
	return v
}

// outcome returns the bits that a comparison sets.
func outcome(compare func(k operand.Op)) reg.GPVirtual {
	k, r := build.K(), build.GP64()
	compare(k)
	build.KMOVQ(k, r)
	return r
}

func wideMaskToRows() {
	routineFor("AVX512", "maskToRows", "(dst *int32, mask *uint64, blocks int, counting *[64]byte)",
		"lists the set bits of a word a block. It writes up to 16 rows too many.")
	dst, mask, counting := param("dst"), walk("mask", 8), wideLoad(operand.Mem{Base: param("counting")})
	first, step := ints.wideConstant(0), ints.wideConstant(64)
	eachBlock(func() {
		word, k, positions, rows, at := copyOf(mask.Mem), build.K(), build.ZMM(), build.ZMM(), copyOf(dst)
		build.KMOVQ(word, k)
		build.VPCOMPRESSB_Z(counting, k, positions)
		build.POPCNTQ(word, word)
		build.LEAQ(operand.Mem{Base: dst, Index: word, Scale: 4}, dst)
		build.Label("sixteen")
		build.VPMOVZXBD(positions.AsX(), rows)
		build.VPADDD(first, rows, rows)
		build.VMOVDQU64(rows, operand.Mem{Base: at})
		build.VALIGND(operand.U8(4), positions, positions, positions)
		build.ADDQ(operand.U8(wideBytes), at)
		build.CMPQ(at, dst)
		build.JB(operand.LabelRef("sixteen"))
		build.VPADDD(step, first, first)
	}, mask)
	finish()
}

func wideBetween(l lane, compare func(...operand.Op)) {
	const notAbove = 2
	routineFor("AVX512", l.name("between"), "(mask *uint64, values *byte, blocks int, bias, limit uint64)",
		"drops each of 64 rows a block whose value + bias is above limit, as signed lanes.")
	mask, values := walk("mask", 8), walk("values", 64*l.bytes)
	bias, limit := l.wideSplat(param("bias")), l.wideSplat(param("limit"))
	eachBlock(func() {
		if l.bytes > shorts.bytes {
			skipIfEmpty(mask)
		}
		build.ANDQ(maskWord(wideBytes/l.bytes, func(i int) reg.GPVirtual {
			v := build.ZMM()
			l.add(values.Offset(i*wideBytes), bias, v)
			return outcome(func(k operand.Op) { compare(operand.U8(notAbove), limit, v, k) })
		}), mask.Mem)
	}, mask, values)
	finish()
}

func memberByPermute() {
	const below, windowBits = 1, 1024
	routineFor("AVX512", "member16", "(mask *uint64, values *byte, blocks int, window *[16]uint64, low uint64)",
		"keeps each of 64 rows a block that has bit value-low of the window on.")
	mask, values, window := walk("mask", 8), walk("values", 128), operand.Mem{Base: param("window")}
	lower, upper := wideLoad(window), wideLoad(window.Offset(wideBytes))
	low := shorts.wideSplat(param("low"))
	size := shorts.wideConstant(windowBits)
	lastBit := shorts.wideConstant(15)
	one := shorts.wideConstant(1)
	eachBlock(func() {
		build.ANDQ(maskWord(32, func(i int) reg.GPVirtual {
			v, found, inside := wideLoad(values.Offset(i*wideBytes)), build.ZMM(), build.K()
			build.VPSUBW(low, v, v)
			build.VPCMPUW(operand.U8(below), size, v, inside)
			build.VPSRLW(operand.U8(4), v, found)
			build.VPERMI2W(upper, lower, found) // the 16 bits of the window that have the value's
			build.VPANDQ(lastBit, v, v)
			build.VPSRLVW(v, found, found)
			return outcome(func(k operand.Op) { build.VPTESTMW(one, found, inside, k) })
		}), mask.Mem)
	}, mask, values)
	finish()
}

func wideSumFourGroups() {
	routineFor("AVX512", "sumFourGroups",
		"(groups *int32, words *int64, blocks int, first, bias int64, sums *[5][8]int64)",
		"adds up 8 rows a block for four groups, and then gives the OR of each word plus the bias.")
	groups, values := walk("groups", vectorBytes), walk("words", wideBytes)
	first, bias, biased := param("first"), words.wideSplat(param("bias")), words.wideConstant(0)
	var numbers, sums []reg.VecVirtual
	for range 4 {
		numbers, sums = append(numbers, ints.splat(first)), append(sums, words.wideConstant(0))
		build.INCQ(first)
	}
	eachBlock(func() {
		group, v := load(groups.Mem), wideLoad(values.Mem)
		for i, sum := range sums {
			k := build.K()
			build.VPCMPEQD(numbers[i], group, k)
			build.VPADDQ(v, sum, k, sum)
		}
		build.VPADDQ(bias, v, v)
		build.VPORQ(v, biased, biased)
	}, groups, values)
	storeApart("sums", wideBytes, two(build.VMOVDQU64), append(sums, biased))
	finish()
}
