package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Values)) }

// Values gives rows of expressions that read no columns. It is sequential.
type Values struct {
	Columns []plan.ColumnID
	Rows    [][]*plan.Expr
	// RowByRow is as in a Transformer.
	RowByRow bool `json:",omitzero"`
}

// Kind implements Spec.
func (*Values) Kind() string { return "Row Generator" }

func (v *Values) traits(*Stage) Traits {
	return Traits{Rowwise: true, Sequential: true, RowByRow: v.RowByRow}
}

func (*Values) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (v *Values) offers(*Inputs) plan.ColumnSet { return plan.SetOf(v.Columns...) }

func (*Values) delivers(*Inputs) Properties { return Properties{} }

func (*Values) check(*checking) error { return nil }

func (v *Values) describe(d *description) { d.add("rows=%d", len(v.Rows)) }
