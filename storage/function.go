package storage

import (
	"encoding/json"
	"fmt"

	"github.com/tutti-sql/tutti/storage/catalog"
)

// functionKey is the meta key of a name's overloads. It holds the schema's ID, which survives renaming.
func functionKey(schema catalog.ID, name string) string {
	return fmt.Sprintf("function/%d/%s", schema, name)
}

// Functions returns the overloads that have a name.
func (t *Txn) Functions(name catalog.Name) ([]catalog.Function, error) {
	return decodeFunctions(name.Schema, t.Meta(functionKey(t.SchemaID(name.Schema), name.Name)))
}

func decodeFunctions(schema string, stored []byte) (overloads []catalog.Function, err error) {
	if stored != nil {
		err = json.Unmarshal(stored, &overloads)
	}
	for i := range overloads {
		overloads[i].Schema = schema
	}
	return overloads, err
}

// SetFunctions replaces the overloads that have a name.
func (t *Txn) SetFunctions(name catalog.Name, overloads []catalog.Function) error {
	key := functionKey(t.SchemaID(name.Schema), name.Name)
	if len(overloads) == 0 {
		return t.SetMeta(key, nil)
	}
	return t.putMeta(key, overloads)
}

// FunctionsIn returns a schema's functions, in order of name. It skips any that cannot be read.
func (t *Txn) FunctionsIn(schema string) []catalog.Function {
	readable, _ := t.view.Load().functionsIn(schema)
	return readable
}

// functionsIn returns those that can be read, even with an error.
func (s *snapshot) functionsIn(schema string) (all []catalog.Function, failure error) {
	for _, key := range s.metaKeys(functionKey(s.schemas[schema], "")) {
		if overloads, err := decodeFunctions(schema, s.meta[key]); err != nil {
			failure = err
		} else {
			all = append(all, overloads...)
		}
	}
	return all, failure
}

// dropFunctions removes the functions of a schema that is being dropped.
func (s *snapshot) dropFunctions(schema string, cascade bool) (dropped []Dropped, err error) {
	functions, err := s.functionsIn(schema)
	if err != nil {
		return nil, err
	}
	for _, f := range functions {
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
