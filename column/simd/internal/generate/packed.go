package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func skipIfEmpty(mask pointer) {
	build.CMPQ(mask.Mem, operand.U8(0))
	build.JE(operand.LabelRef("next"))
}

func between(l lane) {
	routine(l.name("between"), "(mask *uint64, values *byte, blocks int, bias, limit uint64)",
		"drops each of 64 rows a block whose value + bias is above limit, as signed lanes.")
	mask, values := walk("mask", 8), walk("values", 64*l.bytes)
	bias, limit := l.splat(param("bias")), l.splat(param("limit"))
	outside := func(i int) reg.VecVirtual {
		v := build.YMM()
		l.add(values.Offset(i*vectorBytes), bias, v)
		l.greater(limit, v, v)
		return v
	}
	eachBlock(func() {
		var drop reg.GPVirtual
		switch l.bytes {
		case 1:
			drop = maskWord(32, func(i int) reg.GPVirtual { return signs(build.VPMOVMSKB, outside(i)) })
		case 2:
			drop = maskWord(32, func(i int) reg.GPVirtual {
				v := outside(2 * i)
				build.VPACKSSWB(outside(2*i+1), v, v)
				build.VPERMQ(operand.U8(0b11_01_10_00), v, v) // packing interleaves the halves
				return signs(build.VPMOVMSKB, v)
			})
		case 4:
			skipIfEmpty(mask)
			drop = maskWord(8, func(i int) reg.GPVirtual { return signs(build.VMOVMSKPS, outside(i)) })
		default:
			skipIfEmpty(mask)
			drop = maskWord(4, func(i int) reg.GPVirtual { return signs(build.VMOVMSKPD, outside(i)) })
		}
		build.NOTQ(drop)
		build.ANDQ(drop, mask.Mem)
	}, mask, values)
	finish()
}

func memberByShuffle() {
	routine("member8", "(mask *uint64, values *byte, blocks int, set *[4]uint64)",
		"keeps each of 64 rows a block whose value's bit of set is on.")
	mask, values, set := walk("mask", 8), walk("values", 64), operand.Mem{Base: param("set")}
	lower, upper := build.YMM(), build.YMM()
	build.VBROADCASTI128(set, lower)
	build.VBROADCASTI128(set.Offset(16), upper)
	nibble, powers := bytes.constant(0x0f), words.constant(0x8040201008040201)
	eachBlock(func() {
		keep := maskWord(32, func(i int) reg.GPVirtual {
			v, index, found, other := load(values.Offset(i*vectorBytes)), build.YMM(), build.YMM(), build.YMM()
			build.VPSRLW(operand.U8(3), v, index)
			build.VPAND(nibble, index, index)
			build.VPSHUFB(index, lower, found)
			build.VPSHUFB(index, upper, other)
			build.VPBLENDVB(v, other, found, found) // the byte of set that has the value's bit
			build.VPAND(nibble, v, v)
			build.VPSHUFB(v, powers, v)
			build.VPAND(v, found, found)
			build.VPCMPEQB(v, found, found)
			return signs(build.VPMOVMSKB, found)
		})
		build.ANDQ(keep, mask.Mem)
	}, mask, values)
	finish()
}

func memberByGather(l lane) {
	routine(l.name("member"), "(mask *uint64, values *byte, blocks int, set *uint64, offset, low, width uint64)",
		"keeps each of 64 rows a block whose value is in [low, low+width] and has bit value+offset of set on.")
	mask, values, set := walk("mask", 8), walk("values", 64*l.bytes), param("set")
	offset, low, width := ints.splat(param("offset")), ints.splat(param("low")), ints.splat(param("width"))
	lastBit := ints.constant(31)
	eachBlock(func() {
		skipIfEmpty(mask)
		keep := maskWord(8, func(i int) reg.GPVirtual {
			v, inside, index := build.YMM(), build.YMM(), build.YMM()
			l.toInts(values.Offset(8*i*l.bytes), v)
			build.VPSUBD(low, v, index)
			build.VPMINUD(width, index, inside)
			build.VPCMPEQD(index, inside, inside)
			build.VPADDD(offset, v, v)
			build.VPSRLD(operand.U8(5), v, index)
			found := zeros()
			build.VPGATHERDD(inside, operand.Mem{Base: set, Index: index, Scale: 4}, found)
			build.VPANDN(lastBit, v, v)
			build.VPSLLVD(v, found, found) // moves the value's bit to the sign
			return signs(build.VMOVMSKPS, found)
		})
		build.ANDQ(keep, mask.Mem)
	}, mask, values)
	finish()
}

func widen(l lane) {
	routine(l.name("widen"), "(dst *int64, values *byte, blocks int, base int64)", "widens 16 values a block.")
	dst, values, base := walk("dst", 4*vectorBytes), walk("values", 16*l.bytes), words.splat(param("base"))
	eachBlock(func() {
		for i := range 4 {
			v := build.YMM()
			l.toWords(values.Offset(4*i*l.bytes), v)
			build.VPADDQ(base, v, v)
			build.VMOVDQU(v, dst.Offset(i*vectorBytes))
		}
	}, dst, values)
	finish()
}
