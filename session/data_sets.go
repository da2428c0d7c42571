package session

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/storage/txn"
)

// DataSet is a table's layout and size.
type DataSet struct {
	Schema      string `json:"schema"`
	Name        string `json:"name"`
	PartitionBy string `json:"partition_by"`
	Buckets     int    `json:"buckets"`
	SortBy      string `json:"sort_by"`
	Sorted      bool   `json:"sorted"`
	Segments    int    `json:"segments"`
	Rows        int64  `json:"rows"`
	Bytes       int64  `json:"bytes"`
}

func readableDataSets(txn *txn.Txn, rights *catalog.Rights) []DataSet {
	sets := []DataSet{}
	for _, t := range txn.Catalog.Tables() {
		if c := &t.Contents; t.Foreign == nil && mayRead(txn, rights, t) {
			sets = append(sets, DataSet{
				Schema: t.Schema, Name: t.Name.Name, PartitionBy: partitioning(t), Buckets: c.Layout.Buckets,
				SortBy: sortOrder(t), Sorted: c.Sorted && len(c.Layout.Order) > 0, Segments: c.Segments,
				Rows: c.Rows, Bytes: c.Bytes,
			})
		}
	}
	return sets
}

var dataSetFields = []field[DataSet]{
	{"schema_name", column.Text, func(d DataSet) column.Value { return text(d.Schema) }},
	{"table_name", column.Text, func(d DataSet) column.Value { return text(d.Name) }},
	{"partition_by", column.Text, func(d DataSet) column.Value { return text(d.PartitionBy) }},
	{"buckets", column.Int4, func(d DataSet) column.Value { return wordOrNull(d.Buckets) }},
	{"sort_by", column.Text, func(d DataSet) column.Value { return text(d.SortBy) }},
	{"sorted", column.Bool, func(d DataSet) column.Value { return column.BoolValue(d.Sorted) }},
	{"segments", column.Int4, func(d DataSet) column.Value { return column.WordValue(int64(d.Segments)) }},
	{"rows", column.Int8, func(d DataSet) column.Value { return column.WordValue(d.Rows) }},
	{"bytes", column.Int8, func(d DataSet) column.Value { return column.WordValue(d.Bytes) }},
}

// partitioning and sortOrder spell the layout that the rows have as CREATE TABLE takes it.
func partitioning(t *catalog.Table) string {
	layout := t.Contents.Layout
	keys := commaList(layout.Keys, func(i int) string { return format.Identifier(t.Columns[i].Name) })
	switch {
	case layout.Method == catalog.Hash:
		return fmt.Sprintf("hash(%s)", keys)
	case layout.Method == catalog.Modulus:
		return fmt.Sprintf("modulus(%s)", keys)
	case len(layout.Order) > 0:
		return fmt.Sprintf("range(%s)", format.Identifier(t.Columns[layout.Order[0].Column].Name))
	}
	return ""
}

func sortOrder(t *catalog.Table) string {
	return commaList(t.Contents.Layout.Order, func(key column.SortKey) string {
		return format.Identifier(t.Columns[key.Column].Name) + strings.ToLower(format.Direction(key.Direction))
	})
}
