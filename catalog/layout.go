package catalog

import (
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// defaultBuckets is how many buckets a table has if its definition does not say.
const defaultBuckets = 64

// Complete makes the primary key NOT NULL, and fills in a KeyName, Order or number of Buckets
// that is missing. It fails if the layout is invalid. It edits none of the table's lists.
func (t *Table) Complete() error {
	layout := &t.Declared
	t.Columns, t.PrimaryKey = slices.Clone(t.Columns), slices.Clone(t.PrimaryKey)
	layout.Keys, layout.Order = slices.Clone(layout.Keys), slices.Clone(layout.Order)
	if layout.Method != Ranges && layout.Buckets == 0 {
		layout.Buckets = defaultBuckets
	}
	if len(layout.Order) == 0 {
		layout.Order = t.KeyOrder()
	}
	for _, position := range t.PrimaryKey {
		t.Columns[position].NotNull = true
	}
	if len(t.PrimaryKey) > 0 && t.KeyName == "" {
		t.KeyName = t.Name.Name + "_pkey"
	}
	return layout.Check(t.Columns)
}

// Check fails if rows of the columns cannot have the layout.
func (l Layout) Check(columns []Column) error {
	outside := func(position int) bool { return position < 0 || position >= len(columns) }
	var fault string
	switch {
	case slices.ContainsFunc(l.Keys, outside),
		slices.ContainsFunc(l.Order, func(k column.SortKey) bool { return outside(k.Column) }):
		fault = "a key is not a column"
	case l.Method == Ranges:
	case len(l.Keys) == 0:
		fault = "partitioning needs a key"
	case l.Buckets <= 0 || bits.OnesCount(uint(l.Buckets)) != 1:
		fault = "the number of buckets must be a power of two"
	case l.Method == Modulus && (len(l.Keys) != 1 || !columns[l.Keys[0]].Type.IsOrdinal()):
		fault = "modulus needs one integer key"
	}
	if fault != "" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "invalid layout: %s", fault)
	}
	return nil
}
