package physical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Aggregator)) }

// Aggregator groups the rows of each piece. Without keys it gives a row even for
// no input, and is sequential or Partial.
type Aggregator struct {
	Keys    []plan.ColumnID
	Calls   []plan.AggregateCall
	Carried []plan.ColumnID
	// Sorted says that rows with equal keys are adjacent. Groups then keep their order.
	Sorted bool
	// Partial says that a later Aggregator combines the results. A group may then be
	// given many times, and all that a player gives is one piece.
	Partial bool
	// Tentative lets a Partial one stop grouping if it finds that few rows share a group.
	Tentative bool
}

// Kind implements Spec.
func (*Aggregator) Kind() string { return "Aggregator" }

func (a *Aggregator) traits(s *Stage) Traits {
	t := Traits{Inputs: 1, HoldsRows: true, PiecePerPlayer: a.Partial, Sequential: !a.Partial && len(a.Keys) == 0}
	if needsPieces := !a.Partial && !s.Sequential(); !needsPieces && (!a.Sorted || len(a.Keys) == 0) {
		t.Order = IgnoresOrder
	}
	return t
}

func (a *Aggregator) reads() plan.ColumnSet { return plan.NodeReads(a.node()) }

func (a *Aggregator) offers(*Inputs) plan.ColumnSet { return plan.Output(a.node()) }

func (a *Aggregator) delivers(in *Inputs) Properties {
	p := in.Properties[0]
	if a.Partial {
		return p.unordered()
	}
	if !a.Sorted {
		p.Order, p.Consecutive = nil, false
	}
	return p
}

func (a *Aggregator) check(in *checking) error {
	return errors.Join(
		need(a.Partial || in.Properties[0].Together(slices.Concat(a.Keys, a.Carried)), "equal keys to share a piece"),
		need(!a.Sorted || in.Properties[0].Adjacent(a.Keys, a.Carried), "equal keys to be adjacent"))
}

func (a *Aggregator) describe(d *description) {
	d.addIf(len(a.Keys) > 0 && a.Sorted, "method=sort")
	d.addIf(len(a.Keys) > 0 && !a.Sorted, "method=hash")
	d.addIf(a.Partial, "partial")
	d.addIf(a.Tentative, "tentative")
	d.addIf(len(a.Keys) > 0, "key=%s", d.names(a.Keys))
	d.addIf(len(a.Calls) > 0, "%s", format.Join(a.Calls, ", ", d.aggregateCall))
}

func (a *Aggregator) node() *plan.Aggregate {
	return &plan.Aggregate{Keys: a.Keys, Calls: a.Calls, Carried: a.Carried}
}

func (d *description) aggregateCall(c plan.AggregateCall) string {
	args := d.names(c.Args)
	switch {
	case args == "":
		args = "*"
	case c.Distinct:
		args = "DISTINCT " + args
	}
	if c.Filter != 0 {
		return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", c.Func.Name, args, d.name(c.Filter))
	}
	return fmt.Sprintf("%s(%s)", c.Func.Name, args)
}
