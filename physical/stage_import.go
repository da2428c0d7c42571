package physical

import (
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Import)) }

// Import reads files, in the pieces that Files lists: Columns[i] is its column at Positions[i].
//
// Without Files it reads the job's one stream. Each block of records is then a piece.
// How many there are is not known beforehand, so it cannot feed a Funnel or be matched.
type Import struct {
	Columns   []plan.ColumnID
	Files     *connector.FileSet `json:",omitzero"`
	Positions []int              `json:",omitzero"`
}

// Kind implements Spec.
func (*Import) Kind() string { return "Sequential File" }

func (*Import) traits(*Stage) Traits { return Traits{} }

func (*Import) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (i *Import) offers(*Inputs) plan.ColumnSet { return plan.SetOf(i.Columns...) }

func (*Import) delivers(*Inputs) Properties { return Properties{} }

func (*Import) check(*checking) error { return nil }

func (*Import) describe(*description) {}
