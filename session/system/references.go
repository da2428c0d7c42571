package system

import (
	"errors"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
)

// referenceKind converts between the OIDs and the names of one kind of object.
type referenceKind struct {
	// find returns a missing error if nothing has the name.
	find func(c *Catalog, name string) (catalog.ID, error)
	// name is empty if nothing has the OID.
	name func(c *Catalog, id catalog.ID) string
}

// missing is an error that to_regclass and the like turn into null.
type missing struct{ error }

func (m missing) Unwrap() error { return m.error }

func errMissing(code sqlerr.Code, kind, name string) error {
	return missing{sqlerr.New(code, `%s "%s" does not exist`, kind, name)}
}

func errOtherDatabase(name string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, name)
}

func referenceKindOf(kind column.Kind) referenceKind {
	switch kind {
	case column.RegClass:
		return referenceKind{(*Catalog).relationID, (*Catalog).relationName}
	case column.RegType:
		return referenceKind{(*Catalog).typeID, func(c *Catalog, id catalog.ID) string {
			return strings.TrimSuffix(c.formatType(id, -1, false), "???")
		}}
	case column.RegProc:
		return referenceKind{(*Catalog).routineID, (*Catalog).routineName}
	case column.RegProcedure:
		return referenceKind{(*Catalog).overloadID, (*Catalog).overloadName}
	case column.RegNamespace:
		return referenceKind{(*Catalog).schemaID, func(c *Catalog, id catalog.ID) string {
			if schema := c.snapshot().schema(id); schema != nil {
				return format.Identifier(schema.Name)
			}
			return ""
		}}
	}
	return referenceKind{(*Catalog).roleID, func(c *Catalog, id catalog.ID) string {
		return either(c.Access.Role(id) != nil, format.Identifier(c.Access.RoleName(id)), "")
	}}
}

// complete finds what a reference lacks.
func (c *Catalog) complete(kind column.Kind, r column.Reference) (_ column.Value, err error) {
	objects, id := referenceKindOf(kind), catalog.ID(r.OID)
	if id == 0 && r.Name != "" {
		if id, err = objects.find(c, r.Name); err != nil {
			return column.Null, err
		}
	}
	if id == 0 {
		return column.Reference{}.Value(), nil
	}
	return column.Reference{OID: uint32(id), Name: objects.name(c, id)}.Value(), nil
}

// Resolver implements bind.System.
func (c *Catalog) Resolver(t column.Type) *function.Scalar {
	return c.Scalars(resolverName(t))[0]
}

// resolverName cannot be written in a call, since it has a space.
func resolverName(t column.Type) string { return "look up " + t.String() }

func declareReferences(t *functionTable) {
	for kind := column.RegClass; kind.IsReference(); kind++ {
		one, array := kind.Type(), column.ArrayOf(kind.Type())
		resolve := func(c *Catalog, args []column.Value) (column.Value, error) {
			v, err := c.complete(kind, column.ReferenceIn(args[0].Bytes))
			if m, ok := errors.AsType[missing](err); ok {
				err = m.error
			}
			return v, err
		}
		t.named[resolverName(one)] = []*overload{{name: one.String(), args: takes(one), result: one, compute: resolve}}
		t.named[resolverName(array)] = []*overload{
			{name: one.String(), args: takes(array), result: array, compute: forElements(kind, resolve)},
		}
		t.scalar("to_"+kind.String(), takes(tText), one, func(c *Catalog, args []column.Value) (column.Value, error) {
			v, err := format.ParseValue(one, args[0].Bytes)
			if err == nil {
				v, err = c.complete(kind, column.ReferenceIn(v.Bytes))
			}
			if _, ok := errors.AsType[missing](err); ok || err != nil && sqlerr.From(err).Code == sqlerr.InvalidName {
				return column.Null, nil
			}
			return v, err
		})
	}
	t.scalar("format_type", takes(tOID, tInt4), tText, func(c *Catalog, args []column.Value) (column.Value, error) {
		modifier := either(args[1].Null, -1, int32(args[1].Word))
		return onlyIf(!args[0].Null, text(c.formatType(idOf(args[0]), modifier, !args[1].Null))), nil
	}).seesNulls = true
}

func forElements(kind column.Kind, f compute) compute {
	return func(c *Catalog, args []column.Value) (_ column.Value, err error) {
		elements := elementsOf(kind, args[0])
		for i := 0; i < len(elements) && err == nil; i++ {
			if !elements[i].Null {
				elements[i], err = f(c, elements[i:i+1])
			}
		}
		header, _ := column.SplitArray([]byte(args[0].Bytes))
		plain := arrayOf(kind, elements, func(v column.Value) column.Value { return v })
		return column.TextValue(string(header) + plain.Bytes), err
	}
}

func (c *Catalog) relationID(name string) (catalog.ID, error) {
	r, written, err := find(c, name, c.snapshot().relationNamed)
	if r != nil {
		return r.id, nil
	} else if err == nil {
		err = errMissing(sqlerr.UndefinedTable, "relation", written)
	}
	return 0, err
}

func (c *Catalog) relationName(id catalog.ID) string {
	if r := c.snapshot().relation(id); r != nil {
		return spell(r.name, c.isRelationVisible(r))
	}
	return ""
}

func (c *Catalog) typeID(name string) (catalog.ID, error) {
	id, err := c.findType(name)
	if id == 0 && err == nil {
		err = errMissing(sqlerr.UndefinedObject, "type", name)
	}
	return id, err
}

func singleName(text string) (string, error) {
	parts, err := bind.NameParts(text)
	if err != nil || len(parts) != 1 {
		return "", sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	return parts[0], nil
}

func (c *Catalog) schemaID(text string) (catalog.ID, error) {
	name, err := singleName(text)
	id := c.snapshot().schemaIDs[name]
	if id == 0 && err == nil {
		err = errMissing(sqlerr.InvalidSchemaName, "schema", name)
	}
	return id, err
}

func (c *Catalog) roleID(text string) (catalog.ID, error) {
	name, err := singleName(text)
	if role := c.Access.Named(name); role != nil {
		return role.ID, nil
	} else if err == nil {
		err = errMissing(sqlerr.UndefinedObject, "role", name)
	}
	return 0, err
}

func (c *Catalog) routineID(text string) (catalog.ID, error) {
	var overloads int
	id, written, err := find(c, text, func(name catalog.Name) *catalog.ID {
		if converter := converterNamed(name.Name); name.Schema == catalogSchema && converter.OID != 0 {
			return new(catalog.ID(converter.OID))
		}
		found := c.snapshot().routines().named[name]
		if overloads = len(found); overloads == 0 {
			return nil
		}
		return &found[0].id
	})
	switch {
	case err != nil:
		return 0, err
	case id == nil:
		return 0, errMissing(sqlerr.UndefinedFunction, "function", written)
	case overloads > 1:
		return 0, missing{sqlerr.New(sqlerr.AmbiguousFunction, `more than one function named "%s"`, written)}
	}
	return *id, nil
}

func (c *Catalog) routineName(id catalog.ID) string {
	if r := c.snapshot().routine(id); r != nil {
		return spell(r.name, c.isRoutineVisible(r) && len(c.snapshot().routines().named[r.name]) == 1)
	}
	for name, converter := range builtins().converters {
		if converter.OID == uint32(id) {
			return name
		}
	}
	return ""
}

func (s *snapshot) overload(name catalog.Name, args []catalog.ID) *routine {
	overloads := s.routines().named[name]
	if i := slices.IndexFunc(overloads, func(r *routine) bool { return slices.Equal(r.args, args) }); i >= 0 {
		return overloads[i]
	}
	return nil
}

func (c *Catalog) overloadID(text string) (catalog.ID, error) {
	name, list, opened := strings.Cut(text, "(")
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if !opened || !closed {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a %s parenthesis",
			either(opened, "right", "left"))
	}
	var args []catalog.ID
	for _, written := range splitTypes(list) {
		id, err := c.typeID(written)
		if err != nil {
			return 0, err
		}
		args = append(args, id)
	}
	r, _, err := find(c, name, func(name catalog.Name) *routine { return c.snapshot().overload(name, args) })
	if r != nil {
		return r.id, nil
	} else if err == nil {
		err = errMissing(sqlerr.UndefinedFunction, "function", text)
	}
	return 0, err
}

// splitTypes cuts a list at the commas that are not in brackets or quotes.
func splitTypes(list string) []string {
	depth, inQuotes := 0, false
	return strings.FieldsFunc(strings.TrimSpace(list), func(r rune) bool {
		inQuotes = inQuotes != (r == '"')
		if !inQuotes {
			depth += either(r == '(', 1, 0) - either(r == ')', 1, 0)
		}
		return r == ',' && depth == 0 && !inQuotes
	})
}

func (c *Catalog) overloadName(id catalog.ID) string {
	if r := c.snapshot().routine(id); r != nil {
		return spell(r.name, c.isRoutineVisible(r)) + "(" + c.typeList(r.args, ",") + ")"
	}
	return ""
}

func (c *Catalog) typeList(ids []catalog.ID, separator string) string {
	return format.Join(ids, separator, func(id catalog.ID) string { return c.formatType(id, -1, false) })
}
