package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

const systemSchema = "pg_catalog"

// identifiers returns a list of names. A star is "".
func identifiers(nodes []*pg.Node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.GetString_().GetSval()
	}
	return names
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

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
	if err != nil {
		return r, b.locate(noLocation, err)
	}
	return r, nil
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
		return name, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, name.Schema, name.Name).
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
	parts := identifiers(nodes)
	if len(parts) == 3 && parts[0] == b.ctx.Database {
		parts = parts[1:]
	}
	switch name := strings.Join(parts, "."); {
	case len(parts) > 3:
		return "", b.errorAt(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", name)
	case len(parts) == 3:
		return "", b.errorAt(at, sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", name)
	case parts[0] == systemSchema:
		return parts[1], nil
	default:
		if err := b.checkSchema(parts[0]); err != nil {
			return "", b.locate(at, err)
		}
		return name, nil
	}
}

// columnPosition returns where a column is in a list, or -1.
func columnPosition(columns []catalog.Column, name string) int {
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
}

// heading returns the name of a result column that has no alias.
func (b *binder) heading(node *pg.Node) string {
	if name, _ := b.suggestHeading(node); name != "" {
		return name
	}
	return "?column?"
}

// suggestHeading also says whether the name is firm, or one that a cast or CASE around it replaces.
func (b *binder) suggestHeading(node *pg.Node) (name string, firm bool) {
	last := func(names []*pg.Node) string { return names[len(names)-1].GetString_().GetSval() }
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = last(n.ColumnRef.Fields)
	case *pg.Node_FuncCall:
		name = last(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_TypeCast:
		if name, firm = b.suggestHeading(n.TypeCast.Arg); !firm {
			return last(n.TypeCast.TypeName.Names), false
		}
	case *pg.Node_CaseExpr:
		if name, firm = b.suggestHeading(n.CaseExpr.Defresult); !firm {
			return "case", false
		}
	case *pg.Node_SubLink:
		if name = b.subqueryNames[n.SubLink]; n.SubLink.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK {
			name = "exists"
		}
	case *pg.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if field := step.GetString_(); field != nil {
				return field.Sval, true
			}
		}
		return b.suggestHeading(n.AIndirection.Arg)
	case *pg.Node_GroupingFunc:
		name = "grouping"
	case *pg.Node_MergeSupportFunc:
		name = "merge_action"
	case *pg.Node_RowExpr:
		name = "row"
	case *pg.Node_AArrayExpr:
		name = "array"
	case *pg.Node_CoalesceExpr:
		name = "coalesce"
	case *pg.Node_MinMaxExpr:
		name = minMaxName(n.MinMaxExpr)
	case *pg.Node_SqlvalueFunction:
		name = valueFunctionName(n.SqlvalueFunction)
	}
	return name, name != ""
}
