package system

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
)

func declareVisibility(t *functionTable) {
	t.scalar("pg_table_is_visible", takes(tOID), tBool,
		about((*snapshot).relation, func(c *Catalog, r *relation, _ []column.Value) column.Value {
			return boolean(c.isRelationVisible(r))
		}))
	t.scalar("pg_type_is_visible", takes(tOID), tBool,
		about((*snapshot).dataType, func(c *Catalog, t *dataType, _ []column.Value) column.Value {
			return boolean(c.isTypeVisible(t))
		}))
	t.scalar("pg_function_is_visible", takes(tOID), tBool,
		about((*snapshot).routine, func(c *Catalog, r *routine, _ []column.Value) column.Value {
			return boolean(c.isRoutineVisible(r))
		}))
	// Objects of these kinds are all in pg_catalog, if there are any.
	for kind := range strings.FieldsSeq(
		"collation operator opclass opfamily conversion statistics_obj ts_config ts_dict ts_parser ts_template") {
		t.constant("pg_"+kind+"_is_visible", takes(tOID), tBool, yes)
	}
	t.scalar("current_schemas", takes(tBool), column.ArrayOf(tName),
		func(c *Catalog, args []column.Value) (column.Value, error) {
			return arrayOf(column.Name, bind.SearchPath(c.Scope, flagAt(args, 0)), text), nil
		})
	t.scalar("pg_my_temp_schema", nil, tOID, func(c *Catalog, _ []column.Value) (column.Value, error) {
		return oid(c.snapshot().schemaIDs[c.Scope.TemporarySchema]), nil
	})
	t.scalar("pg_is_other_temp_schema", takes(tOID), tBool,
		func(c *Catalog, args []column.Value) (column.Value, error) {
			schema := c.snapshot().schema(idOf(args[0]))
			return boolean(schema != nil && c.isOthers(schema.Name)), nil
		})
}

func (c *Catalog) isRelationVisible(r *relation) bool {
	return c.firstInPath(r.name.Schema, func(schema string) bool {
		return c.snapshot().relationNamed(catalog.Name{Schema: schema, Name: r.name.Name}) != nil
	})
}

func (c *Catalog) isRoutineVisible(r *routine) bool {
	return c.firstInPath(r.name.Schema, func(schema string) bool {
		return c.snapshot().overload(catalog.Name{Schema: schema, Name: r.name.Name}, r.args) != nil
	})
}

// isOthers reports whether a schema has the temporary relations of another session.
func (c *Catalog) isOthers(schema string) bool {
	return strings.HasPrefix(schema, catalog.TemporaryPrefix) && schema != c.Scope.TemporarySchema
}

func (c *Catalog) isTypeVisible(t *dataType) bool {
	return c.firstInPath(t.name.Schema, func(schema string) bool {
		return c.snapshot().types().named(catalog.Name{Schema: schema, Name: t.name.Name}) != nil
	})
}

// firstInPath reports whether a schema is the first of the search path that has some object.
func (c *Catalog) firstInPath(schema string, has func(schema string) bool) bool {
	i := slices.Index(c.path(), schema)
	return i >= 0 && !slices.ContainsFunc(c.path()[:i], has)
}
