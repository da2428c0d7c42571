package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The routines here take two vectors, 8 words, as a block.
const wordBlockBytes = 2 * vectorBytes

// pairwise stores combine's result for each vector of a and of b in dst.
func pairwise(combine func(a, b reg.VecVirtual) reg.VecVirtual) {
	dst, a, b := walk("dst", wordBlockBytes), walk("a", wordBlockBytes), walk("b", wordBlockBytes)
	eachBlock(func() {
		for at := 0; at < wordBlockBytes; at += vectorBytes {
			build.VMOVDQU(combine(load(a.Offset(at)), load(b.Offset(at))), dst.Offset(at))
		}
	}, dst, a, b)
}

func compare() {
	routine("compare", "(dst, a, b *int64, blocks int, ifEqual, flipIfLess, flipIfGreater uint64)",
		"compares 8 words a block.")
	equal := words.splat(param("ifEqual"))
	less := words.splat(param("flipIfLess"))
	greater := words.splat(param("flipIfGreater"))
	pairwise(func(a, b reg.VecVirtual) reg.VecVirtual {
		result := build.YMM()
		build.VPCMPGTQ(b, a, result)
		build.VPCMPGTQ(a, b, b)
		build.VPAND(greater, result, result)
		build.VPAND(less, b, b)
		build.VPXOR(equal, result, result)
		build.VPXOR(b, result, result)
		return result
	})
	finish()
}

// checked builds addition or subtraction. Operate leaves two vectors in a and b
// whose signs are both set where the result overflowed.
func checked(name string, operate func(a, b, result reg.VecVirtual)) {
	routine(name, "(dst, a, b *int64, blocks int) int64",
		"does 8 words a block, and returns a negative number on overflow.")
	overflow := zeros()
	pairwise(func(a, b reg.VecVirtual) reg.VecVirtual {
		result := build.YMM()
		operate(a, b, result)
		build.VPAND(a, b, a)
		build.VPOR(a, overflow, overflow)
		return result
	})
	lanes := signs(build.VMOVMSKPD, overflow)
	build.NEGQ(lanes)
	build.Store(lanes, build.ReturnIndex(0))
	finish()
}

func add() {
	checked("add", func(a, b, result reg.VecVirtual) {
		build.VPADDQ(b, a, result)
		build.VPXOR(result, a, a)
		build.VPXOR(result, b, b)
	})
}

func subtract() {
	checked("subtract", func(a, b, result reg.VecVirtual) {
		build.VPSUBQ(b, a, result)
		build.VPXOR(a, b, b)
		build.VPXOR(result, a, a)
	})
}

// narrowProducts multiplies the vectors of a by factor's until a block has an operand
// that does not fit 32 bits, and returns the number of blocks left.
func narrowProducts(factor func(at int) reg.VecVirtual, more ...pointer) {
	dst, a := walk("dst", wordBlockBytes), walk("a", wordBlockBytes)
	bias, upperHalf := words.constant(1<<31), words.constant(math.MaxUint32<<32)
	left := eachBlock(func() {
		operands := []reg.VecVirtual{load(a.Mem), factor(0), load(a.Offset(vectorBytes)), factor(vectorBytes)}
		all := zeros()
		for _, v := range operands {
			biased := build.YMM()
			build.VPADDQ(bias, v, biased)
			build.VPOR(biased, all, all)
		}
		build.VPTEST(upperHalf, all)
		build.JNZ(operand.LabelRef("done"))
		for i := range 2 {
			build.VPMULDQ(operands[2*i+1], operands[2*i], all)
			build.VMOVDQU(all, dst.Offset(i*vectorBytes))
		}
	}, append(more, dst, a)...)
	build.Label("done")
	build.Store(left, build.ReturnIndex(0))
	finish()
}

const narrowDoc = "does 8 words a block while they fit 32 bits, and returns the number of blocks left."

func multiply() {
	routine("multiply", "(dst, a, b *int64, blocks int) int", narrowDoc)
	b := walk("b", wordBlockBytes)
	narrowProducts(func(at int) reg.VecVirtual { return load(b.Offset(at)) }, b)
}

func multiplyBy() {
	routine("multiplyBy", "(dst, a *int64, factor int64, blocks int) int", narrowDoc)
	factor := words.splat(param("factor"))
	narrowProducts(func(int) reg.VecVirtual { return factor })
}

func minMax() {
	routine("minMax", "(words *int64, blocks int, least, greatest *[8]int64)",
		"finds the extremes of each of a block's 8 places.")
	values := walk("words", wordBlockBytes)
	var least, greatest [2]reg.VecVirtual
	for i := range 2 {
		least[i], greatest[i] = load(values.Offset(i*vectorBytes)), load(values.Offset(i*vectorBytes))
	}
	eachBlock(func() {
		for i := range 2 {
			v, beyond := load(values.Offset(i*vectorBytes)), build.YMM()
			build.VPCMPGTQ(v, least[i], beyond)
			build.VBLENDVPD(beyond, v, least[i], least[i])
			build.VPCMPGTQ(greatest[i], v, beyond)
			build.VBLENDVPD(beyond, v, greatest[i], greatest[i])
		}
	}, values)
	store("least", least[:]...)
	store("greatest", greatest[:]...)
	finish()
}

func sum() {
	routine("sum", "(words *int64, blocks int, wrapped, uppers *[4]uint64)",
		"adds up 8 words a block, and also their upper halves, each raised by 2^31.")
	values, wrapped, uppers, sign := walk("words", wordBlockBytes), zeros(), zeros(), words.constant(1<<63)
	eachBlock(func() {
		for i := range 2 {
			v := load(values.Offset(i * vectorBytes))
			build.VPADDQ(v, wrapped, wrapped)
			build.VPXOR(sign, v, v)
			build.VPSRLQ(operand.U8(32), v, v)
			build.VPADDQ(v, uppers, uppers)
		}
	}, values)
	store("wrapped", wrapped)
	store("uppers", uppers)
	finish()
}

func store(name string, vectors ...reg.VecVirtual) {
	storeApart(name, vectorBytes, build.VMOVDQU, vectors)
}

func storeApart(name string, stride int, move unary, vectors []reg.VecVirtual) {
	dst := operand.Mem{Base: param(name)}
	for i, v := range vectors {
		move(v, dst.Offset(i*stride))
	}
}
