package catalog

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// CheckReplacement allows a view only to gain columns, as other views may read it.
func CheckReplacement(old, columns []Column) error {
	if len(columns) < len(old) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old {
		switch is := columns[i]; {
		case is.Name != was.Name:
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`,
				was.Name, is.Name)
		case is.Type != was.Type:
			return sqlerr.New(sqlerr.InvalidTableDefinition,
				`cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, is.Type)
		}
	}
	return nil
}

// View is a stored query.
type View struct {
	ID ID
	Name
	About
	Query *Expr
	// Columns are the names and types that the view gives its query's columns.
	Columns []Column
}

// CheckRecursion fails if a view depends, however indirectly, on itself.
func (s *Snapshot) CheckRecursion(view *View) error {
	seen := map[ID]bool{}
	for queue := []ID{view.ID}; len(queue) > 0; queue = queue[1:] {
		for _, id := range s.members(dependentsOf(queue[0])) {
			if kind := s.Get(id).Object().Kind; !seen[id] && (kind == ViewKind || kind == MaterializedKind) {
				seen[id] = true
				queue = append(queue, id)
			}
		}
	}
	readsItself := slices.ContainsFunc(s.Dependencies(view.ID), func(d Dependency) bool {
		return d.On.Object == view.ID
	})
	if seen[view.ID] || readsItself {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`,
			view.Name.Name)
	}
	return nil
}
