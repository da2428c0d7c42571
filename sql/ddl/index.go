package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

var indexMethods = strings.Fields("btree hash gist gin spgist brin")

// createIndex builds nothing, so CONCURRENTLY and the options of storage have nothing to change.
func (d *definer) createIndex(n *pg.IndexStmt) error {
	found, err := d.find(n.Relation, "", false)
	switch {
	case err != nil:
		return err
	case found.Table == nil || found.Table.Foreign != nil:
		return sqlerr.New(sqlerr.WrongObjectType, `cannot create index on relation "%s"`, found.name.Name).
			WithDetail("This operation is not supported for %s.", catalog.Plural(found.kind))
	case !slices.Contains(indexMethods, n.AccessMethod):
		return sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	case n.Unique && n.AccessMethod != "btree":
		return sqlerr.New(sqlerr.FeatureNotSupported, `access method "%s" does not support unique indexes`,
			n.AccessMethod)
	}
	t := d.newTableBuilder(found.Table.Clone())
	index, err := t.index(n)
	if err != nil {
		return err
	}
	if t.isTaken(n.Idxname) {
		return d.excuse(n.IfNotExists, errRelationExists(n.Idxname))
	}
	if err := t.addIndex(index, parse.NoLocation); err != nil {
		return err
	}
	return d.tables().install(t)
}

func (t *tableBuilder) index(n *pg.IndexStmt) (index catalog.Index, err error) {
	index = catalog.Index{
		Name: n.Idxname, Method: n.AccessMethod, Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct,
	}
	for _, node := range n.IndexParams {
		key, err := t.indexKey(node.GetIndexElem())
		if err != nil {
			return index, err
		}
		index.Keys = append(index.Keys, key)
	}
	for _, node := range n.IndexIncludingParams {
		if node.GetIndexElem().Expr != nil {
			return index, sqlerr.New(sqlerr.FeatureNotSupported, "expressions are not supported in included columns")
		}
		key, err := t.indexKey(node.GetIndexElem())
		if err != nil {
			return index, err
		}
		index.Include = append(index.Include, key.Column)
	}
	if n.WhereClause != nil {
		index.Where, err = t.ResolveIndexPredicate(n.WhereClause, t.table)
	}
	return index, err
}

// indexKey leaves out a collation or operator class, since all of them agree on which values are equal.
func (t *tableBuilder) indexKey(n *pg.IndexElem) (key catalog.IndexKey, err error) {
	if key.Direction, err = t.Direction(&pg.SortBy{SortbyDir: n.Ordering, SortbyNulls: n.NullsOrdering}); err != nil {
		return key, err
	}
	if name := cmp.Or(n.Name, parse.PlainName(n.Expr)); name != "" {
		if key.Column = catalog.ColumnPosition(t.table.Columns, name); key.Column < 0 {
			err = sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
		return key, err
	}
	key.Expression, err = t.ResolveIndexKey(n.Expr, t.table)
	return key, err
}

// addIndex gives an index its IDs, and a name if it has none.
func (t *tableBuilder) addIndex(index catalog.Index, at int32) error {
	switch {
	case index.Name != "":
	case index.Primary:
		index.Name = t.chooseName(nil, "pkey")
	case index.Constraint != nil:
		index.Name = t.chooseName(bind.IndexHeadings(t.ctx.Objects, t.table, &index), "key")
	default:
		index.Name = t.chooseName(bind.IndexHeadings(t.ctx.Objects, t.table, &index), "idx")
	}
	index.ID = t.txn.Catalog.NewID()
	if index.Constraint != nil {
		index.Constraint = &catalog.Constraint{ID: t.txn.Catalog.NewID(), Name: index.Name}
	}
	t.table.Indexes = append(t.table.Indexes, index)
	return t.notePrimary(&index, at)
}
