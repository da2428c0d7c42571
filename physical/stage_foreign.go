package physical

import (
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(ForeignScan), new(ForeignLookup), new(ForeignWrite)) }

const connectorKind = "PostgreSQL Connector"

// ForeignScan reads from another database: Columns[i] is Query.Columns[i]. A parallel one
// cuts the table into ranges of pages, which follow each other in stored order.
type ForeignScan struct {
	Query   remote.Query
	Columns []plan.ColumnID
}

// Kind implements Spec.
func (*ForeignScan) Kind() string { return connectorKind }

func (*ForeignScan) traits(*Stage) Traits { return Traits{ServerOnly: true} }

func (*ForeignScan) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (f *ForeignScan) offers(*Inputs) plan.ColumnSet { return plan.SetOf(f.Columns...) }

func (*ForeignScan) delivers(*Inputs) Properties { return Properties{} }

func (*ForeignScan) check(*checking) error { return nil }

func (f *ForeignScan) describe(d *description) { d.remote(f.Query.ServerName, f.Query.SQL()) }

func (f *ForeignScan) narrow(_ *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	ids, described := f.Columns, f.Query.Columns
	f.Columns, f.Query.Columns = nil, nil
	for i, id := range ids {
		if output.Has(id) {
			f.Columns, f.Query.Columns = append(f.Columns, id), append(f.Query.Columns, described[i])
		}
	}
	return nil
}

// ForeignLookup is a SparseLookup in another database (R13). The parameter of its
// query takes the first left keys of some rows at a time.
type ForeignLookup struct {
	Reference ForeignScan
	Match     Match
}

// Kind implements Spec.
func (*ForeignLookup) Kind() string { return "Sparse Lookup" }

func (*ForeignLookup) traits(*Stage) Traits { return Traits{Inputs: 1, ServerOnly: true} }

func (*ForeignLookup) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (l *ForeignLookup) offers(in *Inputs) plan.ColumnSet {
	return l.Match.Kind.Output(in.Columns[0], plan.SetOf(l.Reference.Columns...), l.Match.Mark)
}

func (l *ForeignLookup) delivers(in *Inputs) Properties {
	return in.Properties[0].afterMatch(Properties{}, &l.Match)
}

func (l *ForeignLookup) check(in *checking) error {
	return in.checkSparseMatch(l.Match, l.Reference.Columns)
}

func (l *ForeignLookup) describe(d *description) {
	d.add("%s%s", l.Match.Kind, d.on(&l.Match))
	l.Reference.describe(d)
}

func (l *ForeignLookup) narrow(_ *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	l.Match.Output = output.List()
	reads := output.Union(l.Match.Reads())
	l.Reference.narrow(nil, reads)
	return []plan.ColumnSet{reads}
}

// ForeignWrite changes a table of another database: Columns[i] is Write.Columns[i]. It is
// sequential, and takes effect as a Write does, once all the job's players have ended.
type ForeignWrite struct {
	Write   remote.Write
	Columns []plan.ColumnID
	Counted bool
}

// Kind implements Spec.
func (*ForeignWrite) Kind() string { return connectorKind }

func (*ForeignWrite) traits(*Stage) Traits {
	return Traits{Inputs: 1, Feeds: NoLink, Sequential: true, ServerOnly: true}
}

func (w *ForeignWrite) reads() plan.ColumnSet { return plan.SetOf(w.Columns...) }

func (*ForeignWrite) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*ForeignWrite) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*ForeignWrite) check(*checking) error { return nil }

func (w *ForeignWrite) describe(d *description) { d.remote(w.Write.ServerName, w.Write.SQL(1)) }

func (d *description) remote(server, sql string) {
	d.add("server=%s", server)
	d.add("remote SQL=%s", sql)
}
