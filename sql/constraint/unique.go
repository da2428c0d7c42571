package constraint

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/deparse"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Unique fails if two rows have one key in an index. If added is not nil, it has the keys that are new.
//
//	SELECT key FROM t WHERE key IN (SELECT key FROM added) GROUP BY key HAVING count(*) > 1
func (c Checker) Unique(table *catalog.Table, index *catalog.Index, added *catalog.Table) error {
	s := c.newSearch()
	rows, keys, err := s.indexKeys(table, index)
	if err != nil {
		return err
	}
	switch {
	case added != nil && 2*added.Contents.Rows < table.Contents.Rows: // else the join would save little
		newRows, newKeys, err := s.indexKeys(added, withPositionsIn(added, table, index))
		if err != nil {
			return err
		}
		same := s.equal(s.refs(keys), s.refs(newKeys), nulls(index.NullsNotDistinct))
		rows = filter(rows, exists(filter(newRows, same...)))
	case !index.NullsNotDistinct:
		rows = filter(rows, each(s.refs(keys), isSet)...)
	}
	count := function.CountRows()
	call := plan.AggregateCall{Column: s.Columns().Add("count", count.Result), Func: count}
	groups := &plan.Aggregate{Input: rows, Keys: xslices.SortedSet(keys), Calls: []plan.AggregateCall{call}}
	repeats := plan.Compare(function.Greater, s.ref(call.Column), plan.Constant(count.Result, column.WordValue(1)))
	row, err := s.firstRow(filter(groups, repeats), s.refs(keys))
	if row == nil {
		return err
	}
	failure := sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name)
	return violation(table, index.Name,
		failure.WithDetail("%s already exists.", keyText(c.keyNames(table, index), row)))
}

// indexKeys returns the rows that an index covers, with their keys.
func (s *search) indexKeys(table *catalog.Table, index *catalog.Index) (plan.Node, []plan.ColumnID, error) {
	rows := s.scan(table)
	values, where, err := s.IndexValues(table, *index, rows.ids)
	if err != nil {
		return nil, nil, err
	}
	if where != nil {
		rows.node = filter(rows.node, plan.Conjuncts(where)...)
	}
	node, keys := s.Project(rows.node, slices.Repeat([]string{"key"}, len(values)), values)
	return node, keys, nil
}

// withPositionsIn returns a table's index as one on another table, which has the columns that it reads.
func withPositionsIn(other, table *catalog.Table, index *catalog.Index) *catalog.Index {
	moved := *index
	moved.Keys = slices.Clone(index.Keys)
	for i, key := range index.Keys {
		if key.Expression == nil {
			moved.Keys[i].Column = catalog.ColumnPosition(other.Columns, table.Columns[key.Column].Name)
		}
	}
	return &moved
}

func (c Checker) keyNames(table *catalog.Table, index *catalog.Index) (names []string) {
	printer := deparse.Deparser{Context: c.Context, Pretty: true}
	for _, key := range index.Keys {
		names = append(names, printer.IndexKey(key, table))
	}
	return names
}
