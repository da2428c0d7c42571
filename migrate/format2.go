package migrate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/secret"
)

// toFormat2 adds the records of the old definitions.
func toFormat2(old *format1, records map[string][]byte, key *secret.Key) (err error) {
	defer sqlerr.Recover(&err) // a damaged record may name a kind or a column that is not there
	empty := new(catalog.Snapshot)
	c := &converter{old: old, key: key, catalog: empty, relations: old.relations()}
	c.convertAll()
	if c.err != nil {
		return c.err
	}
	for _, change := range c.catalog.Changes(empty) {
		if records[string(keys.Definition(change.ID))], err = record.Encode(c.catalog, change.ID); err != nil {
			return err
		}
	}
	if old.roles != nil {
		if records[string(keys.Meta(record.RolesName))], err = convertRoles(old.roles); err != nil {
			return err
		}
	}
	records[string(keys.LastID)], err = json.Marshal(old.lastID)
	return err
}

// converter builds today's catalog from that of format 1. It keeps its first error.
//
// Format 1 did not track every dependency, so a definition may name something that was dropped.
// The converter mends such references, since today's catalog refuses them.
type converter struct {
	old       *format1
	key       *secret.Key
	catalog   *catalog.Snapshot
	relations map[oldID]bool
	err       error
}

func (f *format1) relations() map[oldID]bool {
	ids := map[oldID]bool{}
	for _, t := range f.tables {
		ids[t.ID] = true
		for _, x := range t.Indexes {
			ids[x.ID] = true
		}
	}
	for _, v := range f.views {
		ids[v.ID] = true
	}
	for _, q := range f.sequences {
		ids[q.ID] = true
	}
	return ids
}

func (c *converter) convertAll() {
	for _, id := range slices.Sorted(maps.Keys(c.old.schemas)) {
		c.put(c.schema(id))
	}
	for _, e := range c.old.enums {
		if schema, exists := c.old.schemas[e.schema]; exists {
			c.put(c.enum(schema, e.object))
		}
	}
	if e := c.old.extension; e != nil {
		c.put(&catalog.Extension{ID: catalog.ID(e.ID), Wrapper: catalog.ID(e.Wrapper), Comment: e.Comment})
	}
	for _, s := range c.old.servers {
		c.put(c.server(s))
	}
	for _, q := range c.old.sequences {
		c.put(c.sequence(q))
	}
	for _, t := range c.old.tables {
		c.put(c.table(t))
	}
	for _, v := range c.old.views {
		c.put(c.view(v))
	}
	for _, f := range c.old.functions {
		if schema, exists := c.old.schemas[f.schema]; exists {
			c.put(c.function(schema, f.object))
		}
	}
	for _, d := range c.old.defaults {
		if _, exists := c.old.schemas[d.Schema]; exists || d.Schema == 0 {
			c.put(&catalog.DefaultACL{
				ID: c.newID(), Role: catalog.ID(d.Role), Schema: catalog.ID(d.Schema),
				Kind: catalog.Kind(d.Kind), ACL: convertEach(d.ACL, convertGrant),
			})
		}
	}
}

func (c *converter) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *converter) put(definition catalog.Definition) {
	next, err := c.catalog.Put(definition)
	c.catalog = cmp.Or(next, c.catalog)
	c.fail(err)
}

func (c *converter) newID() catalog.ID {
	c.old.lastID++
	return catalog.ID(c.old.lastID)
}

// convertEach keeps a nil list apart from an empty one.
func convertEach[From, To any](list []From, convert func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func convertGrant(g oldGrant) catalog.Grant {
	return catalog.Grant{
		Grantee: catalog.ID(g.Grantee), Grantor: catalog.ID(g.Grantor),
		Privileges: catalog.Privileges(g.Privileges), Grantable: catalog.Privileges(g.Grantable),
	}
}

func convertAbout(a oldAbout) catalog.About {
	return catalog.About{Owner: catalog.ID(a.Owner), ACL: convertEach(a.ACL, convertGrant), Comment: a.Comment}
}

func convertOption(o oldOption) catalog.Option { return catalog.Option{Name: o.Name, Value: o.Value} }

func convertConstraint(k oldConstraint) catalog.Constraint {
	return catalog.Constraint{ID: catalog.ID(k.ID), Name: k.Name, Comment: k.Comment, NotValid: k.NotValid}
}

// expr converts SQL text, which names some relations. Those that no longer exist are left out.
//
// Resolving the text takes the binder and an open store. So it stays text for now, which is a valid Expr,
// and ddl.ResolveSources resolves it in one transaction before the database runs its first statement.
// A kill between the two leaves a folder that the next start takes up from there.
func (c *converter) expr(text string, reads ...oldID) *catalog.Expr {
	if text == "" {
		return nil
	}
	e := &catalog.Expr{Source: text}
	for _, id := range reads {
		if c.relations[id] {
			e.Refs = append(e.Refs, catalog.Ref{Object: catalog.ID(id)})
		}
	}
	return e
}

func (c *converter) schema(id oldID) *catalog.Schema {
	schema := &catalog.Schema{ID: catalog.ID(id), Name: c.old.schemas[id], About: convertAbout(c.old.about[id])}
	if schema.Owner == 0 && !strings.HasPrefix(schema.Name, catalog.TemporaryPrefix) {
		schema.About = catalog.FirstSchema() // only a store's first schema was made without an owner
	}
	return schema
}

// enum makes each label's position its ID. Format 1 stored positions, so no row changes.
func (c *converter) enum(schema string, e oldEnumeration) *catalog.Type {
	about := convertAbout(c.old.about[e.OID])
	about.Owner = cmp.Or(about.Owner, catalog.FirstRole)
	return &catalog.Type{
		ID: catalog.ID(e.OID), Name: catalog.Name{Schema: schema, Name: e.Name}, About: about,
		Type: column.Enumeration{
			Name: e.Name, OID: e.OID, ArrayOID: e.ArrayOID, Labels: column.NewLabels(e.Labels...),
		}.Type(),
	}
}

// enumType returns the enum that a column of an object in a schema has. If the enum was dropped, as
// a function did not prevent, it is made again in that schema from the column's copy of its labels.
func (c *converter) enumType(schema, definition string) column.Type {
	e, err := parseEnumeration(definition)
	c.fail(err)
	if t, exists := c.catalog.Get(catalog.ID(e.OID)).(*catalog.Type); exists {
		return t.Type
	}
	if _, err := c.catalog.Put(c.enum(schema, e)); err != nil { // its name has been taken
		e.Name += "_" + strconv.Itoa(int(e.OID))
	}
	t := c.enum(schema, e)
	c.put(t)
	return t.Type
}

// recordType converts a record's definition: an empty part, and then each field's name, kind,
// whether it is an array, and definition.
func (c *converter) recordType(schema, definition string) column.Type {
	parts, err := splitDefinition(definition)
	c.fail(err)
	if len(parts) == 0 {
		return column.Record.Type()
	}
	var fields []column.Field
	for f := range slices.Chunk(parts[1:], 4) {
		kind, err := strconv.ParseUint(f[1], 10, 8)
		c.fail(err)
		t := c.columnType(schema, oldType{Kind: uint8(kind), Array: f[2] == "true", Definition: f[3]})
		fields = append(fields, column.Field{Name: f[0], Type: t})
	}
	return column.RecordOf(fields...)
}

func (c *converter) columnType(schema string, old oldType) (t column.Type) {
	switch old.Kind {
	case oldEnum:
		t = c.enumType(schema, old.Definition)
	case oldRecord:
		t = c.recordType(schema, old.Definition)
	default:
		t, _ = column.TypeOf(oldKindOIDs[old.Kind])
		t.Scale, t.Length, t.Collation = old.Scale, old.Length, old.Collation
	}
	if old.Array {
		return column.ArrayOf(t)
	}
	return t
}

func (c *converter) columns(schema string, old []oldColumn) []catalog.Column {
	return convertEach(old, func(o oldColumn) catalog.Column {
		return catalog.Column{
			Name: o.Name, Type: c.columnType(schema, o.Type), NotNull: o.NotNull, NotNullName: o.NotNullName,
			Default: c.expr(o.Default, o.Reads...), Identity: catalog.Identity(o.Identity),
			Generated: c.expr(o.Generated),
			Comment:   o.Comment, MySQL: o.MySQL, Options: convertEach(o.Options, convertOption),
		}
	})
}

func (c *converter) table(old oldTable) *catalog.Table {
	t := &catalog.Table{
		ID: catalog.ID(old.ID), Name: catalog.Name(old.oldName), About: convertAbout(old.oldAbout),
		Columns: c.columns(old.Schema, old.Columns), PrimaryKey: old.PrimaryKey, KeyName: old.KeyName,
		Indexes: convertEach(old.Indexes, c.index), OnCommit: catalog.OnCommit(old.OnCommit),
		Declared: catalog.Layout{
			Method: catalog.Method(old.Declared.Method), Keys: old.Declared.Keys, Buckets: old.Declared.Buckets,
			Order: convertEach(old.Declared.Order, func(k oldSortKey) column.SortKey {
				return column.SortKey{Column: k.Column, Direction: column.Direction(k.oldDirection)}
			}),
		},
	}
	c.fail(t.NumberColumns())
	t.Checks = convertEach(old.Checks, func(k oldCheck) catalog.Check {
		return catalog.Check{
			Constraint: convertConstraint(k.oldConstraint), Expression: c.expr(k.Expression), Columns: k.Columns,
		}
	})
	for _, k := range old.ForeignKeys {
		if c.relations[k.Parent] && c.relations[k.ParentIndex] {
			t.ForeignKeys = append(t.ForeignKeys, convertForeignKey(k))
		}
	}
	if m := old.Materialized; m != nil {
		t.Materialized = &catalog.Materialized{Query: c.expr(m.Query, m.Reads...), Populated: m.Populated}
	}
	if f := old.Foreign; f != nil {
		t.Foreign = &catalog.Foreign{Server: catalog.ID(f.Server), Options: convertEach(f.Options, convertOption)}
	}
	return t
}

func (c *converter) index(old oldIndex) catalog.Index {
	x := catalog.Index{
		ID: catalog.ID(old.ID), Name: old.Name, Comment: old.Comment, Method: old.Method,
		Include: old.Include, Where: c.expr(old.Where),
		Unique: old.Unique, NullsNotDistinct: old.NullsNotDistinct, Primary: old.Primary,
	}
	x.Keys = convertEach(old.Keys, func(k oldIndexKey) catalog.IndexKey {
		return catalog.IndexKey{
			Column: k.Column, Expression: c.expr(k.Expression), Direction: column.Direction(k.oldDirection),
		}
	})
	if old.Constraint != nil {
		x.Constraint = new(convertConstraint(*old.Constraint))
	}
	return x
}

// columnID returns the ID that Table.NumberColumns gives the column at a position.
func columnID(position int) catalog.ColumnID { return catalog.ColumnID(position + 1) }

func convertForeignKey(k oldForeignKey) catalog.ForeignKey {
	return catalog.ForeignKey{
		Constraint: convertConstraint(k.oldConstraint), Columns: k.Columns,
		Parent: catalog.ID(k.Parent), ParentColumns: convertEach(k.ParentColumns, columnID),
		ParentIndex: catalog.ID(k.ParentIndex),
		OnDelete:    catalog.Action(k.OnDelete), OnUpdate: catalog.Action(k.OnUpdate), ClearedColumns: k.ClearedColumns,
		MatchFull: k.MatchFull, Deferrable: k.Deferrable, Deferred: k.Deferred,
	}
}

func (c *converter) view(old oldView) *catalog.View {
	return &catalog.View{
		ID: catalog.ID(old.ID), Name: catalog.Name(old.oldName), About: convertAbout(old.oldAbout),
		Columns: catalog.Numbered(c.columns(old.Schema, old.Columns)), Query: c.expr(old.Query, old.Reads...),
	}
}

func (c *converter) sequence(old oldSequence) *catalog.Sequence {
	q := &catalog.Sequence{
		ID: catalog.ID(old.ID), Name: catalog.Name(old.oldName), About: convertAbout(old.oldAbout),
		Kind:  c.columnType(old.Schema, oldType{Kind: old.Kind}).Kind,
		Start: old.Start, Increment: old.Increment, Min: old.Min, Max: old.Max, Cache: old.Cache, Cycle: old.Cycle,
		Counter: catalog.ID(old.Counter), Initial: catalog.Position(old.Initial),
	}
	if c.relations[old.Table] {
		q.Table, q.Column = catalog.ID(old.Table), columnID(old.Column)
	}
	return q
}

func (c *converter) function(schema string, old oldFunction) *catalog.Function {
	for i, p := range old.Parameters {
		old.Parameters[i].Default = strings.TrimPrefix(p.Default, "SELECT ") // it was stored as a query
	}
	return &catalog.Function{
		ID: c.newID(), Name: catalog.Name{Schema: schema, Name: old.Name}, About: convertAbout(old.oldAbout),
		Parameters: c.columns(schema, old.Parameters), Results: c.columns(schema, old.Results),
		Set: old.Set, Strict: old.Strict, Volatility: old.Volatility, Body: old.Body,
	}
}

// server encrypts the passwords of user mappings, which format 1 stored in the clear.
func (c *converter) server(old oldServer) *catalog.Server {
	server := &catalog.Server{
		ID: catalog.ID(old.ID), Name: old.Name, About: convertAbout(old.oldAbout),
		Wrapper: catalog.ID(c.old.extension.Wrapper), Type: old.Type, Version: old.Version,
		Options: convertEach(old.Options, convertOption),
		Mappings: convertEach(old.Mappings, func(m oldMapping) catalog.Mapping {
			options := convertEach(m.Options, convertOption)
			return catalog.Mapping{ID: catalog.ID(m.ID), Role: catalog.ID(m.Role), Options: options}
		}),
	}
	c.fail(server.Seal(c.key.Seal))
	return server
}

// convertRoles returns the roles' record as a meta value, which is stored as a JSON string of base64.
func convertRoles(old *oldRoles) ([]byte, error) {
	access := &catalog.Access{NextRole: catalog.ID(old.NextRole), Databases: map[string]catalog.About{}}
	access.Roles = convertEach(old.Roles, func(r oldRole) catalog.Role {
		return catalog.Role{
			ID: catalog.ID(r.ID), Name: r.Name, Comment: r.Comment, Superuser: r.Superuser, Inherit: r.Inherit,
			CreateRole: r.CreateRole, CreateDB: r.CreateDB, Login: r.Login, Replication: r.Replication,
			BypassRLS: r.BypassRLS, ConnectionLimit: r.ConnectionLimit, ValidUntil: r.ValidUntil, Settings: r.Settings,
		}
	})
	access.Memberships = convertEach(old.Memberships, func(m oldMembership) catalog.Membership {
		return catalog.Membership{
			Role: catalog.ID(m.Role), Member: catalog.ID(m.Member), Grantor: catalog.ID(m.Grantor),
			Admin: m.Admin, Inherit: m.Inherit, Set: m.Set,
		}
	})
	for name, about := range old.Databases {
		access.Databases[name] = convertAbout(about)
	}
	roles := record.Roles{Access: access, Verifiers: map[catalog.ID]record.Verifier{}, Changes: old.Version}
	for role, v := range old.Verifiers {
		roles.Verifiers[catalog.ID(role)] = record.Verifier(v)
	}
	value, err := roles.Encode()
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
