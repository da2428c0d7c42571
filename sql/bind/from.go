package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
	"github.com/tutti-sql/tutti/sql/source/stored"
)

// fromScope binds the items of FROM.
type fromScope struct{ *scope }

func (s *scope) fromClause() fromScope { return fromScope{s} }

// source is a FROM clause, or a part of one.
type source struct {
	node   plan.Node
	ranges []*rangeVar
	// order is what sorted subqueries leave of their order: see row_order.go.
	order []plan.SortKey
}

// oneRow returns what SELECT without FROM reads.
func oneRow() *plan.Values { return &plan.Values{Rows: [][]*plan.Expr{{}}} }

func (s fromScope) from(items []*pg.Node) (source, error) {
	if len(items) == 0 {
		return source{node: oneRow()}, nil
	}
	all, err := s.fromItem(items[0], s.scope)
	if err != nil {
		return all, err
	}
	for _, item := range items[1:] {
		if all, _, err = s.joinTo(all, plan.InnerJoin, item, s.scope); err != nil {
			return all, err
		}
	}
	return all, nil
}

// fromItem binds an item in s, or in lateral if it may read the items before it.
func (s fromScope) fromItem(node *pg.Node, lateral *scope) (source, error) {
	if err := s.countRelation(); err != nil {
		return source{}, err
	}
	s.block.clause = inFrom
	switch n := node.GetNode().(type) {
	case *pg.Node_RangeVar:
		return s.namedRelation(n.RangeVar)
	case *pg.Node_RangeTableSample:
		return s.tableSample(n.RangeTableSample)
	case *pg.Node_JoinExpr:
		return s.join(n.JoinExpr, lateral)
	case *pg.Node_RangeFunction:
		return lateral.fromClause().functionInFrom(n.RangeFunction)
	case *pg.Node_RangeSubselect:
		if !n.RangeSubselect.Lateral {
			lateral = s.scope
		}
		rel, err := lateral.subselect(n.RangeSubselect.Subquery.GetSelectStmt())
		if err != nil {
			return source{}, err
		}
		return s.addRange(&rangeVar{nested: true}, rel, n.RangeSubselect.Alias)
	}
	return source{}, sqlerr.Unsupported("%s", constructName(node))
}

func (b *assembler) countRelation() error {
	b.relations++
	if b.relations > maxRelations {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex").
			WithDetail("It has more than %d relations and joins.", maxRelations)
	}
	return nil
}

// addRange makes r stand for a relation, under an alias if there is one.
func (s *scope) addRange(r *rangeVar, rel relation, alias *pg.Alias) (source, error) {
	r.fields = make([]field, len(rel.ids))
	var seen plan.ColumnSet
	var copies []plan.Definition
	for i, id := range rel.ids {
		if seen.Has(id) { // grouping must tell it from the column that it repeats
			copied := plan.Definition{Column: s.columns.Add(rel.names[i], s.columns.Type(id)), Expr: s.columns.Ref(id)}
			id, copies = copied.Column, append(copies, copied)
		}
		seen.Add(id)
		r.fields[i] = field{rel.names[i], id, r}
	}
	if copies != nil {
		rel.node = &plan.Project{Input: rel.node, Definitions: copies}
	}
	if err := s.declare(r, "table", alias); err != nil {
		return source{}, err
	}
	return source{rel.node, []*rangeVar{r}, rel.order}, nil
}

// declare applies an alias to a range and adds it to the block.
func (s *scope) declare(r *rangeVar, kind string, alias *pg.Alias) error {
	if alias != nil {
		r.name, r.aliased = alias.Aliasname, true
		if len(alias.Colnames) > len(r.fields) {
			return sqlerr.New(sqlerr.InvalidColumnReference,
				`%s "%s" has %d columns available but %d columns specified`,
				kind, r.name, len(r.fields), len(alias.Colnames))
		}
		for i, name := range parse.Identifiers(alias.Colnames) {
			r.fields[i].name = name
		}
	}
	s.block.everyRange = append(s.block.everyRange, r)
	return s.spend(len(r.fields))
}

func (s fromScope) namedRelation(v *pg.RangeVar) (source, error) {
	r := &rangeVar{name: v.Relname}
	if c := s.findCTE(v); c != nil {
		rel, err := c.read(s.block)
		if err != nil {
			return source{}, err
		}
		return s.addRange(r, rel, v.Alias)
	}
	found, name, err := s.LookUp(v)
	if err = cmp.Or(err, s.checkReadable(found, v.Location)); err != nil {
		return source{}, err
	}
	r.relation = name
	alias, shown := v.Alias, v.Alias.GetAliasname()
	stored, isResolved := resolved.RangeOf(v)
	if isResolved {
		alias, shown = nil, stored.Alias
	}
	rel, err := s.storedRelation(found, shown, r)
	if err != nil {
		return source{}, err
	}
	from, err := s.addRange(r, rel, alias)
	if isResolved {
		r.showOnly(stored, found)
	} else if err == nil {
		s.resolution.relation(v, r, found)
	}
	return from, err
}

// storedRelation reads a relation of the catalog, and notes in r what it is.
func (s fromScope) storedRelation(found Relation, alias string, r *rangeVar) (rel relation, err error) {
	defer func() { s.readings = append(s.readings, reading{found.Object().ID, slices.Clone(rel.ids)}) }()
	switch {
	case found.View != nil:
		r.nested = true
		return s.expandView(found.View)
	case found.Virtual != nil && found.Virtual.Vectors != nil:
		return s.systemTable(found.Virtual, r), nil
	case found.Virtual != nil:
		return s.virtual(found.Virtual), nil
	case found.Sequence != nil:
		return s.virtual(s.sequenceRow(found.Sequence)), nil
	}
	rel = s.newColumns(found.Table.Columns)
	scan := scanOf(found.Table, rel.ids)
	scan.Alias = alias
	for _, position := range found.Table.PrimaryKey {
		r.key = append(r.key, rel.ids[position])
	}
	r.table = found.Table
	if r.table.Foreign != nil {
		rel.node = scanAll(s.foreign(r.table), rel.ids)
	} else {
		rel.node, r.scan = scan, scan
	}
	return rel, nil
}

// scanOf reads all of a table's columns as the ids.
func scanOf(table *catalog.Table, ids []plan.ColumnID) *plan.Scan {
	return scanAll(stored.Source{Table: table}, ids)
}

// scanAll reads all of a source's columns as the ids.
func scanAll(from plan.Source, ids []plan.ColumnID) *plan.Scan {
	return &plan.Scan{Source: from, Columns: slices.Clone(ids), Positions: xslices.Positions(len(ids))}
}

// rowID returns the column of a scan that has each row's id, and adds it if there is none.
func (b *assembler) rowID(scan *plan.Scan) plan.ColumnID {
	if !slices.Contains(scan.Positions, catalog.RowID) {
		scan.Columns, scan.Positions = append(scan.Columns, b.columns.Add("row_id", bigintType)),
			append(scan.Positions, catalog.RowID)
	}
	return scan.Columns[len(scan.Columns)-1]
}

// newColumns returns a relation of new columns, which has no node yet.
func (b *assembler) newColumns(columns []catalog.Column) relation {
	rel := relation{ids: make([]plan.ColumnID, len(columns)), names: make([]string, len(columns))}
	for i, c := range columns {
		rel.ids[i], rel.names[i] = b.columns.Add(c.Name, c.Type), c.Name
	}
	return rel
}

func (b *binder) virtual(v *Virtual) relation {
	rel := b.newColumns(v.Columns)
	values := &plan.Values{Columns: slices.Clone(rel.ids)}
	if !b.ctx.Describe && b.resolution == nil {
		for _, row := range v.Rows() {
			exprs := make([]*plan.Expr, len(row))
			for i, value := range row {
				exprs[i] = plan.Constant(v.Columns[i].Type, value)
			}
			values.Rows = append(values.Rows, exprs)
		}
	}
	rel.node = values
	return rel
}

// checkReadable refuses an index, what the role may not read, and a materialized view that has no rows to give.
func (b *binder) checkReadable(r Relation, at int32) error {
	switch denial := b.NeedOnRows(catalog.Select, r.Object()); {
	case r.Index != nil:
		return b.errorAt(at, sqlerr.WrongObjectType, `cannot open relation "%s"`, r.Index.Name).
			WithDetail("This operation is not supported for indexes.")
	case denial != nil:
		return denial
	case r.Table == nil || r.Table.Materialized == nil || r.Table.Materialized.Populated || b.examining ||
		b.ctx.Describe:
		return nil
	}
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`,
		r.Table.Name.Name).
		WithHint("Use the REFRESH MATERIALIZED VIEW command.")
}
