// Package stored is the source of the tables that this database stores.
//
// Its scanner skips row groups by their zone maps, tests rows in their encoded form, and decodes only those that pass.
package stored

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// Kind registers the source.
var Kind = source.Kind{Access: new(Access)}

// costSeek is that of finding one key in one segment.
const costSeek = 150

// Source is a stored table. Besides the table's columns, it has one at the position catalog.RowID.
type Source struct{ Table *catalog.Table }

// Describe implements source.Source.
func (s Source) Describe() plan.SourceInfo {
	return plan.SourceInfo{Name: s.Table.Name.Name, Rows: float64(s.Table.Contents.Rows), Table: s.Table}
}

// PlanScan implements source.Source.
func (s Source) PlanScan(r *source.Request) (*source.Plan, error) {
	table, access := s.Table, &Access{Table: s.Table.ID}
	p := &source.Plan{
		Access: access, Pushdown: slices.Repeat([]source.Pushdown{source.Tested}, len(r.Conditions)),
		Rows: float64(table.Contents.Rows), Statistics: make([]source.Statistics, len(r.Positions)),
		StageName: table.Name.Name,
	}
	for i, position := range r.Positions {
		p.Statistics[i] = statistics(table, position)
	}
	if read := len(r.Columns); read < len(table.Columns) {
		p.Notes = func(int) []source.Note {
			reason := fmt.Sprintf("%s reads %d of its %d columns", r.Name, read, len(table.Columns))
			return []source.Note{{Subject: "Columns", Rule: 24, Reason: reason}}
		}
	}
	if position, ok := table.RangeKey(); ok && table.Columns[position].Type.IsOrdinal() {
		seek := &source.Seek{Access: access, KeyCost: costSeek, Reason: func(w source.SeekWords) string {
			return fmt.Sprintf("%s is stored in order of %s, so it is read only for the keys of %s",
				r.Name, w.Key, w.Primary)
		}}
		if !table.Contents.Sorted { // any segment may have any key
			seek.KeyCost *= float64(max(table.Contents.Segments, 1))
		}
		p.Seek = func(key plan.ColumnID, _ column.Type) (*source.Seek, error) {
			if key != r.ColumnAt(position) {
				return nil, nil
			}
			return seek, nil
		}
	}
	return p, nil
}

func statistics(table *catalog.Table, position int) source.Statistics {
	rows := max(float64(table.Contents.Rows), 1)
	if position == catalog.RowID {
		return source.Statistics{Distinct: rows, Bytes: 8}
	}
	key, ranged := table.RangeKey()
	s := source.Statistics{Bytes: 8, Prunes: ranged && key == position}
	if position >= len(table.Contents.Stats) {
		return s
	}
	stats, t := table.Contents.Stats[position], table.Columns[position].Type
	s.Distinct = min(max(stats.Distinct, 1), rows)
	s.Nulls = float64(stats.Nulls) / rows
	if !t.InWords() {
		s.Bytes += stats.Width
	}
	if t.IsOrdinal() && stats.Nulls < table.Contents.Rows {
		s.Low, s.High, s.Bounded = float64(stats.Min), float64(stats.Max), true
		s.Distinct = min(s.Distinct, s.High-s.Low+1)
	}
	if len(table.PrimaryKey) == 1 && table.PrimaryKey[0] == position {
		s.Distinct = rows
	}
	return s
}
