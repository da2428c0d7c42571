package jsonpath

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A path can multiply its items at each step, so what it does to one value is bounded.
const (
	maxItems = 1 << 24
	maxBytes = 1 << 32
)

var errTooMuchWork = sqlerr.New(sqlerr.ProgramLimitExceeded, "JSON path visits too many items")

// Path is a compiled path, for one goroutine.
type Path struct {
	// probe stands in for whole when it only counts whether there are items.
	whole, probe items
	laxAsWritten bool

	root, variables, current string
	last                     int
	// lax forgives a value of the wrong shape. It is also set after **.
	lax bool
	// stack holds the items of the parts that are being computed.
	stack   []string
	visited int
}

// items pushes a sequence of values, and step pushes those that one value leads to.
type (
	items func(p *Path) error
	step  func(p *Path, value string) error
)

// Query returns the items that the path finds, which are valid until the next call.
// With an error come those that were found before it.
func (p *Path) Query(value, variables string) ([]string, error) {
	p.root, p.variables, p.stack, p.lax, p.visited = value, variables, p.stack[:0], p.laxAsWritten, 0
	err := p.whole(p)
	return p.stack, err
}

// Exists reports whether the path finds an item. In lax mode, what comes after the first cannot fail.
func (p *Path) Exists(value, variables string) (bool, error) {
	p.root, p.variables, p.stack, p.lax, p.visited = value, variables, p.stack[:0], p.laxAsWritten, 0
	return p.finds(p.probe)
}

func (p *Path) finds(from items) (bool, error) {
	start := len(p.stack)
	err := from(p)
	found := len(p.stack) > start
	p.stack = p.stack[:start]
	if found && p.laxAsWritten {
		return true, nil
	}
	return found, err
}

// onlyNumbers leaves out the other items.
func onlyNumbers(p *Path, value string) error {
	if document.KindOf(value) != document.Number {
		return nil
	}
	return p.push(value)
}

// IsDataError reports whether an error comes from the value, so that predicates and
// silent calls suppress it.
func IsDataError(err error) bool { return sqlerr.From(err).Code[:2] == "22" }

func (p *Path) push(value string) error {
	p.stack = append(p.stack, value)
	return p.charge(len(value))
}

func (p *Path) charge(bytes int) error {
	const overhead = 16
	p.visited += bytes + overhead
	if p.visited > maxBytes || len(p.stack) > maxItems {
		return errTooMuchWork
	}
	return nil
}

func (p *Path) pushAll(container string) error {
	for _, item := range document.Items(container) {
		if err := p.push(item); err != nil {
			return err
		}
	}
	return nil
}

// mismatch is the error for a value of the wrong shape, if there is one.
func (p *Path) mismatch(code sqlerr.Code, message string) error {
	if p.lax {
		return nil
	}
	return sqlerr.New(code, "%s", message)
}

func literal(value string) items { return func(p *Path) error { return p.push(value) } }

func contextItem(token string) items {
	switch token {
	case "$":
		return func(p *Path) error { return p.push(p.root) }
	case "@":
		return func(p *Path) error { return p.push(p.current) }
	}
	return func(p *Path) error { return p.push(strconv.Itoa(p.last)) }
}

func variable(name string) items {
	return func(p *Path) error {
		if value := document.Field(p.variables, name, false); value != "" {
			return p.push(value)
		}
		return sqlerr.New(sqlerr.UndefinedObject, `could not find jsonpath variable "%s"`, name)
	}
}

// then replaces each item by those that a step leads to.
func then(from items, next step) items {
	return func(p *Path) error {
		start := len(p.stack)
		later := from(p) // its error comes after those of the items that it did find
		end := len(p.stack)
		var err error
		for i := start; i < end && err == nil; i++ {
			err = next(p, p.stack[i])
		}
		p.stack = slices.Delete(p.stack, start, end)
		return cmp.Or(err, later)
	}
}

// allOrNone drops the items that come before an error.
func allOrNone(from items) items {
	return func(p *Path) error {
		start := len(p.stack)
		err := from(p)
		if err != nil {
			p.stack = p.stack[:start]
		}
		return err
	}
}

// unwrapping applies a step to an array's elements in lax mode.
func unwrapping(next step) step {
	return func(p *Path, value string) error {
		if !p.laxAsWritten || value[0] != '[' {
			return next(p, value)
		}
		for _, element := range document.Items(value) {
			if err := next(p, element); err != nil {
				return err
			}
		}
		return nil
	}
}

func unwrapped(from items) items { return then(from, unwrapping((*Path).push)) }

func member(name string) step {
	missing := `JSON object does not contain key "` + name + `"`
	return unwrapping(func(p *Path, value string) error {
		if value[0] != '{' {
			return p.mismatch(sqlerr.JSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
		}
		if field := document.Field(value, name, false); field != "" {
			return p.push(field)
		}
		return p.mismatch(sqlerr.JSONMemberNotFound, missing)
	})
}

func everyMember(p *Path, value string) error {
	if value[0] != '{' {
		return p.mismatch(sqlerr.JSONObjectNotFound,
			"jsonpath wildcard member accessor can only be applied to an object")
	}
	return p.pushAll(value)
}

func everyElement(p *Path, value string) error {
	switch {
	case value[0] == '[':
		return p.pushAll(value)
	case p.laxAsWritten:
		return p.push(value)
	}
	return p.mismatch(sqlerr.JSONArrayNotFound, "jsonpath wildcard array accessor can only be applied to an array")
}

func descendants(p *Path, value string) error {
	p.lax = true
	if err := p.push(value); err != nil || document.KindOf(value).IsScalar() {
		return err
	}
	for _, item := range document.Items(value) {
		if err := descendants(p, item); err != nil {
			return err
		}
	}
	return nil
}

func subscripts(ranges [][2]items) step {
	return func(p *Path, value string) error {
		if value[0] != '[' && !p.laxAsWritten {
			return p.mismatch(sqlerr.JSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
		}
		outer := p.last
		defer func() { p.last = outer }()
		start := len(p.stack)
		err := everyElement(p, value)
		end := len(p.stack)
		p.last = end - start - 1
		for i := 0; i < len(ranges) && err == nil; i++ {
			err = p.pushRange(p.stack[start:end], ranges[i])
		}
		p.stack = slices.Delete(p.stack, start, end)
		return err
	}
}

func (p *Path) pushRange(elements []string, bounds [2]items) error {
	var at [2]int
	for i, bound := range bounds {
		d, ok, err := p.number(bound)
		if err != nil {
			return err
		}
		index, fits := d.Round(0, decimal.TowardZero).Int64()
		if !ok || !fits || index != int64(int32(index)) {
			return sqlerr.New(sqlerr.InvalidJSONSubscript,
				"jsonpath array subscript is not a single numeric value in integer range")
		}
		at[i] = int(index)
	}
	if !p.lax && (at[0] < 0 || at[0] > at[1] || at[1] >= len(elements)) {
		return sqlerr.New(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is out of bounds")
	}
	for i := max(at[0], 0); i <= min(at[1], len(elements)-1); i++ {
		if err := p.push(elements[i]); err != nil {
			return err
		}
	}
	return nil
}

// number computes what should be a single number.
func (p *Path) number(from items) (d decimal.Decimal, ok bool, err error) {
	start := len(p.stack)
	err = from(p)
	ok = err == nil && len(p.stack) == start+1 && document.KindOf(p.stack[start]) == document.Number
	if ok {
		d = document.NumberOf(p.stack[start])
	}
	p.stack = p.stack[:start]
	return d, ok, err
}

func arithmetic(op string, left, right items) items {
	operands := [2]items{unwrapped(left), unwrapped(right)}
	return func(p *Path) (err error) {
		var d [2]decimal.Decimal
		for i, side := range [...]string{"left", "right"} {
			var ok bool
			if d[i], ok, err = p.number(operands[i]); err != nil {
				return err
			} else if !ok {
				return sqlerr.New(sqlerr.SingletonJSONItemRequired,
					"%s operand of jsonpath operator %s is not a single numeric value", side, op)
			}
		}
		result, err := calculate(op, d[0], d[1])
		if err == nil {
			err = result.Check()
		}
		if err != nil {
			return err
		}
		return p.push(result.String())
	}
}

func calculate(op string, a, b decimal.Decimal) (decimal.Decimal, error) {
	switch op {
	case "+":
		return a.Add(b), nil
	case "-":
		return a.Sub(b), nil
	case "*":
		return a.Mul(b), nil
	case "/":
		return a.Div(b)
	}
	return a.Mod(b)
}

// methods has the item methods and the signs.
var methods = map[string]step{
	"+":   numeric(sqlerr.JSONNumberNotFound, func(d decimal.Decimal) decimal.Decimal { return d }),
	"-":   numeric(sqlerr.JSONNumberNotFound, decimal.Decimal.Neg),
	"abs": numeric(sqlerr.NonNumericJSONItem, decimal.Decimal.Abs),
	"floor": numeric(sqlerr.NonNumericJSONItem, func(d decimal.Decimal) decimal.Decimal {
		return d.Round(0, decimal.Floor)
	}),
	"ceiling": numeric(sqlerr.NonNumericJSONItem, func(d decimal.Decimal) decimal.Decimal {
		return d.Round(0, decimal.Ceiling)
	}),
	"double": unwrapping(double),
	"type":   func(p *Path, value string) error { return p.push(`"` + document.KindOf(value).String() + `"`) },
	"size": func(p *Path, value string) error {
		switch {
		case value[0] == '[':
			return p.push(strconv.Itoa(document.Length(value)))
		case p.laxAsWritten:
			return p.push("1")
		}
		return p.mismatch(sqlerr.JSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
	},
}

func numeric(code sqlerr.Code, f func(decimal.Decimal) decimal.Decimal) step {
	return unwrapping(func(p *Path, value string) error {
		if document.KindOf(value) != document.Number {
			return sqlerr.New(code, "operand of a jsonpath sign or numeric method is not a numeric value")
		}
		return p.push(f(document.NumberOf(value)).String())
	})
}

func double(p *Path, value string) error {
	const digits = 15
	text := value
	if value[0] == '"' {
		text = document.Unquote(value)
	}
	switch f, err := strconv.ParseFloat(text, 64); {
	case err != nil || math.IsNaN(f) || math.IsInf(f, 0):
		return sqlerr.New(sqlerr.NonNumericJSONItem,
			"argument of jsonpath item method .double() is invalid for type double precision")
	case value[0] == '"':
		return p.push(decimal.FromFloat(f, digits).String())
	}
	return p.push(value)
}
