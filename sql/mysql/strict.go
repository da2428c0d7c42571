package mysql

import "github.com/tutti-sql/tutti/column/sqlerr"

// A query reads 'abc' as 0, and as no date. A statement that changes rows fails instead,
// so that DELETE ... WHERE name = 0 does not empty the table.

// The digits of numbers, as regular expressions.
const (
	integerDigits = `\d+`
	decimalDigits = `(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
)

// numeral returns SQL for the string v that, if v is strict, fails unless all of it is a
// number with such digits. A blank one counts as 0.
func (v value) numeral(digits string) string {
	if !v.strict {
		return v.sql
	}
	return v.unlessIncorrect(infix(v.sql, "~", quote(`^\s*(?:[-+]?`+digits+`)?\s*$`)), "number", v.sql)
}

// parsed returns SQL for the date that was read from v, which is NULL if v holds none. If v
// is strict, that fails.
func (v value) parsed(date string) string {
	if !v.strict {
		return date
	}
	return v.unlessIncorrect(infix(date, "IS NOT", "NULL"), "date", date)
}

// unlessIncorrect is NULL if v is, sql if a condition holds, and else an error that quotes v.
// MySQL has one SQLSTATE for incorrect dates and numbers.
func (v value) unlessIncorrect(condition, kind, sql string) string {
	message := expand(`('incorrect $1 value: "' || $2 || '"')`, kind, cast(v.sql, "text"))
	return expand("CASE WHEN mysql_require($1, $2, $3) THEN $4 END", condition,
		quote(string(sqlerr.InvalidDatetimeFormat)), message, sql)
}
