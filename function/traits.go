package function

import "github.com/tutti-sql/tutti/column"

// Operation says what a built-in scalar function does, where the optimizer can reason about that.
// A function that only has the same name, such as a user's, has none.
type Operation uint8

// The zero value says nothing.
const (
	Add Operation = iota + 1
	Subtract
	Multiply
	Divide
	Remainder
	// Pick gives one of its arguments, as greatest does.
	Pick
	// Match and Mismatch test text against a pattern.
	Match
	Mismatch
	// Extract gives a field of a date or time, and Truncate the start of its period. The first argument names the unit.
	Extract
	Truncate
)

// IsArithmetic reports whether the operation is one that gives null only for a null argument,
// and fails only by overflowing or dividing by zero.
func (o Operation) IsArithmetic() bool { return Add <= o && o <= Remainder }

// IsRing reports whether the operation adds, subtracts or multiplies.
func (o Operation) IsRing() bool { return Add <= o && o <= Multiply }

var operations = map[string]Operation{
	"+": Add, "-": Subtract, "*": Multiply, "/": Divide, "%": Remainder, "mod": Remainder,
	"greatest": Pick, "least": Pick, "extract": Extract, "date_trunc": Truncate,
	"~": Match, "~*": Match, "~~": Match, "~~*": Match, "!~": Mismatch, "!~*": Mismatch, "!~~": Mismatch,
	"!~~*": Mismatch,
}

// operationOf leaves out the operators that only share a symbol, such as jsonb's minus and the bitwise not.
func operationOf(name string, result column.Type) Operation {
	o := operations[name]
	if o.IsArithmetic() && result.Kind == column.JSONB || (o == Match || o == Mismatch) && result != tBool {
		return 0
	}
	return o
}

// Summary says what a built-in aggregate computes, where the optimizer or a window can make use of that.
// All of these pass over nulls, and all but Count give null for no values.
type Summary uint8

// The zero value says nothing.
const (
	Count Summary = iota + 1
	Sum
	Mean
	Least
	Greatest
	// First keeps the first value that it is given.
	First
)

// IsExtreme reports whether the summary is the same however often each value comes.
func (s Summary) IsExtreme() bool { return s == Least || s == Greatest }

var summaries = map[string]Summary{
	"count": Count, "sum": Sum, "avg": Mean, "any_value": First,
	"min": Least, "bool_and": Least, "every": Least, "max": Greatest, "bool_or": Greatest,
}

// SeesOrder reports whether the order of a group's rows can change the result. An aggregate that
// can be split takes its rows in any order, unless it picks the first or adds floats, which round.
func (a *Aggregate) SeesOrder() bool {
	return a.Split == nil || a.Summary == First || a.Result.Kind.IsFloat() && !a.Summary.IsExtreme()
}
