package storage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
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
func (t *Txn) SetFunctions(name catalog.Name, overloads []catalog.Function) (err error) {
	var stored []byte
	if len(overloads) > 0 {
		if stored, err = json.Marshal(overloads); err != nil {
			return err
		}
	}
	return t.SetMeta(functionKey(t.SchemaID(name.Schema), name.Name), stored)
}

// dropFunctions removes the functions of a schema that is being dropped.
func (s *snapshot) dropFunctions(schema string, cascade bool) (dropped []Dropped, err error) {
	prefix := functionKey(s.schemas[schema], "")
	for _, key := range slices.Sorted(maps.Keys(s.meta)) {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		overloads, err := decodeFunctions(schema, s.meta[key])
		if err != nil {
			return nil, err
		}
		for _, f := range overloads {
			dropped = append(dropped, Dropped{Kind: catalog.FunctionKind, Name: catalog.Name{Schema: schema, Name: catalog.Signature(f.Name.Name, f.Types())}})
		}
		delete(s.meta, key)
	}
	if len(dropped) > 0 && !cascade {
		return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because other objects depend on it", schema).
			WithDetail("%s depends on schema %s", dropped[0], schema).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	return dropped, nil
}
