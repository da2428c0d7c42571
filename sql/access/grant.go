package access

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

var grantedKinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_DATABASE:       catalog.DatabaseKind,
	pg.ObjectType_OBJECT_SCHEMA:         catalog.SchemaKind,
	pg.ObjectType_OBJECT_TYPE:           catalog.TypeKind,
	pg.ObjectType_OBJECT_TABLE:          catalog.TableKind,
	pg.ObjectType_OBJECT_SEQUENCE:       catalog.SequenceKind,
	pg.ObjectType_OBJECT_FUNCTION:       catalog.FunctionKind,
	pg.ObjectType_OBJECT_ROUTINE:        catalog.FunctionKind,
	pg.ObjectType_OBJECT_FOREIGN_SERVER: catalog.ServerKind,
}

// granting is a GRANT or REVOKE, without its objects.
type granting struct {
	*pg.GrantStmt
	kind     catalog.Kind
	grantees []catalog.ID
	// named is 0 for ALL PRIVILEGES.
	named catalog.Privileges
}

func (a *Admin) granting(n *pg.GrantStmt) (*granting, error) {
	g := &granting{GrantStmt: n, kind: grantedKinds[n.Objtype]}
	if g.kind == "" || g.kind == catalog.TypeKind {
		return nil, sqlerr.Unsupported("privileges on a %s",
			strings.ToLower(parse.SQLWords(n.Objtype.String(), "OBJECT_")))
	}
	if grantor, err := a.RoleID(n.Grantor); err != nil || grantor != a.ctx.Rights.Role {
		return nil, cmp.Or(err, error(sqlerr.New(sqlerr.FeatureNotSupported, "grantor must be current user")))
	}
	for _, node := range n.Privileges {
		written := node.GetAccessPriv()
		p := catalog.PrivilegeNamed(written.PrivName)
		switch {
		case len(written.Cols) > 0:
			return nil, sqlerr.Unsupported("a privilege on columns").WithHint("Grant it on a view of those columns.")
		case p == 0:
			return nil, sqlerr.New(sqlerr.SyntaxError, `unrecognized privilege type "%s"`, written.PrivName)
		}
		g.named |= p
	}
	for _, node := range n.Grantees {
		grantee, err := catalog.Public, error(nil)
		if spec := node.GetRoleSpec(); spec.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			grantee, err = a.RoleID(spec)
		} else if n.IsGrant && n.GrantOption {
			err = sqlerr.New(sqlerr.InvalidGrantOperation, "grant options can only be granted to roles")
		}
		if err != nil {
			return nil, err
		}
		g.grantees = append(g.grantees, grantee)
	}
	return g, nil
}

// on returns the privileges that the statement means for a kind of object.
func (g *granting) on(kind catalog.Kind) (catalog.Privileges, error) {
	wrong := g.named &^ kind.Privileges()
	if wrong != 0 {
		return 0, sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for %s", wrong.Names()[0], kind)
	}
	return cmp.Or(g.named, kind.Privileges()), nil
}

func (g *granting) apply(acl catalog.ACL, grantor catalog.ID, p catalog.Privileges) catalog.ACL {
	for _, grantee := range g.grantees {
		item := catalog.Grant{Grantee: grantee, Grantor: grantor, Privileges: p}
		switch {
		case p == 0:
		case g.IsGrant && g.GrantOption:
			item.Grantable = p
			fallthrough
		case g.IsGrant:
			acl = acl.With(item)
		case g.GrantOption:
			item.Privileges, item.Grantable = 0, p
			fallthrough
		default:
			acl = acl.Without(item)
		}
	}
	return acl
}

func (a *Admin) grant(n *pg.GrantStmt) error {
	g, err := a.granting(n)
	if err != nil {
		return err
	}
	for _, node := range n.Objects {
		objects := make([]catalog.Object, 1)
		if n.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			objects, err = a.allInSchema(g.kind, node.GetString_().GetSval())
		} else {
			objects[0], err = a.namedObject(g.kind, node)
		}
		for i := 0; i < len(objects) && err == nil; i++ {
			err = a.grantOn(g, objects[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) allInSchema(kind catalog.Kind, schema string) ([]catalog.Object, error) {
	return slices.DeleteFunc(a.txn.Catalog.Objects(), func(o catalog.Object) bool {
		return o.Schema != a.RealSchema(schema) || o.Kind.Privileges() != kind.Privileges()
	}), cmp.Or(a.CheckSchema(schema), a.NeedUsage(schema))
}

// namedObject finds an object that can have grants. TableKind stands for any relation.
func (a *Admin) namedObject(kind catalog.Kind, node *pg.Node) (o catalog.Object, err error) {
	switch name := node.GetString_().GetSval(); kind {
	case catalog.DatabaseKind:
		if !a.host.HasDatabase(name) {
			err = sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name)
		}
		return a.DatabaseObject(name), err
	case catalog.SchemaKind:
		o, err = a.SchemaObject(name), a.CheckSchema(name)
		if err == nil && o.Owner == 0 {
			err = sqlerr.Unsupported("changing the owner or grants of a system schema")
		}
		return o, err
	case catalog.ServerKind:
		return a.catalog.Server(name)
	case catalog.TypeKind:
		_, found, err := a.FindEnum(node.GetList().GetItems())
		if err != nil {
			return o, err
		}
		return a.TypeObject(found), nil
	case catalog.FunctionKind:
		f, err := a.FindFunction(node.GetObjectWithArgs())
		if err != nil {
			return o, err
		}
		return f.Object(), a.NeedUsage(f.Schema)
	}
	v := node.GetRangeVar()
	found, err := a.CommandTarget(v)
	o = found.Object()
	switch {
	case err != nil:
	case bind.IsSystem(o):
		err = sqlerr.Unsupported("changing the grants of a system catalog")
	case o.Kind == catalog.IndexKind:
		err = sqlerr.New(sqlerr.WrongObjectType, `"%s" is an index`, v.Relname)
	case kind == catalog.SequenceKind && o.Kind != kind:
		err = catalog.ErrWrongKind(v.Relname, kind)
	}
	return o, err
}

// grantor returns the role in whose name the current one can give the most of p, and how much that is.
func (a *Admin) grantor(o catalog.Object, p catalog.Privileges) (grantor catalog.ID, allowed catalog.Privileges) {
	if a.ctx.Rights.Has(o.Owner) {
		return o.Owner, p
	}
	options := o.Grants(o.Kind).Options(o.Owner)
	for _, role := range a.ctx.Rights.Inherited() {
		if some := options[role] & p; bits.OnesCount16(uint16(some)) > bits.OnesCount16(uint16(allowed)) {
			grantor, allowed = role, some
		}
	}
	return grantor, allowed
}

func (a *Admin) grantOn(g *granting, o catalog.Object) error {
	wanted, err := g.on(o.Kind)
	if err != nil {
		return err
	}
	o.Owner = cmp.Or(o.Owner, catalog.FirstRole)
	grantor, allowed := a.grantor(o, wanted)
	code, done := sqlerr.PrivilegeNotRevoked, "could be revoked"
	if g.IsGrant {
		code, done = sqlerr.PrivilegeNotGranted, "were granted"
	}
	switch {
	case allowed == 0:
		if err := a.Need(o.Kind.Privileges(), o); err != nil {
			return err
		}
		a.host.Warn(sqlerr.New(code, `no privileges %s for "%s"`, done, o.Name.Name))
		return nil
	case allowed != wanted && g.named != 0:
		a.host.Warn(sqlerr.New(code, `not all privileges %s for "%s"`, done, o.Name.Name))
	}
	changed := g.apply(o.Grants(o.Kind), grantor, allowed)
	if o.ACL = changed.Supported(o.Owner); !slices.Equal(o.ACL, changed) && g.Behavior != pg.DropBehavior_DROP_CASCADE {
		return errDependentGrants
	}
	return a.catalog.Store(o)
}

func (a *Admin) alterDefaults(n *pg.AlterDefaultPrivilegesStmt) error {
	g, err := a.granting(n.Action)
	if err != nil {
		return err
	}
	roles, schemas := []catalog.ID{a.ctx.Rights.Role}, []catalog.ID{0}
	for _, o := range parse.OptionList(n.Options) {
		if items := o.Value.GetList().GetItems(); o.Name == "roles" {
			roles, err = a.RoleIDs(items)
		} else if g.kind == catalog.SchemaKind {
			err = sqlerr.New(sqlerr.InvalidGrantOperation,
				"cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
		} else {
			schemas, err = a.schemaIDs(items)
		}
		if err != nil {
			return err
		}
	}
	p, err := g.on(g.kind)
	if err != nil {
		return err
	}
	defaults := a.txn.Catalog.DefaultACLs()
	for _, role := range roles {
		if !a.ctx.Rights.Has(role) {
			return sqlerr.Denied("permission denied to change default privileges")
		}
		for _, schema := range schemas {
			defaults = g.applyToDefaults(defaults, catalog.DefaultACL{Role: role, Schema: schema, Kind: g.kind}, p)
		}
	}
	return a.storeDefaults(defaults)
}

func (a *Admin) schemaIDs(names []*pg.Node) (ids []catalog.ID, err error) {
	for _, name := range names {
		schema, err := a.namedObject(catalog.SchemaKind, name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, schema.ID)
	}
	return ids, nil
}

// applyToDefaults changes one entry, and leaves it out if it no longer makes a difference.
func (g *granting) applyToDefaults(
	defaults []catalog.DefaultACL, entry catalog.DefaultACL, p catalog.Privileges,
) []catalog.DefaultACL {
	var unset catalog.ACL
	if entry.Schema == 0 {
		unset = catalog.InitialACL(entry.Kind, entry.Role)
	}
	entry.ACL = unset
	if i := slices.IndexFunc(defaults, func(d catalog.DefaultACL) bool {
		return d.Role == entry.Role && d.Schema == entry.Schema && d.Kind == entry.Kind
	}); i >= 0 {
		entry = defaults[i]
		defaults = slices.Delete(defaults, i, i+1)
	}
	if entry.ACL = g.apply(entry.ACL, entry.Role, p).Sorted(); slices.Equal(entry.ACL, unset) {
		return defaults
	}
	return append(defaults, entry)
}
