package bind

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// noLocation is the location of what is not in the statement's text.
const noLocation = -1

// errorAt returns an error that points at a location.
func (b *binder) errorAt(at int32, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	err := sqlerr.New(code, format, args...)
	err.Position = b.source.Position(at)
	return err
}

// locate returns a copy of err that points at a location.
func (b *binder) locate(at int32, err error) error {
	located := *sqlerr.From(err)
	located.Position = b.source.Position(at)
	return &located
}

// unplaced returns an error without its position, which is not in the client's text.
func unplaced(err error) error {
	if err == nil {
		return nil
	}
	moved := *sqlerr.From(err)
	moved.Position = 0
	return &moved
}

func invalidValue(message string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, message, args...)
}

func errNoColumn(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation)
}

func errColumnExists(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, relation)
}

func errRelationExists(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
}

func errWrongKind(name string, kind catalog.Kind) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not %s`, name, withArticle(kind))
}

func withArticle(kind catalog.Kind) string {
	if kind == catalog.IndexKind {
		return "an index"
	}
	return "a " + string(kind)
}

func plural(kind catalog.Kind) string {
	if kind == catalog.IndexKind {
		return "indexes"
	}
	return string(kind) + "s"
}

func errNoConstraint(table *catalog.Table, name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Name.Name)
}

func errConstraintExists(table *catalog.Table, name string) error {
	return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name.Name)
}

func errDependents(object, detail string) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", object).
		WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// blame names the object that the user dropped, in an error about what went with it.
func blame(err error, object string) error {
	if err == nil || sqlerr.From(err).Code != sqlerr.DependentObjectsStillExist {
		return err
	}
	return errDependents(object, sqlerr.From(err).Detail)
}

// errDependedOnBy is errDependents with a line for each dependent.
func errDependedOnBy(object string, dependents []string) error {
	return errDependents(object, format.Join(dependents, "\n", func(dependent string) string { return dependent + " depends on " + object }))
}
