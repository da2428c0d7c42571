package physical

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Funnel)) }

// FunnelMode says what order a Funnel's rows are promised to have.
type FunnelMode uint8

// A sequential Funnel in sort mode merges its inputs, which are each in Order.
const (
	Continuous FunnelMode = iota
	Sequence
	SortFunnel
)

// Funnel gives the pieces of its first input, then those of the next, and so on.
// Output[i] is Sources[b][i] of input b.
type Funnel struct {
	Mode    FunnelMode
	Sources [][]plan.ColumnID
	Order   []plan.SortKey
}

// Kind implements Spec.
func (*Funnel) Kind() string { return "Funnel" }

func (f *Funnel) traits(*Stage) Traits { return Traits{Inputs: max(len(f.Sources), 1)} }

func (*Funnel) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*Funnel) offers(in *Inputs) plan.ColumnSet { return plan.SetOf(in.Stage.Output...) }

func (f *Funnel) delivers(*Inputs) Properties {
	if f.Mode == SortFunnel {
		return Properties{Order: f.Order}
	}
	return Properties{}
}

func (f *Funnel) check(in *checking) error {
	output := in.Stage.Output
	if err := in.available(plan.SetOf(OrderColumns(f.Order)...), plan.SetOf(output...)); err != nil {
		return err
	}
	for b, sources := range f.Sources {
		if len(sources) != len(output) {
			return fmt.Errorf("input %d has %d columns for %d", b, len(sources), len(output))
		}
		if err := in.available(plan.SetOf(sources...), in.Columns[b]); err != nil {
			return err
		}
		order := slices.Clone(f.Order)
		for i := range order {
			order[i].Column = sources[slices.Index(output, order[i].Column)]
		}
		if p := in.Properties[b]; f.Mode == SortFunnel && (!p.Single || p.Sorted(order) < len(order)) {
			return fmt.Errorf("it needs input %d in one sorted piece", b)
		}
	}
	return nil
}

func (f *Funnel) describe(d *description) {
	d.add("mode=%s", [...]string{"continuous", "sequence", "sort"}[f.Mode])
	d.addIf(len(f.Order) > 0, "key=%s", d.order(f.Order))
}

// narrow keeps the stage's columns in their order, since Sources goes by position.
func (f *Funnel) narrow(in *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	output = output.Union(plan.SetOf(OrderColumns(f.Order)...))
	all := in.Stage.Output
	kept := func(columns []plan.ColumnID) (kept []plan.ColumnID) {
		for i, c := range all {
			if output.Has(c) {
				kept = append(kept, columns[i])
			}
		}
		return kept
	}
	in.Stage.Output = kept(all)
	reads := make([]plan.ColumnSet, len(f.Sources))
	for b := range f.Sources {
		f.Sources[b] = kept(f.Sources[b])
		reads[b] = plan.SetOf(f.Sources[b]...)
	}
	return reads
}
