package access

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (a *Admin) commentOnOwned(n *pg.CommentStmt) error {
	if n.Objtype == pg.ObjectType_OBJECT_ROLE {
		role, err := a.alteredRole(&pg.RoleSpec{Rolename: n.Object.GetString_().GetSval()}, "alter", false)
		if err == nil {
			role.Comment = n.Comment
		}
		return err
	}
	o, err := a.namedObject(grantedKinds[n.Objtype], n.Object)
	if err = cmp.Or(err, a.NeedToOwn(o)); err != nil {
		return err
	}
	o.Comment = n.Comment
	return a.catalog.Store(o)
}

func (a *Admin) alterOwner(kind catalog.Kind, n *pg.AlterOwnerStmt) error {
	o, err := a.namedObject(kind, n.Object)
	if err != nil {
		return err
	}
	return a.SetOwner(o, n.Newowner)
}

// SetOwner is OWNER TO. An index goes only with its table, and so does a sequence that a column owns.
func (a *Admin) SetOwner(o catalog.Object, role *pg.RoleSpec) error {
	owner, err := a.RoleID(role)
	if err != nil || owner == o.Owner {
		return err
	}
	if o.Kind == catalog.IndexKind {
		a.host.Warn(sqlerr.New(sqlerr.WrongObjectType, `cannot change owner of index "%s"`, o.Name.Name).
			WithHint("Change the ownership of the index's table instead."))
		return nil
	}
	if q := a.ctx.Sequences.SequenceByID(o.ID); q != nil && q.Table != 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot change owner of sequence "%s"`, o.Name.Name).
			WithDetail(`Sequence "%s" is linked to table "%s".`, o.Name.Name,
				a.txn.Catalog.TableByID(q.Table).Name.Name)
	}
	err = cmp.Or(a.NeedToOwn(o), a.NeedToBecome(owner), a.checkReceiver(o, owner))
	for _, q := range a.txn.Catalog.SequencesOf(o.ID) {
		if err == nil && (o.Kind == catalog.TableKind || o.Kind == catalog.ForeignKind) {
			err = a.handOver(bind.Relation{Sequence: q}.Object(), owner)
		}
	}
	if err != nil {
		return err
	}
	return a.handOver(o, owner)
}

// checkReceiver sees that OWNER TO does nothing that dropping and creating the object could not.
func (a *Admin) checkReceiver(o catalog.Object, owner catalog.ID) error {
	switch {
	case a.ctx.Rights.Superuser, o.IsTemporary():
	case o.Kind == catalog.DatabaseKind:
		if !a.CurrentRole().CreateDB {
			return sqlerr.Denied("permission denied to change owner of database")
		}
	case o.Kind == catalog.SchemaKind:
		return a.Need(catalog.Create, a.DatabaseObject(a.ctx.Database))
	default:
		if schema := a.SchemaObject(o.Schema); !a.ctx.RightsOf(owner).May(catalog.Create, schema.Kind, schema.About) {
			return bind.ErrNoPrivilege(schema)
		}
	}
	return nil
}

func (a *Admin) handOver(o catalog.Object, owner catalog.ID) error {
	o.About = o.WithOwner(owner)
	return a.catalog.Store(o)
}

// objects lists those of this database, and the databases.
func (a *Admin) objects() []catalog.Object { return append(a.txn.Catalog.Objects(), a.databases()...) }

func (a *Admin) databases() (objects []catalog.Object) {
	for _, name := range slices.Sorted(maps.Keys(a.ctx.Access.Databases)) {
		objects = append(objects, a.DatabaseObject(name))
	}
	return objects
}

// usesOf locks a role, and says what keeps it from being dropped. Whatever the isolation level,
// it looks at the latest definitions.
func (a *Admin) usesOf(role catalog.ID) (uses []string, err error) {
	if err := a.host.LockRole(role); err != nil {
		return nil, err
	}
	latest, err := a.txn.Catalog.Latest()
	if err != nil {
		return nil, err
	}
	describe := func(o catalog.Object) {
		if o.Owner == role {
			uses = append(uses, "owner of "+o.String())
		} else if o.ACL.Names(role) {
			uses = append(uses, "privileges for "+o.String())
		}
	}
	name := a.ctx.Access.RoleName
	for _, user := range latest.UsersOf(role) {
		if entry, ok := user.(*catalog.DefaultACL); ok {
			uses = append(uses, fmt.Sprintf("default privileges on new %s belonging to role %s",
				catalog.Plural(entry.Kind), name(entry.Role)))
			continue
		}
		if server, ok := user.(*catalog.Server); ok && server.MappingIndex(role) >= 0 {
			uses = append(uses, fmt.Sprintf("owner of user mapping for %s on server %s", name(role), server.Name))
		}
		describe(user.Object())
	}
	for _, o := range a.databases() {
		describe(o)
	}
	databases, err := a.host.UsedElsewhere(role)
	for _, m := range a.ctx.Access.Memberships {
		if m.Grantor == role {
			uses = append(uses,
				fmt.Sprintf("privileges for membership of role %s in role %s", name(m.Member), name(m.Role)))
		}
	}
	for _, database := range databases {
		uses = append(uses, "objects in database "+database)
	}
	const maxListed = 100
	return uses[:min(len(uses), maxListed)], err
}

// ownersToClear finds the roles of REASSIGN OWNED or DROP OWNED.
func (a *Admin) ownersToClear(specs []*pg.Node, verb string) ([]catalog.ID, error) {
	roles, err := a.RoleIDs(specs)
	if err != nil {
		return nil, err
	}
	for _, role := range roles {
		switch name := a.ctx.Access.RoleName(role); {
		case !a.ctx.Rights.Has(role):
			return nil, sqlerr.Denied("permission denied to %s objects", verb).
				WithDetail(`Only roles with privileges of role "%s" may %s objects owned by it.`, name, verb)
		case role < catalog.FirstUserRole:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot %s objects owned by role %s because they are required by the database system", verb, name)
		}
	}
	return roles, nil
}

func (a *Admin) reassignOwned(n *pg.ReassignOwnedStmt) error {
	roles, err := a.ownersToClear(n.Roles, "reassign")
	if err != nil {
		return err
	}
	owner, err := a.RoleID(n.Newrole)
	if err = cmp.Or(err, a.NeedToBecome(owner)); err != nil {
		return err
	}
	objects := a.objects()
	for i := 0; i < len(objects) && err == nil; i++ {
		if slices.Contains(roles, objects[i].Owner) {
			err = a.handOver(objects[i], owner)
		}
	}
	return err
}

// dropOwned drops what the roles own, apart from databases, and revokes what they were granted.
func (a *Admin) dropOwned(n *pg.DropOwnedStmt) error {
	roles, err := a.ownersToClear(n.Roles, "drop")
	if err != nil {
		return err
	}
	objects := a.objects()
	granted := func(g catalog.Grant) bool { return slices.Contains(roles, g.Grantee) }
	var dropped []catalog.Object
	for _, o := range objects {
		switch owned := slices.Contains(roles, o.Owner); {
		case !owned && slices.ContainsFunc(o.ACL, granted) && a.ctx.Rights.Has(o.Owner):
			o.ACL = slices.DeleteFunc(slices.Clone(o.ACL), granted).Supported(o.Owner)
			err = a.catalog.Store(o)
		case !owned, o.Kind == catalog.DatabaseKind:
		default:
			dropped = append(dropped, o)
		}
		if err != nil {
			return err
		}
	}
	if err := a.catalog.Drop(dropped, n.Behavior == pg.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return a.dropDefaults(roles)
}

func (a *Admin) dropDefaults(roles []catalog.ID) error {
	defaults := a.txn.Catalog.DefaultACLs()
	var kept []catalog.DefaultACL
	for _, entry := range defaults {
		entry.ACL = slices.DeleteFunc(entry.ACL, func(g catalog.Grant) bool {
			return slices.Contains(roles, g.Grantee)
		})
		if !slices.Contains(roles, entry.Role) && (entry.Schema == 0 || len(entry.ACL) > 0) {
			kept = append(kept, entry)
		}
	}
	return a.storeDefaults(kept)
}

// storeDefaults makes the database's default privileges those of the list, in which a new entry has no ID.
func (a *Admin) storeDefaults(defaults []catalog.DefaultACL) error {
	gone := map[catalog.ID]catalog.DefaultACL{}
	for _, old := range a.txn.Catalog.DefaultACLs() {
		gone[old.ID] = old
	}
	var changed []catalog.DefaultACL
	for _, entry := range defaults {
		if old, existed := gone[entry.ID]; !existed || !slices.Equal(old.ACL, entry.ACL) {
			changed = append(changed, entry)
		}
		delete(gone, entry.ID)
	}
	err := a.txn.Catalog.Discard(slices.Collect(maps.Keys(gone))...)
	for _, entry := range changed {
		if entry.ID == 0 {
			entry.ID = a.txn.Catalog.NewID()
		}
		err = cmp.Or(err, a.txn.Catalog.Put(&entry))
	}
	return err
}
