package mysql

import (
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
	"github.com/tutti-sql/tutti/storage/catalog"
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
	if n.Info.Type == sqlparser.IndexTypePrimary {
		b.parts = append(b.parts, "PRIMARY KEY "+rowOf(columns))
	} else if len(columns) == len(compared) && !slices.ContainsFunc(n.Columns, func(part *sqlparser.IndexColumn) bool { return part.Length != nil }) {
		b.uniqueKeys = append(b.uniqueKeys, "ALTER TABLE "+table+" ADD UNIQUE "+rowOf(columns))
	}
	if !slices.Equal(columns, compared) {
		b.uniqueKeys = append(b.uniqueKeys, "CREATE UNIQUE INDEX ON "+table+" "+rowOf(compared))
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
		b.host.Warn(sqlerr.New(sqlerr.Warning, "the key on column %q of table %q compares bytes, because the collation %s is not supported",
			c.Name, b.relation.name.Name, c.Collation))
	}
	return sql
}

func constraintName(name sqlparser.IdentifierCI) string {
	if name.IsEmpty() {
		return ""
	}
	return "CONSTRAINT " + quoteName(format.Clip(name.String(), maxNameBytes)) + " "
}

func (b *tableBuilder) addConstraint(n *sqlparser.ConstraintDefinition) {
	switch details := n.Details.(type) {
	case *sqlparser.CheckConstraintDefinition:
		if details.Enforced {
			b.parts = append(b.parts, constraintName(n.Name)+"CHECK ("+b.row().expr(details.Expr).condition()+")")
		}
	case *sqlparser.ForeignKeyDefinition:
		parent := b.nameOf(details.ReferenceDefinition.ReferencedTable)
		if parent.Schema == "" {
			parent.Schema = b.relation.name.Schema
		}
		b.foreignKeys = append(b.foreignKeys, foreignKey{b.relation.name, parent, n.Name, details})
	}
}

type foreignKey struct {
	child, parent catalog.Name
	name          sqlparser.IdentifierCI
	*sqlparser.ForeignKeyDefinition
}

func (t *translation) foreignKeySQL(key foreignKey) string {
	child, parent, reference := must(t.find(key.child)), must(t.find(key.parent)), key.ReferenceDefinition
	action := func(a sqlparser.ReferenceAction) string {
		if a == sqlparser.DefaultAction {
			return ""
		}
		return strings.ToUpper(sqlparser.String(a))
	}
	return "ALTER TABLE " + quoteRelation(child.name) + " ADD " + constraintName(key.name) + "FOREIGN KEY " + child.columnList(key.Source) +
		" REFERENCES " + quoteRelation(parent.name) + " " + parent.columnList(reference.ReferencedColumns) +
		clause("ON DELETE", action(reference.OnDelete)) + clause("ON UPDATE", action(reference.OnUpdate))
}
