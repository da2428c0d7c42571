package bind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// store writes an object's owner, grants and comment.
func (d *definer) store(o catalog.Object) error {
	switch o.Kind {
	case catalog.DatabaseKind:
		d.editAccess().Databases[o.Name.Name] = o.About
		return nil
	case catalog.SchemaKind:
		return d.editor.SetSchemaAbout(o.Name.Name, o.About)
	case catalog.TypeKind:
		return d.editor.SetTypeAbout(o.ID, o.About)
	case catalog.ServerKind:
		return d.storeServer(o)
	case catalog.MappingKind:
		return nil // it stays its role's
	case catalog.FunctionKind:
		return d.editOverloads(o.Function, func(all []catalog.Function, i int) []catalog.Function {
			all[i].About = o.About
			return all
		})
	}
	found, exists := d.ctx.Relation(o.Schema, o.Name.Name)
	if !exists {
		return nil // another session's temporary relation
	}
	return d.describe(&definedRelation{Relation: found, name: o.Name, kind: o.Kind, id: o.ID}, func(about *catalog.About) { *about = o.About })
}

func (d *definer) editOverloads(f *catalog.Function, edit func(all []catalog.Function, i int) []catalog.Function) error {
	all, err := d.ctx.Functions(f.Name)
	if err != nil {
		return err
	}
	return d.editor.SetFunctions(f.Name, edit(all, slices.IndexFunc(all, func(o catalog.Function) bool { return o.Takes(f.Types()) })))
}

func (d *definer) commentOnOwned(n *pg.CommentStmt) error {
	if n.Objtype == pg.ObjectType_OBJECT_ROLE {
		role, err := d.alteredRole(&pg.RoleSpec{Rolename: n.Object.GetString_().GetSval()}, "alter", false)
		if err == nil {
			role.Comment = n.Comment
		}
		return err
	}
	o, err := d.namedObject(grantedKinds[n.Objtype], n.Object)
	if err = cmp.Or(err, d.needToOwn(o)); err != nil {
		return err
	}
	o.Comment = n.Comment
	return d.store(o)
}

func (d *definer) alterOwner(kind catalog.Kind, n *pg.AlterOwnerStmt) error {
	o, err := d.namedObject(kind, n.Object)
	if err != nil {
		return err
	}
	return d.setOwner(o, n.Newowner)
}

// setOwner is OWNER TO. An index goes only with its table, and so does a sequence that a column owns.
func (d *definer) setOwner(o catalog.Object, role *pg.RoleSpec) error {
	owner, err := d.roleID(role)
	if err != nil || owner == o.Owner {
		return err
	}
	if o.Kind == catalog.IndexKind {
		d.editor.Warn(sqlerr.New(sqlerr.WrongObjectType, `cannot change owner of index "%s"`, o.Name.Name).
			WithHint("Change the ownership of the index's table instead."))
		return nil
	}
	if q := d.ctx.Sequences.SequenceByID(o.ID); q != nil && q.Table != 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot change owner of sequence "%s"`, o.Name.Name).
			WithDetail(`Sequence "%s" is linked to table "%s".`, o.Name.Name, d.editor.TableByID(q.Table).Name.Name)
	}
	err = cmp.Or(d.needToOwn(o), d.needToBecome(owner), d.checkReceiver(o, owner))
	for _, q := range d.editor.Sequences() {
		if err == nil && q.Table == o.ID && (o.Kind == catalog.TableKind || o.Kind == catalog.ForeignKind) {
			err = d.handOver(Relation{Sequence: q}.object(), owner)
		}
	}
	if err != nil {
		return err
	}
	return d.handOver(o, owner)
}

// checkReceiver sees that OWNER TO does nothing that dropping and creating the object could not.
func (d *definer) checkReceiver(o catalog.Object, owner catalog.ID) error {
	switch {
	case d.ctx.Rights.Superuser, o.IsTemporary():
	case o.Kind == catalog.DatabaseKind:
		if !d.currentRole().CreateDB {
			return denied("permission denied to change owner of database")
		}
	case o.Kind == catalog.SchemaKind:
		return d.need(catalog.Create, d.databaseObject(d.ctx.Database))
	default:
		if schema := d.schemaObject(o.Schema); !d.ctx.rightsOf(owner).May(catalog.Create, schema.Kind, schema.About) {
			return errNoPrivilege(schema)
		}
	}
	return nil
}

func (d *definer) handOver(o catalog.Object, owner catalog.ID) error {
	o.About = o.WithOwner(owner)
	return d.store(o)
}

// objects lists those of this database, and the databases.
func (d *definer) objects() ([]catalog.Object, error) {
	objects, err := d.editor.Objects()
	for _, name := range slices.Sorted(maps.Keys(d.ctx.Access.Databases)) {
		objects = append(objects, d.databaseObject(name))
	}
	return objects, err
}

// usesOf says what keeps a role from being dropped.
func (d *definer) usesOf(role catalog.ID) (uses []string, err error) {
	objects, err := d.objects()
	defaults, defaultsErr := d.editor.DefaultACLs()
	databases, databasesErr := d.editor.UsedElsewhere(role)
	for _, o := range objects {
		if o.Owner == role {
			uses = append(uses, "owner of "+o.String())
		} else if o.ACL.Names(role) {
			uses = append(uses, "privileges for "+o.String())
		}
	}
	name := d.ctx.Access.RoleName
	for _, entry := range defaults {
		if entry.Role == role || entry.ACL.Names(role) {
			uses = append(uses, fmt.Sprintf("default privileges on new %s belonging to role %s", plural(entry.Kind), name(entry.Role)))
		}
	}
	for _, m := range d.ctx.Access.Memberships {
		if m.Grantor == role {
			uses = append(uses, fmt.Sprintf("privileges for membership of role %s in role %s", name(m.Member), name(m.Role)))
		}
	}
	for _, database := range databases {
		uses = append(uses, "objects in database "+database)
	}
	const maxListed = 100
	return uses[:min(len(uses), maxListed)], cmp.Or(err, defaultsErr, databasesErr)
}

// ownersToClear finds the roles of REASSIGN OWNED or DROP OWNED.
func (d *definer) ownersToClear(specs []*pg.Node, verb string) ([]catalog.ID, error) {
	roles, err := d.roleIDs(specs)
	if err != nil {
		return nil, err
	}
	for _, role := range roles {
		switch name := d.ctx.Access.RoleName(role); {
		case !d.ctx.Rights.Has(role):
			return nil, denied("permission denied to %s objects", verb).
				WithDetail(`Only roles with privileges of role "%s" may %s objects owned by it.`, name, verb)
		case role < catalog.FirstUserRole:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot %s objects owned by role %s because they are required by the database system", verb, name)
		}
	}
	return roles, nil
}

func (d *definer) reassignOwned(n *pg.ReassignOwnedStmt) error {
	roles, err := d.ownersToClear(n.Roles, "reassign")
	if err != nil {
		return err
	}
	owner, err := d.roleID(n.Newrole)
	if err = cmp.Or(err, d.needToBecome(owner)); err != nil {
		return err
	}
	objects, err := d.objects()
	for i := 0; i < len(objects) && err == nil; i++ {
		if slices.Contains(roles, objects[i].Owner) {
			err = d.handOver(objects[i], owner)
		}
	}
	return err
}

// dropOwned drops what the roles own, apart from databases, and revokes what they were granted.
func (d *definer) dropOwned(n *pg.DropOwnedStmt) error {
	roles, err := d.ownersToClear(n.Roles, "drop")
	if err != nil {
		return err
	}
	objects, err := d.objects()
	if err != nil {
		return err
	}
	granted := func(g catalog.Grant) bool { return slices.Contains(roles, g.Grantee) }
	var relations []catalog.ID
	var others []catalog.Object
	for _, o := range objects {
		switch owned := slices.Contains(roles, o.Owner); {
		case !owned && slices.ContainsFunc(o.ACL, granted) && d.ctx.Rights.Has(o.Owner):
			o.ACL = slices.DeleteFunc(slices.Clone(o.ACL), granted).Supported(o.Owner)
			err = d.store(o)
		case !owned, o.Kind == catalog.DatabaseKind:
		case o.Kind == catalog.FunctionKind:
			err = d.editOverloads(o.Function, func(all []catalog.Function, i int) []catalog.Function { return slices.Delete(all, i, i+1) })
		case o.Kind == catalog.MappingKind:
			err = d.removeMapping(d.ctx.Server(o.ID), o.Owner)
		case o.Kind == catalog.SchemaKind, o.Kind == catalog.ServerKind:
			others = append(others, o)
		case o.Kind == catalog.TypeKind:
			others = slices.Insert(others, 0, o)
		default:
			relations = append(relations, o.ID)
		}
		if err != nil {
			return err
		}
	}
	cascade := n.Behavior == pg.DropBehavior_DROP_CASCADE
	err = d.editor.Remove(relations, cascade)
	for i := 0; i < len(others) && err == nil; i++ {
		if o := others[i]; o.Kind == catalog.ServerKind {
			err = d.dropServer(d.ctx.Server(o.ID), cascade)
		} else {
			err = d.editor.RemoveObject(o, cascade)
		}
	}
	if err != nil {
		return err
	}
	return d.dropDefaults(roles)
}

func (d *definer) dropDefaults(roles []catalog.ID) error {
	defaults, err := d.editor.DefaultACLs()
	if err != nil {
		return err
	}
	var kept []catalog.DefaultACL
	for _, entry := range defaults {
		entry.ACL = slices.DeleteFunc(entry.ACL, func(g catalog.Grant) bool { return slices.Contains(roles, g.Grantee) })
		if !slices.Contains(roles, entry.Role) && (entry.Schema == 0 || len(entry.ACL) > 0) {
			kept = append(kept, entry)
		}
	}
	return d.editor.SetDefaultACLs(kept)
}
