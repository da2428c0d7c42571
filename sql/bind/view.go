package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// expandView binds a view's text in place of its name.
func (b *binder) expandView(view *catalog.View) (relation, error) {
	if slices.Contains(b.openViews, view.ID) {
		return relation{}, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	if !slices.Contains(b.seenViews, view.ID) {
		b.seenViews = append(b.seenViews, view.ID)
		b.budget += budgetPerByte * len(view.Query)
	}
	b.openViews = append(b.openViews, view.ID)
	defer func() { b.openViews = b.openViews[:len(b.openViews)-1] }()
	defer b.act(actor{b.ctx.rightsOf(view.Owner), true})()

	var rel relation
	err := b.within(view.Query, func(n *pg.SelectStmt) (err error) {
		rel, err = b.rootScope(inFrom).subselect(n)
		return err
	})
	if err != nil {
		return rel, err
	}
	if len(rel.ids) != len(view.Columns) {
		return rel, sqlerr.New(sqlerr.InvalidObjectDefinition, `view "%s" no longer matches the views that it reads`, view.Name.Name).
			WithHint("Drop the view and create it again.")
	}
	for i, c := range view.Columns {
		rel.names[i] = c.Name
	}
	return rel, nil
}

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
		d.prefixes[v.Location] = quote(name.Schema) + "."
	}
	if _, id := r.identity(); id >= catalog.FirstID {
		d.reads, d.temporary = append(d.reads, id), d.temporary || name.IsTemporary()
	}
}

// storedForm returns the text to store of the query that has been defined, and what it reads.
func (b *binder) storedForm() (string, []catalog.ID) {
	text, sequences := b.qualifySequences(b.definition.text(b.source))
	return text, slices.Compact(slices.Sorted(slices.Values(append(b.definition.reads, sequences...))))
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
			return quote(via.name) + "." + quote(f.name), true
		}
	}
	_, same, count := s.findPlain(f.name)
	return quote(f.name), count == 1 && same.id == f.id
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
	name, columns := quote(n.View.Relname), identifiers(n.Aliases)
	for i, c := range columns {
		columns[i] = quote(c)
	}
	list := strings.Join(columns, ", ")
	return "WITH RECURSIVE " + name + " (" + list + ") AS (" + query + ") SELECT " + list + " FROM " + name
}

func (b *binder) createView(n *pg.ViewStmt) (Statement, error) {
	if err := refuse(
		feature{n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION"},
		feature{len(n.Options) > 0, "CREATE VIEW ... WITH"},
	); err != nil {
		return nil, err
	}
	if n.Query.GetSelectStmt().IntoClause != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	b.definition, b.examining = newViewDefinition(), true
	query, err := b.query(n.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	view := catalog.View{}
	view.Query, view.Reads = b.storedForm()
	if len(n.Aliases) > len(query.Output) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	name := proto.Clone(n.View).(*pg.RangeVar)
	if b.definition.temporary {
		name.Relpersistence = "t"
	}
	if view.Name, err = b.newName(name); err != nil {
		return nil, err
	}
	if view.Columns, err = resultColumns(query, n.Aliases); err != nil {
		return nil, err
	}
	if old, ok := b.ctx.Relation(view.Schema, view.Name.Name); ok && n.Replace {
		if old.View == nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
		}
		err = catalog.CheckReplacement(old.View.Columns, view.Columns)
	}
	return &CreateView{View: view, Replace: n.Replace}, err
}
