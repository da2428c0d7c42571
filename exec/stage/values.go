package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ReadValues pushes the rows of a Values stage.
func ReadValues(env *flow.Env, spec *physical.Values, push func(*column.Batch) error) error {
	rows, out := env.NewBatch(spec.Columns), flow.NewPicker(spec.Columns, env.Stage.Output)
	var cell column.Vector
	size := env.BatchRows
	if spec.RowByRow {
		size = 1
	}
	for window := range slices.Chunk(spec.Rows, size) {
		rows.Clear()
		rows.Rows = len(window)
		for _, row := range window {
			for i, e := range row {
				value, err := constant(e)
				if err != nil {
					return err
				}
				cell.Fill(e.Type, value, 1)
				rows.Columns[i].Append(&cell)
			}
		}
		if err := push(out.Pick(rows)); err != nil {
			return err
		}
	}
	return nil
}

func constant(e *plan.Expr) (column.Value, error) {
	if e.Op == plan.Const {
		return e.Value, nil
	}
	return eval.Constant(e)
}
