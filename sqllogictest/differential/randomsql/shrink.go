package randomsql

import (
	"fmt"
	"regexp"
	"slices"
)

var words = regexp.MustCompile(`\w+`)

// For returns the tables that a query reads. No new queries can be made on them.
func (s *Schema) For(q Query) *Schema {
	used := words.FindAllString(q.SQL, -1)
	return &Schema{tables: filter(s.all(), func(t *table) bool { return slices.Contains(used, t.name) })}
}

// Shrink is like For, but also cuts the tables down as far as the query still fails.
func (s *Schema) Shrink(q Query, fails func(*Schema) bool) *Schema {
	best, used := s.For(q), words.FindAllString(q.SQL, -1)
	for i := range best.tables {
		try := func(edit func(*table)) bool {
			t := *best.tables[i]
			edit(&t)
			if (q.Errors == Determined || q.Errors == AnyRow) && t.size() == 0 {
				return false // its errors would no longer be certain
			}
			candidate := &Schema{tables: replaced(best.tables, i, &t)}
			failed := fails(candidate)
			if failed {
				best = candidate
			}
			return failed
		}
		for j := len(best.tables[i].changes) - 1; j >= 0; j-- {
			try(func(t *table) { t.changes = slices.Concat(t.changes[:j], t.changes[j+1:]) })
		}
		try(func(t *table) { t.layout = nil })
		try(func(t *table) { t.key = "" })
		try(func(t *table) { t.keepColumns(used) })
		try(func(t *table) { t.loads = filter([][]row{slices.Concat(t.loads...)}, hasRows) })
		// Finer cuts of a table that stays large would take too long.
		for cut := best.tables[i].size(); cut > 0 && best.tables[i].size() <= 16*cut; cut /= 2 {
			for from := 0; from < best.tables[i].size(); {
				if !try(func(t *table) { t.dropRows(from, from+cut) }) {
					from += cut
				}
			}
		}
	}
	return best
}

func hasRows(load []row) bool { return len(load) > 0 }

// keepColumns drops the columns that neither the names nor the table's own definition mention.
func (t *table) keepColumns(names []string) {
	names = slices.Concat(names, words.FindAllString(fmt.Sprint("id ", t.key, t.layout, t.changes), -1))
	for i := len(t.columns) - 1; i >= 0; i-- {
		if !slices.Contains(names, t.columns[i].name) {
			t.columns = slices.Concat(t.columns[:i], t.columns[i+1:])
			t.loads = mapped(t.loads, func(load []row) []row {
				return mapped(load, func(r row) row { return slices.Concat(r[:i], r[i+1:]) })
			})
		}
	}
}

func (t *table) dropRows(from, to int) {
	position := -1
	outside := func(row) bool { position++; return position < from || position >= to }
	t.loads = filter(mapped(t.loads, func(load []row) []row { return filter(load, outside) }), hasRows)
}
