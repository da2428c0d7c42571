package system

import (
	"embed"
	"regexp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

// viewFiles has a file of CREATE VIEW statements for each schema. A query names the columns
// that it computes, in any order and of any type that converts. The view's others are null.
//
//go:embed *.sql
var viewFiles embed.FS

var (
	viewStatement = regexp.MustCompile(`(?s)CREATE VIEW (\w+) AS\s+(.*?);\n`)
	catalogTable  = regexp.MustCompile(`\b(FROM|JOIN) (pg_\w+)`)
)

func viewQueries() map[catalog.Name]string {
	queries := map[catalog.Name]string{}
	for _, schema := range []string{catalogSchema, informationSchema} {
		script, _ := viewFiles.ReadFile(schema + ".sql") // it is embedded
		for _, match := range viewStatement.FindAllStringSubmatch(string(script), -1) {
			queries[catalog.Name{Schema: schema, Name: match[1]}] = match[2]
		}
	}
	return queries
}

// define fits a query to the shape's columns.
func (s *shape) define(query string) *catalog.View {
	query = catalogTable.ReplaceAllString(query, "$1 pg_catalog.$2")
	given := headings(query)
	list := format.Join(s.columns, ", ", func(c catalog.Column) string {
		value := either(given == nil || slices.Contains(given, c.Name), format.Identifier(c.Name), "NULL")
		return value + "::" + c.Type.String() + " AS " + format.Identifier(c.Name)
	})
	return &catalog.View{
		ID: s.id, Name: s.name, About: systemRelationAbout, Columns: s.columns,
		Query: &catalog.Expr{Source: "SELECT " + list + "\nFROM (" + query + ") AS v"},
	}
}

// headings returns the names of a query's columns, or nil for SELECT *.
func headings(query string) (names []string) {
	statements, err := parse.Script(query)
	if err != nil {
		panic(err)
	}
	first := statements[0].Tree.GetSelectStmt()
	for first.Larg != nil {
		first = first.Larg
	}
	for _, node := range first.TargetList {
		target := node.GetResTarget()
		if fields := target.Val.GetColumnRef().GetFields(); target.Name != "" {
			names = append(names, target.Name)
		} else if last := fields[len(fields)-1].GetString_(); last != nil {
			names = append(names, last.Sval)
		}
	}
	return names
}
