package kernel

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	mysqlformat "vitess.io/vitess/go/mysql/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

// A number in MySQL's JSON is an integer of 64 bits or a double. jsonb keeps a double as
// its shortest digits, with at least one after the point.

func jsonFunctions() []*function.Scalar {
	return []*function.Scalar{
		declare("json_numbers", takes(tText), tText, stateless(jsonNumbers),
			"Rounds the numbers of JSON text as MySQL does when it reads them."),
		declare("json_text", takes(tJSONB), tText, stateless(jsonText), "Writes JSON as MySQL does."),
		declare("json_numeral", takes(tJSONB, tBool, tBool), tText, stateless(jsonNumeral),
			"Gives the text of the number that JSON stands for, given whether it must be whole, "+
				"and whether there must be one."),
	}
}

// appendWithNumbers appends JSON text, and leaves each of its numbers to a function.
func appendWithNumbers(dst []byte, text string, appendNumber func(dst []byte, number string) []byte) []byte {
	copied := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case c == '-' || ascii.IsDigit(c):
			end := len(text) - len(strings.TrimLeft(text[at:], "0123456789+-.eE"))
			dst = appendNumber(append(dst, text[copied:at]...), text[at:end])
			copied, at = end, end-1
		}
	}
	return append(dst, text[copied:]...)
}

func appendPlainDouble(dst []byte, f float64) []byte {
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

func isJSONInteger(number string) bool {
	const safeDigits = 18
	if strings.ContainsAny(number, ".eE") {
		return false
	}
	if len(number) <= safeDigits {
		return true
	}
	_, signed := strconv.ParseInt(number, 10, 64)
	_, unsigned := strconv.ParseUint(number, 10, 64)
	return signed == nil || unsigned == nil
}

// AppendJSON appends JSON text with the numbers that MySQL reads in it. Other faults are left for jsonb to find.
func AppendJSON(dst []byte, text string) (_ []byte, err error) {
	dst = appendWithNumbers(dst, text, func(dst []byte, number string) []byte {
		if isJSONInteger(number) {
			return append(dst, number...)
		}
		var parser document.Parser
		f, fault := strconv.ParseFloat(number, 64)
		if fault != nil || parser.Check(number) != nil {
			err = sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid number in JSON: %.40s", number)
		}
		return appendPlainDouble(dst, f)
	})
	return dst, err
}

func jsonNumbers(args []*column.Vector, out *column.Vector, i int) error {
	data, err := AppendJSON(out.Data, args[0].Text(i))
	if err != nil {
		return err
	}
	return setAppended(out, i, data)
}

func jsonText(args []*column.Vector, out *column.Vector, i int) error {
	return setAppended(out, i, appendWithNumbers(out.Data, args[0].Text(i), func(dst []byte, number string) []byte {
		var room [32]byte
		f, err := strconv.ParseFloat(number, 64)
		if err != nil || string(appendPlainDouble(room[:0], f)) != number { // an integer, or a decimal from a cast
			return append(dst, number...)
		}
		text := mysqlformat.FormatFloat(f)
		if !bytes.ContainsAny(text, ".e") {
			text = append(text, ".0"...)
		}
		return append(dst, text...)
	}))
}

func jsonNumeral(args []*column.Vector, out *column.Vector, i int) error {
	const invalidValueForCast = "22018"
	text, whole, strict := args[0].Text(i), args[1].Words[i] != 0, args[2].Words[i] != 0
	switch kind := document.KindOf(text); {
	case kind == document.String:
		text = document.Unquote(text)
	case kind == document.Number && whole && strings.Contains(text, "."):
		f, _ := strconv.ParseFloat(text, 64) // a number that is too large fails in the cast that follows
		text = strconv.FormatFloat(math.RoundToEven(f), 'f', 0, 64)
	case kind == document.Number:
	case text == "true":
		text = "1"
	case strict && kind != document.Boolean:
		return sqlerr.New(invalidValueForCast, "cannot cast JSON %s to a number", kind)
	default:
		text = "0"
	}
	return setAppended(out, i, append(out.Data, text...))
}
