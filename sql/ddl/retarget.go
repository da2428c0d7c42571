package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// relationChange is what happened to a relation that stored queries may read.
type relationChange struct {
	from, to catalog.Name
	// before and after are its columns. Sources has the old position of each of
	// after, or -1 for one that is new.
	before, after []catalog.Column
	sources       []int
}

// retarget edits a query so that it means what it did. The relation keeps, as
// aliases, the names by which the query knows it and its columns.
func (c relationChange) retarget(query string) (string, error) {
	query = bind.MapSequences(query, c.sequenceName)
	s, err := parse.One(query)
	if err != nil {
		return "", err
	}
	all := bind.Tokens(s.Tokens())
	var edits []bind.Replacement
	for _, v := range parse.PartsOf[*pg.RangeVar](s.Tree) {
		if (catalog.Name{Schema: v.Schemaname, Name: v.Relname}) == c.from {
			edits = append(edits, c.reference(v, all))
		}
	}
	for _, ref := range parse.PartsOf[*pg.ColumnRef](s.Tree) {
		if names, n := parse.Identifiers(ref.Fields), len(ref.Fields); n > 2 && c.from == (catalog.Name{Schema: names[n-3], Name: names[n-2]}) {
			edits = append(edits, bind.Replacement{Old: all.From(ref.Location)[:2*(n-2)], Text: ""})
		}
	}
	return bind.ReplaceIn(query, edits), nil
}

func (c relationChange) sequenceName(written string) string {
	if written == bind.FullName(c.from) {
		return bind.FullName(c.to)
	}
	return written
}

// reference rewrites one item of FROM, with its alias.
func (c relationChange) reference(v *pg.RangeVar, all bind.Tokens) bind.Replacement {
	rest := all.From(v.Location)
	start, length, alias := len(all)-len(rest), len(rest.DottedName()), v.Relname
	if v.Alias != nil {
		if alias = v.Alias.Aliasname; rest[length].Is("as") {
			length++
		}
		if length++; len(v.Alias.Colnames) > 0 {
			length = len(rest.ThroughBracket())
		}
	}
	known := parse.Identifiers(v.Alias.GetColnames())
	for _, old := range c.before[min(len(known), len(c.before)):] {
		known = append(known, old.Name)
	}
	text, columns := bind.FullName(c.to), c.columnAliases(known, all)
	if alias != c.to.Name || columns != "" {
		text += " AS " + format.Identifier(alias) + columns
	}
	if start > 0 && all[start-1].Is("table") {
		return bind.Replacement{Old: all[start-1 : start+length], Text: bind.SelectPrefix + format.Join(known, ", ", format.Identifier) + " FROM " + text}
	}
	return bind.Replacement{Old: rest[:length], Text: text}
}

// columnAliases returns the list, if one is needed, that gives columns their known
// names. A new column is hidden if the query could take it for another.
func (c relationChange) columnAliases(known []string, query bind.Tokens) string {
	mentions := func(name string) bool {
		return slices.ContainsFunc(query, func(t parse.Token) bool { return strings.EqualFold(t.Text, name) || t.Text == bind.Quote(name) })
	}
	var names []string
	needed := 0
	for i, column := range c.after {
		name := column.Name
		if c.sources[i] >= 0 {
			name = known[c.sources[i]]
		} else if mentions(name) || mentions("natural") {
			for name = "unused"; mentions(name) || slices.Contains(known, name) || slices.Contains(names, name); {
				name = "_" + name
			}
		}
		if names = append(names, name); name != column.Name {
			needed = i + 1
		}
	}
	if needed == 0 {
		return ""
	}
	return " (" + format.Join(names[:needed], ", ", format.Identifier) + ")"
}
