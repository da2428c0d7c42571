package deparse

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// rangeNames is what the printed query calls a relation in FROM and its columns.
type rangeNames struct {
	relation catalog.Name
	name     string
	// columns has their names by their labels.
	columns map[string]string
	// aliases is set if some column goes by another name than its own. It has one for each column.
	aliases []string
	// only is set if the query must see just some of the columns. It has their own names.
	only []string
}

// namer chooses names under which each reference finds what it did when the tree was resolved.
type namer struct {
	*printer
	// reserved are the names of ranges that are not the catalog's relations, which stay as they are.
	reserved []string
	// bare has the names that are used without a qualifier, which no other column may take.
	bare map[string]bool
}

func (p *printer) nameRanges(tree *pg.Node, table *catalog.Table) {
	p.ranges = map[string]*rangeNames{}
	n := namer{printer: p, bare: map[string]bool{}}
	if table != nil {
		own := &rangeNames{name: table.Name.Name}
		n.nameColumns(own, resolved.Range{}, table.Columns)
		p.ranges[resolved.Range{}.Label()] = own
		return
	}
	if p.function != nil {
		n.reserved = append(n.reserved, p.function.Name.Name)
	}
	for _, part := range parse.PartsOf[proto.Message](tree) {
		switch part := part.(type) {
		case *pg.CommonTableExpr:
			p.withQueries = append(p.withQueries, part.Ctename)
		case *pg.Alias:
			n.reserved = append(n.reserved, part.Aliasname)
		case *pg.RangeVar:
			if part.Alias == nil {
				n.reserved = append(n.reserved, part.Relname)
			}
		case *pg.JoinExpr:
			for _, name := range parse.Identifiers(part.UsingClause) {
				n.bare[name] = true
			}
		case *pg.ColumnRef:
			if name := parse.LastName(part.Fields); len(part.Fields) == 1 {
				n.bare[name] = true
			}
		}
	}
	n.nameLevel(tree, nil)
	for _, v := range parse.PartsOf[*pg.RangeVar](tree) {
		if r, ok := resolved.RangeOf(v); ok {
			n.nameColumns(p.ranges[r.Label()], r, n.columnsOf(r.Relation))
		}
	}
}

// nameLevel names the relations of each query in a tree apart from each other, and from those of the queries around it.
func (n namer) nameLevel(tree proto.Message, outer []string) {
	if query, ok := tree.(*pg.SelectStmt); ok {
		outer = slices.Clip(outer)
		for _, r := range relationsIn(query.FromClause...) {
			names := &rangeNames{relation: n.object(r.Relation).Name}
			names.name = unusedName(cmp.Or(r.Alias, names.relation.Name), func(name string) bool {
				return slices.Contains(outer, name) || slices.Contains(n.reserved, name)
			})
			n.ranges[r.Label()], outer = names, append(outer, names.name)
		}
	}
	for child := range parse.Children(tree) {
		n.nameLevel(child, outer)
	}
}

func relationsIn(from ...*pg.Node) (found []resolved.Range) {
	for _, item := range from {
		if sample := item.GetRangeTableSample(); sample != nil {
			item = sample.Relation
		}
		if join := item.GetJoinExpr(); join != nil {
			found = append(found, relationsIn(join.Larg, join.Rarg)...)
		} else if v := item.GetRangeVar(); v != nil {
			if r, ok := resolved.RangeOf(v); ok {
				found = append(found, r)
			}
		}
	}
	return found
}

func (n namer) nameColumns(names *rangeNames, r resolved.Range, columns []catalog.Column) {
	names.columns = make(map[string]string, len(columns))
	given, taken := map[catalog.ColumnID]string{}, maps.Clone(n.bare)
	for _, c := range r.Columns {
		given[c.ID], taken[c.Name] = c.Name, true
	}
	var own, shown []string
	for _, c := range columns {
		name := given[c.ID]
		if name == "" && r.Closed {
			continue
		}
		label := resolved.Column{ID: c.ID, Name: name}.Label()
		if name == "" {
			name = unusedName(c.Name, func(name string) bool { return taken[name] })
		}
		names.columns[label], taken[name] = name, true
		own, shown = append(own, c.Name), append(shown, name)
	}
	if !slices.Equal(own, shown) {
		names.aliases = shown
	}
	if len(own) < len(columns) {
		names.only = own
	}
}

// unusedName adds a number to a name if it is taken.
func unusedName(base string, taken func(string) bool) string {
	name := base
	for i := 1; taken(name); i++ {
		suffix := "_" + strconv.Itoa(i)
		name = strings.ToValidUTF8(base[:min(len(base), column.MaxNameBytes-len(suffix))], "") + suffix
	}
	return name
}

// object describes what has an ID, which may be an index.
func (p *printer) object(id catalog.ID) catalog.Object {
	all := p.Context.Objects.Definitions()
	definition := all.Get(all.Owner(id))
	if definition == nil {
		return catalog.Object{Name: catalog.Name{Name: strconv.Itoa(int(id))}}
	}
	o := definition.Object()
	if table, ok := definition.(*catalog.Table); ok && table.Index(id) != nil {
		o.Name.Name = table.Index(id).Name
	}
	return o
}

func (p *printer) columnsOf(id catalog.ID) []catalog.Column {
	switch definition := p.Context.Objects.Definitions().Get(id).(type) {
	case *catalog.Table:
		return definition.Columns
	case *catalog.View:
		return definition.Columns
	}
	return bind.SequenceColumns
}

func qualified(name catalog.Name, visible bool) string {
	if name.IsTemporary() {
		name.Schema = "pg_temp"
	}
	return optional(!visible && name.Schema != "", format.Identifier(name.Schema)+".") + format.Identifier(name.Name)
}

func (p *printer) relationName(name catalog.Name) string {
	_, found, _ := p.names.Search(&pg.RangeVar{Relname: name.Name})
	return qualified(name, found == name && !slices.Contains(p.withQueries, name.Name))
}

// functionName leaves the schema out if the search path finds the function, and no built-in one comes first.
func (p *printer) functionName(f *catalog.Function) string {
	seen, _ := p.names.VisibleFunctions(&pg.RangeVar{Relname: f.Name.Name})
	builtin, isBuiltin := bind.BuiltinSignature(f.Name.Name, f.Types())
	hidden := isBuiltin && f.Takes(builtin)
	return qualified(f.Name, !hidden &&
		slices.ContainsFunc(seen, func(o catalog.Function) bool { return o.ID == f.ID }))
}

func (p *printer) typeName(t column.Type) string {
	element := t.Element()
	brackets := optional(t.IsArray(), "[]")
	if id := catalog.ID(element.OID()); id >= catalog.FirstID {
		name := p.object(id).Name
		found, err := p.names.TypeName(&pg.TypeName{Names: parse.NameNodes(name.Name)})
		return qualified(name, err == nil && found.OID() == element.OID()) + brackets
	}
	if element.Kind == column.Char && element.Length == 0 {
		return "bpchar" + brackets // character would mean character(1)
	}
	return t.String()
}

// writtenType resolves the type of a cast or of a column's definition.
func (p *printer) writtenType(n *pg.TypeName) column.Type {
	t, err := p.names.StoredType(n)
	if err != nil {
		panic(err) // the tree's dependencies keep its types from being dropped
	}
	return t
}

// literalText returns the text of a constant, with names in place of any IDs.
func (p *printer) literalText(n *pg.A_Const, t column.Type) string {
	text := parse.ConstantText(n)
	ids, found := resolved.CutLiteral(text)
	if !found {
		return text
	}
	if t.Element().Kind == column.Enum {
		return resolved.LabelNames(t, ids)
	}
	return resolved.MapElements(t, ids, func(id string) string { return p.referenceName(id, t.Element()) })
}

// referenceName returns the text of a regclass or the like. One that names something built in has no ID.
func (p *printer) referenceName(text string, t column.Type) string {
	id, _ := strconv.Atoi(text)
	switch o := p.object(catalog.ID(id)); {
	case o.Kind == "":
		return text
	case o.Kind == catalog.TypeKind:
		return p.typeName(p.Context.Objects.TypeByID(o.ID).Type)
	case t.Kind == column.RegProcedure && o.Function != nil:
		return p.functionName(o.Function) + "(" + format.Join(o.Function.Types(), ",", p.typeName) + ")"
	case o.Function != nil:
		return p.functionName(o.Function)
	default:
		return p.relationName(o.Name)
	}
}
