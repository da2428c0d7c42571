package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/parse"
)

// IndexHeadings names an index's columns, each differently.
func IndexHeadings(table *catalog.Table, index *catalog.Index) (names []string) {
	add := func(base string) {
		name := base
		for n := 1; slices.Contains(names, name); n++ {
			name = base + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	for _, key := range index.Keys {
		if key.Expression == "" {
			add(table.Columns[key.Column].Name)
		} else if s, err := parse.One(SelectPrefix + key.Expression); err == nil {
			heading, _ := new(binder).suggestHeading(parse.FirstTarget(s.Tree.GetSelectStmt()))
			add(cmp.Or(heading, "expr"))
		}
	}
	for _, name := range catalog.NamesAt(table, index.Include) {
		add(name)
	}
	return names
}

// IndexColumns returns the names and types of an index's keys and included columns.
func IndexColumns(table *catalog.Table, index *catalog.Index) []catalog.Column {
	columns := make([]catalog.Column, 0, len(index.Keys)+len(index.Include))
	for i, name := range IndexHeadings(table, index) {
		c := catalog.Column{Name: name}
		switch {
		case i >= len(index.Keys):
			c.Type = table.Columns[index.Include[i-len(index.Keys)]].Type
		case index.Keys[i].Expression == "":
			c.Type = table.Columns[index.Keys[i].Column].Type
		default:
			c.Type = builtinExpressionType(table, index.Keys[i].Expression)
		}
		columns = append(columns, c)
	}
	return columns
}

// builtinExpressionType is text for an expression that names one of the user's functions or types.
func builtinExpressionType(table *catalog.Table, expression string) column.Type {
	if statement, err := parse.One(SelectPrefix + expression); err == nil {
		b := newBinder(&Context{Catalog: noCatalog{}}, statement)
		node := parse.FirstTarget(statement.Tree.GetSelectStmt())
		if t, err := b.rowExpr(node, table, b.newColumns(table.Columns).ids, InIndex); err == nil {
			return t.asText().Type
		}
	}
	return textType
}

type noCatalog struct{}

func (noCatalog) Relation(string, string) (Relation, bool) { return Relation{}, false }

func (noCatalog) HasSchema(string) bool { return false }

func (noCatalog) Enum(catalog.Name) (column.Type, bool) { return untyped, false }
