package exec

import (
	"cmp"
	"io"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

func openScan(c *conductor, id physical.StageID, spec *physical.Scan) (wiring, error) {
	s := c.Score.Stages[id]
	pieces, err := spec.Access.Open(c.opening(id, spec, s.Output))
	if err != nil {
		return nil, err
	}
	if closer, ok := pieces.(io.Closer); ok {
		c.opened.add(closer)
	}
	shared := &c.stages[id]
	shared.Pieces = pieces.Count()
	return leaf(id, func(p *player, env *flow.Env) flow.Source {
		player := p.forSource(env, spec)
		r := &scanReader{reader: pieces.NewReader(player), env: env, grant: p.grant}
		if !spec.Access.Traits().FiltersRows {
			r.filters = player.Filters
		}
		if r.filters != nil && !r.filters.Empty() {
			r.rowFilter = dynamic.NewRowFilter(r.filters, s.Output, env.Columns.Types(s.Output))
		}
		dealt := countedSource{claims: &shared.Claims, owns: p.owns(id, shared.Pieces), read: r.Read}
		r.claimer, _ = r.reader.(source.Claimer)
		switch {
		case s.Sequential(): // all the source's pieces make the stage's one
			dealt.read = func(_ int, push pushFunc) error { return r.readAll(pieces.Count(), push) }
		case r.claimer != nil:
			return r
		}
		return dealt
	}), nil
}

// opening tells a source what a stage wants of it.
func (c *conductor) opening(id physical.StageID, spec *physical.Scan, output []plan.ColumnID) *source.Opening {
	s := c.Score.Stages[id]
	o := &source.Opening{
		Context: c.ctx, Txn: c.Txn, Resources: &c.Sources, Selection: &spec.Selection, Output: output,
		Readers: s.Partitions, Sequential: s.Sequential(), Ordered: c.stages[id].keepsOrder, Buckets: spec.Buckets,
		Owns:             func(pieces int) func(int) bool { return c.owns(id, pieces) },
		ClaimsInAnyOrder: func() bool { return !s.Sequential() && c.takesAnyOrder(id) },
	}
	// Hosts must agree on the number of each piece.
	if !o.Ordered && c.Share == nil {
		o.BestFirst = spec.Cutoff
	}
	if spec.Ranges.Pieces > 0 {
		o.Cuts = func() ([]column.Value, error) {
			cuts, err := c.cutsOf(spec.Ranges)
			return cuts.values, err
		}
	}
	if c.Score.AddsRows() {
		o.WrittenRows = max(int64(s.Rows), 1)
	}
	return o
}

// forSource describes the player to a source's reader, with those of the scan's filters that it can apply.
func (p *player) forSource(env *flow.Env, spec *physical.Scan) *source.Player {
	filters := &dynamic.Filters{Cutoff: p.cutoffs[spec.Cutoff.Column], CutoffColumn: spec.Cutoff.Column}
	for _, f := range spec.KeyFilters {
		filter := dynamic.KeyFilter{Column: f.Column}
		if table := p.stages[p.Score.Stages[f.Stage].Inputs[f.Match+1].From].table; table != nil {
			filter.Keys = func() (*dynamic.KeySet, error) { return table.KeySet(env, f.Key) }
		} else if match := p.piecewise[matchID{f.Stage, f.Match}]; match != nil {
			filter.Keys = func() (*dynamic.KeySet, error) { return match.KeySet(f.Key), nil }
		} else {
			continue
		}
		filters.Keys = append(filters.Keys, filter)
	}
	return &source.Player{
		Context: env.Context, Columns: env.Columns, BatchRows: env.BatchRows, Filters: filters,
		RowsRead: &env.Counts.RowsIn,
	}
}

// scanReader does for a source's reader whatever that leaves to the executor.
type scanReader struct {
	reader source.Reader
	// claimer is the reader, if that picks its own pieces.
	claimer source.Claimer
	env     *flow.Env
	grant   *memory.Grant
	// filters is nil if the reader filters its rows by itself, and rowFilter also if there is no filter.
	filters   *dynamic.Filters
	rowFilter *dynamic.RowFilter
}

func (r *scanReader) refresh() error {
	if r.filters == nil {
		return nil
	}
	return r.filters.Refresh()
}

func (r *scanReader) Claim() (piece int, ok bool, err error) {
	if err := r.refresh(); err != nil {
		return 0, false, err
	}
	// Other jobs may have the memory while this one waits for its input.
	r.grant.Pause(func() { piece, ok, err = r.claimer.Claim() })
	return piece, ok, err
}

func (r *scanReader) Read(piece int, push pushFunc) error {
	if r.filters == nil {
		return r.reader.Read(piece, push)
	}
	if err := cmp.Or(r.refresh(), r.env.Context.Err()); err != nil {
		return err
	}
	return r.reader.Read(piece, func(b *column.Batch) error {
		r.env.Counts.RowsIn += int64(b.Rows)
		if r.rowFilter != nil {
			b = r.rowFilter.Apply(b)
		}
		if b.Rows == 0 {
			return r.env.Context.Err()
		}
		return push(b)
	})
}

// readAll reads every piece, of which there are so many unless the reader picks its own.
func (r *scanReader) readAll(count int, push pushFunc) error {
	for next := 0; ; next++ {
		piece, ok, err := next, next < count, error(nil)
		if r.claimer != nil {
			piece, ok, err = r.Claim()
		}
		if !ok || err != nil {
			return err
		}
		if err := r.Read(piece, push); err != nil {
			return err
		}
	}
}

// closers is the scans that must be closed when a job ends. Goroutines may add to it at once.
type closers struct {
	mu   sync.Mutex
	list []io.Closer
}

func (c *closers) add(closer io.Closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = append(c.list, closer)
}

func (c *closers) close() {
	for _, closer := range c.list {
		_ = closer.Close() // it was only read
	}
}

// cuts are the values at which a range map cuts.
type cuts struct {
	values []column.Value
	of     column.Type
}

func (c *conductor) cutsOf(ranges physical.RangeMap) (cuts, error) {
	if known, ok := c.cuts[ranges]; ok {
		return known, nil
	}
	data, err := c.Txn.DataSet(ranges.Table)
	if err != nil {
		return cuts{}, err
	}
	values, err := data.Cuts(ranges.Pieces)
	table := data.Table()
	c.cuts[ranges] = cuts{values, table.Columns[table.Contents.Layout.Order[0].Column].Type}
	return c.cuts[ranges], err
}
