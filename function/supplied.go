package function

import "github.com/tutti-sql/tutti/column"

// Functions that read the catalog are made by the layer that has it, with the help of this file.

// RowByRow returns the kernel of a function that is computed from one row's values at a time.
func RowByRow(compute func(args []column.Value) (column.Value, error), seesNulls bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		values := make([]column.Value, len(args))
		for row := range out.Words {
			result, err := column.Null, error(nil)
			readRow(values, args, row)
			if seesNulls || !anyNull(args, row) {
				result, err = compute(values)
			}
			if err != nil {
				return err
			}
			out.Set(row, result)
		}
		return nil
	}
}

func readRow(values []column.Value, args []*column.Vector, row int) {
	for i, arg := range args {
		values[i] = arg.Value(row)
	}
}

// Listing returns a set-returning function that lists the results of one row of arguments
// at a time. A null argument gives none.
func Listing(
	name string, args []column.Type, columns []column.Field, list func(args []column.Value) ([][]column.Value, error),
) *Generator {
	fill := func(args, lists []*column.Vector, row int) error {
		values := make([]column.Value, len(args))
		readRow(values, args, row)
		results, err := list(values)
		for _, result := range results {
			for i, v := range lists {
				v.Push(0)
				v.Set(v.Len()-1, result[i])
			}
		}
		return err
	}
	g := &Generator{Name: name, Args: args, Result: columns[0].Type, NewExpander: func() Expander {
		return newLister(len(columns), func(args, lists []*column.Vector, end func(int)) error {
			for i, v := range lists {
				v.Reset(columns[i].Type, 0)
			}
			rows := 1
			if len(args) > 0 {
				rows = args[0].Len()
			}
			for row := range rows {
				if !anyNull(args, row) {
					if err := fill(args, lists, row); err != nil {
						return err
					}
				}
				end(row)
			}
			return nil
		})
	}}
	g.giving(columns...)
	return g
}
