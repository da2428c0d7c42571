package system

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

//go:embed shapes.txt
var shapesText string

// shape is a relation of the system, without its rows.
type shape struct {
	id      catalog.ID
	name    catalog.Name
	kind    byte
	columns []catalog.Column
	// view is set if the relation is defined in SQL.
	view func() *catalog.View
}

type shapeList struct {
	all   []*shape
	named map[catalog.Name]*shape
}

var shapes = sync.OnceValue(func() (list shapeList) {
	list.named = map[catalog.Name]*shape{}
	queries := viewQueries()
	for _, entry := range strings.Split(shapesText, "\n\n")[1:] {
		s := readShape(strings.Fields(entry))
		if query, found := queries[s.name]; found {
			s.view = sync.OnceValue(func() *catalog.View { return s.define(query) })
		}
		list.all, list.named[s.name] = append(list.all, s), s
	}
	return list
})

// Warm makes the tables that every query looks its names up in.
func Warm() {
	shapes()
	functions()
}

func readShape(words []string) *shape {
	s := &shape{kind: words[2][0]}
	s.name.Schema, s.name.Name, _ = strings.Cut(words[0], ".")
	id, _ := strconv.Atoi(words[1])
	s.id = catalog.ID(id)
	for _, word := range words[3:] {
		var c catalog.Column
		c.Name, word, _ = strings.Cut(word, ":")
		word, c.NotNull = strings.CutSuffix(word, "!")
		word, isArray := strings.CutSuffix(word, "[]")
		kind, _ := column.KindNamed(word)
		c.Type = either(isArray, column.ArrayOf(kind.Type()), kind.Type())
		s.columns = append(s.columns, c)
	}
	return s
}

// classID returns the OID of a table of pg_catalog.
func classID(name string) catalog.ID {
	return shapes().named[catalog.Name{Schema: catalogSchema, Name: name}].id
}

// blank is the value of a column that nothing computes: null if it may be, and else zero.
func blank(c catalog.Column) column.Value {
	switch {
	case !c.NotNull:
		return column.Null
	case c.Type.Kind.IsReference():
		return column.Reference{}.Value()
	}
	return column.Value{Spans: !c.Type.InWords()}
}
