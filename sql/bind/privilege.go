package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Privileges are checked as a statement is bound, which it is for every execution. Names
// are checked where they are resolved, and authorize then has a rule for each kind of statement.

// Security is who a statement is bound for.
type Security struct {
	Access *catalog.Access
	// Rights are those of the current role. SessionRole is the one before any SET ROLE.
	Rights      *catalog.Rights
	SessionRole catalog.ID
	// As fills in a context as the session would if it had another role.
	As func(role catalog.ID, scope *Context) *Context
	// SchemaNamed has no owner for a schema that the system provides.
	SchemaNamed func(name string) catalog.Schema
	TypeAbout   func(column.Type) catalog.About
	// CurrentAbout returns the owner and grants that count, which may be newer than the snapshot.
	CurrentAbout func(catalog.Object) catalog.About
}

// Guard checks the current role's privileges on the objects that a statement names.
type Guard struct {
	ctx   *Context
	actor actor
	// examining says that the query is bound to learn of it, and will not run.
	examining bool
}

// actor is on whose behalf some text names relations. The zero value is the client.
type actor struct {
	// reader, if set, has the privileges on relations that count in place of the current role's.
	reader *catalog.Rights
	// stored says that the names were checked against their schemas when the text was stored.
	stored bool
	// identity says that the text is an identity column's default, which needs no privilege on its sequence.
	identity bool
}

// RightsOf takes an object without an owner to be the first superuser's.
func (c *Context) RightsOf(role catalog.ID) *catalog.Rights {
	return c.Access.Rights(cmp.Or(role, catalog.FirstRole), c.Database)
}

// act binds for another actor until the result is called.
func (g *Guard) act(a actor) (restore func()) {
	before := g.actor
	g.actor = a
	return func() { g.actor = before }
}

// ErrNoPrivilege reports that the role lacks a privilege on an object.
func ErrNoPrivilege(o catalog.Object) error {
	return sqlerr.Denied("permission denied for %s %s", o.Kind, o.Name.Name)
}

// Object has no ID for a virtual relation. An index has its table's owner and no grants.
func (r Relation) Object() catalog.Object {
	switch {
	case r.Table != nil:
		return r.Table.Object()
	case r.View != nil:
		return catalog.Object{Kind: catalog.ViewKind, ID: r.View.ID, Name: r.View.Name, About: r.View.About}
	case r.Sequence != nil:
		return catalog.Object{
			Kind: catalog.SequenceKind, ID: r.Sequence.ID, Name: r.Sequence.Name, About: r.Sequence.About,
		}
	case r.Index != nil:
		name := catalog.Name{Schema: r.Indexed.Schema, Name: r.Index.Name}
		return catalog.Object{
			Kind: catalog.IndexKind, ID: r.Index.ID, Name: name, About: catalog.About{Owner: r.Indexed.Owner},
		}
	}
	return catalog.Object{Kind: catalog.ViewKind}
}

// SchemaObject describes a schema, for checking privileges on it.
func (g *Guard) SchemaObject(name string) catalog.Object {
	schema := g.ctx.SchemaNamed(name)
	return catalog.Object{Kind: catalog.SchemaKind, ID: schema.ID, Name: catalog.Name{Name: name}, About: schema.About}
}

// TypeObject describes a type that exists.
func (g *Guard) TypeObject(name catalog.Name) catalog.Object {
	t, _ := g.ctx.Enum(name)
	return catalog.Object{Kind: catalog.TypeKind, ID: catalog.ID(t.OID()), Name: name, About: g.ctx.TypeAbout(t)}
}

// DatabaseObject describes a database.
func (g *Guard) DatabaseObject(name string) catalog.Object {
	return catalog.Object{
		Kind: catalog.DatabaseKind, Name: catalog.Name{Name: name}, About: g.ctx.Access.Database(name),
	}
}

func (g *Guard) may(rights *catalog.Rights, wanted catalog.Privileges, o catalog.Object) bool {
	return rights.Superuser || rights.May(wanted, o.Kind, g.ctx.CurrentAbout(o))
}

func (g *Guard) owns(o catalog.Object) bool {
	return g.ctx.Rights.Superuser || g.ctx.Rights.Has(g.ctx.CurrentAbout(o).Owner)
}

// Need fails unless the current role has one of the privileges.
func (g *Guard) Need(wanted catalog.Privileges, o catalog.Object) error {
	if g.may(g.ctx.Rights, wanted, o) {
		return nil
	}
	return ErrNoPrivilege(o)
}

// NeedOnRows is need for reading or changing a relation. A plan that will not run needs
// nothing, and a relation of the system's leaves out by itself what a role may not see.
func (g *Guard) NeedOnRows(wanted catalog.Privileges, o catalog.Object) error {
	if g.examining || g.ctx.Describe || o.Owner == 0 && wanted == catalog.Select && IsSystem(o) ||
		g.may(cmp.Or(g.actor.reader, g.ctx.Rights), wanted, o) {
		return nil
	}
	return ErrNoPrivilege(o)
}

// IsSystem reports whether a relation is one of the system's.
func IsSystem(o catalog.Object) bool {
	return o.ID == 0 || o.Kind == catalog.ViewKind && (o.Schema == SystemSchema || o.Schema == "information_schema")
}

// NeedToOwn fails unless the current role has the privileges of the owner.
func (g *Guard) NeedToOwn(o catalog.Object) error {
	if g.owns(o) {
		return nil
	}
	return sqlerr.Denied("must be owner of %s %s", o.Kind, o.Name.Name)
}

// NeedToDrop lets a schema's owner drop whatever is in it.
func (g *Guard) NeedToDrop(o catalog.Object) error {
	if g.owns(g.SchemaObject(o.Schema)) {
		return nil
	}
	return g.NeedToOwn(o)
}

// NeedUsage checks a schema in which a name is to be looked up.
func (g *Guard) NeedUsage(schema string) error {
	if g.ctx.Rights.Superuser || g.actor.stored {
		return nil
	}
	if o := g.SchemaObject(schema); o.Owner != 0 {
		return g.Need(catalog.Usage, o)
	}
	return nil
}

// needToCreate checks the schema of a new object.
func (g *Guard) needToCreate(name catalog.Name) error {
	switch {
	case g.ctx.Rights.Superuser:
		return nil
	case !name.IsTemporary():
		return g.Need(catalog.Create, g.SchemaObject(name.Schema))
	case g.Need(catalog.Temporary, g.DatabaseObject(g.ctx.Database)) != nil:
		return sqlerr.Denied(`permission denied to create temporary tables in database "%s"`, g.ctx.Database)
	}
	return nil
}

func (g *Guard) needToCall(f *catalog.Function) error {
	if err := g.NeedUsage(f.Schema); err != nil || g.examining || g.ctx.Describe {
		return err
	}
	return g.Need(catalog.Execute, f.Object())
}

// needToChange checks INSERT, UPDATE, DELETE or MERGE. Naming any column where the
// table's own are in sight counts as reading the table.
func (b *writer) needToChange(node *pg.Node, table *catalog.Table) error {
	var needs []catalog.Privileges
	seeing := []*pg.Node{node}
	switch n := node.GetNode().(type) {
	case *pg.Node_InsertStmt:
		needs, seeing = append(needs, catalog.Insert), n.InsertStmt.ReturningList
		if n.InsertStmt.OnConflictClause.GetInfer() != nil {
			needs = append(needs, catalog.Select)
		}
		if n.InsertStmt.OnConflictClause.GetAction() == pg.OnConflictAction_ONCONFLICT_UPDATE {
			needs = append(needs, catalog.Update)
		}
	case *pg.Node_UpdateStmt:
		needs = append(needs, catalog.Update)
	case *pg.Node_DeleteStmt:
		needs = append(needs, catalog.Delete)
	case *pg.Node_MergeStmt:
		needs = append(needs, catalog.Select)
		for _, when := range n.MergeStmt.MergeWhenClauses {
			if p := catalog.PrivilegeNamed(parse.SQLWords(when.GetMergeWhenClause().CommandType.String(),
				"CMD_")); p != 0 {
				needs = append(needs, p)
			}
		}
	}
	o := table.Object()
	for _, p := range needs {
		if err := b.NeedOnRows(p, o); err != nil {
			return err
		}
	}
	if err := b.NeedOnRows(catalog.Select, o); err != nil && slices.ContainsFunc(seeing, namesColumn) {
		return err
	}
	return nil
}

func namesColumn(node *pg.Node) bool { return len(parse.PartsOf[*pg.ColumnRef](node)) > 0 }

// NeedToBecome fails unless the current role may SET ROLE to another.
func (g *Guard) NeedToBecome(role catalog.ID) error {
	if g.ctx.Access.CanBecome(g.ctx.Rights.Role, role) {
		return nil
	}
	return sqlerr.Denied(`must be able to SET ROLE "%s"`, g.ctx.Access.RoleName(role))
}

// CurrentRole has no attributes if the role has been dropped.
func (g *Guard) CurrentRole() catalog.Role {
	return *cmp.Or(g.ctx.Access.Role(g.ctx.Rights.Role), &catalog.Role{})
}

// Role finds a role, which PUBLIC is not.
func (g *Guard) Role(spec *pg.RoleSpec) (*catalog.Role, error) {
	name := spec.Rolename
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		name = "public"
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		name = g.ctx.Access.RoleName(g.ctx.Rights.Role)
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		name = g.ctx.Access.RoleName(g.ctx.SessionRole)
	}
	if role := g.ctx.Access.Named(name); role != nil {
		return role, nil
	}
	return nil, ErrNoRole(name)
}

// RoleID returns the current role if there is no spec.
func (g *Guard) RoleID(spec *pg.RoleSpec) (catalog.ID, error) {
	if spec == nil {
		return g.ctx.Rights.Role, nil
	}
	role, err := g.Role(spec)
	if err != nil {
		return 0, err
	}
	return role.ID, nil
}

// RoleIDs is RoleID for a list.
func (g *Guard) RoleIDs(specs []*pg.Node) (ids []catalog.ID, err error) {
	ids = make([]catalog.ID, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		ids[i], err = g.RoleID(specs[i].GetRoleSpec())
	}
	return ids, err
}

// ErrNoRole reports a role that does not exist.
func ErrNoRole(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, name)
}
