package catalog

import "github.com/tutti-sql/tutti/column"

// Type is a type that a user has defined. Its ID is its OID.
type Type struct {
	ID ID
	Name
	About
	// Type is the descriptor that columns of the type have.
	Type column.Type
}

// FindType is a column.TypeFinder for the snapshot's types.
func (s *Snapshot) FindType(oid uint32) (column.Type, bool) {
	if t := get[*Type](s, ID(oid)); t != nil {
		return t.Type, true
	}
	return column.Type{}, false
}
