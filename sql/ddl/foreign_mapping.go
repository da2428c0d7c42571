package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

func (d foreignDefiner) mappedName(role catalog.ID) string {
	return cmp.Or(d.ctx.Access.RoleName(role), "public")
}

// findMapped returns the server and the role of a user mapping that the current role may define:
// any on a server that it owns, and its own on one that it may use.
func (d foreignDefiner) findMapped(
	spec *pg.RoleSpec, name string,
) (server *catalog.Server, role catalog.ID, err error) {
	if spec.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
		if role, err = d.RoleID(spec); err != nil {
			return nil, 0, err
		}
	}
	server, err = d.findServer(name, func(o catalog.Object) error {
		if role == d.ctx.Rights.Role && !d.ctx.Rights.Has(o.Owner) {
			return d.needToUse(o)
		}
		return d.NeedToOwn(o)
	})
	return server, role, err
}

func (d foreignDefiner) errNoMapping(server *catalog.Server, role catalog.ID) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `user mapping for "%s" does not exist for server "%s"`,
		d.mappedName(role), server.Name)
}

func (d foreignDefiner) createMapping(n *pg.CreateUserMappingStmt) error {
	server, role, err := d.findMapped(n.User, n.Servername)
	if err != nil {
		return err
	}
	if server.MappingIndex(role) >= 0 {
		return d.excuse(n.IfNotExists, sqlerr.New(sqlerr.DuplicateObject,
			`user mapping for "%s" already exists for server "%s"`, d.mappedName(role), server.Name))
	}
	server.Mappings = append(server.Mappings, catalog.Mapping{ID: d.txn.Catalog.NewID(), Role: role})
	return d.setMappingOptions(server, len(server.Mappings)-1, n.Options)
}

func (d foreignDefiner) alterMapping(n *pg.AlterUserMappingStmt) error {
	server, role, err := d.findMapped(n.User, n.Servername)
	if err != nil {
		return err
	}
	if i := server.MappingIndex(role); i >= 0 {
		return d.setMappingOptions(server, i, n.Options)
	}
	return d.errNoMapping(server, role)
}

// setMappingOptions lets only a superuser leave a mapping able to log in by anything but a password.
func (d foreignDefiner) setMappingOptions(server *catalog.Server, i int, clause []*pg.Node) error {
	options, err := withOptions(server.Mappings[i].Options, clause, remote.MappingRules)
	switch {
	case err != nil:
		return err
	case d.ctx.Rights.Superuser:
	case !remote.Flag("password_required", true, options):
		return sqlerr.Denied("password_required=false is superuser-only").
			WithHint(
				"User mappings with the password_required option set to false may only be created " +
					"or modified by the superuser.")
	case options.Index("sslcert") >= 0 || options.Index("sslkey") >= 0:
		return sqlerr.Denied("sslcert and sslkey are superuser-only").
			WithHint(
				"User mappings with the sslcert or sslkey options set may only be created or modified " +
					"by the superuser.")
	}
	server.Mappings[i].Options = options
	return d.txn.Catalog.PutServer(server)
}

func (d foreignDefiner) dropMapping(n *pg.DropUserMappingStmt) error {
	switch server, role, err := d.findMapped(n.User, n.Servername); {
	case server == nil:
		return d.excuse(n.MissingOk, sqlerr.From(err))
	case err != nil:
		return err
	case server.MappingIndex(role) < 0:
		return d.excuse(n.MissingOk, d.errNoMapping(server, role))
	default:
		return d.removeMapping(server, role)
	}
}

func (d foreignDefiner) removeMapping(server *catalog.Server, role catalog.ID) error {
	server.Mappings = slices.DeleteFunc(server.Mappings, func(m catalog.Mapping) bool { return m.Role == role })
	return d.txn.Catalog.PutServer(server)
}
