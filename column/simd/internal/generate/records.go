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
	insideWord
	openerWord
	closingWord
	returnWord
	quotesWord
	returnsWord
	breaksWord
)

// recordEnds is Records.word in a loop, without the Strictness. It also needs BMI1 and PCLMULQDQ.
func recordEnds(
	instructions string, splat func(operand.Op) reg.VecVirtual, equalBytes func(pointer, reg.VecVirtual) reg.GPVirtual,
) {
	routineFor(instructions, "recordEnds", "(state *uint64, mask *uint64, data *byte, blocks int) (irregular uint64)",
		"marks the ends of fields among 64 bytes a block.")
	state, mask, data := operand.Mem{Base: param("state")}, walk("mask", 8), walk("data", 64)
	word := func(i int) operand.Mem { return state.Offset(8 * i) }
	delimiter := splat(word(delimiterWord))
	quote := splat(word(quoteWord))
	lineFeed := splat(copyOf(operand.U32('\n')))
	carriageReturn := splat(copyOf(operand.U32('\r')))
	ones, anyQuotes := bytes.constant(0xff), zeros()
	inside := copyOf(word(insideWord))
	lastOpener := copyOf(word(openerWord))
	lastClosing := copyOf(word(closingWord))
	lastReturn := copyOf(word(returnWord))
	irregular := copyOf(operand.U32(0))
	outside := func(wanted reg.VecVirtual) reg.GPVirtual {
		found := equalBytes(data, wanted)
		build.ANDNQ(found, inside, found)
		return found
	}
	// follow makes last the bits that come right after those of a mask, given the one carried in it.
	follow := func(mask, last reg.GPVirtual) { build.LEAQ(operand.Mem{Base: last, Index: mask, Scale: 2}, last) }
	// require takes bits that are not among the allowed for irregular, and then keeps the mask's last bit in last.
	require := func(bits, allowed, mask, last reg.GPVirtual) {
		build.ANDNQ(bits, allowed, last)
		build.ORQ(last, irregular)
		build.MOVQ(mask, last)
		build.SHRQ(operand.U8(63), last)
	}
	count := func(mask reg.GPVirtual, total operand.Mem) {
		n := build.GP64()
		build.POPCNTQ(mask, n)
		build.ADDQ(n, total)
	}
	eachBlock(func() {
		quotes, parity, t := equalBytes(data, quote), build.XMM(), build.GP64()
		build.VMOVQ(quotes, parity)
		build.VPOR(parity, anyQuotes.AsX(), anyQuotes.AsX())
		build.VPCLMULQDQ(operand.U8(0), ones.AsX(), parity, parity)
		build.VMOVQ(parity, t)
		build.XORQ(t, inside)

		returns, found := outside(carriageReturn), outside(lineFeed)
		follow(returns, lastReturn)
		count(lastReturn, word(returnsWord))
		count(found, word(breaksWord))
		require(lastReturn, found, returns, lastReturn)
		build.ORQ(outside(delimiter), found)
		build.MOVQ(found, mask.Mem)

		closing, opening, mayFollowClosing := build.GP64(), quotes, returns
		build.ANDNQ(quotes, inside, closing)
		build.ANDQ(inside, opening)
		build.ORQ(found, mayFollowClosing)
		build.ORQ(opening, mayFollowClosing)
		follow(closing, lastClosing)
		require(lastClosing, mayFollowClosing, closing, lastClosing)
		build.ORQ(closing, found)
		follow(found, lastOpener)
		require(opening, lastOpener, found, lastOpener)
		build.SARQ(operand.U8(63), inside)
	}, mask, data)
	quotes := build.GP64()
	build.VMOVQ(anyQuotes.AsX(), quotes)
	build.ORQ(quotes, word(quotesWord))
	for i, r := range []reg.GPVirtual{inside, lastOpener, lastClosing, lastReturn} {
		build.MOVQ(r, word(insideWord+i))
	}
	build.Store(irregular, build.Return("irregular"))
	finish()
}

func copyOf(from operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// equalBytes returns the mask of the bytes of a block that are the wanted one.
func equalBytes(block pointer, wanted reg.VecVirtual) reg.GPVirtual {
	return maskWord(32, func(i int) reg.GPVirtual {
		found := build.YMM()
		build.VPCMPEQB(block.Offset(i*vectorBytes), wanted, found)
		return signs(build.VPMOVMSKB, found)
	})
}
