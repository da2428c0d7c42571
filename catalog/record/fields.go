package record

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// fields has a pointer to each stored field of a value, by the name that it is stored under.
type fields map[string]any

// The names in this file are the stored format. Renaming a Go field changes nothing on disk. A new
// field may be added, if its zero value means what older records meant. Any other change needs a
// new format and a step in package migrate.

// kinds makes an empty definition of each stored kind. A kind comes after those that decoding it needs.
var kinds = []struct {
	name string
	make func() catalog.Definition
}{
	{"schema", func() catalog.Definition { return new(catalog.Schema) }},
	{"type", func() catalog.Definition { return new(catalog.Type) }},
	{"extension", func() catalog.Definition { return new(catalog.Extension) }},
	{"server", func() catalog.Definition { return new(catalog.Server) }},
	{"sequence", func() catalog.Definition { return new(catalog.Sequence) }},
	{"function", func() catalog.Definition { return new(catalog.Function) }},
	{"table", func() catalog.Definition { return new(catalog.Table) }},
	{"view", func() catalog.Definition { return new(catalog.View) }},
	{"default_acl", func() catalog.Definition { return new(catalog.DefaultACL) }},
}

// fieldsOf lists the stored fields of the struct that value points to. It returns nil for a type that has none.
func fieldsOf(value any) fields {
	switch v := value.(type) {
	case *catalog.Schema:
		return fields{"id": &v.ID, "name": &v.Name, "about": &v.About}
	case *catalog.Type:
		return fields{"id": &v.ID, "name": &v.Name, "about": &v.About, "enum": (*enumDefinition)(&v.Type)}
	case *catalog.Extension:
		return fields{"id": &v.ID, "wrapper": &v.Wrapper, "comment": &v.Comment}
	case *catalog.Server:
		return fields{
			"id": &v.ID, "name": &v.Name, "about": &v.About, "wrapper": &v.Wrapper,
			"type": &v.Type, "version": &v.Version, "options": &v.Options, "mappings": &v.Mappings,
		}
	case *catalog.Sequence:
		return fields{
			"id": &v.ID, "name": &v.Name, "about": &v.About, "type": &v.Kind,
			"start": &v.Start, "increment": &v.Increment, "min": &v.Min, "max": &v.Max,
			"cache": &v.Cache, "cycle": &v.Cycle,
			"table": &v.Table, "column": &v.Column, "counter": &v.Counter, "initial": &v.Initial,
		}
	case *catalog.Function:
		return fields{
			"id": &v.ID, "name": &v.Name, "about": &v.About, "parameters": &v.Parameters, "results": &v.Results,
			"set": &v.Set, "strict": &v.Strict, "volatility": &v.Volatility, "body": &v.Body, "sql_body": &v.SQLBody,
			"row_type": &v.RowType,
		}
	case *catalog.Table:
		return fields{
			"id": &v.ID, "name": &v.Name, "about": &v.About, "columns": &v.Columns, "last_column": &v.LastColumn,
			"primary_key": &v.PrimaryKey, "key_name": &v.KeyName,
			"indexes": &v.Indexes, "checks": &v.Checks, "foreign_keys": &v.ForeignKeys,
			"materialized": &v.Materialized, "foreign": &v.Foreign, "on_commit": &v.OnCommit, "layout": &v.Declared,
		}
	case *catalog.View:
		return fields{
			"id": &v.ID, "name": &v.Name, "about": &v.About, "columns": &v.Columns,
			"query": &v.Query,
		}
	case *catalog.DefaultACL:
		return fields{"id": &v.ID, "role": &v.Role, "schema": &v.Schema, "kind": &v.Kind, "acl": &v.ACL}
	}
	return fieldsOfPart(value)
}

func fieldsOfPart(value any) fields {
	switch v := value.(type) {
	case *catalog.About:
		return fields{"owner": &v.Owner, "acl": &v.ACL, "comment": &v.Comment}
	case *catalog.Grant:
		return fields{
			"grantee": &v.Grantee, "grantor": &v.Grantor, "privileges": &v.Privileges, "grantable": &v.Grantable,
		}
	case *catalog.Ref:
		return fields{"object": &v.Object, "column": &v.Column}
	case *catalog.Expr:
		return fields{"tree": &v.Tree, "source": &v.Source, "refs": &v.Refs}
	case *catalog.Column:
		return fields{
			"id": &v.ID, "name": &v.Name, "type": &v.Type, "not_null": &v.NotNull, "not_null_name": &v.NotNullName,
			"default": &v.Default, "identity": &v.Identity, "generated": &v.Generated,
			"comment": &v.Comment, "mysql": &v.MySQL, "options": &v.Options,
		}
	case *catalog.Constraint:
		return fields{"id": &v.ID, "name": &v.Name, "comment": &v.Comment, "not_valid": &v.NotValid}
	case *catalog.Index:
		return fields{
			"id": &v.ID, "name": &v.Name, "comment": &v.Comment, "method": &v.Method,
			"keys": &v.Keys, "include": &v.Include, "where": &v.Where, "unique": &v.Unique,
			"nulls_not_distinct": &v.NullsNotDistinct, "primary": &v.Primary, "constraint": &v.Constraint,
		}
	case *catalog.IndexKey:
		return fields{"column": &v.Column, "expression": &v.Expression, "direction": &v.Direction}
	case *catalog.Check:
		return fields{"constraint": &v.Constraint, "expression": &v.Expression, "columns": &v.Columns}
	case *catalog.ForeignKey:
		return fields{
			"constraint": &v.Constraint, "columns": &v.Columns,
			"parent": &v.Parent, "parent_columns": &v.ParentColumns, "parent_index": &v.ParentIndex,
			"on_delete": &v.OnDelete, "on_update": &v.OnUpdate, "cleared_columns": &v.ClearedColumns,
			"match_full": &v.MatchFull, "deferrable": &v.Deferrable, "deferred": &v.Deferred,
		}
	case *catalog.Materialized:
		return fields{"query": &v.Query, "populated": &v.Populated}
	case *catalog.Foreign:
		return fields{"server": &v.Server, "options": &v.Options}
	case *catalog.Option:
		return fields{"name": &v.Name, "value": &v.Value, "sealed": &v.Sealed}
	case *catalog.Mapping:
		return fields{"id": &v.ID, "role": &v.Role, "options": &v.Options}
	case *catalog.Position:
		return fields{"last": &v.Last, "called": &v.Called}
	case *catalog.Layout:
		return fields{"method": &v.Method, "keys": &v.Keys, "buckets": &v.Buckets, "order": &v.Order}
	case *column.SortKey:
		return fields{"column": &v.Column, "direction": &v.Direction}
	case *column.Direction:
		return fields{"descending": &v.Descending, "nulls_first": &v.NullsFirst}
	}
	return fieldsOfRoles(value)
}

func fieldsOfRoles(value any) fields {
	switch v := value.(type) {
	case *Roles:
		return fields{"access": &v.Access, "verifiers": &v.Verifiers, "changes": &v.Changes}
	case *Verifier:
		return fields{
			"iterations": &v.Iterations, "salt": &v.Salt, "stored_key": &v.StoredKey, "server_key": &v.ServerKey,
		}
	case *catalog.Access:
		return fields{
			"roles": &v.Roles, "memberships": &v.Memberships, "databases": &v.Databases, "next_role": &v.NextRole,
		}
	case *catalog.Role:
		return fields{
			"id": &v.ID, "name": &v.Name, "superuser": &v.Superuser, "inherit": &v.Inherit,
			"create_role": &v.CreateRole, "create_db": &v.CreateDB, "login": &v.Login,
			"replication": &v.Replication, "bypass_rls": &v.BypassRLS, "connection_limit": &v.ConnectionLimit,
			"valid_until": &v.ValidUntil, "settings": &v.Settings, "comment": &v.Comment,
		}
	case *catalog.Membership:
		return fields{
			"role": &v.Role, "member": &v.Member, "grantor": &v.Grantor,
			"admin": &v.Admin, "inherit": &v.Inherit, "set": &v.Set,
		}
	}
	return nil
}
