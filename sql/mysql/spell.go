package mysql

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Every name and string of a statement reaches PostgreSQL's SQL through this file.

const maxNameBytes = column.MaxNameBytes

func quoteName(name string) string {
	if len(name) > maxNameBytes {
		refuse("the name %q, which is longer than %d bytes,", name, maxNameBytes)
	}
	return format.Quoted(checkedText(name), '"')
}

func quoteRelation(name catalog.Name) string {
	if name.Schema == "" {
		return quoteName(name.Name)
	}
	return quoteName(name.Schema) + "." + quoteName(name.Name)
}

func quote(text string) string { return format.Quoted(checkedText(text), '\'') }

func checkedText(text string) string {
	refuseIf(strings.IndexByte(text, 0) >= 0, "a zero byte in text")
	check(column.CheckUTF8(text))
	return text
}

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

func infix(left, operator, right string) string {
	return "(" + left + " " + operator + " " + right + ")"
}

func cast(sql, to string) string { return "CAST(" + sql + " AS " + to + ")" }

// requiring is sql if a condition holds, and an error if it is false.
func requiring(condition string, code sqlerr.Code, message, sql string) string {
	return "CASE WHEN " + call("mysql_require", condition, quote(string(code)),
		quote(message)) + " THEN " + sql + " END"
}

// expand fills in a template's $1 to $9.
func expand(template string, args ...string) string {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), arg)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func commaList[T any](items []T, spell func(T) string) string { return format.Join(items, ", ", spell) }

// chain spells each operand, with an operator between them and brackets around all.
func chain[T any](operands []T, operator string, spell func(T) string) string {
	return "(" + format.Join(operands, " "+operator+" ", spell) + ")"
}

// clause returns a keyword and a list, or nothing if the list is empty.
func clause(keyword string, items ...string) string {
	if list := strings.Join(items, ", "); list != "" {
		return " " + keyword + " " + list
	}
	return ""
}

func rowOf(items []string) string { return "(" + strings.Join(items, ", ") + ")" }
