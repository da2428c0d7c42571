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
func (rs *Resolver) act(a actor) (restore func()) {
	before := rs.actor
	rs.actor = a
	return func() { rs.actor = before }
}

func ErrNoPrivilege(o catalog.Object) error {
	return sqlerr.Denied("permission denied for %s %s", o.Kind, o.Name.Name)
}

func TableObject(t *catalog.Table) catalog.Object {
	return catalog.Object{Kind: t.Kind(), ID: t.ID, Name: t.Name, About: t.About}
}

func FunctionObject(f *catalog.Function) catalog.Object {
	return catalog.Object{Kind: catalog.FunctionKind, ID: f.ID, Name: f.Name, About: f.About, Function: f}
}

// Object has no ID for a virtual relation. An index has its table's owner and no grants.
func (r Relation) Object() catalog.Object {
	switch {
	case r.Table != nil:
		return TableObject(r.Table)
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

func (rs *Resolver) SchemaObject(name string) catalog.Object {
	schema := rs.ctx.SchemaNamed(name)
	return catalog.Object{Kind: catalog.SchemaKind, ID: schema.ID, Name: catalog.Name{Name: name}, About: schema.About}
}

func (rs *Resolver) TypeObject(name catalog.Name) catalog.Object {
	t, _ := rs.ctx.Enum(name)
	return catalog.Object{Kind: catalog.TypeKind, ID: catalog.ID(t.OID()), Name: name, About: rs.ctx.TypeAbout(t)}
}

func (rs *Resolver) DatabaseObject(name string) catalog.Object {
	return catalog.Object{Kind: catalog.DatabaseKind, Name: catalog.Name{Name: name}, About: rs.ctx.Access.Database(name)}
}

func (rs *Resolver) may(rights *catalog.Rights, wanted catalog.Privileges, o catalog.Object) bool {
	return rights.Superuser || rights.May(wanted, o.Kind, rs.ctx.CurrentAbout(o))
}

func (rs *Resolver) owns(o catalog.Object) bool {
	return rs.ctx.Rights.Superuser || rs.ctx.Rights.Has(rs.ctx.CurrentAbout(o).Owner)
}

// Need fails unless the current role has one of the privileges.
func (rs *Resolver) Need(wanted catalog.Privileges, o catalog.Object) error {
	if rs.may(rs.ctx.Rights, wanted, o) {
		return nil
	}
	return ErrNoPrivilege(o)
}

// NeedOnRows is need for reading or changing a relation. A plan that will not run needs
// nothing, and a relation of the system's leaves out by itself what a role may not see.
func (rs *Resolver) NeedOnRows(wanted catalog.Privileges, o catalog.Object) error {
	if rs.examining || rs.ctx.Describe || o.Owner == 0 && wanted == catalog.Select && IsSystem(o) ||
		rs.may(cmp.Or(rs.actor.reader, rs.ctx.Rights), wanted, o) {
		return nil
	}
	return ErrNoPrivilege(o)
}

func IsSystem(o catalog.Object) bool {
	return o.ID == 0 || o.Kind == catalog.ViewKind && (o.Schema == SystemSchema || o.Schema == "information_schema")
}

func (rs *Resolver) NeedToOwn(o catalog.Object) error {
	if rs.owns(o) {
		return nil
	}
	return sqlerr.Denied("must be owner of %s %s", o.Kind, o.Name.Name)
}

// NeedToDrop lets a schema's owner drop whatever is in it.
func (rs *Resolver) NeedToDrop(o catalog.Object) error {
	if rs.owns(rs.SchemaObject(o.Schema)) {
		return nil
	}
	return rs.NeedToOwn(o)
}

// NeedUsage checks a schema in which a name is to be looked up.
func (rs *Resolver) NeedUsage(schema string) error {
	if rs.ctx.Rights.Superuser || rs.actor.stored {
		return nil
	}
	if o := rs.SchemaObject(schema); o.Owner != 0 {
		return rs.Need(catalog.Usage, o)
	}
	return nil
}

// needToCreate checks the schema of a new object.
func (rs *Resolver) needToCreate(name catalog.Name) error {
	switch {
	case rs.ctx.Rights.Superuser:
		return nil
	case !name.IsTemporary():
		return rs.Need(catalog.Create, rs.SchemaObject(name.Schema))
	case rs.Need(catalog.Temporary, rs.DatabaseObject(rs.ctx.Database)) != nil:
		return sqlerr.Denied(`permission denied to create temporary tables in database "%s"`, rs.ctx.Database)
	}
	return nil
}

func (rs *Resolver) needToCall(f *catalog.Function) error {
	if err := rs.NeedUsage(f.Schema); err != nil || rs.examining || rs.ctx.Describe {
		return err
	}
	return rs.Need(catalog.Execute, FunctionObject(f))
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
			if p := catalog.PrivilegeNamed(parse.SQLWords(when.GetMergeWhenClause().CommandType.String(), "CMD_")); p != 0 {
				needs = append(needs, p)
			}
		}
	}
	o := TableObject(table)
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

func (rs *Resolver) NeedToBecome(role catalog.ID) error {
	if rs.ctx.Access.CanBecome(rs.ctx.Rights.Role, role) {
		return nil
	}
	return sqlerr.Denied(`must be able to SET ROLE "%s"`, rs.ctx.Access.RoleName(role))
}
