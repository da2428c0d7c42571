package physical

import (
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

func init() { register(new(DelegatedWrite)) }

// DelegatedWrite sends Columns to a source that makes the change by itself. It is sequential,
// and takes effect as a Write does, once all the job's players have ended.
type DelegatedWrite struct {
	Sink    source.Sink
	Columns []plan.ColumnID
	Counted bool
}

// Kind implements Spec.
func (w *DelegatedWrite) Kind() string { return w.Sink.Kind() }

func (*DelegatedWrite) traits(*Stage) Traits {
	return Traits{Inputs: 1, Feeds: NoLink, Sequential: true, ServerOnly: true}
}

func (w *DelegatedWrite) reads() plan.ColumnSet { return plan.SetOf(w.Columns...) }

func (*DelegatedWrite) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*DelegatedWrite) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*DelegatedWrite) check(*checking) error { return nil }

func (w *DelegatedWrite) describe(d *description) { d.phrases = append(d.phrases, w.Sink.Explain()...) }
