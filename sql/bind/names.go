package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

const systemSchema = "pg_catalog"

// schemas returns the schemas of the search path that exist, and that the role may use.
func (b *binder) schemas() []string {
	var found []string
	for _, schema := range b.ctx.SearchPath {
		if schema == "$user" {
			schema = b.ctx.User
		}
		if schema = b.realSchema(schema); b.ctx.HasSchema(schema) && b.needUsage(schema) == nil {
			found = append(found, schema)
		}
	}
	return found
}

// temporaryAlias stands for the session's own schema of temporary relations.
const temporaryAlias = "pg_temp"

func (b *binder) realSchema(schema string) string {
	if schema == temporaryAlias {
		return b.ctx.TemporarySchema
	}
	return schema
}

// checkDatabase refuses a name that starts with another database's.
func (b *binder) checkDatabase(v *pg.RangeVar) error {
	if v.Catalogname == "" || v.Catalogname == b.ctx.Database {
		return nil
	}
	return b.errorAt(v.Location, sqlerr.FeatureNotSupported,
		`cross-database references are not implemented: "%s.%s.%s"`, v.Catalogname, v.Schemaname, v.Relname)
}

// search looks a relation up in its schema, or else along the search path.
func (b *binder) search(v *pg.RangeVar) (Relation, catalog.Name, bool) {
	path := []string{b.realSchema(v.Schemaname)}
	if v.Schemaname == "" {
		path = b.searchPath()
	}
	for _, schema := range path {
		if r, ok := b.ctx.Relation(schema, v.Relname); ok {
			return r, catalog.Name{Schema: schema, Name: v.Relname}, true
		}
	}
	return Relation{}, catalog.Name{}, false
}

// lookUp finds a relation that must exist.
func (b *binder) lookUp(v *pg.RangeVar) (Relation, catalog.Name, error) {
	if err := b.checkDatabase(v); err != nil {
		return Relation{}, catalog.Name{}, err
	}
	if err := b.needUsage(v.Schemaname); err != nil {
		return Relation{}, catalog.Name{}, b.locate(v.Location, err)
	}
	r, name, ok := b.search(v)
	if !ok {
		written := v.Relname
		if v.Schemaname != "" {
			written = v.Schemaname + "." + written
		}
		return r, name, b.errorAt(v.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`, written)
	}
	return r, name, nil
}

// commandTarget finds the relation that a command other than a query names.
func (b *binder) commandTarget(v *pg.RangeVar) (Relation, error) {
	if err := b.checkSchema(v.Schemaname); err != nil {
		return Relation{}, err
	}
	r, _, err := b.lookUp(v)
	return r, unplaced(err)
}

// checkSchema reports a schema that is named and does not exist.
func (b *binder) checkSchema(schema string) error {
	if schema == "" || schema == systemSchema || b.ctx.HasSchema(b.realSchema(schema)) {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, schema)
}

// newName returns the full name of a relation that is to be created.
func (b *binder) newName(v *pg.RangeVar) (catalog.Name, error) {
	name := catalog.Name{Schema: v.Schemaname, Name: v.Relname}
	if err := b.checkDatabase(v); err != nil {
		return name, err
	}
	switch {
	case name.Schema == temporaryAlias, name.Schema == "" && v.Relpersistence == "t", name.Schema != "" && name.Schema == b.ctx.TemporarySchema:
		name.Schema = b.ctx.TemporarySchema
		return name, b.needToCreate(name)
	case v.Relpersistence == "t":
		return name, b.errorAt(v.Location, sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	if err := b.checkSchema(name.Schema); err != nil {
		return name, b.locate(v.Location, err)
	}
	if name.Schema == "" {
		path := b.schemas()
		if len(path) == 0 {
			return name, b.errorAt(v.Location, sqlerr.InvalidSchemaName, "no schema has been selected to create in")
		}
		name.Schema = path[0]
	}
	if name.Schema == systemSchema {
		return name, denied(`permission denied to create "%s.%s"`, name.Schema, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	if err := b.needToCreate(name); err != nil {
		return name, b.locate(v.Location, err)
	}
	return name, nil
}

// builtinName returns the name of a function, operator or type. They all lie in
// pg_catalog, so a name in another schema keeps its qualifier and is then not found.
func (b *binder) builtinName(nodes []*pg.Node, at int32) (string, error) {
	if len(nodes) == 1 {
		return nodes[0].GetString_().GetSval(), nil
	}
	parts, err := b.withoutDatabase(identifiers(nodes), at)
	if err != nil {
		return "", err
	}
	if parts[0] == systemSchema {
		return parts[1], nil
	}
	if err := b.checkSchema(parts[0]); err != nil {
		return "", b.locate(at, err)
	}
	return strings.Join(parts, "."), nil
}

func (b *binder) searchPath() []string {
	path := b.schemas()
	for _, schema := range []string{systemSchema, b.ctx.TemporarySchema} {
		if !slices.Contains(path, schema) && (schema == systemSchema || b.ctx.HasSchema(schema)) {
			path = slices.Insert(path, 0, schema)
		}
	}
	return path
}

// SearchPath returns the schemas that exist and in which names are looked for, in order.
// With implicit, it has those that are searched without being listed.
func SearchPath(ctx *Context, implicit bool) []string {
	b := &binder{ctx: ctx}
	if implicit {
		return b.searchPath()
	}
	return b.schemas()
}

// Find returns the relation that a name would stand for in a query, and its full name.
// A name without a schema is looked for along the search path.
func Find(ctx *Context, name catalog.Name) (Relation, catalog.Name, error) {
	return newBinder(ctx, parse.Statement{}).lookUp(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: noLocation})
}

// rangeVarOf turns the dotted name of a relation into what FROM would hold.
func rangeVarOf(parts []string) (*pg.RangeVar, error) { return splitName("relation", parts) }

// dottedName is rangeVarOf for the name of a function or a type.
func dottedName(nodes []*pg.Node) (*pg.RangeVar, error) {
	return splitName("qualified", identifiers(nodes))
}

func splitName(kind string, parts []string) (*pg.RangeVar, error) {
	if len(parts) > 3 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "improper %s name (too many dotted names): %s", kind, strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return &pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: noLocation}, nil
}

// withoutDatabase drops this database's name from the front of three parts, and refuses any other name of more than two.
func (b *binder) withoutDatabase(parts []string, at int32) ([]string, error) {
	switch written := strings.Join(parts, "."); {
	case len(parts) > 3:
		return nil, b.errorAt(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", written)
	case len(parts) < 3:
		return parts, nil
	case parts[0] != b.ctx.Database:
		return nil, b.errorAt(at, sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", written)
	}
	return parts[1:], nil
}

// schemasFor returns the schemas in which a function or a type is looked for.
func (b *binder) schemasFor(name *pg.RangeVar) []string {
	if name.Schemaname == "" {
		return b.schemas()
	}
	return []string{name.Schemaname}
}
