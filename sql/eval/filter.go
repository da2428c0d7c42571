package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Filter finds the rows that meet some conditions. It is used by one goroutine.
type Filter struct {
	conditions []branch
	truth      truth
	rows       []int32
}

// CompileFilter prepares conditions for batches whose columns are input. They are
// tested as a Conjunction, so none raises an error for a row that another rejects.
func CompileFilter(input []plan.ColumnID, conditions []*plan.Expr) *Filter {
	terms := newTerms(input)
	f := new(Filter)
	for _, condition := range conditions {
		for _, conjunct := range plan.Conjuncts(condition) {
			f.conditions = append(f.conditions, newBranch(terms, nil, terms.of(conjunct)))
		}
	}
	return f
}

// Select returns the rows where every condition is true, ascending. They are valid
// until the next call. Only the columns that are read need be set in in.
func (f *Filter) Select(in *column.Batch) ([]int32, error) {
	if len(f.conditions) == 0 || in.Rows == 0 {
		f.rows = everyRow(f.rows, in.Rows)
		return f.rows, nil
	}
	selected := in.Rows
	err := Conjunction(len(f.conditions), func(i int) bool {
		return f.conditions[i].volatile
	}, func(i int) (bool, error) {
		if err := f.narrow(f.conditions[i], in, selected); err != nil {
			return false, err
		}
		selected = len(f.rows)
		return selected > 0, nil
	})
	if err != nil {
		return nil, err
	}
	return f.rows, nil
}

// narrow drops the selected rows that do not meet the condition.
func (f *Filter) narrow(condition branch, in *column.Batch, selected int) error {
	// Testing a few rows too many costs less than gathering nearly all of them.
	if selected == in.Rows || condition.cheap && selected > in.Rows/3 {
		v, err := condition.all(in.Columns, in.Rows)
		if err != nil {
			return err
		}
		if words := f.truth.of(v); selected == in.Rows {
			f.rows = simd.TrueRows(f.rows, words)
		} else {
			f.rows = keepByRow(f.rows, words)
		}
		return nil
	}
	v, err := condition.some(in.Columns, in.Rows, f.rows)
	if err == nil {
		f.rows = keepByPosition(f.rows, f.truth.of(v))
	}
	return err
}
