package storage

import (
	"fmt"

	"github.com/tutti-sql/tutti/catalog"
)

const functionPrefix = "function/"

// functionKey is the meta key of a name's overloads. It holds the schema's ID, which survives renaming.
func functionKey(schema catalog.ID, name string) string {
	return fmt.Sprintf("%s%d/%s", functionPrefix, schema, name)
}

// Functions returns the overloads that have a name.
func (t *Txn) Functions(name catalog.Name) ([]catalog.Function, error) {
	return decodeFunctions(name.Schema, t.Meta(functionKey(t.SchemaID(name.Schema), name.Name))), nil
}

func decodeFunctions(schema string, stored []byte) []catalog.Function {
	if stored == nil {
		return nil
	}
	overloads := *decodeMeta[[]catalog.Function](stored)
	for i := range overloads {
		overloads[i].Schema = schema
	}
	return overloads
}

// SetFunctions replaces the overloads that have a name.
func (t *Txn) SetFunctions(name catalog.Name, overloads []catalog.Function) error {
	key := functionKey(t.SchemaID(name.Schema), name.Name)
	if len(overloads) == 0 {
		return t.SetMeta(key, nil)
	}
	return t.putMeta(key, overloads)
}

// FunctionsIn returns a schema's functions, in order of name.
func (t *Txn) FunctionsIn(schema string) []catalog.Function { return t.view.Load().functionsIn(schema) }

func (s *snapshot) functionsIn(schema string) (all []catalog.Function) {
	for _, key := range s.metaKeys(functionKey(s.schemas[schema], "")) {
		all = append(all, decodeFunctions(schema, s.meta[key])...)
	}
	return all
}

// dropFunctions removes the functions of a schema that is being dropped.
func (s *snapshot) dropFunctions(schema string, cascade bool) (dropped []Dropped, err error) {
	for _, f := range s.functionsIn(schema) {
		dropped = append(dropped, Dropped{Kind: catalog.FunctionKind, Name: catalog.Name{Schema: schema, Name: catalog.Signature(f.Name.Name, f.Types())}})
	}
	for _, key := range s.metaKeys(functionKey(s.schemas[schema], "")) {
		delete(s.meta, key)
	}
	if len(dropped) > 0 && !cascade {
		return nil, errDependents("schema "+schema+" because other objects depend on it", fmt.Sprintf("%s depends on schema %s", dropped[0], schema))
	}
	return dropped, nil
}
