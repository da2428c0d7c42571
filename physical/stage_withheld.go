package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Withheld)) }

// Withheld stands, in the score that hosts get, for a stage that only the server can run.
type Withheld struct{ Feeds Feeds }

// Kind implements Spec.
func (*Withheld) Kind() string { return "Withheld" }

func (w *Withheld) traits(s *Stage) Traits { return Traits{Inputs: len(s.Inputs), Feeds: w.Feeds} }

func (*Withheld) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*Withheld) offers(in *Inputs) plan.ColumnSet { return plan.SetOf(in.Stage.Output...) }

func (*Withheld) delivers(*Inputs) Properties { return Properties{} }

func (*Withheld) check(*checking) error { return nil }

func (*Withheld) describe(*description) {}
