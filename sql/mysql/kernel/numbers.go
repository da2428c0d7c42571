package kernel

import (
	"math"
	"strings"

	"vitess.io/vitess/go/mysql/fastparse"
	mysqlformat "vitess.io/vitess/go/mysql/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

func numberFunctions() []*function.Scalar {
	return []*function.Scalar{
		declare("double", takes(tText), tDouble, stateless(leadingDouble),
			"Reads the number that a string starts with, or 0."),
		declare("double_text", takes(tDouble), tText, stateless(doubleText), "Writes a double as MySQL does."),
		declare("round", takes(tDouble, tInteger), tDouble, stateless(rounding(math.RoundToEven)),
			"Rounds a double to decimal places."),
		declare("truncate", takes(tDouble, tInteger), tDouble, stateless(rounding(math.Trunc)),
			"Cuts a double to decimal places."),
		declare("log2", takes(tDouble), tDouble, stateless(log2), "Gives the logarithm to base 2."),
		declare("thousands", takes(tText), tText, stateless(thousands), "Puts commas between a number's thousands."),
	}
}

func leadingDouble(args []*column.Vector, out *column.Vector, i int) error {
	f, _ := fastparse.ParseFloat64(args[0].Text(i)) // the error says that text follows the number
	if math.IsNaN(f) || math.IsInf(f, 0) {
		f = 0
	}
	out.Floats()[i] = f
	return nil
}

func log2(args []*column.Vector, out *column.Vector, i int) error {
	f := args[0].Floats()[i]
	switch {
	case f <= 0:
		return sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of a number that is not positive")
	case f > 0.5 && f < 2: // math.Log2 adds an exponent to the logarithm of a fraction, which cancel here
		out.Floats()[i] = math.Log(f) / math.Ln2
	default:
		out.Floats()[i] = math.Log2(f)
	}
	return nil
}

func doubleText(args []*column.Vector, out *column.Vector, i int) error {
	return setAppended(out, i, append(out.Data, mysqlformat.FormatFloat(args[0].Floats()[i])...))
}

func rounding(whole func(float64) float64) rowKernel {
	const maxExponent = 308
	return func(args []*column.Vector, out *column.Vector, i int) error {
		f, places := args[0].Floats()[i], int(max(-maxExponent, min(args[1].Words[i], maxExponent)))
		if places < 0 {
			f = whole(f/math.Pow10(-places)) * math.Pow10(-places)
		} else if scaled := f * math.Pow10(places); !math.IsInf(scaled, 0) {
			f = whole(scaled) / math.Pow10(places)
		}
		out.Floats()[i] = f
		return nil
	}
}

func thousands(args []*column.Vector, out *column.Vector, i int) error {
	text, data := args[0].Text(i), out.Data
	whole, _, _ := strings.Cut(text, ".")
	for at := range len(whole) {
		if at > 0 && (len(whole)-at)%3 == 0 && '0' <= whole[at-1] && whole[at-1] <= '9' && whole[at] <= '9' {
			data = append(data, ',')
		}
		data = append(data, whole[at])
	}
	return setAppended(out, i, append(data, text[len(whole):]...))
}
