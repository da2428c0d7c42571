package system

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
)

// The values of relkind.
const (
	tableKind        = 'r'
	viewKind         = 'v'
	materializedKind = 'm'
	sequenceKind     = 'S'
	indexKind        = 'i'
)

// pageBytes is the unit of relpages.
const pageBytes = 8192

// relation is a row of pg_class.
type relation struct {
	id      catalog.ID
	name    catalog.Name
	kind    byte
	about   catalog.About
	columns []catalog.Column
	// table is also set for an index, whose columns only attributes works out.
	table    *catalog.Table
	index    *catalog.Index
	view     *catalog.View
	sequence *catalog.Sequence
	shape    *shape
	// objects has what an index's expressions name.
	objects catalog.Reader
}

type relationList struct {
	all  []relation
	byID map[catalog.ID]*relation
}

var sequenceColumns = []catalog.Column{
	{Name: "last_value", Type: column.Int8.Type(), NotNull: true},
	{Name: "log_cnt", Type: column.Int8.Type(), NotNull: true},
	{Name: "is_called", Type: column.Bool.Type(), NotNull: true},
}

// systemRelationAbout lets everyone read a relation of the system.
var systemRelationAbout = catalog.About{
	Owner: catalog.FirstRole,
	ACL: append(catalog.InitialACL(catalog.TableKind, catalog.FirstRole),
		catalog.Grant{Grantor: catalog.FirstRole, Privileges: catalog.Select}),
}

func (s *snapshot) listRelations() *relationList {
	tables := s.stored.Tables()
	all := make([]relation, 0, len(shapes().all)+2*len(tables))
	for _, of := range shapes().all {
		all = append(all, relation{
			id: of.id, name: of.name, kind: of.kind, about: systemRelationAbout, columns: of.columns, shape: of,
		})
	}
	for _, t := range tables {
		kind := either[byte](t.Materialized != nil, materializedKind,
			either[byte](t.Foreign != nil, foreignKind, tableKind))
		all = append(all, relation{id: t.ID, name: t.Name, kind: kind, about: t.About, columns: t.Columns, table: t})
		for i := range t.Indexes {
			x := &t.Indexes[i]
			name := catalog.Name{Schema: t.Schema, Name: x.Name}
			about := catalog.About{Owner: t.Owner, Comment: x.Comment}
			all = append(all, relation{
				id: x.ID, name: name, kind: indexKind, about: about, table: t, index: x, objects: s.stored,
			})
		}
	}
	for _, v := range s.stored.Views() {
		all = append(all, relation{id: v.ID, name: v.Name, kind: viewKind, about: v.About, columns: v.Columns, view: v})
	}
	for _, q := range s.stored.Sequences() {
		all = append(all, relation{
			id: q.ID, name: q.Name, kind: sequenceKind, about: q.About, columns: sequenceColumns, sequence: q,
		})
	}
	list := &relationList{all, make(map[catalog.ID]*relation, len(all))}
	for i := range all {
		list.byID[all[i].id] = &all[i]
	}
	return list
}

func (s *snapshot) relation(id catalog.ID) *relation { return s.relations().byID[id] }

func (s *snapshot) relationNamed(name catalog.Name) *relation {
	if HasRelation(name) {
		return s.relation(shapes().named[name].id)
	}
	return s.relation(s.stored.RelationID(name))
}

// relationsWhere copies the relations that pass a test.
func (s *snapshot) relationsWhere(test func(*relation) bool) (found []relation) {
	for all, i := s.relations().all, 0; i < len(all); i++ {
		if test(&all[i]) {
			found = append(found, all[i])
		}
	}
	return found
}

func (r *relation) hasRows() bool    { return r.table != nil && r.index == nil }
func (r *relation) hasRowType() bool { return r.kind != indexKind && r.kind != sequenceKind }

// query returns that of a view or materialized view, or else nil.
func (r *relation) query() *catalog.Expr {
	switch {
	case r.view != nil:
		return r.view.Query
	case r.kind == materializedKind:
		return r.table.Materialized.Query
	case r.shape != nil && r.shape.view != nil:
		return r.shape.view().Query
	}
	return nil
}

// contents is empty for a relation that stores no rows.
func (c *Catalog) contents(r *relation) catalog.Contents {
	if r.hasRows() {
		if table := c.Txn.Catalog.TableByID(r.id); table != nil {
			return table.Contents
		}
	}
	return catalog.Contents{}
}

// classSizes has the columns of pg_class that change with the rows.
func classSizes(c *Catalog) table {
	return tableOf(c.snapshot().relations().all, fields[relation]{
		"relpages": func(r *relation) column.Value {
			return number(min((c.contents(r).Bytes+pageBytes-1)/pageBytes, math.MaxInt32))
		},
		"reltuples": func(r *relation) column.Value {
			return real4(either(r.hasRows() && r.kind != foreignKind, float32(c.contents(r).Rows), -1))
		},
	})
}

func (r *relation) privilegeKind() catalog.Kind {
	return either(r.kind == sequenceKind, catalog.SequenceKind, catalog.TableKind)
}

func (r *relation) columnCount() int {
	if r.index != nil {
		return len(r.index.Keys) + len(r.index.Include)
	}
	return len(r.columns)
}

// attributeCount is columnCount with the columns that have been dropped.
func (r *relation) attributeCount() int {
	if r.index == nil && r.table != nil {
		return max(int(r.table.LastColumn), len(r.columns))
	}
	return r.columnCount()
}

// attributeNumber returns the attnum of the column at a position. A dropped column leaves a gap.
func (r *relation) attributeNumber(position int) int {
	if r.index == nil && r.columns[position].ID != 0 {
		return int(r.columns[position].ID)
	}
	return position + 1
}

// hasAttribute reports whether a column that has not been dropped has the attnum.
func (r *relation) hasAttribute(number int64) bool {
	for position := range r.columnCount() {
		if int64(r.attributeNumber(position)) == number {
			return true
		}
	}
	return false
}

// attributes returns the columns, those of an index too.
func (r *relation) attributes() []catalog.Column {
	if r.index != nil {
		return bind.IndexColumns(r.objects, r.table, r.index)
	}
	return r.columns
}

func namespaceTable(s *snapshot) table {
	return tableOf(s.schemas, fields[catalog.Schema]{
		"oid":      func(n *catalog.Schema) column.Value { return oid(n.ID) },
		"nspname":  func(n *catalog.Schema) column.Value { return text(n.Name) },
		"nspowner": func(n *catalog.Schema) column.Value { return oid(n.Owner) },
		"nspacl":   func(n *catalog.Schema) column.Value { return s.acl(n.ACL) },
	})
}

func classTable(s *snapshot) table {
	// PostgreSQL keeps foreign keys by triggers, and clients look for keys only if there are any.
	linked := map[catalog.ID]bool{}
	for _, r := range s.relations().all {
		if r.hasRows() {
			for _, key := range r.table.ForeignKeys {
				linked[r.id], linked[key.Parent] = true, true
			}
		}
	}
	return tableOf(s.relations().all, fields[relation]{
		"oid":          func(r *relation) column.Value { return oid(r.id) },
		"relname":      func(r *relation) column.Value { return text(r.name.Name) },
		"relnamespace": func(r *relation) column.Value { return oid(s.schemaIDs[r.name.Schema]) },
		"reltype":      func(r *relation) column.Value { return oid(either(r.hasRowType(), rowTypeID(r.id), 0)) },
		"relowner":     func(r *relation) column.Value { return oid(r.about.Owner) },
		"relam":        func(r *relation) column.Value { return oid(r.method()) },
		"relfilenode":  func(r *relation) column.Value { return oid(either(r.kind == viewKind, 0, r.id)) },
		"relhasindex":  func(r *relation) column.Value { return boolean(r.hasRows() && len(r.table.Indexes) > 0) },
		"relpersistence": func(r *relation) column.Value {
			return letter(either[byte](r.name.IsTemporary(), 't', 'p'))
		},
		"relkind":  func(r *relation) column.Value { return letter(r.kind) },
		"relnatts": func(r *relation) column.Value { return number(r.attributeCount()) },
		"relchecks": func(r *relation) column.Value {
			if !r.hasRows() {
				return number(0)
			}
			return number(len(r.table.Checks))
		},
		"relhasrules":    func(r *relation) column.Value { return boolean(r.hasRule()) },
		"relhastriggers": func(r *relation) column.Value { return boolean(linked[r.id]) },
		"relispopulated": func(r *relation) column.Value {
			return boolean(r.kind != materializedKind || r.table.Materialized.Populated)
		},
		"relreplident": func(r *relation) column.Value { return letter(either[byte](r.hasRows(), 'd', 'n')) },
		"relacl":       func(r *relation) column.Value { return s.acl(either(r.shape == nil, r.about.ACL, nil)) },
	})
}

func (r *relation) hasRule() bool { return r.kind == viewKind || r.kind == materializedKind }

// ruleTable has the rule that PostgreSQL keeps each view's query in. It has its view's OID.
func ruleTable(s *snapshot) table {
	id := func(r *relation) column.Value { return oid(r.id) }
	return tableOf(s.relationsWhere((*relation).hasRule), fields[relation]{
		"oid": id, "ev_class": id,
		"ev_action": func(r *relation) column.Value {
			query := cmp.Or(r.query(), &catalog.Expr{}) // some of the system's views have none
			return text(cmp.Or(query.Tree, query.Source))
		},
	}).with(map[string]column.Value{
		"rulename": text("_RETURN"), "ev_type": letter('1'), "ev_enabled": letter('O'), "is_instead": yes,
		"ev_qual": text("<>"),
	})
}

func sequenceTable(s *snapshot) table {
	return tableOf(s.relationsWhere(func(r *relation) bool { return r.sequence != nil }), fields[relation]{
		"seqrelid":     func(r *relation) column.Value { return oid(r.id) },
		"seqtypid":     func(r *relation) column.Value { return typeID(r.sequence.Kind.Type()) },
		"seqstart":     func(r *relation) column.Value { return number(r.sequence.Start) },
		"seqincrement": func(r *relation) column.Value { return number(r.sequence.Increment) },
		"seqmax":       func(r *relation) column.Value { return number(r.sequence.Max) },
		"seqmin":       func(r *relation) column.Value { return number(r.sequence.Min) },
		"seqcache":     func(r *relation) column.Value { return number(r.sequence.Cache) },
		"seqcycle":     func(r *relation) column.Value { return boolean(r.sequence.Cycle) },
	})
}

func tablespaceTable(*snapshot) table {
	return tableOf(make([]struct{}, 1), nil).with(map[string]column.Value{
		"oid": oid(defaultTablespaceID), "spcname": text("pg_default"), "spcowner": oid(catalog.FirstRole),
	})
}
