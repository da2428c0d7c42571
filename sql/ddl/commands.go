package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
)

// command returns the statement's name and what runs it, which is nil if the statement is not supported.
func (d *definer) command() (name string, run func() error) {
	for _, family := range []func() (string, func() error){d.foreignCommand, d.admin.Command} {
		if name, run := family(); run != nil {
			return name, run
		}
	}
	alter := func(t pg.ObjectType) string {
		return "ALTER " + cmp.Or(strings.ToUpper(string(relationKinds[t])), parse.SQLWords(t.String(), "OBJECT_"))
	}
	switch n := d.source.Tree.GetNode().(type) {
	case *pg.Node_CreateSchemaStmt:
		return "CREATE SCHEMA", func() error { return d.createSchema(n.CreateSchemaStmt) }
	case *pg.Node_CreateStmt:
		return "CREATE TABLE", func() error { return d.creation().createTable(n.CreateStmt) }
	case *pg.Node_ViewStmt:
		return "CREATE VIEW", func() error { return d.createView(n.ViewStmt) }
	case *pg.Node_CreateFunctionStmt:
		return "CREATE FUNCTION", func() error { return d.functions().createFunction(n.CreateFunctionStmt) }
	case *pg.Node_CreateEnumStmt:
		return "CREATE TYPE", func() error { return d.enums().createEnum(n.CreateEnumStmt) }
	case *pg.Node_AlterEnumStmt:
		return "ALTER TYPE", func() error { return d.enums().alterEnum(n.AlterEnumStmt) }
	case *pg.Node_CreatedbStmt:
		return "CREATE DATABASE", func() error { return d.createDatabase(n.CreatedbStmt) }
	case *pg.Node_DropdbStmt:
		return "DROP DATABASE", func() error { return d.dropDatabase(n.DropdbStmt) }
	case *pg.Node_DropStmt:
		switch t := n.DropStmt.RemoveType; {
		case t == pg.ObjectType_OBJECT_TYPE:
			return "DROP TYPE", func() error { return d.enums().dropEnums(n.DropStmt) }
		case t == pg.ObjectType_OBJECT_FUNCTION:
			return "DROP FUNCTION", func() error { return d.functions().dropFunctions(n.DropStmt) }
		case relationKinds[t] != "":
			return "DROP " + strings.ToUpper(string(relationKinds[t])), func() error { return d.drop(n.DropStmt) }
		}
	case *pg.Node_TruncateStmt:
		return "TRUNCATE TABLE", func() error { return d.truncate(n.TruncateStmt) }
	case *pg.Node_IndexStmt:
		return "CREATE INDEX", func() error { return d.createIndex(n.IndexStmt) }
	case *pg.Node_CreateSeqStmt:
		return "CREATE SEQUENCE", func() error { return d.sequenceDDL().createSequence(n.CreateSeqStmt) }
	case *pg.Node_AlterSeqStmt:
		return "ALTER SEQUENCE", func() error { return d.sequenceDDL().alterSequence(n.AlterSeqStmt) }
	case *pg.Node_RefreshMatViewStmt:
		return "REFRESH MATERIALIZED VIEW", func() error { return d.creation().refresh(n.RefreshMatViewStmt) }
	case *pg.Node_CommentStmt:
		return "COMMENT", func() error { return d.comments().comment(n.CommentStmt) }
	case *pg.Node_SecLabelStmt:
		return "SECURITY LABEL", func() error { return d.comments().label(n.SecLabelStmt) }
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return "CREATE MATERIALIZED VIEW", func() error {
				return d.creation().createMaterialized(n.CreateTableAsStmt)
			}
		}
		return "CREATE TABLE AS", d.creation().createTableAs
	case *pg.Node_SelectStmt:
		return "CREATE TABLE AS", d.creation().createTableAs
	case *pg.Node_AlterTableStmt:
		if t := n.AlterTableStmt.Objtype; relationKinds[t] != "" {
			return alter(t), func() error { return d.tables().alterRelation(n.AlterTableStmt) }
		}
	case *pg.Node_RenameStmt:
		if t := renamedType(n.RenameStmt); relationKinds[t] != "" {
			return alter(t), func() error { return d.renames().rename(n.RenameStmt) }
		}
		if n := n.RenameStmt; isMovable(n.RenameType) {
			return alter(n.RenameType), func() error {
				return d.renames().moveObject(n.RenameType, n.Object, "", n.Newname)
			}
		}
	case *pg.Node_AlterObjectSchemaStmt:
		if t := n.AlterObjectSchemaStmt.ObjectType; relationKinds[t] != "" {
			return alter(t), func() error { return d.renames().setSchema(n.AlterObjectSchemaStmt) }
		}
		if n := n.AlterObjectSchemaStmt; isMovable(n.ObjectType) {
			return alter(n.ObjectType), func() error {
				return d.renames().moveObject(n.ObjectType, n.Object, n.Newschema, "")
			}
		}
	}
	return "", nil
}

// foreignCommand is command for the statements that define a way to another database.
func (d *definer) foreignCommand() (name string, run func() error) {
	const server, extension = pg.ObjectType_OBJECT_FOREIGN_SERVER, pg.ObjectType_OBJECT_EXTENSION
	switch n := d.source.Tree.GetNode().(type) {
	case *pg.Node_CreateExtensionStmt:
		return "CREATE EXTENSION", func() error { return d.foreign().createExtension(n.CreateExtensionStmt) }
	case *pg.Node_CreateForeignServerStmt:
		return "CREATE SERVER", func() error { return d.foreign().createServer(n.CreateForeignServerStmt) }
	case *pg.Node_AlterForeignServerStmt:
		return "ALTER SERVER", func() error { return d.foreign().alterServer(n.AlterForeignServerStmt) }
	case *pg.Node_CreateUserMappingStmt:
		return "CREATE USER MAPPING", func() error { return d.foreign().createMapping(n.CreateUserMappingStmt) }
	case *pg.Node_AlterUserMappingStmt:
		return "ALTER USER MAPPING", func() error { return d.foreign().alterMapping(n.AlterUserMappingStmt) }
	case *pg.Node_DropUserMappingStmt:
		return "DROP USER MAPPING", func() error { return d.foreign().dropMapping(n.DropUserMappingStmt) }
	case *pg.Node_CreateForeignTableStmt:
		return "CREATE FOREIGN TABLE", func() error { return d.foreign().createForeignTable(n.CreateForeignTableStmt) }
	case *pg.Node_ImportForeignSchemaStmt:
		return "IMPORT FOREIGN SCHEMA", func() error { return d.foreign().importSchema(n.ImportForeignSchemaStmt) }
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == server {
			return "ALTER SERVER", func() error { return d.foreign().renameServer(n.RenameStmt) }
		}
	case *pg.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == server {
			return "ALTER SERVER", func() error { return d.foreign().setServerOwner(n.AlterOwnerStmt) }
		}
	case *pg.Node_CommentStmt:
		switch n.CommentStmt.Objtype {
		case extension:
			return "COMMENT", func() error { return d.foreign().commentOnExtension(n.CommentStmt) }
		}
	case *pg.Node_DropStmt:
		switch n.DropStmt.RemoveType {
		case server:
			return "DROP SERVER", func() error { return d.foreign().dropServers(n.DropStmt) }
		case extension:
			return "DROP EXTENSION", func() error { return d.foreign().dropExtensions(n.DropStmt) }
		}
	}
	return "", nil
}

// statementName names a statement by its first words.
func (d *definer) statementName() string {
	leading := strings.Fields("ALTER CREATE DROP OR REPLACE UNIQUE FOREIGN REFRESH MATERIALIZED TEMP TEMPORARY")
	var words []string
	for _, token := range d.source.Tokens() {
		word := strings.ToUpper(token.Text)
		words = append(words, word)
		if !slices.Contains(leading, word) {
			break
		}
	}
	return strings.Join(words, " ")
}
