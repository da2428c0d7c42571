package jsonpath

import (
	"strings"

	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/function/regex"
)

// outcome is a truth value of three-valued logic.
type outcome uint8

const (
	no outcome = iota
	unknown
	yes
)

func outcomeFor(b bool) outcome {
	if b {
		return yes
	}
	return no
}

// test is a predicate. An error in the data makes it unknown, and any other is returned.
type test func(p *Path) (outcome, error)

func unknownUnlessFatal(err error) (outcome, error) {
	if IsDataError(err) {
		return unknown, nil
	}
	return unknown, err
}

func outcomeOf(t test) items {
	return func(p *Path) error {
		result, err := t(p)
		if err != nil {
			return err
		}
		return p.push([...]string{"false", "null", "true"}[result])
	}
}

func filter(t test) step {
	return unwrapping(func(p *Path, value string) error {
		outer, lax := p.current, p.lax
		p.current = value
		result, err := t(p)
		p.current, p.lax = outer, lax
		if result != yes || err != nil {
			return err
		}
		return p.push(value)
	})
}

// connect is OR if yes decides, and AND if no does.
func connect(left, right test, decisive outcome) test {
	return func(p *Path) (outcome, error) {
		a, err := left(p)
		if a == decisive || err != nil {
			return a, err
		}
		b, err := right(p)
		if b == yes-decisive {
			return a, err
		}
		return b, err
	}
}

func negate(t test) test {
	return func(p *Path) (outcome, error) {
		result, err := t(p)
		return yes - result, err
	}
}

func isUnknown(t test) test {
	return func(p *Path) (outcome, error) {
		result, err := t(p)
		return outcomeFor(result == unknown), err
	}
}

func exists(from items) test {
	return func(p *Path) (outcome, error) {
		found, err := p.finds(from)
		if err != nil {
			return unknownUnlessFatal(err)
		}
		return outcomeFor(found), nil
	}
}

// relation is a predicate on two items.
type relation func(a, b string) (outcome, error)

// somePair holds if a relation does for any pair. In strict mode no pair may be unknown.
func somePair(left, right items, holds relation) test {
	left, right = unwrapped(left), unwrapped(right)
	return func(p *Path) (outcome, error) {
		start := len(p.stack)
		defer func() { p.stack = p.stack[:start] }()
		err := left(p)
		middle := len(p.stack)
		if err == nil {
			err = right(p)
		}
		if err == nil {
			err = p.charge((middle - start) * (len(p.stack) - middle))
		}
		if err != nil {
			return unknownUnlessFatal(err)
		}
		best := no
		for _, a := range p.stack[start:middle] {
			for _, b := range p.stack[middle:] {
				result, err := holds(a, b)
				if err != nil || result == yes && p.laxAsWritten || result == unknown && !p.laxAsWritten {
					return result, err
				}
				best = max(best, result)
			}
		}
		return best, nil
	}
}

func comparison(op string) relation {
	differs := op == "!=" || op == "<>"
	accepts := [3]bool{differs || op[0] == '<', !differs && strings.HasSuffix(op, "="), differs || op[0] == '>'}
	return func(a, b string) (outcome, error) {
		var order int
		switch x, y := document.KindOf(a), document.KindOf(b); {
		case x != y && (x == document.Null || y == document.Null):
			return outcomeFor(differs), nil
		case x != y, !x.IsScalar():
			return unknown, nil
		case x == document.Number:
			order = document.NumberOf(a).Cmp(document.NumberOf(b))
		case x == document.String:
			order = strings.Compare(document.Unquote(a), document.Unquote(b))
		default:
			order = strings.Compare(a, b)
		}
		return outcomeFor(accepts[order+1]), nil
	}
}

func startsWith(a, b string) (outcome, error) {
	if a[0] != '"' || b[0] != '"' {
		return unknown, nil
	}
	return outcomeFor(strings.HasPrefix(document.Unquote(a), document.Unquote(b))), nil
}

func likeRegex(pattern, flags string) (relation, error) {
	// Flag p keeps a dot from matching a newline, as in XQuery.
	re, err := new(regex.Cache).Compile(pattern, flags+"p")
	return func(a, _ string) (outcome, error) {
		if a[0] != '"' {
			return unknown, nil
		}
		matched, err := re.Match(document.Unquote(a))
		return outcomeFor(matched), err
	}, err
}
