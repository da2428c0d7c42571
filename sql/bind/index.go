package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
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
			WithDetail("This operation is not supported for %s.", plural(found.kind))
	case !slices.Contains(indexMethods, n.AccessMethod):
		return sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	case n.Unique && n.AccessMethod != "btree":
		return sqlerr.New(sqlerr.FeatureNotSupported, `access method "%s" does not support unique indexes`, n.AccessMethod)
	}
	t := d.newTableBuilder(found.Table.Clone())
	index, err := t.index(n)
	if err != nil {
		return err
	}
	if t.isTaken(n.Idxname) {
		return d.excuse(n.IfNotExists, errRelationExists(n.Idxname))
	}
	if err := t.addIndex(index, noLocation); err != nil {
		return err
	}
	return d.install(t)
}

func (t *tableBuilder) index(n *pg.IndexStmt) (index catalog.Index, err error) {
	index = catalog.Index{Name: n.Idxname, Method: n.AccessMethod, Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct}
	rest := t.tokens[slices.IndexFunc(t.tokens, func(token parse.Token) bool { return token.From > n.Relation.Location && token.Is("(") }):]
	for _, node := range n.IndexParams {
		written := rest[1:].item()
		key, err := t.indexKey(node.GetIndexElem(), written)
		if err != nil {
			return index, err
		}
		index.Keys, rest = append(index.Keys, key), rest[1+len(written):]
	}
	for _, node := range n.IndexIncludingParams {
		if node.GetIndexElem().Expr != nil {
			return index, sqlerr.New(sqlerr.FeatureNotSupported, "expressions are not supported in included columns")
		}
		key, err := t.indexKey(node.GetIndexElem(), nil)
		if err != nil {
			return index, err
		}
		index.Include = append(index.Include, key.Column)
	}
	if n.WhereClause != nil {
		index.Where, err = t.definedExpr(n.WhereClause, t.tokens.after("where", n.WhereClause), inIndexWhere)
	}
	return index, err
}

// indexKey leaves out a collation or operator class, since all of them agree on which values are equal.
func (t *tableBuilder) indexKey(n *pg.IndexElem, written tokens) (key catalog.IndexKey, err error) {
	if key.Direction, err = t.direction(&pg.SortBy{SortbyDir: n.Ordering, SortbyNulls: n.NullsOrdering}); err != nil {
		return key, err
	}
	if name := cmp.Or(n.Name, plainName(n.Expr)); name != "" {
		if key.Column = columnPosition(t.table.Columns, name); key.Column < 0 {
			err = sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
		return key, err
	}
	if written[0].Is("(") {
		written = written[1:].item()
	} else if slices.ContainsFunc(written, func(token parse.Token) bool { return token.Is("(") }) {
		written = written.throughBracket()
	}
	key.Expression, err = t.definedExpr(n.Expr, written, inIndex)
	return key, err
}

// addIndex gives an index its IDs, and a name if it has none.
func (t *tableBuilder) addIndex(index catalog.Index, at int32) error {
	switch {
	case index.Name != "":
	case index.Primary:
		index.Name = t.chooseName(nil, "pkey")
	case index.Constraint != nil:
		index.Name = t.chooseName(t.keyHeadings(&index), "key")
	default:
		index.Name = t.chooseName(t.keyHeadings(&index), "idx")
	}
	if index.ID = t.ctx.NewID(); index.Constraint != nil {
		index.Constraint = &catalog.Constraint{ID: t.ctx.NewID(), Name: index.Name}
	}
	t.table.Indexes = append(t.table.Indexes, index)
	return t.notePrimary(&index, at)
}

// keyHeadings names an index's columns, each differently.
func (t *tableBuilder) keyHeadings(index *catalog.Index) (names []string) {
	add := func(base string) {
		name := base
		for n := 1; slices.Contains(names, name); n++ {
			name = base + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	for _, key := range index.Keys {
		if key.Expression == "" {
			add(t.table.Columns[key.Column].Name)
		} else if s, err := parseOne(selectPrefix + key.Expression); err == nil {
			heading, _ := t.suggestHeading(firstTarget(s.Tree.GetSelectStmt()))
			add(cmp.Or(heading, "expr"))
		}
	}
	for _, name := range namesAt(t.table, index.Include) {
		add(name)
	}
	return names
}

// indexReads returns the columns on which it depends whether rows clash in an index.
func indexReads(table *catalog.Table, index *catalog.Index) []int {
	reads := columnsIn(table, index.Where)
	for _, key := range index.Keys {
		if reads = append(reads, columnsIn(table, key.Expression)...); key.Expression == "" {
			reads = append(reads, key.Column)
		}
	}
	return reads
}

// IndexColumns returns the names and types of an index's keys and included columns.
func IndexColumns(table *catalog.Table, index *catalog.Index) []catalog.Column {
	builder := tableBuilder{binder: &binder{}, table: table}
	columns := make([]catalog.Column, 0, len(index.Keys)+len(index.Include))
	for i, name := range builder.keyHeadings(index) {
		c := catalog.Column{Name: name}
		switch {
		case i >= len(index.Keys):
			c.Type = table.Columns[index.Include[i-len(index.Keys)]].Type
		case index.Keys[i].Expression == "":
			c.Type = table.Columns[index.Keys[i].Column].Type
		default:
			c.Type = builtinExpressionType(table, index.Keys[i].Expression)
		}
		columns = append(columns, c)
	}
	return columns
}

// builtinExpressionType is text for an expression that names one of the user's functions or types.
func builtinExpressionType(table *catalog.Table, expression string) column.Type {
	if statement, err := parseOne(selectPrefix + expression); err == nil {
		b := newBinder(&Context{Catalog: noCatalog{}}, statement)
		node := firstTarget(statement.Tree.GetSelectStmt())
		if t, err := b.rowExpr(node, table, b.newColumns(table.Columns).ids, inIndex); err == nil {
			return t.asText().Type
		}
	}
	return textType
}

type noCatalog struct{}

func (noCatalog) Relation(string, string) (Relation, bool) { return Relation{}, false }

func (noCatalog) HasSchema(string) bool { return false }

func (noCatalog) Enum(catalog.Name) (column.Type, bool) { return untyped, false }
