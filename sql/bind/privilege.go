package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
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

	// actor is the one that a binder starts with.
	actor actor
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

// asSystem returns the context of the SQL that the binder writes to keep constraints.
// A SQL function that it calls has only the current role's privileges, as anywhere.
func (c *Context) asSystem() *Context {
	system := *c
	system.actor = actor{reader: &catalog.Rights{Superuser: true}, stored: true}
	return &system
}

// asOwner returns the context of a stored query that runs wholly as its owner.
func (c *Context) asOwner(owner catalog.ID) *Context {
	owned := c.As(cmp.Or(owner, catalog.FirstRole), &Context{})
	owned.actor.stored = true
	return owned
}

// rightsOf takes an object without an owner to be the first superuser's.
func (c *Context) rightsOf(role catalog.ID) *catalog.Rights {
	return c.Access.Rights(cmp.Or(role, catalog.FirstRole), c.Database)
}

// act binds for another actor until the result is called.
func (b *binder) act(a actor) (restore func()) {
	before := b.actor
	b.actor = a
	return func() { b.actor = before }
}

func denied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}

func errNoPrivilege(o catalog.Object) error {
	return denied("permission denied for %s %s", o.Kind, o.Name.Name)
}

func tableObject(t *catalog.Table) catalog.Object {
	return catalog.Object{Kind: t.Kind(), ID: t.ID, Name: t.Name, About: t.About}
}

func functionObject(f *catalog.Function) catalog.Object {
	return catalog.Object{Kind: catalog.FunctionKind, Name: f.Name, About: f.About, Function: f}
}

// object has no ID for a virtual relation. An index has its table's owner and no grants.
func (r Relation) object() catalog.Object {
	switch {
	case r.Table != nil:
		return tableObject(r.Table)
	case r.View != nil:
		return catalog.Object{Kind: catalog.ViewKind, ID: r.View.ID, Name: r.View.Name, About: r.View.About}
	case r.Sequence != nil:
		return catalog.Object{Kind: catalog.SequenceKind, ID: r.Sequence.ID, Name: r.Sequence.Name, About: r.Sequence.About}
	case r.Index != nil:
		name := catalog.Name{Schema: r.Indexed.Schema, Name: r.Index.Name}
		return catalog.Object{Kind: catalog.IndexKind, ID: r.Index.ID, Name: name, About: catalog.About{Owner: r.Indexed.Owner}}
	}
	return catalog.Object{Kind: catalog.ViewKind}
}

func (b *binder) schemaObject(name string) catalog.Object {
	schema := b.ctx.SchemaNamed(name)
	return catalog.Object{Kind: catalog.SchemaKind, ID: schema.ID, Name: catalog.Name{Name: name}, About: schema.About}
}

func (b *binder) typeObject(name catalog.Name) catalog.Object {
	t, _ := b.ctx.Enum(name)
	return catalog.Object{Kind: catalog.TypeKind, ID: catalog.ID(t.OID()), Name: name, About: b.ctx.TypeAbout(t)}
}

func (b *binder) databaseObject(name string) catalog.Object {
	return catalog.Object{Kind: catalog.DatabaseKind, Name: catalog.Name{Name: name}, About: b.ctx.Access.Database(name)}
}

func (b *binder) may(rights *catalog.Rights, wanted catalog.Privileges, o catalog.Object) bool {
	return rights.Superuser || rights.May(wanted, o.Kind, b.ctx.CurrentAbout(o))
}

func (b *binder) owns(o catalog.Object) bool {
	return b.ctx.Rights.Superuser || b.ctx.Rights.Has(b.ctx.CurrentAbout(o).Owner)
}

// need fails unless the current role has one of the privileges.
func (b *binder) need(wanted catalog.Privileges, o catalog.Object) error {
	if b.may(b.ctx.Rights, wanted, o) {
		return nil
	}
	return errNoPrivilege(o)
}

// needOnRows is need for reading or changing a relation. A plan that will not run needs
// nothing, and a relation of the system's leaves out by itself what a role may not see.
func (b *binder) needOnRows(wanted catalog.Privileges, o catalog.Object) error {
	if b.examining || b.ctx.Describe || o.Owner == 0 && wanted == catalog.Select && isSystem(o) ||
		b.may(cmp.Or(b.actor.reader, b.ctx.Rights), wanted, o) {
		return nil
	}
	return errNoPrivilege(o)
}

func isSystem(o catalog.Object) bool {
	return o.ID == 0 || o.Kind == catalog.ViewKind && (o.Schema == systemSchema || o.Schema == "information_schema")
}

func (b *binder) needToOwn(o catalog.Object) error {
	if b.owns(o) {
		return nil
	}
	return denied("must be owner of %s %s", o.Kind, o.Name.Name)
}

// maintains reports whether the statement is one that MAINTAIN allows in place of ownership.
func (d *definer) maintains(r Relation) bool {
	return d.source.Tree.GetRefreshMatViewStmt() != nil && d.need(catalog.Maintain, r.object()) == nil
}

// needToDrop lets a schema's owner drop whatever is in it.
func (b *binder) needToDrop(o catalog.Object) error {
	if b.owns(b.schemaObject(o.Schema)) {
		return nil
	}
	return b.needToOwn(o)
}

// needUsage checks a schema in which a name is to be looked up.
func (b *binder) needUsage(schema string) error {
	if b.ctx.Rights.Superuser || b.actor.stored {
		return nil
	}
	if o := b.schemaObject(schema); o.Owner != 0 {
		return b.need(catalog.Usage, o)
	}
	return nil
}

// needToCreate checks the schema of a new object.
func (b *binder) needToCreate(name catalog.Name) error {
	switch {
	case b.ctx.Rights.Superuser:
		return nil
	case !name.IsTemporary():
		return b.need(catalog.Create, b.schemaObject(name.Schema))
	case b.need(catalog.Temporary, b.databaseObject(b.ctx.Database)) != nil:
		return denied(`permission denied to create temporary tables in database "%s"`, b.ctx.Database)
	}
	return nil
}

func (b *binder) needToCall(f *catalog.Function) error {
	if err := b.needUsage(f.Schema); err != nil || b.examining || b.ctx.Describe {
		return err
	}
	return b.need(catalog.Execute, functionObject(f))
}

// needToChange checks INSERT, UPDATE, DELETE or MERGE. Naming any column where the
// table's own are in sight counts as reading the table.
func (b *binder) needToChange(node *pg.Node, table *catalog.Table) error {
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
			if p := catalog.PrivilegeNamed(sqlWords(when.GetMergeWhenClause().CommandType.String(), "CMD_")); p != 0 {
				needs = append(needs, p)
			}
		}
	}
	o := tableObject(table)
	for _, p := range needs {
		if err := b.needOnRows(p, o); err != nil {
			return err
		}
	}
	if err := b.needOnRows(catalog.Select, o); err != nil && slices.ContainsFunc(seeing, namesColumn) {
		return err
	}
	return nil
}

func namesColumn(node *pg.Node) bool { return len(partsOf[*pg.ColumnRef](node)) > 0 }

func (b *binder) needToBecome(role catalog.ID) error {
	if b.ctx.Access.CanBecome(b.ctx.Rights.Role, role) {
		return nil
	}
	return denied(`must be able to SET ROLE "%s"`, b.ctx.Access.RoleName(role))
}
