package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// Copy is how far a COPY has come.
type Copy struct {
	// Table is 0 for a COPY of a query.
	Table catalog.ID
	// From tells COPY FROM from COPY TO, and File a file from the client.
	From, File bool
	// TotalBytes is 0 unless a file is being read.
	Bytes, TotalBytes int64
	Rows, SkippedRows int64
}

// copyProgressTable is pg_stat_progress_copy. COPY has no WHERE here, so it excludes nothing.
func copyProgressTable(c *Catalog) table {
	private := func(value func(*Copy) column.Value) func(*Backend) column.Value {
		return func(b *Backend) column.Value { return onlyIf(c.mayReach(b, catalog.ReadAllStats), value(b.Copy)) }
	}
	return tableOf(slices.DeleteFunc(c.Backends.List(), func(b Backend) bool { return b.Copy == nil }), fields[Backend]{
		"pid":              func(b *Backend) column.Value { return number(b.PID) },
		"datid":            c.databaseOf(),
		"datname":          func(b *Backend) column.Value { return text(b.Database) },
		"relid":            private(func(p *Copy) column.Value { return oid(p.Table) }),
		"command":          private(func(p *Copy) column.Value { return text(either(p.From, "COPY FROM", "COPY TO")) }),
		"type":             private(func(p *Copy) column.Value { return text(either(p.File, "FILE", "PIPE")) }),
		"bytes_processed":  private(func(p *Copy) column.Value { return number(p.Bytes) }),
		"bytes_total":      private(func(p *Copy) column.Value { return number(p.TotalBytes) }),
		"tuples_processed": private(func(p *Copy) column.Value { return number(p.Rows) }),
		"tuples_excluded":  private(func(*Copy) column.Value { return number(0) }),
		"tuples_skipped":   private(func(p *Copy) column.Value { return number(p.SkippedRows) }),
	})
}
