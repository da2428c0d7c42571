package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Transformer), new(Modify)) }

// Transformer adds columns. A definition may read those before it.
type Transformer struct {
	Definitions []plan.Definition
	// Effects says that the definitions have side effects, so no row may be kept from them.
	Effects bool `json:",omitzero"`
	// RowByRow makes each row pass the stages that follow before the next one is computed.
	// Those are always combined with this one.
	RowByRow bool `json:",omitzero"`
}

// Kind implements Spec.
func (*Transformer) Kind() string { return "Transformer" }

func (t *Transformer) traits(*Stage) Traits {
	if t.Effects {
		return Traits{Inputs: 1, Sequential: true, Effects: true, RowByRow: t.RowByRow}
	}
	return Traits{Inputs: 1, Rowwise: true, Order: PassesOrder}
}

func (t *Transformer) reads() plan.ColumnSet { return readByDefinitions(t.Definitions) }

func (t *Transformer) offers(in *Inputs) plan.ColumnSet {
	return withDefined(in.Columns[0], t.Definitions)
}

func (t *Transformer) delivers(in *Inputs) Properties {
	return in.Properties[0].defining(t.Definitions)
}

func (*Transformer) check(*checking) error { return nil }

func (t *Transformer) describe(d *description) {
	d.addIf(t.RowByRow, "row by row")
	d.definitions(t.Definitions)
}

// Modify is a Transformer that only renames, casts, fills nulls or adds constants (R20).
type Modify struct{ Definitions []plan.Definition }

// Kind implements Spec.
func (*Modify) Kind() string { return "Modify" }

func (*Modify) traits(*Stage) Traits { return Traits{Inputs: 1, Rowwise: true, Order: PassesOrder} }

func (m *Modify) reads() plan.ColumnSet { return readByDefinitions(m.Definitions) }

func (m *Modify) offers(in *Inputs) plan.ColumnSet { return withDefined(in.Columns[0], m.Definitions) }

func (m *Modify) delivers(in *Inputs) Properties { return in.Properties[0].defining(m.Definitions) }

func (*Modify) check(*checking) error { return nil }

func (m *Modify) describe(d *description) { d.definitions(m.Definitions) }

// DefinitionsOf returns the definitions of a Transformer or Modify, and else nil.
func DefinitionsOf(spec Spec) []plan.Definition {
	switch s := spec.(type) {
	case *Transformer:
		return s.Definitions
	case *Modify:
		return s.Definitions
	}
	return nil
}

func readByDefinitions(definitions []plan.Definition) (reads plan.ColumnSet) {
	for _, d := range slices.Backward(definitions) {
		reads = reads.Without(plan.SetOf(d.Column)).Union(plan.Reads(d.Expr))
	}
	return reads
}

func withDefined(columns plan.ColumnSet, definitions []plan.Definition) plan.ColumnSet {
	var defined plan.ColumnSet
	for _, d := range definitions {
		defined.Add(d.Column)
	}
	return columns.Union(defined)
}
