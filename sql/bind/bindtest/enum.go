package bindtest

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Enum implements bind.Catalog. There are none.
func (*Catalog) Enum(catalog.Name) (column.Type, bool) { return column.Type{}, false }
