package session

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
)

// queryPortal returns the portal of a query that has the name, which FETCH and MOVE may use as a cursor's.
func (s *Session) queryPortal(name string) *Portal {
	if s.txn == nil || name == "" {
		return nil
	}
	for p := range s.txn.portals {
		if _, isQuery := p.bound.(*bind.Select); isQuery && p.Name == name {
			return p
		}
	}
	return nil
}

// fetcher takes rows for a FETCH, which describes them itself, or drops them for a MOVE.
type fetcher struct {
	Client
	move bool
	rows int64
}

func (c *command) beginFetch(st *bind.Fetch, columns []Column) *fetcher {
	if !st.Move {
		c.client.Columns(columns)
	}
	return &fetcher{Client: c.client, move: st.Move}
}

func (f *fetcher) tag() string {
	if f.move {
		return countTag("MOVE", f.rows)
	}
	return countTag("FETCH", f.rows)
}

func (*fetcher) Columns([]Column) {}

func (f *fetcher) Rows(batch *column.Batch) error {
	f.rows += int64(batch.Rows)
	if f.move {
		return nil
	}
	return f.Client.Rows(batch)
}

func (c *command) fetchPortal(ctx context.Context, p *Portal, st *bind.Fetch) (string, error) {
	if st.Mode != bind.Consecutive || st.Count < 1 {
		return "", errForwardOnly
	}
	f := c.beginFetch(st, p.Columns)
	if !p.done {
		suspended, err := p.advance(ctx, int(st.Count), f)
		if err != nil {
			return "", err
		}
		if !suspended {
			p.finish()
		}
	}
	return f.tag(), nil
}

func (c *command) fetch(ctx context.Context, st *bind.Fetch) (string, error) {
	if p := c.queryPortal(st.Name); p != nil {
		return c.fetchPortal(ctx, p, st)
	}
	d, err := c.declaredCursor(st.Name)
	if err != nil {
		return "", err
	}
	f := c.beginFetch(st, queryColumns(d.names, d.types))
	err = d.fetch(ctx, st, f.Rows)
	return f.tag(), err
}
