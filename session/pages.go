package session

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage/scratch"
)

const pageRows = column.BatchRows

// pages is a query's result, read from its job as far as it is asked for. One page
// is in memory. The others are on the scratch disks if they may be wanted again.
type pages struct {
	// Client is the one that declared the cursor. It gets nothing but the job's notices.
	Client
	types []column.Type
	// job is nil once it has ended, with err. Until then it counts as pending in txn.
	job *cursor
	txn *transaction
	err error
	// count is how many rows the job has given.
	count int64

	page    *column.Batch
	number  int64
	area    *scratch.Area
	spilled []scratch.Spilled
}

func newPages(c command, query *bind.Select, keep bool) *pages {
	p := &pages{Client: c.client, types: query.Query.Types(), txn: c.txn}
	if keep {
		p.area = c.engine.scratch.NewArea()
	}
	c.client = p
	p.job = newCursor(c, query)
	p.txn.pending++
	return p
}

// Columns implements Client.
func (*pages) Columns([]Column) {}

// Rows implements Client.
func (p *pages) Rows(b *column.Batch) error {
	p.page.Append(b)
	return nil
}

// readPage takes the job's next page.
func (p *pages) readPage(ctx context.Context) error {
	p.page, p.number = column.NewBatch(p.types), p.count/pageRows
	if !p.job.fetch(ctx, pageRows) {
		p.err = p.job.err
		p.endJob()
	}
	p.count += int64(p.page.Rows)
	if p.area == nil || p.page.Rows == 0 || p.job == nil && p.number == 0 {
		return nil
	}
	at, err := p.area.Put(p.page)
	p.spilled = append(p.spilled, at)
	return err
}

func (p *pages) readAll(ctx context.Context) error {
	for p.job != nil {
		if err := p.readPage(ctx); err != nil {
			return err
		}
	}
	return p.err
}

// find returns the page that has a row, which is numbered from 1, and its place there.
// Past the last row there is no page.
func (p *pages) find(ctx context.Context, row int64) (*column.Batch, int, error) {
	for row > p.count && p.job != nil {
		if err := p.readPage(ctx); err != nil {
			return nil, 0, err
		}
	}
	if row > p.count {
		return nil, 0, p.err
	}
	if number := (row - 1) / pageRows; number != p.number {
		p.number = number
		if err := p.area.Get(p.spilled[number], p.page); err != nil {
			return nil, 0, err
		}
	}
	return p.page, int((row - 1) % pageRows), ctx.Err()
}

func (p *pages) endJob() {
	p.job.stop()
	p.job = nil
	p.txn.pending--
}

func (p *pages) close() {
	if p.job != nil {
		p.endJob()
	}
	if p.area != nil {
		p.area.Close()
	}
}
