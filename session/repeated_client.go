package session

import (
	"context"
	"io"

	"github.com/tutti-sql/tutti/column"
)

// repeatedClient hides from a client that its statement was run more than once.
type repeatedClient struct {
	Client
	described bool
	// committed says that rows have passed, so that the statement cannot start again.
	committed bool
}

func (c *repeatedClient) Columns(columns []Column) {
	if !c.described {
		c.described = true
		c.Client.Columns(columns)
	}
}

func (c *repeatedClient) Rows(batch *column.Batch) error {
	c.committed = true
	return c.Client.Rows(batch)
}

func (c *repeatedClient) CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error) {
	c.committed = true
	return c.Client.CopyIn(ctx, columns, binary)
}

func (c *repeatedClient) CopyOut(columns int, binary bool) io.WriteCloser {
	c.committed = true
	return c.Client.CopyOut(columns, binary)
}
