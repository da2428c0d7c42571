// Package files opens a file set, whatever its format.
package files

import (
	"context"
	"io"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/connector/parquet"
)

// Reading is the file sets that one job reads. Only one goroutine may use it.
type Reading struct{ opened []io.Closer }

// Open returns a source of a set's columns at the wanted positions. A text file's dates are read
// in the style, and the records that it passes over are counted in the tally.
func (r *Reading) Open(ctx context.Context, folder connector.Folder, set *connector.FileSet, wanted []int, style *datetime.Style, tally *connector.Tally) (connector.Source, error) {
	if set.Format == connector.Parquet {
		source, err := parquet.Open(ctx, folder, set, wanted)
		if err == nil {
			r.opened = append(r.opened, source)
		}
		return source, err
	}
	source, err := flat.Open(ctx, folder, set, wanted, style, tally)
	r.opened = append(r.opened, source)
	return source, err
}

// Close closes every source.
func (r *Reading) Close() {
	for _, source := range r.opened {
		_ = source.Close() // it was only read
	}
}
