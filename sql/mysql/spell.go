package mysql

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Every name and string of a statement reaches PostgreSQL's SQL through this file.

const maxNameBytes = column.MaxNameBytes

func quoteName(name string) string {
	if len(name) > maxNameBytes {
		refuse("the name %q, which is longer than %d bytes,", name, maxNameBytes)
	}
	return `"` + strings.ReplaceAll(checkedText(name), `"`, `""`) + `"`
}

func quoteRelation(name catalog.Name) string {
	if name.Schema == "" {
		return quoteName(name.Name)
	}
	return quoteName(name.Schema) + "." + quoteName(name.Name)
}

func quote(text string) string { return "'" + strings.ReplaceAll(checkedText(text), "'", "''") + "'" }

func checkedText(text string) string {
	refuseIf(strings.IndexByte(text, 0) >= 0, "a zero byte in text")
	check(format.CheckUTF8(text))
	return text
}

// clip cuts text between characters, to at most so many bytes.
func clip(text string, bytes int) string {
	for len(text) > bytes && bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:min(bytes, len(text))]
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
	return "CASE WHEN " + call("mysql_require", condition, quote(string(code)), quote(message)) + " THEN " + sql + " END"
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

func commaList[T any](items []T, spell func(T) string) string {
	return strings.Join(each(items, spell), ", ")
}

// clause returns a keyword and a list, or nothing if the list is empty.
func clause(keyword string, items ...string) string {
	if list := strings.Join(items, ", "); list != "" {
		return " " + keyword + " " + list
	}
	return ""
}
