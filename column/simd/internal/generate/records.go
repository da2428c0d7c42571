package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The words of simd.Records, in order.
const (
	delimiterWord = iota
	quoteWord
	noQuotesWord
	noReturnsWord
	needsReturnsWord
	insideWord
	openerWord
	closingWord
	returnWord
	quotesWord
	returnsWord
	breaksWord
)

// recordEnds is Records.word and the loop around it. It also needs BMI1 and PCLMULQDQ.
func recordEnds(name string, store func(mask reg.GPVirtual, base reg.Register, dst reg.GPVirtual)) {
	routine(name, "(state *uint64, ends *int32, data *byte, blocks int, position uint64, table *[256][8]byte) (left int, next *int32)",
		"stores the ends of fields among 64 bytes a block, and stops before a block that is irregular.")
	state, ends, data, position := operand.Mem{Base: param("state")}, param("ends"), walk("data", 64), walk("position", 64)
	word := func(i int) operand.Mem { return state.Offset(8 * i) }
	delimiter, quote, lineFeed, carriageReturn := bytes.splat(word(delimiterWord)), bytes.splat(word(quoteWord)), bytes.constant('\n'), bytes.constant('\r')
	ones := bytes.constant(0xff)
	left := eachBlock(func() {
		found, breaks, quotes, returns := equalBytes(data, delimiter), equalBytes(data, lineFeed), equalBytes(data, quote), equalBytes(data, carriageReturn)
		parity, inside, irregular := build.XMM(), build.GP64(), copyOf(word(noQuotesWord))
		build.VMOVQ(quotes, parity)
		build.VPCLMULQDQ(operand.U8(0), ones.AsX(), parity, parity)
		build.VMOVQ(parity, inside)
		build.XORQ(word(insideWord), inside)
		build.ANDQ(quotes, irregular)
		build.ORQ(quotes, word(quotesWord))
		build.ORQ(breaks, found)
		closing, opening := build.GP64(), quotes
		build.ANDNQ(quotes, inside, closing)
		build.ANDQ(inside, opening)
		for _, mask := range []reg.GPVirtual{found, breaks, returns} {
			build.ANDNQ(mask, inside, mask)
		}

		t := copyOf(found)
		build.ORQ(closing, t)
		build.ADDQ(t, t)
		build.ORQ(word(openerWord), t)
		build.ANDNQ(opening, t, t)
		build.ORQ(t, irregular)

		build.ORQ(found, opening)
		build.ORQ(returns, opening)
		after(closing, word(closingWord), t)
		build.ANDNQ(t, opening, t)
		build.ORQ(t, irregular)

		after(returns, word(returnWord), t)
		build.ANDNQ(t, breaks, opening)
		build.ORQ(opening, irregular)
		build.ANDNQ(breaks, t, t)
		build.ANDQ(word(needsReturnsWord), t)
		build.ORQ(t, irregular)
		build.MOVQ(word(noReturnsWord), t)
		build.ANDQ(returns, t)
		build.ORQ(t, irregular)
		build.JNZ(operand.LabelRef("done"))

		build.SARQ(operand.U8(63), inside)
		build.MOVQ(inside, word(insideWord))
		build.ORQ(returns, word(returnsWord))
		build.MOVQ(found, t)
		build.ORQ(closing, t)
		for i, mask := range []reg.GPVirtual{t, closing, returns} {
			build.SHRQ(operand.U8(63), mask)
			build.MOVQ(mask, word(openerWord+i))
		}
		build.POPCNTQ(breaks, breaks)
		build.ADDQ(breaks, word(breaksWord))
		store(found, position.Base, ends)
	}, data, position)
	build.Label("done")
	build.Store(left, build.Return("left"))
	build.Store(ends, build.Return("next"))
	finish()
}

func copyOf(from operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// after sets dst to the bits that follow those of mask, and the one carried from the word before.
func after(mask reg.GPVirtual, carried operand.Mem, dst reg.GPVirtual) {
	build.LEAQ(operand.Mem{Base: mask, Index: mask, Scale: 1}, dst)
	build.ORQ(carried, dst)
}

// equalBytes returns the mask of the bytes of a block that are the wanted one.
func equalBytes(block pointer, wanted reg.VecVirtual) reg.GPVirtual {
	return maskWord(32, func(i int) reg.GPVirtual {
		found := build.YMM()
		build.VPCMPEQB(block.Offset(i*vectorBytes), wanted, found)
		return signs(build.VPMOVMSKB, found)
	})
}

// storeFew stores base plus the number of each set bit, and moves dst past them.
// It stores more than there are, in order to branch seldom.
func storeFew(mask reg.GPVirtual, base reg.Register, dst reg.GPVirtual) {
	const atOnce = 8
	at, t := copyOf(dst), build.GP64()
	build.POPCNTQ(mask, t)
	build.LEAQ(operand.Mem{Base: dst, Index: t, Scale: 4}, dst)
	build.Label("positions")
	for i := range atOnce {
		build.TZCNTQ(mask, t)
		build.ADDQ(base, t)
		build.MOVL(t.As32(), operand.Mem{Base: at, Disp: 4 * i})
		build.BLSRQ(mask, mask)
	}
	build.LEAQ(operand.Mem{Base: at, Disp: 4 * atOnce}, at)
	build.JNZ(operand.LabelRef("positions"))
}

// storeMany is storeFew by way of a table of each byte's bits, which takes the same time however many there are.
func storeMany(mask reg.GPVirtual, base reg.Register, dst reg.GPVirtual) {
	table, first, eight, t := param("table"), ints.splat(base), ints.constant(8), build.GP64()
	for range 8 {
		positions := build.YMM()
		build.MOVBLZX(mask.As8(), t.As32())
		build.SHRQ(operand.U8(8), mask)
		build.VPMOVZXBD(operand.Mem{Base: table, Index: t, Scale: 8}, positions)
		build.VPADDD(first, positions, positions)
		build.VMOVDQU(positions, operand.Mem{Base: dst})
		build.POPCNTL(t.As32(), t.As32())
		build.LEAQ(operand.Mem{Base: dst, Index: t, Scale: 4}, dst)
		build.VPADDD(eight, first, first)
	}
}
