package bind

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// resolution turns a tree that is being defined into its stored form, which package resolved describes.
//
// The binder binds a private copy of the tree, and tells the resolution what each name stood for. It
// may bind one node several times, and what a column is called depends on uses that come later. So
// the changes wait, one for each node, until finish makes them.
//
// The binder has no resolution unless it is binding a definition's own tree, and the methods that it
// calls do nothing on a nil one.
type resolution struct {
	ranges map[*pg.RangeVar]*rangeUse
	uses   []*rangeUse
	edits  map[proto.Message]func()
	stars  map[*pg.Node][]expansion
	// literals has the string constants by location, and castArguments those that a cast is written around.
	literals      map[int32]*pg.Node
	castArguments map[*pg.Node]bool
	// bare has the names that stay in the tree without a qualifier.
	bare map[string]bool
	refs []catalog.Ref
	// last is the column that was read last, or only the range if that was a whole row.
	last use
	// takesRows says that something may rely on the fields of a whole row.
	takesRows bool
	// temporary says that the tree reads a temporary relation.
	temporary bool
}

// rangeUse is what a query does with one of the catalog's relations in its FROM.
type rangeUse struct {
	resolved.Range
	columns []columnUse
	// wholeRow says that the range's name is used as a value.
	wholeRow bool
	// isSequence says that the columns are not in the catalog.
	isSequence bool
}

type columnUse struct {
	id   catalog.ColumnID
	name string
	// A column that is read cannot be dropped. One that is named keeps its name within the query.
	read, named bool
}

// expansion is one of the columns that a star stands for.
type expansion struct {
	name  string
	value func() *pg.Node
}

func newResolution(tree *pg.Node) *resolution {
	r := &resolution{
		ranges: map[*pg.RangeVar]*rangeUse{}, edits: map[proto.Message]func(){}, stars: map[*pg.Node][]expansion{},
		literals: map[int32]*pg.Node{}, castArguments: map[*pg.Node]bool{}, bare: map[string]bool{},
	}
	for _, node := range parse.PartsOf[*pg.Node](tree) {
		if constant := node.GetAConst(); constant.GetSval() != nil && constant.Location >= 0 {
			r.literals[constant.Location] = node
		} else if cast := node.GetTypeCast(); cast != nil {
			r.castArguments[cast.Arg] = true
		}
	}
	return r
}

// edit notes a change to a node.
func (r *resolution) edit(node proto.Message, change func()) {
	if r != nil {
		r.edits[node] = change
	}
}

// depend notes an object that the plan relies on, and that a definition being resolved names.
func (rs *Resolver) depend(id catalog.ID) {
	if id < catalog.FirstID {
		return
	}
	rs.dependencies = append(rs.dependencies, catalog.Ref{Object: id})
	if r := rs.resolution; r != nil {
		r.refs = append(r.refs, catalog.Ref{Object: id})
	}
}

// relation notes what an item of FROM, which has its alias by now, stands for.
func (r *resolution) relation(v *pg.RangeVar, item *rangeVar, found Relation) {
	if r == nil {
		return
	}
	id, name := found.Object().ID, item.relation
	if id < catalog.FirstID {
		r.edit(v, func() { v.Catalogname, v.Schemaname = "", name.Schema })
		return
	}
	r.temporary = r.temporary || name.IsTemporary()
	if r.ranges[v] == nil {
		u := r.newRange(resolved.Range{Relation: id, Number: len(r.uses) + 1, Alias: v.Alias.GetAliasname()},
			item, found)
		for i := range v.Alias.GetColnames() {
			u.columns[i].named = true
		}
		r.ranges[v] = u
		r.edit(v, func() { u.Write(v) })
	}
	item.use = r.ranges[v]
}

func (r *resolution) newRange(stored resolved.Range, item *rangeVar, found Relation) *rangeUse {
	u := &rangeUse{Range: stored, isSequence: found.Sequence != nil}
	for i, f := range item.fields {
		u.columns = append(u.columns, columnUse{id: found.columnID(i), name: f.name})
	}
	r.uses = append(r.uses, u)
	return u
}

// useOf returns nil unless a field is a column of one of the catalog's relations.
func useOf(f field) *columnUse {
	if f.owner == nil || f.owner.use == nil {
		return nil
	}
	return &f.owner.use.columns[f.position()]
}

func (f field) position() int {
	return slices.IndexFunc(f.owner.fields, func(own field) bool { return own.id == f.id })
}

// read notes that the tree depends on a column.
func (r *resolution) read(u *rangeUse, c *columnUse) {
	if !c.read && !u.isSequence {
		r.refs = append(r.refs, catalog.Ref{Object: u.Relation, Column: c.id})
	}
	c.read = true
}

// close fixes the columns of the relations that some fields come from. With read, none of them can be dropped.
func (r *resolution) close(fields []field, read bool) {
	for i := 0; r != nil && i < len(fields); i++ {
		if c := useOf(fields[i]); c != nil {
			fields[i].owner.use.Closed = true
			if read {
				r.read(fields[i].owner.use, c)
			}
		}
	}
}

// using notes the columns that a join merges, and spells NATURAL out.
func (r *resolution) using(n *pg.JoinExpr, names []string, left, right []field) {
	if r == nil {
		return
	}
	for _, f := range slices.Concat(left, right) {
		if !slices.Contains(names, f.name) {
			continue
		}
		r.bare[f.name] = true
		if c := useOf(f); c != nil {
			r.read(f.owner.use, c)
		}
	}
	r.edit(n, func() {
		n.IsNatural, n.UsingClause = false, parse.NameNodes(names...)
		if len(names) == 0 && n.Jointype != pg.JoinType_JOIN_INNER {
			n.Quals = &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{
				Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: true}},
			}}}
		}
	})
}

// reference returns what names a field from a scope. It returns nil if only the field's bare name can.
func (r *resolution) reference(s *scope, via *rangeVar, f field) func() *pg.Node {
	if f.owner != nil && f.owner.parameters {
		return func() *pg.Node { return pg.MakeParamRefNode(int32(f.position()+1), 0) }
	}
	if f.owner != nil && f.owner.rowsOf != nil && f.owner.rowsOf.RowType != 0 {
		// A result that is a relation's row relies on that relation's column.
		function := f.owner.rowsOf
		relation, _, _ := s.relationByID(function.RowType)
		if i := catalog.ColumnPosition(ColumnsOf(relation), function.Results[f.position()].Name); i >= 0 {
			r.refs = append(r.refs, catalog.Ref{Object: function.RowType, Column: relation.columnID(i)})
		}
	}
	if c := useOf(f); c != nil {
		r.read(f.owner.use, c)
		if s.sees(f.owner) {
			return func() *pg.Node { return parse.ColumnRef(f.owner.use.Label(), c.stored().Label()) }
		}
	}
	for _, item := range []*rangeVar{via, f.owner} {
		if item == nil || item.name == "" || item.use != nil {
			continue
		}
		same, count := findField(item.fields, f.name)
		_, found, _ := s.findRange([]string{item.name}, noLocation)
		if found == item && count == 1 && same.id == f.id {
			return func() *pg.Node { return parse.ColumnRef(item.name, f.name) }
		}
	}
	r.bare[f.name] = true
	return nil
}

func (s *scope) sees(item *rangeVar) bool {
	for ; s != nil; s = s.parent {
		if slices.Contains(s.ranges, item) {
			return true
		}
	}
	return false
}

func (c *columnUse) stored() resolved.Column {
	if c.named {
		return resolved.Column{ID: c.id, Name: c.name}
	}
	return resolved.Column{ID: c.id}
}

// columnRef notes what the reference that has just been bound stands for.
func (r *resolution) columnRef(s *scope, node *pg.Node) {
	if r == nil {
		return
	}
	via, f := r.last.via, r.last.field
	switch {
	case f.id != 0:
		if value := r.reference(s, via, f); value != nil {
			r.edit(node, func() { node.Node = value().Node })
		}
	case via.use != nil:
		via.use.wholeRow = true
		r.edit(node, func() { node.Node = parse.ColumnRef(via.use.Label()).Node })
	default:
		r.bare[via.name] = true
		r.close(via.fields, true)
	}
}

// star notes the columns of * or name.*. It stays a star if one of them has no name that finds it.
func (r *resolution) star(s *scope, node *pg.Node, ranges []*rangeVar) {
	if r == nil {
		return
	}
	columns := []expansion{}
	for _, item := range ranges {
		for _, f := range item.fields {
			value := r.reference(s, item, f)
			if _, same, count := s.findPlain(f.name); value == nil && count == 1 && same.id == f.id {
				value = func() *pg.Node { return parse.ColumnRef(f.name) }
			}
			columns = append(columns, expansion{f.name, value})
		}
	}
	if !slices.ContainsFunc(columns, func(c expansion) bool { return c.value == nil }) {
		r.stars[node] = columns
		return
	}
	for _, item := range ranges {
		r.close(item.fields, true)
	}
}

// sameSubquery gives two subqueries that are written alike the same ranges, so that they stay alike.
func (r *resolution) sameSubquery(x, y *pg.SubLink) {
	if r == nil {
		return
	}
	others := parse.PartsOf[*pg.RangeVar](y)
	for i, v := range parse.PartsOf[*pg.RangeVar](x) {
		a, b := r.ranges[v], r.ranges[others[i]]
		if a == nil || b == nil {
			continue
		}
		from, to := b.Number, a.Number
		for _, u := range r.uses {
			if u.Number == from {
				u.Number = to
			}
		}
	}
}

// selectsField notes that the tree takes a record apart.
func (r *resolution) selectsField() {
	if r != nil {
		r.takesRows = true
	}
}

// functionRange fixes the names that a function in FROM gives its range and columns.
func (r *resolution) functionRange(n *pg.RangeFunction, item *rangeVar) {
	r.edit(n, func() {
		n.Alias = &pg.Alias{Aliasname: item.name}
		for i := 0; len(n.Coldeflist) == 0 && i < len(item.fields); i++ {
			n.Alias.Colnames = append(n.Alias.Colnames, pg.MakeStrNode(item.fields[i].name))
		}
	})
}

// noteConstant notes the value that a string constant has been read as.
func (rs *Resolver) noteConstant(at int32, written string, t column.Type, v column.Value) {
	r := rs.resolution
	if r == nil || r.literals[at].GetAConst().GetSval().GetSval() != written || r.literals[at] == nil {
		return
	}
	node := r.literals[at]
	switch kind := t.Element().Kind; {
	case kind == column.Enum:
		id := catalog.ID(t.Element().OID())
		rs.depend(id)
		r.replaceLiteral(node, resolved.LabelIDs(t, v), resolved.Names(id), t)
	case kind.IsReference() && kind != column.RegRole:
		if ids, found := rs.referenceIDs(t, v); found {
			r.replaceLiteral(node, ids, parse.NameNodes(kind.Family().Name), t)
		}
	case (kind == column.Date || kind.HasClock()) && !rs.KeepsDates:
		r.edit(node, func() { node.GetAConst().GetSval().Sval = format.ValueText(t, v) })
	}
}

// referenceIDs returns the text of a regclass or the like, or of an array of them, with IDs in place of the
// names of the catalog's objects. It reports whether there is any such object.
func (rs *Resolver) referenceIDs(t column.Type, v column.Value) (text string, found bool) {
	values := []column.Value{v}
	if t.IsArray() {
		var elements column.Vector
		column.VectorOf(t, v).Elements(0, &elements)
		values = make([]column.Value, elements.Len())
		for i := range values {
			values[i] = elements.Value(i)
		}
		values = slices.DeleteFunc(values, func(v column.Value) bool { return v.Null })
	}
	all := rs.ctx.Objects.Definitions()
	text = resolved.MapElements(t, format.ValueText(t, v), func(name string) string {
		id := catalog.ID(column.ReferenceIn(values[0].Bytes).OID)
		values = values[1:]
		if all.Get(all.Owner(id)) == nil {
			return name
		}
		rs.depend(id)
		found = true
		return strconv.Itoa(int(id))
	})
	return text, found
}

func (r *resolution) replaceLiteral(node *pg.Node, ids string, typeName []*pg.Node, t column.Type) {
	r.edit(node, func() {
		literal := pg.MakeAConstStrNode(resolved.Literal(ids), 0)
		if !r.castArguments[node] {
			literal = parse.Cast(literal, typeName, t.IsArray())
		}
		node.Node = literal.Node
	})
}

// finish changes the tree, and returns its stored form.
func (r *resolution) finish(tree *pg.Node) (*catalog.Expr, error) {
	for _, u := range r.uses {
		// As in PostgreSQL, a whole row follows its table's columns, unless something relies on its fields.
		fixed := u.wholeRow && r.takesRows
		u.Closed = u.Closed || fixed
		for i := range u.columns {
			c := &u.columns[i]
			if fixed {
				r.read(u, c)
			}
			c.named = c.named || u.Closed || r.bare[c.name] && u.Number != 0
			if c.read || c.named {
				u.Columns = append(u.Columns, c.stored())
			}
		}
	}
	for _, change := range r.edits {
		change()
	}
	r.expandStars(tree)
	encoded, err := resolved.Encode(tree)
	return &catalog.Expr{Tree: encoded, Refs: distinctRefs(r.refs)}, err
}

func (r *resolution) expandStars(tree *pg.Node) {
	expand := func(list []*pg.Node) (expanded []*pg.Node) {
		for _, item := range list {
			target := item.GetResTarget()
			columns, expands := r.stars[cmp.Or(target.GetVal(), item)]
			if !expands {
				expanded = append(expanded, item)
			}
			for _, c := range columns {
				if target != nil {
					expanded = append(expanded, pg.MakeResTargetNodeWithNameAndVal(c.name, c.value(), 0))
				} else {
					expanded = append(expanded, c.value())
				}
			}
		}
		return expanded
	}
	for _, n := range parse.PartsOf[*pg.SelectStmt](tree) {
		n.TargetList = expand(n.TargetList)
		for _, row := range n.ValuesLists {
			row.GetList().Items = expand(row.GetList().Items)
		}
	}
	for _, n := range parse.PartsOf[*pg.RowExpr](tree) {
		n.Args = expand(n.Args)
	}
}

// distinctRefs returns each reference once, in the order of first mention.
func distinctRefs(refs []catalog.Ref) []catalog.Ref {
	if len(refs) < 2 {
		return refs
	}
	seen := make(map[catalog.Ref]bool, len(refs))
	return slices.DeleteFunc(slices.Clone(refs), func(ref catalog.Ref) bool {
		known := seen[ref]
		seen[ref] = true
		return known
	})
}
