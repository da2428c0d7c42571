package function

import "github.com/tutti-sql/tutti/column"

// Rows is a table in memory whose columns are made when they are first read. Goroutines share it.
type Rows interface {
	Len() int
	// Column returns a flat vector that never changes.
	Column(position int) *column.Vector
}

// Reading returns the function without arguments that gives a table's rows.
func Reading(name string, columns []column.Field, rows Rows) *Generator {
	positions := make([]int, len(columns))
	for i := range positions {
		positions[i] = i
	}
	return reading(name, columns, rows, positions)
}

func reading(name string, columns []column.Field, rows Rows, positions []int) *Generator {
	return &Generator{
		Name: name, Columns: columns, Result: columns[0].Type,
		NewExpander: func() Expander { return &rowReader{rows: rows, positions: positions} },
		Narrowed: func(kept []int) *Generator {
			fields, places := make([]column.Field, len(kept)), make([]int, len(kept))
			for i, k := range kept {
				fields[i], places[i] = columns[k], positions[k]
			}
			return reading(name, fields, rows, places)
		},
	}
}

type rowReader struct {
	rows      Rows
	positions []int
	picks     []int32
}

func (r *rowReader) Expand(_ []*column.Vector, counts []int64) error {
	for i := range counts {
		counts[i] = int64(r.rows.Len())
	}
	return nil
}

func (r *rowReader) Read(_ []int32, places []int64, out []*column.Vector) error {
	r.picks = column.Resize(r.picks, len(places))
	for k, place := range places {
		r.picks[k] = int32(place)
	}
	for i, position := range r.positions {
		out[i].Gather(r.rows.Column(position), r.picks)
	}
	return nil
}
