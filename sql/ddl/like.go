package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// The parts of LIKE's INCLUDING mask.
const (
	likeComments = 1 << iota
	_
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
)

// like copies the columns of another relation, and returns what copies the rest once
// the table's own constraints are in place.
func (t *tableBuilder) like(n *pg.TableLikeClause) (finish func() error, err error) {
	found, _, err := t.LookUp(n.Relation)
	if err == nil {
		err = t.NeedOnRows(catalog.Select, found.Object())
	}
	if err != nil {
		return nil, err
	}
	model := found.Table
	switch {
	case found.View != nil:
		model = &catalog.Table{Columns: found.View.Columns}
	case found.Virtual != nil:
		model = &catalog.Table{Columns: found.Virtual.Columns}
	case model == nil:
		return nil, t.source.ErrorAt(n.Relation.Location, sqlerr.WrongObjectType,
			`relation "%s" is invalid in LIKE clause`, n.Relation.Relname)
	}
	offset := len(t.table.Columns)
	for _, c := range model.Columns {
		if err := t.likeColumn(c, n.Options); err != nil {
			return nil, err
		}
	}
	return func() error {
		copied := model.Clone()
		renumber(copied, func(position int) int { return position + offset })
		return t.likeConstraints(model, copied, n.Options)
	}, nil
}

func (t *tableBuilder) likeColumn(model catalog.Column, including uint32) error {
	c := catalog.Column{
		ID: t.table.NewColumnID(), Name: model.Name, Type: model.Type, NotNull: model.NotNull,
		NotNullName: model.NotNullName, MySQL: model.MySQL,
	}
	if including&likeDefaults != 0 && model.Identity == 0 {
		c.Default = model.Default
	}
	if including&likeGenerated != 0 {
		c.Generated = model.Generated
	}
	if including&likeComments != 0 {
		c.Comment = model.Comment
	}
	if including&likeIdentity != 0 {
		c.Identity = model.Identity
	}
	t.table.Columns = append(t.table.Columns, c)
	if c.Identity != 0 {
		q := *t.ctx.Sequences.SequenceByID(model.IdentitySequence())
		q.ID, q.Name = t.txn.Catalog.NewID(), catalog.Name{
			Schema: t.table.Schema, Name: t.chooseName([]string{c.Name}, "seq"),
		}
		q.Counter, q.Initial, q.Comment = 0, catalog.Position{Last: q.Start}, ""
		return t.own(len(t.table.Columns)-1, q)
	}
	return nil
}

// likeConstraints is given the model as it is, and with the positions that its columns have in the new table.
func (t *tableBuilder) likeConstraints(original, model *catalog.Table, including uint32) (err error) {
	if including&likeConstraints == 0 {
		model.Checks = nil
	}
	if including&likeIndexes == 0 {
		model.Indexes = nil
	}
	// The copies name the new table's columns. The draft shares those with it, generated ones included.
	draft := *t.table
	draft.Checks, draft.Indexes = model.Checks, model.Indexes
	copied := map[*catalog.Expr]bool{}
	for _, s := range rowSlots(t.Resolver, original) {
		copied[*s.place] = true
	}
	if err := t.carryOver(original, &draft, func(e *catalog.Expr) bool { return copied[e] }); err != nil {
		return err
	}
	for _, check := range model.Checks {
		check.ID, check.NotValid = t.txn.Catalog.NewID(), false
		if including&likeComments == 0 {
			check.Comment = ""
		}
		t.table.Checks = append(t.table.Checks, check)
	}
	for _, index := range model.Indexes {
		index.Name = ""
		if including&likeComments == 0 {
			index.Comment = ""
		}
		err = cmp.Or(err, t.addIndex(index, parse.NoLocation))
	}
	return err
}
