package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/parse"
)

// foreignDefiner runs the statements that define a way to another database.
type foreignDefiner struct{ *definer }

func (d *definer) foreign() foreignDefiner { return foreignDefiner{d} }

func errNoObject(kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `%s "%s" does not exist`, kind, name)
}

func errObjectExists(kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateObject, `%s "%s" already exists`, kind, name)
}

// serverNamed returns a copy that may be changed, or nil.
func (d foreignDefiner) serverNamed(name string) *catalog.Server {
	servers := d.txn.Catalog.Servers()
	if i := slices.IndexFunc(servers, func(s *catalog.Server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

// findServer returns a server for which a check of the role passes.
func (d foreignDefiner) findServer(name string, check func(catalog.Object) error) (*catalog.Server, error) {
	server := d.serverNamed(name)
	if server == nil {
		return nil, errNoObject("server", name)
	}
	return server, check(server.Object())
}

func (d foreignDefiner) needToUse(server catalog.Object) error { return d.Need(catalog.Usage, server) }

func (d foreignDefiner) serverObject(name string) (catalog.Object, error) {
	if server := d.serverNamed(name); server != nil {
		return server.Object(), nil
	}
	return catalog.Object{}, errNoObject("server", name)
}

func (d foreignDefiner) createServer(n *pg.CreateForeignServerStmt) error {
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
	return d.txn.Catalog.PutServer(&catalog.Server{
		ID: d.txn.Catalog.NewID(), Name: n.Servername, About: catalog.About{Owner: d.ctx.Rights.Role},
		Type: n.Servertype, Version: n.Version, Options: options,
	})
}

var errNotSuperuser = sqlerr.Denied("permission denied for foreign-data wrapper %s", catalog.Wrapper)

// alterServer keeps options for superusers: to change them is as much as to create a server.
func (d foreignDefiner) alterServer(n *pg.AlterForeignServerStmt) error {
	server, err := d.findServer(n.Servername, d.NeedToOwn)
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
	return d.txn.Catalog.PutServer(server)
}

func (d foreignDefiner) renameServer(n *pg.RenameStmt) error {
	server, err := d.findServer(n.Object.GetString_().GetSval(), d.NeedToOwn)
	if err != nil {
		return err
	}
	if d.serverNamed(n.Newname) != nil {
		return errObjectExists("server", n.Newname)
	}
	server.Name = n.Newname
	return d.txn.Catalog.PutServer(server)
}

func (d foreignDefiner) setServerOwner(n *pg.AlterOwnerStmt) error {
	server, err := d.findServer(n.Object.GetString_().GetSval(), d.NeedToOwn)
	if err != nil {
		return err
	}
	if !d.ctx.Rights.Superuser {
		return errNotSuperuser
	}
	return d.admin.SetOwner(server.Object(), n.Newowner)
}

func (d foreignDefiner) dropServers(n *pg.DropStmt) error {
	var ids []catalog.ID
	for _, name := range parse.Identifiers(n.Objects) {
		server, err := d.findServer(name, d.NeedToOwn)
		if server == nil {
			err = d.excuse(n.MissingOk, sqlerr.From(err))
		} else if err == nil {
			ids = append(ids, server.ID)
		}
		if err != nil {
			return err
		}
	}
	return d.remove(ids, n.Behavior == pg.DropBehavior_DROP_CASCADE)
}
