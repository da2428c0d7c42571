package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// SystemSchema has the built-in types and functions.
const SystemSchema = "pg_catalog"

// Resolver finds what the names in a statement stand for.
type Resolver struct {
	Guard
	// source is the text being bound: the statement's, a view's or a default's.
	source parse.Statement
	// byID says that the tree being bound is a resolved one.
	byID bool
	// resolution is set while a definition's own tree is bound in order to store it.
	resolution *resolution
	// KeepsDates leaves the dates and times in such a tree as they were written, so that 'now' is read at each use.
	KeepsDates bool
	// types is set while a stored tree is bound in order to print it.
	types map[*pg.Node]column.Type
	// dependencies are the objects that have been looked up so far.
	dependencies []catalog.Ref
}

// NewResolver returns the resolver of a statement's names.
func NewResolver(ctx *Context, source parse.Statement) *Resolver {
	return &Resolver{Guard: Guard{ctx: ctx}, source: source}
}

// Schemas returns the schemas of the search path that exist, and that the role may use.
func (rs *Resolver) Schemas() []string {
	var found []string
	for _, schema := range rs.ctx.SearchPath {
		if schema == "$user" {
			schema = rs.ctx.User
		}
		if schema = rs.RealSchema(schema); rs.ctx.HasSchema(schema) && rs.NeedUsage(schema) == nil {
			found = append(found, schema)
		}
	}
	return found
}

// temporaryAlias stands for the session's own schema of temporary relations.
const temporaryAlias = "pg_temp"

// RealSchema replaces pg_temp by the name of the session's temporary schema.
func (rs *Resolver) RealSchema(schema string) string {
	if schema == temporaryAlias {
		return rs.ctx.TemporarySchema
	}
	return schema
}

// CheckDatabase refuses a name that starts with another database's.
func (rs *Resolver) CheckDatabase(v *pg.RangeVar) error {
	if v.Catalogname == "" || v.Catalogname == rs.ctx.Database {
		return nil
	}
	return rs.errorAt(v.Location, sqlerr.FeatureNotSupported,
		`cross-database references are not implemented: "%s.%s.%s"`, v.Catalogname, v.Schemaname, v.Relname)
}

// Search looks a relation up in its schema, or else along the search path.
func (rs *Resolver) Search(v *pg.RangeVar) (Relation, catalog.Name, bool) {
	if id, isID := resolved.ID(v.Relname); isID && rs.byID {
		return rs.relationByID(id)
	}
	path := []string{rs.RealSchema(v.Schemaname)}
	if v.Schemaname == "" {
		path = rs.searchPath()
	}
	for _, schema := range path {
		if r, ok := rs.ctx.Relation(schema, v.Relname); ok {
			return r, catalog.Name{Schema: schema, Name: v.Relname}, true
		}
	}
	return Relation{}, catalog.Name{}, false
}

// LookUp finds a relation that must exist.
func (rs *Resolver) LookUp(v *pg.RangeVar) (Relation, catalog.Name, error) {
	if err := rs.CheckDatabase(v); err != nil {
		return Relation{}, catalog.Name{}, err
	}
	if err := rs.NeedUsage(v.Schemaname); err != nil {
		return Relation{}, catalog.Name{}, rs.locate(v.Location, err)
	}
	r, name, ok := rs.Search(v)
	if !ok {
		written := v.Relname
		if v.Schemaname != "" {
			written = v.Schemaname + "." + written
		}
		return r, name, rs.errorAt(v.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`, written)
	}
	rs.depend(r.Object().ID)
	return r, name, nil
}

// CommandTarget finds the relation that a command other than a query names.
func (rs *Resolver) CommandTarget(v *pg.RangeVar) (Relation, error) {
	if err := rs.CheckSchema(v.Schemaname); err != nil {
		return Relation{}, err
	}
	r, _, err := rs.LookUp(v)
	return r, parse.Unplaced(err)
}

// CheckSchema reports a schema that is named and does not exist.
func (rs *Resolver) CheckSchema(schema string) error {
	if schema == "" || schema == SystemSchema || rs.ctx.HasSchema(rs.RealSchema(schema)) {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, schema)
}

// NewName returns the full name of a relation that is to be created.
func (rs *Resolver) NewName(v *pg.RangeVar) (catalog.Name, error) {
	name := catalog.Name{Schema: v.Schemaname, Name: v.Relname}
	if err := rs.CheckDatabase(v); err != nil {
		return name, err
	}
	switch {
	case name.Schema == temporaryAlias, name.Schema == "" && v.Relpersistence == "t",
		name.Schema != "" && name.Schema == rs.ctx.TemporarySchema:
		name.Schema = rs.ctx.TemporarySchema
		return name, rs.needToCreate(name)
	case v.Relpersistence == "t":
		return name, rs.errorAt(v.Location, sqlerr.InvalidTableDefinition,
			"cannot create temporary relation in non-temporary schema")
	}
	if err := rs.CheckSchema(name.Schema); err != nil {
		return name, rs.locate(v.Location, err)
	}
	if name.Schema == "" {
		path := rs.Schemas()
		if len(path) == 0 {
			return name, rs.errorAt(v.Location, sqlerr.InvalidSchemaName, "no schema has been selected to create in")
		}
		name.Schema = path[0]
	}
	if name.Schema == SystemSchema {
		return name, sqlerr.Denied(`permission denied to create "%s.%s"`, name.Schema, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	if err := rs.needToCreate(name); err != nil {
		return name, rs.locate(v.Location, err)
	}
	return name, nil
}

// builtinName returns the name of a function, operator or type. They all lie in
// pg_catalog, so a name in another schema keeps its qualifier and is then not found.
func (rs *Resolver) builtinName(nodes []*pg.Node, at int32) (string, error) {
	if len(nodes) == 1 {
		return nodes[0].GetString_().GetSval(), nil
	}
	parts, err := rs.withoutDatabase(parse.Identifiers(nodes), at)
	if err != nil {
		return "", err
	}
	if parts[0] == SystemSchema {
		return parts[1], nil
	}
	if err := rs.CheckSchema(parts[0]); err != nil {
		return "", rs.locate(at, err)
	}
	return strings.Join(parts, "."), nil
}

func (rs *Resolver) searchPath() []string {
	path := rs.Schemas()
	for _, schema := range []string{SystemSchema, rs.ctx.TemporarySchema} {
		if !slices.Contains(path, schema) && (schema == SystemSchema || rs.ctx.HasSchema(schema)) {
			path = slices.Insert(path, 0, schema)
		}
	}
	return path
}

// SearchPath returns the schemas that exist and in which names are looked for, in order.
// With implicit, it has those that are searched without being listed.
func SearchPath(ctx *Context, implicit bool) []string {
	b := &Resolver{Guard: Guard{ctx: ctx}}
	if implicit {
		return b.searchPath()
	}
	return b.Schemas()
}

// Find returns the relation that a name would stand for in a query, and its full name.
// A name without a schema is looked for along the search path.
func Find(ctx *Context, name catalog.Name) (Relation, catalog.Name, error) {
	return NewResolver(ctx, parse.Statement{}).LookUp(&pg.RangeVar{
		Schemaname: name.Schema, Relname: name.Name, Location: noLocation,
	})
}

// withoutDatabase drops this database's name from the front of three parts, and refuses any
// other name of more than two.
func (rs *Resolver) withoutDatabase(parts []string, at int32) ([]string, error) {
	switch written := strings.Join(parts, "."); {
	case len(parts) > 3:
		return nil, rs.errorAt(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", written)
	case len(parts) < 3:
		return parts, nil
	case parts[0] != rs.ctx.Database:
		return nil, rs.errorAt(at, sqlerr.FeatureNotSupported,
			"cross-database references are not implemented: %s", written)
	}
	return parts[1:], nil
}

// schemasFor returns the schemas in which a function or a type is looked for.
func (rs *Resolver) schemasFor(name *pg.RangeVar) []string {
	if name.Schemaname == "" {
		return rs.Schemas()
	}
	return []string{name.Schemaname}
}
