package mysql

import (
	"slices"
	"strconv"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// hasCollatedKey reports whether different strings in the column can be equal, by a collation that is known.
func (c storedColumn) hasCollatedKey() bool {
	if c.class != textClass || c.Members != nil {
		return false
	}
	_, err := kernel.FindCollation(c.Collation)
	return err == nil
}

// addIndex leaves out an index that is not unique, since none makes a query faster. A key with strings
// becomes two: one on the bytes, which foreign keys can refer to, and one that is unique as it is in MySQL.
func (b *tableBuilder) addIndex(n *sqlparser.IndexDefinition) {
	if !n.Info.IsUnique() {
		return
	}
	var columns, compared []string
	for _, part := range n.Columns {
		if part.Expression != nil {
			compared = append(compared, "("+b.row().expr(part.Expression).groupKey()+")")
		} else {
			c := b.relation.column(part.Column)
			columns, compared = append(columns, quoteName(c.Name)), append(compared, b.keyPart(c, part.Length))
		}
	}
	table := quoteRelation(b.relation.name)
	key := uniqueKey{table: b.relation.name, columns: columns}
	if n.Info.Type == sqlparser.IndexTypePrimary {
		b.parts = append(b.parts, "PRIMARY KEY "+rowOf(columns))
	} else if len(columns) == len(compared) &&
		!slices.ContainsFunc(n.Columns, func(part *sqlparser.IndexColumn) bool { return part.Length != nil }) {
		key.statements = append(key.statements, "ALTER TABLE "+table+" ADD UNIQUE "+rowOf(columns))
	}
	if !slices.Equal(columns, compared) {
		key.statements = append(key.statements, "CREATE UNIQUE INDEX ON "+table+" "+rowOf(compared))
	}
	if len(key.statements) > 0 {
		b.uniqueKeys = append(b.uniqueKeys, key)
	}
}

func (b *tableBuilder) keyPart(c storedColumn, prefix *int) string {
	sql := quoteName(c.Name)
	if prefix != nil {
		sql = call("substr", sql, "1", strconv.Itoa(*prefix))
	}
	if c.hasCollatedKey() {
		return c.with(sql).key()
	}
	if c.class == textClass && c.Members == nil {
		b.host.Warn(sqlerr.New(sqlerr.Warning,
			"table %q can be loaded but not added to, because the collation %s of its key %q is not supported",
			b.relation.name.Name, c.Collation, c.Name))
	}
	return sql
}

func constraintName(name string) string {
	if name == "" {
		return ""
	}
	return "CONSTRAINT " + quoteName(format.Clip(name, maxNameBytes)) + " "
}

func (b *tableBuilder) addConstraint(n *sqlparser.ConstraintDefinition) {
	switch details := n.Details.(type) {
	case *sqlparser.CheckConstraintDefinition:
		if details.Enforced {
			b.parts = append(b.parts,
				constraintName(n.Name.String())+"CHECK ("+b.row().expr(details.Expr).condition()+")")
		}
	case *sqlparser.ForeignKeyDefinition:
		parent := b.nameOf(details.ReferenceDefinition.ReferencedTable)
		if parent.Schema == "" {
			parent.Schema = b.relation.name.Schema
		}
		b.foreignKeys = append(b.foreignKeys, foreignKey{
			Name: n.Name.String(), Child: b.relation.name, Parent: parent,
			Columns:       each(details.Source, sqlparser.IdentifierCI.String),
			ParentColumns: each(details.ReferenceDefinition.ReferencedColumns, sqlparser.IdentifierCI.String),
			OnDelete:      actions[details.ReferenceDefinition.OnDelete],
			OnUpdate:      actions[details.ReferenceDefinition.OnUpdate],
		})
	}
}

// checkKeysCompare refuses to write a column of a unique key whose collation is unknown. Its index compares
// bytes, which is enough only for rows that are known to be unique, as a dump's are.
func (r relation) checkKeysCompare(written func(position int) bool) {
	if r.table == nil {
		return
	}
	for _, index := range r.table.Indexes {
		if !index.Unique {
			continue
		}
		var positions []int
		for position := range r.columns {
			if slices.ContainsFunc(index.Keys, func(part catalog.IndexKey) bool {
				return part.Expression == nil && part.Column == position ||
					slices.Contains(resolved.ColumnsRead(r.table, part.Expression), position)
			}) {
				positions = append(positions, position)
			}
		}
		for _, position := range positions {
			if c := r.columns[position]; c.class == textClass && c.Members == nil && !c.hasCollatedKey() &&
				slices.ContainsFunc(positions, written) {
				fail(sqlerr.Unsupported("checking the key on column %q of table %q in the collation %s",
					c.Name, r.name.Name,
					c.Collation).
					WithHint("Define the column with a collation of MySQL 8, such as %s.", defaultCollation))
			}
		}
	}
}
