package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowWriter turns masks of eight rows into row numbers. It always stores eight.
type rowWriter struct {
	dst, table, count reg.GPVirtual
	first, eight      reg.VecVirtual
}

func newRowWriter() rowWriter {
	w := rowWriter{
		dst: param("dst"), table: param("table"), count: build.GP64(), first: zeros(), eight: ints.constant(8),
	}
	build.XORQ(w.count, w.count)
	return w
}

func (w rowWriter) write(mask reg.GPVirtual) {
	v := build.YMM()
	build.VPMOVZXBD(operand.Mem{Base: w.table, Index: mask, Scale: 8}, v)
	build.VPADDD(w.first, v, v)
	build.VMOVDQU(v, operand.Mem{Base: w.dst, Index: w.count, Scale: 4})
	build.VPADDD(w.eight, w.first, w.first)
	build.POPCNTQ(mask, mask)
	build.ADDQ(mask, w.count)
}

func maskToRows() {
	routine("maskToRows", "(dst *int32, mask *uint64, blocks int, table *[256][8]byte)",
		"lists the set bits of a word a block. It writes up to eight rows too many.")
	w, mask := newRowWriter(), walk("mask", 8)
	eachBlock(func() {
		for i := range 8 {
			part := build.GP64()
			build.MOVBQZX(mask.Offset(i), part)
			w.write(part)
		}
	}, mask)
	finish()
}

// sparseMaskToRows also needs BMI1.
func sparseMaskToRows() {
	const atOnce = 6
	routine("sparseMaskToRows", "(dst *int32, mask *uint64, blocks int)", "is maskToRows for words with few bits.")
	dst, mask, first := param("dst"), walk("mask", 8), copyOf(operand.U32(0))
	eachBlock(func() {
		word, count, at := copyOf(mask.Mem), build.GP64(), copyOf(dst)
		build.POPCNTQ(word, count)
		build.LEAQ(operand.Mem{Base: dst, Index: count, Scale: 4}, dst)
		build.Label("some")
		for i := range atOnce {
			row := build.GP64()
			build.TZCNTQ(word, row)
			build.ADDL(first.As32(), row.As32())
			build.MOVL(row.As32(), operand.Mem{Base: at, Disp: 4 * i})
			build.BLSRQ(word, word)
		}
		build.LEAQ(operand.Mem{Base: at, Disp: 4 * atOnce}, at)
		build.JNZ(operand.LabelRef("some"))
		build.ADDQ(operand.U8(64), first)
	}, mask)
	build.RET()
}

func trueRows() {
	routine("trueRows", "(dst *int32, words *int64, blocks int, table *[256][8]byte) int",
		"lists and counts those of 8 words a block that are not 0.")
	w, values, zero := newRowWriter(), walk("words", 2*vectorBytes), zeros()
	isZero := func(i int) reg.GPVirtual {
		v := build.YMM()
		build.VPCMPEQQ(values.Offset(i*vectorBytes), zero, v)
		return signs(build.VMOVMSKPD, v)
	}
	eachBlock(func() {
		mask, upper := isZero(0), isZero(1)
		build.SHLQ(operand.U8(4), upper)
		build.ORQ(upper, mask)
		build.XORQ(operand.U32(0xff), mask)
		w.write(mask)
	}, values)
	build.Store(w.count, build.ReturnIndex(0))
	finish()
}
