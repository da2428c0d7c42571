// Package kernel adds the functions that translated MySQL statements call where
// PostgreSQL has none with the same meaning. Their names start with mysql_.
package kernel

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

func init() {
	function.Extend(func() []*function.Scalar {
		suspended := declare("suspended", takes(tText, tText, tText), tBool, stateless(suspended),
			"Raises an error with a SQLSTATE and a message, in place of a definition that waits for a table.")
		suspended.Volatile = true
		return slices.Concat(collationFunctions(), stringFunctions(), numberFunctions(), dateFunctions(),
			zoneFunctions(),
			jsonFunctions(), []*function.Scalar{
				suspended,
				declare("require", takes(tBool, tText, tText), tBool, stateless(require),
					"Raises an error with a SQLSTATE and a message unless a condition holds."),
			})
	})
}

var (
	tBool      = column.Bool.Type()
	tInteger   = column.Int8.Type()
	tDouble    = column.Float8.Type()
	tText      = column.Text.Type()
	tBytes     = column.Bytea.Type()
	tTimestamp = column.Timestamp.Type()
	tInstant   = column.TimestampTZ.Type()
	tJSONB     = column.JSONB.Type()
)

func takes(types ...column.Type) []column.Type { return types }

// rowKernel computes row i of a batch.
type rowKernel func(args []*column.Vector, out *column.Vector, i int) error

func stateless(k rowKernel) func() rowKernel { return func() rowKernel { return k } }

// declare makes a function whose kernels, one for each goroutine, come from start.
func declare(name string, args []column.Type, result column.Type, start func() rowKernel, doc string) *function.Scalar {
	return &function.Scalar{Name: "mysql_" + name, Args: args, Result: result, Doc: doc,
		NewKernel: func() function.Kernel {
			compute := start()
			return func(args []*column.Vector, out *column.Vector) error {
				for i := range out.Words {
					if err := compute(args, out, i); err != nil {
						return err
					}
				}
				return nil
			}
		}}
}

// setAppended makes row i the bytes that data has beyond out.Data, which it extends.
func setAppended(out *column.Vector, i int, data []byte) error {
	start := len(out.Data)
	if err := column.CheckSize(len(data)-start, start); err != nil {
		return err
	}
	out.Data = data
	out.SetTail(i, start)
	return nil
}

func setTruth(out *column.Vector, i int, b bool) { out.Words[i] = column.BoolValue(b).Word }

func require(args []*column.Vector, out *column.Vector, i int) error {
	out.Words[i] = args[0].Words[i]
	if out.Words[i] != 0 {
		return nil
	}
	return raised(args[1].Text(i), args[2].Text(i))
}

func suspended(args []*column.Vector, _ *column.Vector, i int) error {
	return raised(args[0].Text(i), args[1].Text(i))
}

func raised(code, message string) error {
	const codeLength = 5
	if len(code) != codeLength {
		return sqlerr.New(sqlerr.InvalidParameterValue, "%s", message)
	}
	return sqlerr.New(sqlerr.Code(strings.Clone(code)), "%s", message)
}
