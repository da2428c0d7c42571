package remote

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

// TypeName spells a type so that PostgreSQL reads it back the same.
func TypeName(t column.Type) string {
	switch {
	case t.Kind == column.Unknown:
		return "text"
	case t.Element().Kind == column.Char && t.Length == 0: // "character" would be of length 1
		return strings.Replace(t.String(), "character", "bpchar", 1)
	}
	return t.String()
}

// HasSameForms reports whether a type's values mean the same on any server. Those of
// regclass and the like name objects of one catalog.
func HasSameForms(t column.Type) bool {
	kind := t.Element().Kind
	return kind != column.Unknown && (kind < column.RegClass || kind > column.JSONPath)
}

// Query reads some columns of some rows.
type Query struct {
	Relation
	Columns []Column
	// Conditions are SQL that AND can join as it is.
	Conditions []string
	// Limit is 0 for none.
	Limit int64
	// Pages, if not 0, says that readers may share the table, which had about so many.
	Pages int64
}

// Where returns a copy of q that has further conditions.
func (q Query) Where(conditions ...string) *Query {
	q.Conditions = slices.Concat(q.Conditions, conditions)
	return &q
}

// SQL returns the query's text.
func (q *Query) SQL() string {
	list := make([]string, len(q.Columns))
	for i, c := range q.Columns {
		list[i] = " " + c.Quoted
		if !c.Same {
			// A cast to text would not give the type's own output, and IS NULL looks inside a row.
			list[i] = " CASE num_nulls(" + c.Quoted + ") WHEN 0 THEN format('%s', " + c.Quoted + ") END"
		}
	}
	text := "SELECT" + strings.Join(list, ",") + " FROM " + q.Quoted + WhereClause(q.Conditions)
	if q.Limit > 0 {
		text += " LIMIT " + strconv.FormatInt(q.Limit, 10)
	}
	return text
}

// WhereClause returns nothing if there are no conditions, and else starts with a space.
func WhereClause(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// Alias is what a Write's SQL calls its table.
const Alias = "t"

// Write adds rows to a relation, or runs a statement on it.
type Write struct {
	Relation
	// Statement, if set, is all that there is to do.
	Statement string
	// Columns are those that the rows have.
	Columns []Column
	// Copy sends the rows by COPY. Else they are the parameters of INSERTs, which end in OnConflict.
	Copy       bool
	OnConflict string
}

// SQL returns the statement's text. An INSERT is for so many rows.
func (w *Write) SQL(rows int) string {
	if w.Statement != "" {
		return w.Statement
	}
	list := " (" + format.Join(w.Columns, ", ", func(c Column) string { return c.Quoted }) + ")"
	switch {
	case w.Copy:
		return "COPY " + w.Quoted + list + " FROM STDIN (FORMAT binary)"
	case len(w.Columns) == 0:
		return "INSERT INTO " + w.Quoted + " AS " + Alias + " SELECT FROM generate_series(1, " + strconv.Itoa(rows) +
			")" + w.OnConflict
	}
	values, parameters := make([]string, rows), make([]string, len(w.Columns))
	for row := range values {
		for i := range parameters {
			parameters[i] = "$" + strconv.Itoa(row*len(parameters)+i+1)
		}
		values[row] = "(" + strings.Join(parameters, ", ") + ")"
	}
	return "INSERT INTO " + w.Quoted + " AS " + Alias + list + " VALUES " + strings.Join(values, ", ") + w.OnConflict
}
