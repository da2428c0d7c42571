// Command generate writes package simd's assembly code.
//
// Each routine takes a number of whole blocks, at least one. Package simd deals
// with what is left over.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

func main() {
	build.ConstraintExpr("amd64")
	for _, l := range []lane{bytes, shorts, ints, words} {
		between(l)
		widen(l)
	}
	for _, l := range []lane{bytes, shorts, ints} {
		unpack(l)
	}
	greatest(bytes, three(build.VPMAXUB))
	greatest(shorts, three(build.VPMAXUW))
	greatest(ints, three(build.VPMAXUD))
	memberByShuffle()
	memberByGather(shorts)
	memberByGather(ints)
	maskToRows()
	sparseMaskToRows()
	trueRows()
	compare()
	add()
	subtract()
	multiply()
	multiplyBy()
	minMax()
	sum()
	orField()
	orFlipped()
	orFlippedUnlessNull()
	sumFourGroups()
	findCandidate()
	byteMask()
	recordEnds("AVX2", bytes.splat, equalBytes)
	textFaults()

	wideMaskToRows()
	wideBetween(bytes, build.VPCMPB)
	wideBetween(shorts, build.VPCMPW)
	wideBetween(ints, build.VPCMPD)
	memberByPermute()
	wideSumFourGroups()
	recordEnds("AVX512", bytes.wideSplat, func(block pointer, wanted reg.VecVirtual) reg.GPVirtual {
		return outcome(func(k operand.Op) { build.VPCMPEQB(block.Mem, wanted, k) })
	})
	build.Generate()
}

type (
	unary  = func(src, dst operand.Op)
	binary = func(a, b, dst operand.Op)
)

// lane is an integer size, with the instructions for it.
type lane struct {
	bytes        int
	broadcast    unary
	add, greater binary
	// toInts and toWords extend with zeros.
	toInts, toWords unary
}

var (
	bytes = lane{
		1, two(build.VPBROADCASTB), three(build.VPADDB), three(build.VPCMPGTB), two(build.VPMOVZXBD),
		two(build.VPMOVZXBQ),
	}
	shorts = lane{
		2, two(build.VPBROADCASTW), three(build.VPADDW), three(build.VPCMPGTW), two(build.VPMOVZXWD),
		two(build.VPMOVZXWQ),
	}
	ints = lane{
		4, two(build.VPBROADCASTD), three(build.VPADDD), three(build.VPCMPGTD), build.VMOVDQU, two(build.VPMOVZXDQ),
	}
	words = lane{8, two(build.VPBROADCASTQ), three(build.VPADDQ), three(build.VPCMPGTQ), nil, build.VMOVDQU}
)

func two(f func(...operand.Op)) unary    { return func(src, dst operand.Op) { f(src, dst) } }
func three(f func(...operand.Op)) binary { return func(a, b, dst operand.Op) { f(a, b, dst) } }

func (l lane) name(prefix string) string { return fmt.Sprint(prefix, 8*l.bytes) }

// splat returns a vector with the low bits of a register in every lane.
func (l lane) splat(r operand.Op) reg.VecVirtual {
	v := build.YMM()
	build.VMOVQ(r, v.AsX())
	l.broadcast(v.AsX(), v)
	return v
}

func (l lane) constant(value uint64) reg.VecVirtual {
	r := build.GP64()
	build.MOVQ(operand.U64(value), r)
	return l.splat(r)
}

func routine(name, signature, doc string) { routineFor("AVX2", name, signature, doc) }

func routineFor(instructions, name, signature, doc string) {
	build.TEXT(name+instructions, build.NOSPLIT, "func"+signature)
	build.Doc(name + instructions + " " + doc)
	build.Pragma("noescape")
}

func param(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

// pointer is a parameter that moves on by stride bytes with each block.
type pointer struct {
	operand.Mem
	stride int
}

func walk(name string, stride int) pointer { return pointer{operand.Mem{Base: param(name)}, stride} }

// eachBlock repeats body, which may jump to "next", and returns the count of blocks left.
func eachBlock(body func(), pointers ...pointer) reg.GPVirtual {
	blocks := param("blocks")
	build.Label("block")
	body()
	build.Label("next")
	for _, p := range pointers {
		build.ADDQ(operand.U32(p.stride), p.Base)
	}
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))
	return blocks
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func load(m operand.Mem) reg.VecVirtual {
	v := build.YMM()
	build.VMOVDQU(m, v)
	return v
}

func zeros() reg.VecVirtual {
	v := build.YMM()
	build.VPXOR(v, v, v)
	return v
}

// signs returns the sign bits of a vector's lanes, by the instruction for their size.
func signs(extract unary, v operand.Op) reg.GPVirtual {
	r := build.GP64()
	extract(v, r.As32())
	return r
}

// maskWord joins parts of the given number of bits into a word, the first part lowest.
func maskWord(bits int, part func(i int) reg.GPVirtual) reg.GPVirtual {
	word := part(0)
	for i := 1; i < 64/bits; i++ {
		r := part(i)
		build.SHLQ(operand.U8(i*bits), r)
		build.ORQ(r, word)
	}
	return word
}
