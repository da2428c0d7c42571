package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// viewDefinition gathers what makes a view's text independent of the search path,
// and of columns that the views it reads may gain.
type viewDefinition struct {
	reads []catalog.ID
	// temporary says that the query reads a temporary relation.
	temporary bool
	// tables has the columns of each reading of a table, and used those that the query names.
	tables map[catalog.ID][][]plan.ColumnID
	used   plan.ColumnSet
	// prefixes go before the token at a location; stars replace the reference there.
	prefixes, stars map[int32]string
	enums           []enumLiteral
}

func newViewDefinition() *viewDefinition {
	return &viewDefinition{prefixes: map[int32]string{}, stars: map[int32]string{}, tables: map[catalog.ID][][]plan.ColumnID{}}
}

// use notes that the query names a column. It does nothing if d is nil.
func (d *viewDefinition) use(id plan.ColumnID) {
	if d != nil {
		d.used.Add(id)
	}
}

func (d *viewDefinition) qualify(v *pg.RangeVar, name catalog.Name, r Relation) {
	if v.Schemaname == "" {
		d.prefixes[v.Location] = Quote(name.Schema) + "."
	}
	if id := r.Object().ID; id >= catalog.FirstID {
		d.reads, d.temporary = append(d.reads, id), d.temporary || name.IsTemporary()
	}
}

// storedForm returns the text to store of the query that has been defined, and what it reads.
func (b *binder) storedForm() (string, []catalog.ID) {
	text, sequences := b.QualifySequences(b.definition.text(b.source))
	return text, xslices.SortedSet(append(b.definition.reads, sequences...))
}

// spellOut replaces a star by its columns, if each has a name that finds it in s.
func (d *viewDefinition) spellOut(s *scope, star *pg.ColumnRef, ranges []*rangeVar) {
	var names []string
	for _, r := range ranges {
		for _, f := range r.fields {
			name, ok := s.nameFor(r, f)
			if !ok {
				return
			}
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		d.stars[star.Location] = strings.Join(names, ", ")
	}
}

// nameFor returns SQL that names a field of r and nothing else.
func (s *scope) nameFor(r *rangeVar, f field) (string, bool) {
	for _, via := range []*rangeVar{r, f.owner} {
		same, count := findField(via.fields, f.name)
		if _, found, err := s.findRange([]string{via.name}, noLocation); via.name != "" && err == nil && found == via && count == 1 && same.id == f.id {
			return Quote(via.name) + "." + Quote(f.name), true
		}
	}
	_, same, count := s.findPlain(f.name)
	return Quote(f.name), count == 1 && same.id == f.id
}

// text returns the query that follows the AS of CREATE VIEW, with the edits made.
func (d *viewDefinition) text(source parse.Statement) string {
	tokens := source.Tokens()
	start := 1
	for !tokens[start].Is("as") || tokens[start-1].Is(".") {
		start++
	}
	head := tokens[:start]
	tokens = tokens[start+1:]
	for _, ending := range [][]string{{"with", "data"}, {"with", "no", "data"}} {
		if rest := len(tokens) - len(ending); rest > 0 && slices.EqualFunc(tokens[rest:], ending, parse.Token.Is) {
			tokens = tokens[:rest]
		}
	}
	var text strings.Builder
	copied := tokens[0].From
	for i, token := range tokens {
		prefix, columns := d.prefixes[token.From], d.stars[token.From]
		if prefix == "" && columns == "" {
			continue
		}
		text.WriteString(source.Slice(copied, token.From))
		if i > 0 && tokens[i-1].To == token.From {
			text.WriteByte(' ')
		}
		text.WriteString(prefix + columns)
		if copied = token.From; columns != "" {
			copied = tokens[i+slices.IndexFunc(tokens[i:], func(t parse.Token) bool { return t.Is("*") })].To
		}
	}
	text.WriteString(source.Slice(copied, tokens[len(tokens)-1].To))
	return spellOutRecursion(source, head, text.String())
}

// spellOutRecursion puts back the WITH clause that CREATE RECURSIVE VIEW stands for.
func spellOutRecursion(source parse.Statement, head []parse.Token, query string) string {
	view := slices.IndexFunc(head, func(t parse.Token) bool { return t.Is("view") })
	if view < 1 || !head[view-1].Is("recursive") {
		return query
	}
	n := source.Tree.GetViewStmt()
	name, list := Quote(n.View.Relname), format.Join(parse.Identifiers(n.Aliases), ", ", Quote)
	return "WITH RECURSIVE " + name + " (" + list + ") AS (" + query + ") SELECT " + list + " FROM " + name
}

// enumLiteral is a constant of an enum, or of an array of one, at a place in a query.
type enumLiteral struct {
	*plan.Expr
	At int32
}
