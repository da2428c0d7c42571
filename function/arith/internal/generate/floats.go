package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// floats is a register of four. No operation here changes one that it is given.
type floats = reg.VecVirtual

// wide is as in package arith.
type wide struct{ hi, lo floats }

type instruction = func(...operand.Op)

func unary(op instruction, a operand.Op) floats {
	result := build.YMM()
	op(a, result)
	return result
}

func binary(op instruction, a, b operand.Op) floats {
	result := build.YMM()
	op(b, a, result)
	return result
}

var constants = map[uint64]operand.Mem{}

func word(bits uint64) floats {
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.ConstData(fmt.Sprintf("word%x", bits), operand.U64(bits))
	}
	return unary(build.VBROADCASTSD, constants[bits])
}

func number(x float64) floats { return word(math.Float64bits(x)) }

func add(a, b floats) floats           { return binary(build.VADDPD, a, b) }
func sub(a, b floats) floats           { return binary(build.VSUBPD, a, b) }
func mul(a, b floats) floats           { return binary(build.VMULPD, a, b) }
func and(a floats, mask uint64) floats { return binary(build.VANDPD, a, word(mask)) }
func abs(a floats) floats              { return and(a, math.MaxInt64) }

func shift(op instruction, a floats, bits uint8) floats { return binary(op, a, operand.U8(bits)) }

// mulAdd is a*b + c and mulSub a*b - c, each rounded once.
func mulAdd(a, b, c floats) floats { return fused(build.VFMADD231PD, a, b, c) }
func mulSub(a, b, c floats) floats { return fused(build.VFMSUB231PD, a, b, c) }

func fused(op instruction, a, b, c floats) floats {
	result := unary(build.VMOVAPD, c)
	op(a, b, result)
	return result
}

// polynomial takes its coefficients from the constant one up.
func polynomial(x floats, coefficients ...float64) floats {
	last := len(coefficients) - 1
	sum := number(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		build.VFMADD213PD(number(c), x, sum)
	}
	return sum
}

// The predicates of VCMPPD. notAtMost holds for NaN.
const equal, notAtMost = 0x00, 0x16

func compare(predicate uint8, a, b floats) floats {
	mask := build.YMM()
	build.VCMPPD(operand.U8(predicate), b, a, mask)
	return mask
}

// refuse makes the rows of a mask NaN, which all ones are.
func refuse(result, mask floats) floats { return binary(build.VORPD, result, mask) }

// lookUp gives the floats at the positions, plus an offset, in one of package arith's tables.
func lookUp(table string, positions floats, offset int) floats {
	base, all, result := build.GP64(), word(math.MaxUint64), number(0)
	build.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·" + table}, 0), base)
	build.VGATHERQPD(all, operand.Mem{Base: base, Index: positions, Scale: 8, Disp: 8 * offset}, result)
	return result
}

func lookUpWide(table string, positions floats) wide {
	positions = shift(build.VPSLLQ, positions, 1)
	return wide{lookUp(table, positions, 0), lookUp(table, positions, 1)}
}

func exactSum(a, b floats) wide {
	sum := add(a, b)
	fromB := sub(sum, a)
	return wide{sum, add(sub(a, sub(sum, fromB)), sub(b, fromB))}
}

func orderedSum(a, b floats) wide {
	sum := add(a, b)
	return wide{sum, add(sub(a, sum), b)}
}

func times(a floats, b wide) wide {
	product := mul(a, b.hi)
	return wide{product, mulAdd(a, b.lo, mulSub(a, b.hi, product))}
}
