package session

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
)

// TypeOf finds a type, which may be one of the database's enums, by its OID.
func (s *Session) TypeOf(oid uint32) (column.Type, bool) {
	if t, builtin := column.TypeOf(oid); builtin || oid == 0 {
		return t, builtin
	}
	txn := s.store.Begin()
	defer txn.Rollback()
	if s.txn != nil {
		txn = s.txn.Txn
	}
	for _, schema := range txn.Catalog.Schemas() {
		for _, t := range txn.Catalog.Enums(schema) {
			switch oid {
			case t.OID():
				return t, true
			case column.ArrayOf(t).OID():
				return column.ArrayOf(t), true
			}
		}
	}
	return column.Type{}, false
}

// CurrentTypes returns a copy of some types, with each enum's labels as they are now.
func (s *Session) CurrentTypes(types []column.Type) []column.Type {
	current := slices.Clone(types)
	for i, t := range current {
		if t.Descriptor != nil {
			current[i] = t.Current(s.TypeOf)
		}
	}
	return current
}
