package mysql

import (
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A MySQL database is a schema. Its comment names its default collation, if that is not MySQL's.
const collationComment = "MySQL collation "

func (t *translation) createDatabase(n *sqlparser.CreateDatabase) {
	if n.IfNotExists && t.hasDatabase(n.DBName.String()) {
		return
	}
	options := map[sqlparser.DatabaseOptionType]string{}
	for _, option := range n.CreateOptions {
		options[option.Type] = option.Value
	}
	name := quoteName(n.DBName.String())
	t.exec("CREATE SCHEMA " + name)
	collation := collationFor(options[sqlparser.CharacterSetType], options[sqlparser.CollateType], defaultCollation)
	if collation != defaultCollation {
		t.exec("COMMENT ON SCHEMA " + name + " IS " + quote(collationComment+collation))
	}
}

func (t *translation) databaseCollation(name string) string {
	if schema, ok := t.host.Schema(name); ok && strings.HasPrefix(schema.Comment, collationComment) {
		return schema.Comment[len(collationComment):]
	}
	return defaultCollation
}

func (t *translation) hasDatabase(name string) bool {
	_, ok := t.host.Schema(name)
	return ok
}

func (t *translation) currentDatabase() string {
	name, valid, err := t.host.Value("SELECT current_schema()")
	check(err)
	if !valid {
		failWith(sqlerr.InvalidSchemaName, "no database selected")
	}
	return name
}

func (t *translation) use(database string) {
	if !t.hasDatabase(database) {
		failWith(sqlerr.InvalidSchemaName, "unknown database %q", database)
	}
	t.execLasting("SET search_path = " + quoteName(database))
}
