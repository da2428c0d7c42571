package ddl

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func errColumnExists(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, relation)
}

func errRelationExists(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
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
