package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

// ForeignEditor is the part of an Editor that concerns other databases.
type ForeignEditor interface {
	Servers() []*catalog.Server
	PutServer(*catalog.Server) error
	DropServer(catalog.ID) error
	Extension() *catalog.Extension
	PutExtension(*catalog.Extension) error
	DropExtension() error
	// ListRemote lists a schema of a server, through the current role's user mapping.
	ListRemote(server catalog.ID, schema string) ([]remote.Listed, error)
}

// foreignDefinitions are the commands here that are not for superusers alone.
var foreignDefinitions = []string{
	"ALTER SERVER", "DROP SERVER", "CREATE USER MAPPING", "ALTER USER MAPPING", "DROP USER MAPPING",
	"CREATE FOREIGN TABLE", "ALTER FOREIGN TABLE", "IMPORT FOREIGN SCHEMA",
}

// foreignDefinition returns nil unless the node defines a way to another database.
func (b *binder) foreignDefinition(node *pg.Node) *Define {
	const server, extension = pg.ObjectType_OBJECT_FOREIGN_SERVER, pg.ObjectType_OBJECT_EXTENSION
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateExtensionStmt:
		return b.newDefine("CREATE EXTENSION", func(d *definer) error { return d.createExtension(n.CreateExtensionStmt) })
	case *pg.Node_CreateForeignServerStmt:
		return b.newDefine("CREATE SERVER", func(d *definer) error { return d.createServer(n.CreateForeignServerStmt) })
	case *pg.Node_AlterForeignServerStmt:
		return b.newDefine("ALTER SERVER", func(d *definer) error { return d.alterServer(n.AlterForeignServerStmt) })
	case *pg.Node_CreateUserMappingStmt:
		return b.newDefine("CREATE USER MAPPING", func(d *definer) error { return d.createMapping(n.CreateUserMappingStmt) })
	case *pg.Node_AlterUserMappingStmt:
		return b.newDefine("ALTER USER MAPPING", func(d *definer) error { return d.alterMapping(n.AlterUserMappingStmt) })
	case *pg.Node_DropUserMappingStmt:
		return b.newDefine("DROP USER MAPPING", func(d *definer) error { return d.dropMapping(n.DropUserMappingStmt) })
	case *pg.Node_CreateForeignTableStmt:
		return b.newDefine("CREATE FOREIGN TABLE", func(d *definer) error { return d.createForeignTable(n.CreateForeignTableStmt) })
	case *pg.Node_ImportForeignSchemaStmt:
		return b.newDefine("IMPORT FOREIGN SCHEMA", func(d *definer) error { return d.importSchema(n.ImportForeignSchemaStmt) })
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == server {
			return b.newDefine("ALTER SERVER", func(d *definer) error { return d.renameServer(n.RenameStmt) })
		}
	case *pg.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == server {
			return b.newDefine("ALTER SERVER", func(d *definer) error { return d.setServerOwner(n.AlterOwnerStmt) })
		}
	case *pg.Node_CommentStmt:
		switch n.CommentStmt.Objtype {
		case server:
			return b.newDefine("COMMENT", func(d *definer) error { return d.commentOnOwned(n.CommentStmt) })
		case extension:
			return b.newDefine("COMMENT", func(d *definer) error { return d.commentOnExtension(n.CommentStmt) })
		}
	case *pg.Node_DropStmt:
		switch n.DropStmt.RemoveType {
		case server:
			return b.newDefine("DROP SERVER", func(d *definer) error { return d.dropServers(n.DropStmt) })
		case extension:
			return b.newDefine("DROP EXTENSION", func(d *definer) error { return d.dropExtensions(n.DropStmt) })
		}
	}
	return nil
}

// withOptions applies an OPTIONS clause to a list.
func withOptions(options catalog.Options, clause []*pg.Node, rules remote.Rules) (catalog.Options, error) {
	options = slices.Clone(options)
	for _, node := range clause {
		n := node.GetDefElem()
		given, i := catalog.Option{Name: n.Defname, Value: n.Arg.GetString_().GetSval()}, options.Index(n.Defname)
		switch adds := n.Defaction != pg.DefElemAction_DEFELEM_SET && n.Defaction != pg.DefElemAction_DEFELEM_DROP; {
		case adds && i >= 0:
			return nil, sqlerr.New(sqlerr.DuplicateObject, `option "%s" provided more than once`, given.Name)
		case adds:
			options = append(options, given)
		case i < 0:
			return nil, sqlerr.New(sqlerr.UndefinedObject, `option "%s" not found`, given.Name)
		case n.Defaction == pg.DefElemAction_DEFELEM_SET:
			options[i] = given
		default:
			options = slices.Delete(options, i, i+1)
		}
	}
	return options, rules.Check(options)
}
