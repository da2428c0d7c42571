package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/storage/catalog"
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
var foreignDefinitions = strings.Split("ALTER SERVER,DROP SERVER,CREATE USER MAPPING,ALTER USER MAPPING,DROP USER MAPPING,"+
	"CREATE FOREIGN TABLE,ALTER FOREIGN TABLE,IMPORT FOREIGN SCHEMA", ",")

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

func errNoObject(kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `%s "%s" does not exist`, kind, name)
}

func errObjectExists(kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateObject, `%s "%s" already exists`, kind, name)
}

// createExtension creates nothing in the schema that it may name.
func (d *definer) createExtension(n *pg.CreateExtensionStmt) error {
	if n.Extname != catalog.Wrapper {
		return sqlerr.New(sqlerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname)
	}
	if d.editor.Extension() != nil {
		return d.excuse(n.IfNotExists, errObjectExists("extension", n.Extname))
	}
	for _, o := range optionList(n.Options) {
		if err := d.checkSchema(o.text()); err != nil && o.name == "schema" {
			return err
		}
	}
	return d.ensureExtension()
}

func (d *definer) ensureExtension() error {
	if d.editor.Extension() != nil {
		return nil
	}
	return d.editor.PutExtension(&catalog.Extension{ID: d.ctx.NewID(), Wrapper: d.ctx.NewID(), Comment: "foreign-data wrapper for remote PostgreSQL servers"})
}

func (d *definer) commentOnExtension(n *pg.CommentStmt) error {
	name, extension := n.Object.GetString_().GetSval(), d.editor.Extension()
	switch {
	case name != catalog.Wrapper || extension == nil:
		return errNoObject("extension", name)
	case !d.ctx.Rights.Superuser:
		return denied("must be owner of extension %s", name)
	}
	extension.Comment = n.Comment
	return d.editor.PutExtension(extension)
}

func (d *definer) dropExtensions(n *pg.DropStmt) (err error) {
	for _, name := range identifiers(n.Objects) {
		switch servers := d.editor.Servers(); {
		case name != catalog.Wrapper || d.editor.Extension() == nil:
			err = d.excuse(n.MissingOk, errNoObject("extension", name))
		case len(servers) > 0 && n.Behavior != pg.DropBehavior_DROP_CASCADE:
			err = errDependents("extension "+name, "server "+servers[0].Name+" depends on foreign-data wrapper "+name)
		default:
			for _, server := range servers {
				d.noticeCascade([]string{"server " + server.Name})
				err = cmp.Or(err, d.dropServer(server, true))
			}
			err = cmp.Or(err, d.editor.DropExtension())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// serverNamed returns a copy that may be changed, or nil.
func (d *definer) serverNamed(name string) *catalog.Server {
	servers := d.editor.Servers()
	if i := slices.IndexFunc(servers, func(s *catalog.Server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

// findServer returns a server for which a check of the role passes.
func (d *definer) findServer(name string, check func(catalog.Object) error) (*catalog.Server, error) {
	server := d.serverNamed(name)
	if server == nil {
		return nil, errNoObject("server", name)
	}
	return server, check(server.Object())
}

func (d *definer) needToUse(server catalog.Object) error { return d.need(catalog.Usage, server) }

func (d *definer) serverObject(name string) (catalog.Object, error) {
	if server := d.serverNamed(name); server != nil {
		return server.Object(), nil
	}
	return catalog.Object{}, errNoObject("server", name)
}

func (d *definer) storeServer(o catalog.Object) error {
	server := d.ctx.Server(o.ID)
	server.About = o.About
	return d.editor.PutServer(server)
}

func (d *definer) createServer(n *pg.CreateForeignServerStmt) error {
	if d.serverNamed(n.Servername) != nil {
		return d.excuse(n.IfNotExists, errObjectExists("server", n.Servername))
	}
	if n.Fdwname != catalog.Wrapper {
		return errNoObject("foreign-data wrapper", n.Fdwname).WithHint("The only one is %s.", catalog.Wrapper)
	}
	options, err := withOptions(nil, n.Options, remote.ServerRules)
	if err = cmp.Or(err, d.ensureExtension()); err != nil {
		return err
	}
	return d.editor.PutServer(&catalog.Server{
		ID: d.ctx.NewID(), Name: n.Servername, About: catalog.About{Owner: d.ctx.Rights.Role}, Type: n.Servertype, Version: n.Version, Options: options,
	})
}

var errNotSuperuser = denied("permission denied for foreign-data wrapper %s", catalog.Wrapper)

// alterServer keeps options for superusers: to change them is as much as to create a server.
func (d *definer) alterServer(n *pg.AlterForeignServerStmt) error {
	server, err := d.findServer(n.Servername, d.needToOwn)
	if err != nil {
		return err
	}
	if len(n.Options) > 0 && !d.ctx.Rights.Superuser {
		return errNotSuperuser.WithDetail("Only a superuser may change the options of a server.")
	}
	if n.HasVersion {
		server.Version = n.Version
	}
	if server.Options, err = withOptions(server.Options, n.Options, remote.ServerRules); err != nil {
		return err
	}
	return d.editor.PutServer(server)
}

func (d *definer) renameServer(n *pg.RenameStmt) error {
	server, err := d.findServer(n.Object.GetString_().GetSval(), d.needToOwn)
	if err != nil {
		return err
	}
	if d.serverNamed(n.Newname) != nil {
		return errObjectExists("server", n.Newname)
	}
	server.Name = n.Newname
	return d.editor.PutServer(server)
}

func (d *definer) setServerOwner(n *pg.AlterOwnerStmt) error {
	server, err := d.findServer(n.Object.GetString_().GetSval(), d.needToOwn)
	if err != nil {
		return err
	}
	if !d.ctx.Rights.Superuser {
		return errNotSuperuser
	}
	return d.setOwner(server.Object(), n.Newowner)
}

func (d *definer) dropServers(n *pg.DropStmt) error {
	for _, name := range identifiers(n.Objects) {
		server, err := d.findServer(name, d.needToOwn)
		if server == nil {
			err = d.excuse(n.MissingOk, sqlerr.From(err))
		} else if err == nil {
			err = d.dropServer(server, n.Behavior == pg.DropBehavior_DROP_CASCADE)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *definer) dropServer(server *catalog.Server, cascade bool) error {
	var dependents []string
	var tables []catalog.ID
	for _, m := range server.Mappings {
		dependents = append(dependents, fmt.Sprintf("user mapping for %s on server %s", d.mappedName(m.Role), server.Name))
	}
	for _, t := range d.editor.Tables() {
		if t.Foreign != nil && t.Foreign.Server == server.ID {
			dependents, tables = append(dependents, "foreign table "+d.shortName(t.Name)), append(tables, t.ID)
		}
	}
	if object := "server " + server.Name; len(dependents) > 0 && !cascade {
		return errDependents(object, strings.Join(dependents, " depends on "+object+"\n")+" depends on "+object)
	}
	d.noticeCascade(dependents)
	if err := d.editor.Remove(tables, true); err != nil {
		return err
	}
	return d.editor.DropServer(server.ID)
}

// shortName leaves out a schema that is on the search path.
func (d *definer) shortName(name catalog.Name) string {
	if slices.Contains(d.schemas(), name.Schema) {
		return format.Identifier(name.Name)
	}
	return fullName(name)
}

func (d *definer) noticeCascade(objects []string) {
	const prefix = "drop cascades to "
	switch {
	case len(objects) == 1:
		d.editor.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, prefix+"%s", objects[0]))
	case len(objects) > 1:
		d.editor.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, prefix+"%d other objects", len(objects)).
			WithDetail(prefix+"%s", strings.Join(objects, "\n"+prefix)))
	}
}
