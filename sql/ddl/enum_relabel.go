package ddl

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Stored text spells an enum's labels, so RENAME VALUE edits it. The methods here must be
// called while the catalog still has the old version of the enum.

// RelabelQuery returns a stored query with the renamed label in place of the old.
func (a *AlterEnum) RelabelQuery(ctx *bind.Context, query string) (string, error) {
	if !a.mayBeIn(query) {
		return query, nil
	}
	_, seen, err := bind.Examine(ctx, query)
	if err != nil {
		return "", err
	}
	all := bind.Tokens(parse.Statement{Text: query}.Tokens())
	var edits []bind.Replacement
	done := map[int32]bool{}
	for _, literal := range seen.Enums() {
		if literal.Type.Element() != a.Old || done[literal.At] {
			continue
		}
		done[literal.At] = true
		renamed := literal.Type.Current(a.find)
		if text := format.ValueText(renamed, literal.Value); text != format.ValueText(literal.Type, literal.Value) {
			edits = append(edits, bind.Replacement{Old: all.From(literal.At)[:1], Text: bind.QuoteLiteral(text)})
		}
	}
	return bind.ReplaceIn(query, edits), nil
}

// mayBeIn spares binding the text that cannot spell the renamed label, even with escapes.
func (a *AlterEnum) mayBeIn(text string) bool {
	return a.renamed != nil && text != "" &&
		(strings.Contains(text, *a.renamed) || strings.Contains(text, `\`) || strings.Contains(text, "''"))
}

// RelabelTable is RelabelQuery for all the text of a table's definition. It returns nil if none changes.
func (a *AlterEnum) RelabelTable(ctx *bind.Context, old *catalog.Table) (_ *catalog.Table, err error) {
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
	from := "\n) FROM " + bind.FullName(table.Name)
	for i := range table.Columns {
		c := &table.Columns[i]
		before := bind.SelectPrefix + "("
		if c.Type.Element().Kind == column.Enum { // a bare literal takes the column's type
			before = bind.SelectPrefix + "coalesce(" + bind.Quote(c.Name) + ", "
		}
		relabel(&c.Default, before, from)
		relabel(&c.Generated, before, from)
	}
	for i := range table.Checks {
		relabel(&table.Checks[i].Expression, bind.SelectPrefix+"(", from)
	}
	for i := range table.Indexes {
		index := &table.Indexes[i]
		relabel(&index.Where, bind.SelectPrefix+"(", from)
		for k := range index.Keys {
			relabel(&index.Keys[k].Expression, bind.SelectPrefix+"(", from)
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
