package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// unpack loads each half of a block, moves the bytes of each value to a lane of 32 bits, and shifts it down.
func unpack(l lane) {
	routine(l.name("unpack"), "(dst, src *byte, blocks, width int, plan *byte)", "does 8 values a block.")
	dst, src, width, plan := walk("dst", 8*l.bytes), param("src"), param("width"), operand.Mem{Base: param("plan")}
	order, shifts, mask := load(plan), load(plan.Offset(vectorBytes)), load(plan.Offset(2*vectorBytes))
	half := build.GP64()
	build.MOVQ(width, half)
	build.SHRQ(operand.U8(1), half)
	eachBlock(func() {
		v, upper := build.YMM(), build.XMM()
		build.VMOVDQU(operand.Mem{Base: src}, v.AsX())
		build.VINSERTI128(operand.U8(1), operand.Mem{Base: src, Index: half, Scale: 1}, v, v)
		build.ADDQ(width, src)
		build.VPSHUFB(order, v, v)
		build.VPSRLVD(shifts, v, v)
		build.VPAND(mask, v, v)
		if l.bytes == ints.bytes {
			build.VMOVDQU(v, dst.Mem)
			return
		}
		build.VEXTRACTI128(operand.U8(1), v, upper)
		build.VPACKUSDW(upper, v.AsX(), upper)
		if l.bytes == shorts.bytes {
			build.VMOVDQU(upper, dst.Mem)
			return
		}
		build.VPACKUSWB(upper, upper, upper)
		build.VMOVQ(upper, dst.Mem)
	}, dst)
	finish()
}

func greatest(l lane, greater binary) {
	routine(l.name("greatest"), "(values *byte, blocks int, lanes *byte)",
		"finds the greatest value at each place of a block of 32 bytes.")
	values, best := walk("values", vectorBytes), zeros()
	eachBlock(func() { greater(values.Mem, best, best) }, values)
	store("lanes", best)
	finish()
}
