package system

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// question asks of a role whether it has any of a list of privileges on an object.
// The object is given by its name or its OID, and perhaps a column.
type question func(c *Catalog, rights *catalog.Rights, object []column.Value, privileges string) (column.Value, error)

func declarePrivileges(t *functionTable) {
	declare := func(name string, ask question, objects ...[]column.Type) {
		for _, object := range objects {
			for _, role := range [][]column.Type{nil, {tName}, {tOID}} {
				t.scalar(name, slices.Concat(role, object, takes(tText)), tBool,
					func(c *Catalog, args []column.Value) (column.Value, error) {
						rights, err := c.rightsOf(args[:len(role)])
						if err != nil {
							return column.Null, err
						}
						return ask(c, rights, args[len(role):len(args)-1], args[len(args)-1].Bytes)
					})
			}
		}
	}
	const onColumns = catalog.Select | catalog.Insert | catalog.Update | catalog.References
	for name, ask := range map[string]question{
		"table":      onObject(catalog.TableKind.Privileges(), findRelation),
		"any_column": onObject(onColumns, findRelation),
		"sequence":   onObject(catalog.SequenceKind.Privileges(), findSequence),
		"schema":     onObject(catalog.SchemaKind.Privileges(), findSchema),
		"database":   onObject(catalog.DatabaseKind.Privileges(), findDatabase),
		"function":   onObject(catalog.Execute, findRoutine),
		"server":     onObject(catalog.Usage, findServer),
		"type":       onObject(catalog.Usage, findDataType),
	} {
		declare("has_"+name+"_privilege", ask, takes(tText), takes(tOID))
	}
	tInt2 := column.Int2.Type()
	declare("has_column_privilege", onObject(onColumns, findColumn), takes(tText, tText), takes(tText, tInt2),
		takes(tOID, tText), takes(tOID, tInt2))
	declare("pg_has_role", hasRole, takes(tName), takes(tOID))
}

// rightsOf returns those of the role that is given, or of the current one if none is.
func (c *Catalog) rightsOf(role []column.Value) (*catalog.Rights, error) {
	if len(role) == 0 {
		return c.Rights, nil
	}
	id, err := catalog.Public, error(nil)
	if role[0].Bytes != "public" {
		id, err = c.identify(role[0], roleNamed)
	}
	return c.Access.Rights(id, c.Scope.Database), err
}

func roleNamed(c *Catalog, name string) (catalog.ID, error) { return c.roleID(format.Identifier(name)) }

// identify returns the OID of an object that is given by that or by its name.
func (c *Catalog) identify(v column.Value, named func(*Catalog, string) (catalog.ID, error)) (catalog.ID, error) {
	if !v.Spans {
		return idOf(v), nil
	}
	id, err := named(c, v.Bytes)
	if err != nil {
		return 0, sqlerr.From(err)
	}
	return id, nil
}

// finder returns no kind if there is nothing with the OID.
type finder func(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error)

// grantsOn is a finder's answer: the grants that a statement would be checked against.
func (c *Catalog) grantsOn(o catalog.Object) (catalog.Kind, catalog.About, error) {
	return o.Kind, c.Txn.Catalog.CurrentAbout(o), nil
}

func onObject(known catalog.Privileges, find finder) question {
	return func(c *Catalog, rights *catalog.Rights, object []column.Value, privileges string) (column.Value, error) {
		kind, about, err := find(c, object)
		if err != nil {
			return column.Null, err
		}
		held, grantable := rights.On(kind, about)
		has, err := anyOf(privileges, func(word string) (has, valid bool) {
			name, toGrant := strings.CutSuffix(word, " WITH GRANT OPTION")
			p := catalog.PrivilegeNamed(name) & known
			return either(toGrant, grantable, held)&p != 0, p != 0
		})
		return onlyIf(kind != "", boolean(has)), err
	}
}

// anyOf tests each word of a list, in upper case.
func anyOf(list string, test func(word string) (has, valid bool)) (found bool, err error) {
	for word := range strings.SplitSeq(list, ",") {
		word = strings.TrimSpace(word)
		has, valid := test(strings.ToUpper(word))
		if !valid {
			return false, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, word)
		}
		found = found || has
	}
	return found, nil
}

func (c *Catalog) relationGiven(v column.Value) (*relation, error) {
	id, err := c.identify(v, (*Catalog).relationID)
	return c.snapshot().relation(id), err
}

func findRelation(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	r, err := c.relationGiven(object[0])
	if r == nil {
		return "", catalog.About{}, err
	}
	return c.grantsOn(catalog.Object{Kind: r.privilegeKind(), ID: r.id, About: r.about})
}

func findSequence(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	if r, _ := c.relationGiven(object[0]); r != nil && r.kind != sequenceKind {
		return "", catalog.About{}, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, r.name.Name)
	}
	return findRelation(c, object)
}

// findColumn answers for the relation, as a column has no grants of its own.
func findColumn(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	r, err := c.relationGiven(object[0])
	switch given := object[1]; {
	case r == nil, !given.Spans && !r.hasAttribute(given.Word):
		return "", catalog.About{}, err
	case given.Spans && !slices.ContainsFunc(r.columns, func(c catalog.Column) bool { return c.Name == given.Bytes }):
		return "", catalog.About{}, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`,
			given.Bytes, r.name.Name)
	}
	return c.grantsOn(catalog.Object{Kind: r.privilegeKind(), ID: r.id, About: r.about})
}

func findSchema(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	id, err := c.identify(object[0], func(c *Catalog, name string) (catalog.ID, error) {
		return c.schemaID(format.Identifier(name))
	})
	if schema := c.snapshot().schema(id); schema != nil {
		return c.grantsOn(catalog.Object{Kind: catalog.SchemaKind, ID: id, About: schema.About})
	}
	return "", catalog.About{}, err
}

func findDatabase(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	d, err := c.databaseGiven(object[0])
	if d == nil {
		return "", catalog.About{}, err
	}
	return catalog.DatabaseKind, c.Access.Database(d.Name), nil
}

func findRoutine(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	id, err := c.identify(object[0], (*Catalog).overloadID)
	if r := c.snapshot().routine(id); r != nil {
		return c.grantsOn(catalog.Object{Kind: catalog.FunctionKind, Name: r.name, About: r.about, Function: r.defined})
	}
	return "", catalog.About{}, err
}

func findDataType(c *Catalog, object []column.Value) (catalog.Kind, catalog.About, error) {
	id, err := c.identify(object[0], (*Catalog).typeID)
	if t := c.snapshot().dataType(id); t != nil {
		return catalog.TypeKind, t.about, nil
	}
	return "", catalog.About{}, err
}

func hasRole(c *Catalog, rights *catalog.Rights, object []column.Value, privileges string) (column.Value, error) {
	role, err := c.identify(object[0], roleNamed)
	if err != nil {
		return column.Null, err
	}
	has, err := anyOf(privileges, func(word string) (has, valid bool) {
		name, option, _ := strings.Cut(word, " WITH ")
		switch {
		case name != "USAGE" && name != "MEMBER" && name != "SET":
			return false, false
		case option != "":
			return c.Access.Administers(rights.Role, role), option == "ADMIN OPTION" || option == "GRANT OPTION"
		case name == "SET":
			return c.Access.CanBecome(rights.Role, role), true
		}
		return rights.Has(role) || name == "MEMBER" && c.Access.IsMember(rights.Role, role), true
	})
	return boolean(has), err
}
