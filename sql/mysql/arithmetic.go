package mysql

import (
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func (s *scope) binary(n *sqlparser.BinaryExpr) value {
	a, b := s.expr(n.Left), s.expr(n.Right)
	switch n.Operator {
	case sqlparser.PlusOp, sqlparser.MinusOp, sqlparser.MultOp:
		return arithmetic(a.number(), n.Operator.ToString(), b.number())
	case sqlparser.DivOp:
		return divide(a.number(), s.divisor(b))
	case sqlparser.IntDivOp:
		a, b = a.exact(), s.divisor(b.exact())
		if a.class == integerClass && b.class == integerClass && !a.wide && !b.wide {
			return unsignedResult(integer(infix(a.whole().sql, "/", b.sql)), a, b, false)
		}
		return unsignedResult(value{
			sql: call("div", cast(a.sql, "numeric"), cast(b.sql, "numeric")), class: integerClass, wide: true,
		}, a, b, false)
	case sqlparser.ModOp:
		return remainder(a.number(), s.divisor(b))
	case sqlparser.BitAndOp:
		return integer(infix(a.bits(), "&", b.bits()))
	case sqlparser.BitOrOp:
		return integer(infix(a.bits(), "|", b.bits()))
	case sqlparser.BitXorOp:
		return integer(infix(a.bits(), "#", b.bits()))
	}
	return refuse("the operator %s", n.Operator.ToString())
}

// bits returns the operand of a bit operator or a cast to UNSIGNED. MySQL would take a negative one modulo 2^64.
func (v value) bits() string {
	whole := v.whole().sql
	return requiring(infix(whole, ">=", "0"), sqlerr.FeatureNotSupported,
		"taking a negative number as unsigned, in a cast or a bit operator, is not supported", whole)
}

// divisor makes division by zero NULL, unless the result is to be stored.
func (s *scope) divisor(v value) value {
	v = v.number()
	if s.storing || v.literal != nil && strings.ContainsAny(v.literal.text, "123456789") && v.class != doubleClass {
		return v
	}
	return v.with(call("nullif", v.sql, "0"))
}

// digits counts those that a decimal has after its point.
func (v value) digits() int { return max(v.scale-v.padding, v.held) }

func decimal(sql string, scale, digits int) value {
	v := value{sql: sql, class: decimalClass, scale: min(scale, maxScale)}
	switch {
	case scale == anyScale:
	case digits > v.scale:
		v.held = digits
	default:
		v.padding = v.scale - digits
	}
	return v
}

func arithmetic(a value, operator string, b value) value {
	switch c := max(a.class, b.class); {
	case c == doubleClass:
		return doubleResult(a, operator, b)
	case c == decimalClass && operator == "*" && widerScale(a.scale, b.scale) != anyScale:
		return decimal(infix(a.sql, operator, b.sql), a.scale+b.scale, a.digits()+b.digits())
	case c == decimalClass:
		return decimal(infix(a.sql, operator, b.sql), widerScale(a.scale, b.scale), max(a.digits(), b.digits()))
	}
	result := value{class: integerClass, wide: a.wide || b.wide}
	result.sql = infix(cast(a.sql, result.typeName()), operator, b.sql)
	return unsignedResult(result, a, b, operator == "-")
}

// doubleResult has a fixed number of places if both operands do.
func doubleResult(a value, operator string, b value) value {
	v := double(infix(a.double().sql, operator, b.double().sql))
	v.Rounded = (a.Rounded || a.class != doubleClass) && (b.Rounded || b.class != doubleClass)
	return v
}

// unsignedResult makes a result unsigned if an operand is, and then an error if it is negative.
func unsignedResult(result, a, b value, subtracts bool) value {
	isNatural := func(v value) bool { return v.Unsigned || v.literal != nil && !strings.HasPrefix(v.literal.text, "-") }
	result.Unsigned = a.Unsigned || b.Unsigned
	if result.Unsigned && (subtracts || !isNatural(a) || !isNatural(b)) {
		result.sql = requiring(infix(result.sql, ">=", "0"), sqlerr.NumericValueOutOfRange,
			"BIGINT UNSIGNED value is out of range", result.sql)
	}
	return result
}

// divide gives an exact quotient four more digits than its dividend. Until it is shown, MySQL
// holds it in words of nine digits, and cuts off those that do not fit.
func divide(a, b value) value {
	const increment, wordDigits = 4, 9
	switch {
	case a.class == doubleClass || b.class == doubleClass:
		return doubleResult(a, "/", b)
	case widerScale(a.scale, b.scale) == anyScale:
		return decimal(infix(cast(a.sql, "numeric"), "/", b.sql), anyScale, 0)
	}
	inWords := func(digits int) int { return (digits + wordDigits - 1) / wordDigits * wordDigits }
	digits := max(inWords(a.digits())+inWords(b.digits()), inWords(a.digits()+b.digits()+increment))
	shift := strconv.Itoa(digits)
	return decimal(expand("(div($1 * 1e$3, $2) * 1e-$3)", a.sql, b.sql, shift), a.scale+increment, digits)
}

func remainder(a, b value) value {
	switch c := max(a.class, b.class); c {
	case doubleClass:
		return refuse("the remainder of a double or a string")
	case decimalClass:
		return decimal(infix(a.sql, "%", b.sql), widerScale(a.scale, b.scale), max(a.digits(), b.digits()))
	}
	return value{
		sql: infix(a.sql, "%", b.sql), class: integerClass, wide: a.wide || b.wide,
		traits: traits{Unsigned: a.Unsigned},
	}
}

func (s *scope) unary(n *sqlparser.UnaryExpr) value {
	switch v := s.expr(n.Expr); n.Operator {
	case sqlparser.UPlusOp, sqlparser.NStringOp:
		return v
	case sqlparser.BangOp:
		return negatedIf(true, v.condition())
	case sqlparser.UMinusOp:
		if v.literal != nil && v.literal.kind == numberLiteral && v.literal.text[0] != '-' && v.ownScale == "" {
			return numberOf("-" + v.literal.text)
		}
		v = v.widened()
		v.Unsigned = false
		return v.computed("(- " + v.sql + ")")
	}
	return refuseNode(n)
}

// widened returns v as a number of its class's widest type.
func (v value) widened() value {
	v = v.number()
	v.single, v.Bits = false, 0
	return v.computed(cast(v.sql, v.typeName()))
}
