package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// CheckedLimit and CheckedOffset return their argument, unless it is negative.
var (
	CheckedLimit  = notNegative("LIMIT", sqlerr.InvalidRowCountInLimit)
	CheckedOffset = notNegative("OFFSET", sqlerr.InvalidRowCountInOffset)
)

func notNegative(clause string, code sqlerr.Code) *Scalar {
	return &Scalar{Name: "row_count", Args: takes(tInt8), Result: tInt8,
		Kernel: func(args []*column.Vector, out *column.Vector) error {
			for i, count := range args[0].Words {
				out.Words[i] = count
				if count < 0 {
					return sqlerr.New(code, "%s must not be negative", clause)
				}
			}
			return nil
		}}
}
