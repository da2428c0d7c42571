package randomdml

import (
	"fmt"
	"slices"
	"strings"
)

// Statement is SQL, and how much of its outcome is determined.
type Statement struct {
	SQL string
	// Ordered says that the order of the returned rows counts.
	Ordered bool
	// OneError says that no other order of rows could give another error.
	OneError bool
	// MovesKeys says that it may free a key, and give it to another row or lose the rows that referred to it.
	// Whether PostgreSQL then fails halfway depends on the order in which it meets rows and constraints.
	MovesKeys bool
	// InParts says that two parts may aim at one row. PostgreSQL tests the row of the part
	// that loses, and Tutti never makes it.
	InParts bool
	// Contested are the tables that the actions of several foreign keys may reach. Whether one
	// action fails on a row there depends on whether another has removed it first.
	Contested []string
}

// Next draws a statement for a session whose transaction has the protocol's status: I, T or E.
func (s *Schema) Next(status byte) Statement {
	if status == 'E' && s.chance(95) || s.chance(6) || status == 'T' && s.chance(15) {
		return Statement{SQL: s.control(status), OneError: true}
	}
	t := pick(s.dice, s.tables)
	for _, r := range t.references {
		if len(r.parent.rows) < 2 && s.chance(80) {
			t = r.parent
		}
	}
	st := s.change(t)
	for _, child := range s.tables {
		refersToItself := slices.ContainsFunc(child.references, func(r reference) bool { return r.parent == child })
		if st.MovesKeys && len(child.references) > 1 && (child != t || refersToItself) {
			st.Contested = append(st.Contested, child.name)
		}
	}
	return st
}

func (s *Schema) change(t *table) Statement {
	switch roll := s.IntN(100); {
	case len(t.rows) < 5 && s.chance(75):
		return s.insert(t, s.chance(70))
	case roll < 12:
		return s.insert(t, false)
	case roll < 38:
		return s.insert(t, true)
	case roll < 64:
		return Statement{SQL: s.update(t) + s.returning(), MovesKeys: true}
	case roll < 78:
		return Statement{SQL: s.delete(t) + s.returning(), MovesKeys: true}
	case roll < 94:
		return s.merge(t)
	}
	return s.inParts(t)
}

func (s *Schema) control(status byte) string {
	if status == 'I' {
		s.savepoints = 1
		return "BEGIN; SAVEPOINT s1"
	}
	switch roll := s.IntN(10); {
	case s.savepoints > 0 && (roll == 0 || status == 'E' && roll < 9):
		s.savepoints = max(s.savepoints-pick(s.dice, []int{0, 0, 0, 1}), 1)
		return fmt.Sprint("ROLLBACK TO s", s.savepoints)
	case status == 'E', roll == 1:
		return s.word("ROLLBACK", "COMMIT")
	case roll == 2 && s.savepoints > 1:
		s.savepoints--
		return fmt.Sprint("RELEASE s", s.savepoints+1)
	case roll == 3:
		return "SET CONSTRAINTS ALL " + s.word("DEFERRED", "IMMEDIATE")
	case roll < 7:
		return "COMMIT"
	}
	s.savepoints++
	return fmt.Sprint("SAVEPOINT s", s.savepoints)
}

func (s *Schema) insert(t *table, upserts bool) Statement {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool {
		return c.serial && s.chance(70) || !c.notNull && s.chance(10)
	})
	if len(columns) == 0 {
		columns = t.columns
	}
	repeatPercent, n := 3, pick(s.dice, []int{1, 1, 1, 2, 3})
	if upserts {
		repeatPercent, n = 45, pick(s.dice, []int{1, 1, 2, 3, 4, 8})
	}
	var source string
	switch roll := s.IntN(10); {
	case roll == 0 && upserts:
		n, source = 0, s.series(t, columns)
	case roll == 1 && upserts:
		// The order is total, but for rows that are alike.
		order := list(some(s.dice, t.columns, len(t.columns)), func(c *column) string {
			return c.name + s.maybe(30, " DESC")
		})
		n, source = 0, fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", names(columns), pick(s.dice, s.tables).name, order)
	default:
		source = "VALUES " + list(s.rowsNear(t, n, repeatPercent), func(row []string) string {
			return "(" + list(columns, func(c *column) string {
				if s.chance(3) {
					return "DEFAULT"
				}
				return row[c.position]
			}) + ")"
		})
	}
	st := Statement{
		SQL: fmt.Sprintf("INSERT INTO %s AS t (%s) %s", t.name, names(columns), source), Ordered: true,
		OneError: n == 1,
	}
	if upserts {
		clause, updates := s.onConflict(t, n == 1)
		st.SQL += clause
		st.MovesKeys, st.OneError = updates, st.OneError && !updates
	}
	st.SQL += s.returning()
	return st
}

// series returns a query of many rows, with many repeats.
func (s *Schema) series(t *table, columns []*column) string {
	fitting := s.row(t)
	values := list(columns, func(c *column) string {
		number := fmt.Sprintf("(n * %d + %d) %% %d + 1", s.between(1, 7), s.IntN(5), s.between(s.domain/2, s.domain))
		switch {
		case slices.ContainsFunc(t.references, func(r reference) bool { return slices.Contains(r.columns, c) }):
			return fitting[c.position] + "::" + c.kind
		case c.kind == "text":
			return "'k' || " + number
		}
		return number
	})
	return fmt.Sprintf("SELECT %s FROM generate_series(1, %d) n", values, s.between(2, 2*s.domain))
}

func (s *Schema) onConflict(t *table, single bool) (clause string, updates bool) {
	if len(t.keys) == 0 || s.chance(40) {
		return " ON CONFLICT DO NOTHING", false
	}
	k := pick(s.dice, t.keys)
	clause = fmt.Sprintf(" ON CONFLICT (%s)%s", k.values, k.where)
	if k.constraint != "" && s.chance(20) {
		clause = " ON CONFLICT ON CONSTRAINT " + k.constraint
	}
	if s.chance(20) {
		return clause + " DO NOTHING", false
	}
	// Tutti refuses a key that comes again even if the update has moved the first row away.
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool {
		return !single && slices.Contains(k.columns, c)
	})
	clause += " DO UPDATE SET " + s.assignments(t, columns, "excluded")
	if s.chance(50) {
		clause += " WHERE " + s.word("t.v < excluded.v", "t.c IS DISTINCT FROM excluded.c",
			s.condition(t, s.word("t", "excluded")))
	}
	return clause, true
}

func (s *Schema) update(t *table) string {
	if s.chance(25) {
		// No row is joined twice, as either match could then win.
		source := fmt.Sprintf("(SELECT DISTINCT ON (id) * FROM %s ORDER BY id, a, b, v, c) s",
			typedValues(t, "s", s.rowsNear(t, 3, 90)))
		return fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE t.id = s.id", t.name,
			s.assignments(t, t.columns, "s"), source)
	}
	return fmt.Sprintf("UPDATE %s t SET %s%s", t.name, s.assignments(t, t.columns, ""),
		s.maybe(90, " WHERE "+s.condition(t, "t")))
}

func (s *Schema) delete(t *table) string {
	if s.chance(15) {
		other := pick(s.dice, s.tables)
		return fmt.Sprintf("DELETE FROM %s t USING %s s WHERE t.%s = s.a AND %s",
			t.name, other.name, pick(s.dice, t.columns[:4]).name, s.condition(other, "s"))
	}
	return fmt.Sprintf("DELETE FROM %s t%s", t.name, s.maybe(95, " WHERE "+s.condition(t, "t")))
}

func (s *Schema) merge(t *table) Statement {
	source := typedValues(t, "s", s.rowsNear(t, s.between(1, 4), 60))
	if s.chance(15) {
		source = pick(s.dice, s.tables).name + " s"
	}
	on := t.columns[:1]
	if len(t.keys) > 0 && s.chance(85) {
		on = pick(s.dice, t.keys).columns
	}
	equal := list(on, func(c *column) string { return "t." + c.name + " = s." + c.name })
	var conditional, rest []string
	when := func(percent int, kind, row string, action func() string) {
		if s.chance(percent / 2) {
			conditional = append(conditional,
				fmt.Sprintf(" WHEN %s AND %s THEN %s", kind, s.condition(t, row), action()))
		}
		if s.chance(percent) || kind == "MATCHED" && conditional == nil {
			rest = append(rest, fmt.Sprintf(" WHEN %s THEN %s", kind, action()))
		}
	}
	change := func(other string) func() string {
		return func() string {
			update := "UPDATE SET " + s.assignments(t, t.columns, other)
			return s.word(update, update, update, "DELETE", "DO NOTHING")
		}
	}
	when(70, "MATCHED", s.word("t", "s"), change("s"))
	// The serial column is given, since the join decides the order in which rows would be numbered.
	when(70, "NOT MATCHED", "s", func() string { return "INSERT (id, a, b, v, c) VALUES (s.id, s.a, s.b, s.v, s.c)" })
	when(10, "NOT MATCHED BY SOURCE", "t", change(""))
	returning := s.returning()
	if returning != "" {
		returning += ", merge_action()"
	}
	return Statement{MovesKeys: true, SQL: fmt.Sprintf("MERGE INTO %s t USING %s ON %s%s%s",
		t.name, source, strings.ReplaceAll(equal, ", ", " AND "), strings.Join(append(conditional, rest...), ""),
		returning)}
}

// inParts returns a statement that changes a table twice.
func (s *Schema) inParts(t *table) Statement {
	part := func() string { return pick(s.dice, []func(*table) string{s.update, s.delete})(t) }
	var sql string
	switch first := "WITH first AS (" + part() + " RETURNING t.*)"; s.IntN(4) {
	case 0:
		sql = fmt.Sprintf("%s %s%s", first, part(), s.returning())
	case 1:
		sql = fmt.Sprintf("%s, second AS (%s) SELECT 1", first, part())
	case 2:
		sql = fmt.Sprintf("%s, second AS (%s) TABLE first", first, part())
	default:
		sql = fmt.Sprintf(
			"WITH first AS (%s RETURNING t.*) INSERT INTO %s AS t (%[3]s) SELECT %[3]s FROM first ORDER BY %[3]s"+
				" ON CONFLICT DO NOTHING%s", s.delete(t), pick(s.dice, s.tables).name, names(t.columns), s.returning())
	}
	return Statement{SQL: sql, MovesKeys: true, InParts: true}
}
