// Package foreign is the source of the tables in other PostgreSQL databases.
package foreign

import (
	"fmt"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/foreign/pushdown"
)

// Kind registers the source.
var Kind = source.Kind{Access: new(Access)}

// The costs of another database.
const (
	costUnit      = 4000    // one of its planner's
	costRow       = 150     // sending and decoding a row
	costColumn    = 40      // and each of its columns
	costRoundTrip = 300_000 // a query, however small

	// A reader needs a connection of its own, which takes as long to make as so many pages do to read.
	pagesForReader = 1024
	maxReaders     = 8
)

// Source is a foreign table, and the role whose user mapping reaches it.
type Source struct {
	Table *catalog.Table
	Role  catalog.ID
}

// Describe implements source.Source.
func (s Source) Describe() plan.SourceInfo {
	return plan.SourceInfo{Name: s.Table.Name.Name, Remote: true}
}

// PlanScan implements source.Source. It asks the database's own planner for the estimates.
func (s Source) PlanScan(r *source.Request) (*source.Plan, error) {
	table, err := r.Remote.Describe(s.Table, s.Role)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Request: r, table: table, scope: pushdown.NewScope(table, r.Columns, r.Positions),
		pushed: make([]source.Pushdown, len(r.Conditions)), probes: map[string]remote.Estimate{},
	}
	all := Access{Query: remote.Query{Relation: table.Relation, Columns: table.Columns}}
	for i, e := range r.Conditions {
		if sql, ok := p.scope.Condition(e); ok {
			all.Query.Conditions, p.pushed[i] = append(all.Query.Conditions, sql), source.Absorbed
		}
	}
	estimate, err := r.Remote.Estimate(all.query(r.Positions))
	if estimate.ReadsAll || all.Query.Conditions == nil {
		all.Query.Pages = table.Pages
	}
	return p.plan(all, estimate), err
}

// planner is what the plans for one request share.
type planner struct {
	*source.Request
	table  *remote.Table
	scope  pushdown.Scope
	pushed []source.Pushdown
	// probes remembers, by its condition, what it takes to fetch the rows of one key.
	probes map[string]remote.Estimate
}

func (p *planner) plan(a Access, estimate remote.Estimate) *source.Plan {
	readers := min(max(int(a.Query.Pages/pagesForReader), 1), maxReaders)
	if p.ForceParallel && a.Query.Pages > 0 {
		readers = maxReaders
	}
	return &source.Plan{
		Access: &a, Pushdown: p.pushed, Rows: estimate.Rows, Statistics: p.statistics(),
		Cost:       source.Cost{Start: costRoundTrip + estimate.Cost*costUnit, Row: costRow, Word: costColumn},
		MinReaders: readers, MaxReaders: readers, StageName: p.table.Local,
		Notes: func(readers int) []source.Note { return p.notes(len(a.Query.Conditions), readers) },
		Seek:  func(key plan.ColumnID, keys column.Type) (*source.Seek, error) { return p.seek(a, key, keys) },
		Limit: func(rows int64) *source.Plan {
			first, fewer := a, estimate
			first.Query.Limit, first.Query.Pages, fewer.Rows = rows, 0, min(estimate.Rows, float64(rows))
			return p.plan(first, fewer)
		},
	}
}

func (p *planner) statistics() []source.Statistics {
	all := make([]source.Statistics, len(p.Positions))
	for i, position := range p.Positions {
		c := &p.table.Columns[position]
		all[i].Distinct = c.Distinct
		if c.Width > 0 && !c.Type.InWords() {
			all[i].Bytes = 8 + c.Width
		}
	}
	return all
}

func (p *planner) notes(sent, readers int) (notes []source.Note) {
	server := p.table.ServerName
	if readers > 1 {
		notes = append(notes, source.Note{Subject: "Readers", Rule: 9, Reason: fmt.Sprintf(
			"%s is read from server %s in ranges of pages, by %d connections that share a snapshot",
			p.Name, server, readers)})
	}
	if len(p.Conditions) > 0 {
		notes = append(notes, source.Note{Subject: "Pushdown", Rule: 14, Reason: fmt.Sprintf(
			"server %s tests %d of the %d conditions on %s", server, sent, len(p.Conditions), p.Name)})
	}
	return notes
}

// seek plans a query whose one parameter is an array of keys.
func (p *planner) seek(all Access, key plan.ColumnID, keys column.Type) (_ *source.Seek, err error) {
	among, one, ok := p.scope.Sought(key, keys)
	if !ok {
		return nil, nil
	}
	probe, known := p.probes[one]
	if !known {
		if probe, err = p.Remote.Estimate(all.query(p.Positions).Where(one)); err != nil {
			return nil, err
		}
		p.probes[one] = probe
	}
	return &source.Seek{
		Access:  &Access{Query: *all.Query.Where(among)},
		Cost:    source.Cost{Start: costRoundTrip, Row: costRow, Word: costColumn},
		KeyCost: costRoundTrip/column.BatchRows + probe.Cost*costUnit, RowsPerKey: probe.Rows, ReadsAll: probe.ReadsAll,
		Reason: func(w source.SeekWords) string {
			return fmt.Sprintf("%s, %s on server %s, is asked only for the keys of %s, in batches",
				p.Name, w.Size, p.table.ServerName, w.Primary)
		},
	}, nil
}

// PlanWrite implements source.Writable.
func (s Source) PlanWrite(r *source.WriteRequest) (source.Sink, []plan.ColumnID, error) {
	table, err := r.Remote.Describe(s.Table, s.Role)
	if err != nil {
		return nil, nil, err
	}
	write, sent, err := pushdown.Write(r.Change, table, r.Columns)
	return &Sink{Statement: write}, sent, err
}
