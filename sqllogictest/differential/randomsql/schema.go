package randomsql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Schema is some tables with their rows.
type Schema struct {
	tables []*table
	// samples has two columns of each type and no NULL-heavy or deleted rows, for probes.
	samples *table
}

// table always begins with the columns id, which is unique and never null, and k, an integer to join on.
type table struct {
	name    string
	columns []tableColumn
	key     string
	layout  []string
	// loads has the rows of each INSERT.
	loads [][]row
	// changes are statements that follow the loads. They add that many copies of each row.
	changes []string
	copies  int
}

type row []string

type tableColumn struct {
	name, declaration string
	typ               *sqlType
	notNull           bool
}

const (
	sampleRows = 60
	// fewestColumns is how many columns of random types follow id and k, at least.
	fewestColumns = 6
)

// NewSchema makes tables that range from next to no rows up to hundreds, and now and then thousands.
func NewSchema(random *rand.Rand) *Schema {
	d := &dice{random: random, record: new(tape)}
	sizes := []int{d.roll(3), d.between(3, 9), d.between(8, 25), d.between(20, 70), d.between(80, 300)}
	if d.chance(15) {
		sizes = append(sizes, d.between(1000, 3000))
	}
	s := &Schema{samples: d.samples()}
	for i, size := range sizes {
		s.tables = append(s.tables, d.table(fmt.Sprint("t", i), string(rune('a'+i)), size))
	}
	return s
}

func (d *dice) table(name, prefix string, size int) *table {
	t := &table{name: name}
	identifier := pick(d, []*sqlType{integer, integer, bigint})
	key := pick(d, []*sqlType{integer, integer, bigint, smallint})
	t.columns = []tableColumn{{"id", identifier.name, identifier, d.chance(50)}, {"k", key.name, key, d.chance(40)}}
	for i := range d.between(fewestColumns, 11) {
		typ := d.anyType()
		c := tableColumn{fmt.Sprint(prefix, i), typ.name, typ, d.chance(25)}
		if typ.declared != nil && d.chance(65) {
			c.declaration = pick(d, typ.declared)
		}
		t.columns = append(t.columns, c)
	}
	d.keyAndLayout(t)

	rows, first, step := make([]row, size), d.between(-1, 1), pick(d, []int{1, 1, 1, 1, 1, 1, 2, 1000})
	for i := range rows {
		rows[i] = row{strconv.Itoa(first + i*step)}
	}
	for _, c := range t.columns[1:] {
		value := d.distribution(c, size)
		for i := range rows {
			rows[i] = append(rows[i], value(i))
		}
	}
	if d.chance(30) {
		d.addUniqueColumn(t, rows)
	}
	if d.chance(50) {
		d.random.Shuffle(size, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	for loads := d.between(1, 4); len(rows) > 0; loads-- {
		n := len(rows)
		if loads > 1 {
			n = d.between(1, n)
		}
		t.loads, rows = append(t.loads, rows[:n]), rows[n:]
	}
	if size > 100 && d.chance(30) {
		d.copyRows(t, size*step+2)
	}
	for range d.weighted(6, 3, 1) {
		t.changes = append(t.changes, d.change(t))
	}
	return t
}

// addUniqueColumn adds u, which is no key as long as several rows may be null.
func (d *dice) addUniqueColumn(t *table, rows []row) {
	t.columns = append(t.columns, tableColumn{name: "u", declaration: "int4 UNIQUE", typ: integer})
	for i := range rows {
		rows[i] = append(rows[i], d.word("NULL", strconv.Itoa(i), strconv.Itoa(i)))
	}
}

// change returns a DELETE or an UPDATE of some rows.
func (d *dice) change(t *table) string {
	where := " WHERE " + d.word("id % 5 = 2", "id BETWEEN 4 AND 15", "k = 2", "id % 2 = 0 AND id > 9", "id = 3")
	if d.chance(50) {
		return "DELETE FROM " + t.name + where
	}
	c := pick(d, t.columns[2:2+fewestColumns])
	return "UPDATE " + t.name + " SET " + d.word("k = k % 7 + 1",
		c.name+" = "+quote(c.typ.ordinary(d.roll(20)))) + where
}

// copyRows makes the table several times larger by a job that reads it.
func (d *dice) copyRows(t *table, idStep int) {
	t.copies = d.between(1, 8)
	items := mapped(t.columns, func(c tableColumn) string { return c.name })
	items[0], items[1] = fmt.Sprint("id + n * ", idStep), d.word("k", "k % 100 + n")
	if i := slices.Index(items, "u"); i >= 0 {
		items[i] = "NULL"
	}
	t.changes = append(t.changes,
		fmt.Sprintf("INSERT INTO %[1]s SELECT %[2]s FROM %[1]s, generate_series(1, %[3]d) n%[4]s",
			t.name, strings.Join(items, ", "), t.copies, d.word("", " ORDER BY 1", " ORDER BY 2 DESC")))
}

func (d *dice) keyAndLayout(t *table) {
	someColumn := func() int { return d.weighted(1, 2, 2) + d.roll(2)*d.roll(len(t.columns)-2) }
	switch other := max(someColumn(), 1); d.weighted(3, 4, 2) {
	case 1:
		t.key = "id"
	case 2:
		t.key, t.columns[other].notNull = t.columns[other].name+", id", true
	}
	names := func(suffixes ...string) string {
		positions := slices.Compact([]int{someColumn(), someColumn()}[:d.between(1, 2)])
		return strings.Join(mapped(positions, func(i int) string {
			return t.columns[i].name + d.word(suffixes...)
		}), ", ")
	}
	if d.chance(45) {
		t.layout = append(t.layout, "sort_by = "+quote(names("", "", "", " desc", " nulls first", " desc nulls last")))
	}
	if d.chance(45) {
		method := d.word("hash(k)", "hash(id)", "hash("+names("")+")", "modulus(k)", "modulus(id)",
			"range("+names("")+")", "roundrobin")
		t.layout = append(t.layout, "partition_by = "+quote(method))
	}
}

// distribution returns a function that gives a column's value for each row.
func (d *dice) distribution(c tableColumn, size int) func(row int) string {
	nulls, odd := pick(d, []int{0, 0, 5, 15, 15, 40, 90}), pick(d, []int{0, 0, 10, 30, 70})
	distinct, skew, ascending := pick(d, []int{2, 5, 12, 12, size + 1}), pick(d, []int{0, 0, 0, 50, 90}), d.chance(20)
	oddValues := c.oddValues()
	return func(row int) string {
		switch {
		case !c.notNull && d.chance(nulls):
			return "NULL"
		case d.chance(odd):
			return quote(pick(d, oddValues))
		case d.chance(skew):
			return quote(c.typ.ordinary(1))
		case ascending:
			return quote(c.typ.ordinary(row * distinct / size))
		}
		return quote(c.typ.ordinary(d.roll(distinct) - 1))
	}
}

// oddValues returns those that fit the column's declaration.
func (c tableColumn) oddValues() []string {
	var length, scale int
	_, modifiers, _ := strings.Cut(c.declaration, "(")
	_, _ = fmt.Sscanf(modifiers, "%d,%d", &length, &scale) // it may have neither, or no scale
	switch {
	case length > 0 && c.typ == numeric:
		largest := strings.Repeat("9", length-scale) + "." + strings.Repeat("9", scale)
		return []string{"0", "1", "0.005", "-0.5", largest, "-" + largest}
	case length > 0 && c.typ.family == "string":
		return filter(c.typ.odd, func(value string) bool { return len(value) <= length })
	}
	return c.typ.odd
}

func (d *dice) samples() *table {
	t := &table{name: "samples", key: "id", columns: []tableColumn{{"id", "int4", integer, true}}}
	rows := make([]row, sampleRows)
	for i := range rows {
		rows[i] = row{strconv.Itoa(i)}
	}
	for _, typ := range slices.Concat(allTypes, allTypes) {
		c := tableColumn{name: fmt.Sprint("s", len(t.columns)), declaration: typ.name, typ: typ}
		odd := slices.Concat(typ.odd, typ.extreme)
		if typ.declared != nil && len(t.columns) > len(allTypes) {
			c.declaration = pick(d, typ.declared)
			odd = c.oddValues()
		}
		t.columns = append(t.columns, c)
		for i := range rows {
			choices := []string{quote(typ.ordinary(d.between(-9, 40))), quote(pick(d, odd)), "NULL"}
			rows[i] = append(rows[i], choices[d.weighted(10, 9, 1)])
		}
	}
	t.loads = [][]row{rows}
	return t
}

func (t *table) size() int { return len(slices.Concat(t.loads...)) }

// Statements make and fill the tables. Only Tutti takes the layouts.
func (s *Schema) Statements(layouts bool) []string {
	var statements []string
	for _, t := range s.all() {
		statements = append(statements, t.create(layouts))
		for _, load := range t.loads {
			rows := mapped(load, func(r row) string { return "(" + strings.Join(r, ", ") + ")" })
			statements = append(statements, "INSERT INTO "+t.name+" VALUES "+strings.Join(rows, ", "))
		}
		statements = append(statements, t.changes...)
	}
	return statements
}

func (s *Schema) all() []*table {
	if s.samples == nil {
		return s.tables
	}
	return append(slices.Clip(s.tables), s.samples)
}

func (t *table) create(layouts bool) string {
	parts := mapped(t.columns, func(c tableColumn) string {
		if c.notNull {
			return c.name + " " + c.declaration + " NOT NULL"
		}
		return c.name + " " + c.declaration
	})
	if t.key != "" {
		parts = append(parts, "PRIMARY KEY ("+t.key+")")
	}
	statement := "CREATE TABLE " + t.name + " (" + strings.Join(parts, ", ") + ")"
	if layouts && t.layout != nil {
		statement += " WITH (" + strings.Join(t.layout, ", ") + ")"
	}
	return statement
}
