package template

import (
	"strings"

	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// numberWords has each word before those that it starts with.
var numberWords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// numberItem is a word of numberWords, or a literal if word is empty.
type numberItem struct{ word, text string }

// Number is a compiled pattern for numbers. It never changes.
type Number struct {
	items []numberItem
	// before and after count the digits around the point, and shift those after V.
	before, after, shift int
	// zeros says that digits from position zerosFrom on are shown even if they lead.
	zeros              bool
	zerosFrom, zerosTo int
	// anchored is S, which comes after signAt digits.
	anchored bool
	signAt   int

	point, shifted, unpadded, plus, minus, brackets, roman, scientific bool
}

// CompileNumber compiles a pattern.
func CompileNumber(pattern string) (*Number, error) {
	n := new(Number)
	for pattern = strings.Clone(pattern); pattern != ""; {
		var item numberItem
		for _, word := range numberWords {
			if rest, ok := cutWord(pattern, word); ok {
				item, pattern = numberItem{word, pattern[:len(word)]}, rest
				break
			}
		}
		if item.word == "" {
			item.text, pattern, _ = cutLiteral(pattern)
		} else if problem := n.conflict(item.word); problem != "" {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s", problem)
		}
		n.add(item)
	}
	if n.roman && (n.point || n.zeros || n.shifted || n.hasSign()) {
		return nil, sqlerr.New(sqlerr.SyntaxError, `"RN" is incompatible with other formats`)
	}
	return n, nil
}

func (n *Number) hasSign() bool { return n.anchored || n.plus || n.minus || n.brackets }

// conflict says why a word cannot follow those before it.
func (n *Number) conflict(word string) string {
	isPoint := word == "." || word == "D"
	switch {
	case n.scientific && word == "EEEE", n.anchored && word == "S", n.roman && word == "RN":
		return `cannot use "` + word + `" twice`
	case n.scientific:
		return `"EEEE" must be the last pattern used`
	case n.brackets && (word == "9" || word == "0"):
		return `"` + word + `" must be ahead of "PR"`
	case isPoint && n.point:
		return "multiple decimal points"
	case isPoint && n.shifted, word == "V" && n.point:
		return `cannot use "V" and decimal point together`
	case word == "S" && n.hasSign():
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case n.anchored && (word == "MI" || word == "PL" || word == "SG"):
		return `cannot use "S" and "` + word + `" together`
	case word == "PR" && (n.anchored || n.plus || n.minus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case word == "EEEE" && (n.unpadded || n.hasSign() || n.roman || n.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (n *Number) add(item numberItem) {
	switch item.word {
	case "9", "0":
		n.addDigit(item.word == "0")
	case ".", "D":
		n.point = true
	case "S":
		n.anchored, n.signAt = true, n.before+n.after+int(simd.Bit(n.point))
	case "MI":
		n.minus = true
	case "PL":
		n.plus = true
	case "SG":
		n.plus, n.minus = true, true
	case "PR":
		n.brackets = true
	case "FM":
		n.unpadded = true
	case "RN":
		n.roman = true
	case "V":
		n.shifted = true
	case "EEEE":
		n.scientific = true
	}
	n.items = append(n.items, item)
}

func (n *Number) addDigit(zero bool) {
	if zero && !n.zeros && !n.point {
		n.zeros, n.zerosFrom = true, n.before
	}
	switch {
	case n.shifted && !zero:
		n.shift++
	case n.point:
		n.after++
	default:
		n.before++
	}
	if zero {
		n.zerosTo = n.before + n.after
	}
}

// signLeads reports whether S puts the sign before the digits.
func (n *Number) signLeads() bool {
	return n.signAt < n.before+n.shift
}
