package bind

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Stored text spells an enum's labels, so RENAME VALUE edits it. The methods here must be
// called while the catalog still has the old version of the enum.

// enumLiteral is a constant of an enum, or of an array of one, at a place in a query.
type enumLiteral struct {
	*plan.Expr
	at int32
}

// RelabelQuery returns a stored query with the renamed label in place of the old.
func (a *AlterEnum) RelabelQuery(ctx *Context, query string) (string, error) {
	if !a.mayBeIn(query) {
		return query, nil
	}
	_, seen, err := examine(ctx, query)
	if err != nil {
		return "", err
	}
	all := tokens(parse.Statement{Text: query}.Tokens())
	var edits []replacement
	done := map[int32]bool{}
	for _, literal := range seen.enums {
		if literal.Type.Element() != a.Old || done[literal.at] {
			continue
		}
		done[literal.at] = true
		renamed := literal.Type
		renamed.Definition = a.New.Definition
		if text := format.ValueText(renamed, literal.Value); text != format.ValueText(literal.Type, literal.Value) {
			edits = append(edits, replacement{all.from(literal.at)[:1], quoteLiteral(text)})
		}
	}
	return replaceIn(query, edits), nil
}

// mayBeIn spares binding the text that cannot spell the renamed label, even with escapes.
func (a *AlterEnum) mayBeIn(text string) bool {
	return a.renamed != nil && text != "" &&
		(strings.Contains(text, *a.renamed) || strings.Contains(text, `\`) || strings.Contains(text, "''"))
}

// RelabelTable is RelabelQuery for all the text of a table's definition. It returns nil if none changes.
func (a *AlterEnum) RelabelTable(ctx *Context, old *catalog.Table) (_ *catalog.Table, err error) {
	table, changed := old.Clone(), false
	relabel := func(text *string, before, after string) {
		if err != nil || !a.mayBeIn(*text) {
			return
		}
		var query string
		if query, err = a.RelabelQuery(ctx, before+*text+after); err == nil {
			edited := query[len(before) : len(query)-len(after)]
			*text, changed = edited, changed || edited != *text
		}
	}
	from := "\n) FROM " + fullName(table.Name)
	for i := range table.Columns {
		c := &table.Columns[i]
		before := selectPrefix + "("
		if c.Type.Kind == column.Enum { // a bare literal takes the column's type
			before = selectPrefix + "coalesce(" + quote(c.Name) + ", "
		}
		relabel(&c.Default, before, from)
		relabel(&c.Generated, before, from)
	}
	for i := range table.Checks {
		relabel(&table.Checks[i].Expression, selectPrefix+"(", from)
	}
	for i := range table.Indexes {
		index := &table.Indexes[i]
		relabel(&index.Where, selectPrefix+"(", from)
		for k := range index.Keys {
			relabel(&index.Keys[k].Expression, selectPrefix+"(", from)
		}
	}
	if table.Materialized != nil {
		relabel(&table.Materialized.Query, "", "")
	}
	if err != nil || !changed {
		return nil, err
	}
	return table, nil
}
