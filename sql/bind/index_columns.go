package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// IndexHeadings names an index's columns, each differently.
func IndexHeadings(objects catalog.Reader, table *catalog.Table, index *catalog.Index) (names []string) {
	add := func(base string) {
		name := base
		for n := 1; slices.Contains(names, name); n++ {
			name = base + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	for _, key := range index.Keys {
		if key.Expression == nil {
			add(table.Columns[key.Column].Name)
		} else {
			add(cmp.Or(keyHeading(objects, table, key.Expression), "expr"))
		}
	}
	for _, name := range catalog.NamesAt(table, index.Include) {
		add(name)
	}
	return names
}

// IndexColumns returns the names and types of an index's keys and included columns.
func IndexColumns(objects catalog.Reader, table *catalog.Table, index *catalog.Index) []catalog.Column {
	columns := make([]catalog.Column, 0, len(index.Keys)+len(index.Include))
	for i, name := range IndexHeadings(objects, table, index) {
		c := catalog.Column{Name: name}
		switch {
		case i >= len(index.Keys):
			c.Type = table.Columns[index.Include[i-len(index.Keys)]].Type
		case index.Keys[i].Expression == nil:
			c.Type = table.Columns[index.Keys[i].Column].Type
		default:
			c.Type = keyType(objects, table, index.Keys[i].Expression)
		}
		columns = append(columns, c)
	}
	return columns
}

func keyHeading(objects catalog.Reader, table *catalog.Table, key *catalog.Expr) string {
	tree, _ := resolved.Tree(key, false) // one that is damaged has no heading
	heading, _ := new(binder).suggestHeading(tree)
	id, isID := resolved.ID(heading)
	switch named := objects.Definitions().Get(id); {
	case heading == resolved.Range{}.Label():
		return table.Name.Name
	case !isID:
		return heading
	case named != nil:
		return named.Object().Name.Name
	}
	return table.Columns[table.Position(catalog.ColumnID(id))].Name
}

// keyType is text for an expression that only a session could bind.
func keyType(objects catalog.Reader, table *catalog.Table, key *catalog.Expr) column.Type {
	ctx := &Context{
		Catalog: noCatalog{}, Objects: objects, Security: Security{Rights: &catalog.Rights{Superuser: true}},
	}
	b := newBinder(ctx, parse.Statement{})
	index := catalog.Index{Keys: []catalog.IndexKey{{Expression: key}}}
	if keys, _, err := b.indexValues(table, index, b.newColumns(table.Columns).ids); err == nil {
		return keys[0].Type
	}
	return textType
}

type noCatalog struct{}

func (noCatalog) Relation(string, string) (Relation, bool) { return Relation{}, false }

func (noCatalog) HasSchema(string) bool { return false }

func (noCatalog) Enum(catalog.Name) (column.Type, bool) { return untyped, false }
