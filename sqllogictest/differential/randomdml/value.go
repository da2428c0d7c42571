package randomdml

import (
	"fmt"
	"slices"
	"strings"
)

const null = "NULL"

func (s *Schema) constant(c *column) string { return s.spell(c, s.between(1, s.domain)) }

func (s *Schema) spell(c *column, n int) string {
	if c.kind == "text" {
		return fmt.Sprintf("'%s%d'", s.word("k", "k", "K"), n)
	}
	return fmt.Sprint(n)
}

func (t *table) isKey(c *column) bool {
	return slices.ContainsFunc(t.keys, func(k key) bool { return slices.Contains(k.columns, c) })
}

// value returns a literal for a column: often one that the table has.
func (s *Schema) value(t *table, c *column, storedPercent int) string {
	switch {
	case len(t.rows) > 0 && s.chance(storedPercent):
		return pick(s.dice, t.rows)[c.position]
	case s.chance(1), !c.notNull && s.chance(12):
		return null
	}
	return s.constant(c)
}

// row returns a literal for each column. Its foreign keys mostly have their parents.
func (s *Schema) row(t *table) []string {
	row := make([]string, len(t.columns))
	for i, c := range t.columns {
		row[i] = s.value(t, c, 0)
		isTaken := slices.ContainsFunc(t.rows, func(stored []string) bool {
			return row[i] != null && strings.Trim(stored[i], "'") == strings.Trim(row[i], "'")
		})
		if isTaken && t.isKey(c) && s.chance(90) {
			row[i] = s.spell(c, s.domain+s.IntN(500))
		}
	}
	for _, r := range t.references {
		if s.chance(2) {
			continue
		}
		var parent []string
		if len(r.parent.rows) > 0 && s.chance(92) {
			parent = pick(s.dice, r.parent.rows)
		}
		for i, c := range r.columns {
			row[c.position] = null
			if parent != nil {
				row[c.position] = parent[r.parentColumns[i].position]
			}
		}
	}
	return row
}

// rowsNear returns rows of which some repeat a key of a stored row, or of each other.
func (s *Schema) rowsNear(t *table, n, repeatPercent int) (rows [][]string) {
	for range n {
		row, others := s.row(t), pick(s.dice, [][][]string{t.rows, t.rows, rows})
		if len(others) > 0 && len(t.keys) > 0 && s.chance(repeatPercent) {
			other := pick(s.dice, others)
			for _, c := range pick(s.dice, t.keys).columns {
				row[c.position] = other[c.position]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// typedValues returns rows as a table of the given name, with t's columns and types.
func typedValues(t *table, name string, rows [][]string) string {
	return fmt.Sprintf("(VALUES %s) %s (%s)", list(rows, func(row []string) string {
		return "(" + list(t.columns, func(c *column) string { return row[c.position] + "::" + c.kind }) + ")"
	}), name, names(t.columns))
}

// condition returns one on the rows of t, which have the given name.
func (s *Schema) condition(t *table, name string) string {
	c := pick(s.dice, t.columns)
	operand, number := name+"."+c.name, name+"."+pick(s.dice, t.columns[:4]).name
	switch s.IntN(8) {
	case 0:
		return operand + " IS NULL"
	case 1:
		return fmt.Sprintf("%s %% %d = %d", number, s.between(2, 4), s.IntN(2))
	case 2:
		return operand + s.word(" < ", " >= ", " <> ") + s.value(t, c, 50)
	case 3:
		other := pick(s.dice, s.tables)
		return fmt.Sprintf("%s IN (SELECT %s FROM %s other)", number, pick(s.dice, other.columns[:4]).name, other.name)
	case 4:
		return fmt.Sprintf("%s IN (%s, %s)", operand, s.value(t, c, 80), s.value(t, c, 80))
	}
	return operand + " = " + s.value(t, c, 85)
}

// assignments returns a SET list for some of the columns. The stored row is "t", and other,
// if set, is a second row like it.
func (s *Schema) assignments(t *table, columns []*column, other string) string {
	fitting := s.row(t)
	referred := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return !slices.Contains(t.referred, c)
	})
	if len(referred) > 0 && s.chance(50) {
		columns = referred
	}
	return list(some(s.dice, columns, pick(s.dice, []int{1, 1, 2})), func(c *column) string {
		value := fitting[c.position]
		switch roll := s.IntN(10); {
		case roll < 4 && other != "":
			value = other + "." + c.name
		case roll == 4 && !c.serial:
			value = "DEFAULT"
		case roll == 5:
			value = "t." + c.name
		case roll >= 8 && c.kind == "text":
			value = s.word("upper(t.c)", "t.c || 'x'")
		case roll >= 8:
			value = fmt.Sprintf("t.%s + %d", c.name, pick(s.dice, []int{1, -1, s.domain, 1000}))
		}
		return c.name + " = " + value
	})
}

func (s *Schema) returning() string {
	return s.word("", "", " RETURNING t.*", " RETURNING t.*", " RETURNING t.id, t.v + 1", " RETURNING old.*, new.*")
}
