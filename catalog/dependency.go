package catalog

import (
	"cmp"
	"slices"
)

// Address names something that can be dropped by itself: an object, a part, a column or a column's default.
type Address struct {
	Ref
	// Default says that only the column's default is meant.
	Default bool
}

// Dependency is an edge of the dependency graph: Of cannot outlive On.
//
// The graph is not stored. Each definition lists its own edges, from the IDs that it holds,
// and a snapshot indexes them by what they point to.
type Dependency struct {
	Of Address
	On Ref
	// Automatic says that Of goes along without CASCADE or a notice, as an index does with its table.
	Automatic bool
}

// edges gathers a definition's dependencies.
type edges []Dependency

func whole(id ID) Address { return Address{Ref: Ref{Object: id}} }

func (e *edges) add(of Address, on ...Ref) {
	for _, ref := range on {
		*e = append(*e, Dependency{Of: of, On: ref})
	}
}

func (e *edges) addAutomatic(of Address, on ...Ref) {
	for _, ref := range on {
		*e = append(*e, Dependency{Of: of, On: ref, Automatic: true})
	}
}

func (e *edges) addObjects(of Address, on ...ID) {
	for _, id := range on {
		e.add(of, Ref{Object: id})
	}
}

// addRowExpr adds the edges of an index or a constraint, which goes along with any column that it reads.
func (e *edges) addRowExpr(of Address, table *Table, expr *Expr) {
	for _, ref := range expr.References() {
		*e = append(*e, Dependency{Of: of, On: ref, Automatic: ref.Object == table.ID})
	}
}

func (e *edges) addTypes(of Address, columns ...Column) {
	for _, c := range columns {
		for _, t := range c.Type.UserTypes() {
			e.addObjects(of, ID(t.OID()))
		}
	}
}

func (e *entry) dependencies() []Dependency {
	var all edges
	if e.schema != 0 {
		all.addObjects(whole(e.id()), e.schema)
	}
	e.definition.addDependencies(&all)
	return all
}

func (*Schema) addDependencies(*edges) {}

func (*Type) addDependencies(*edges) {}

func (e *Extension) addDependencies(all *edges) {
	all.addAutomatic(whole(e.Wrapper), Ref{Object: e.ID})
}

func (t *Table) addDependencies(e *edges) {
	for _, c := range t.Columns {
		ref := Ref{t.ID, c.ID}
		if t.Materialized == nil {
			e.addTypes(Address{Ref: ref}, c)
		}
		if c.Default != nil {
			e.addAutomatic(Address{ref, true}, ref)
			e.add(Address{ref, true}, c.Default.Refs...)
		}
		e.add(Address{Ref: ref}, c.Generated.References()...)
	}
	for _, x := range t.Indexes {
		positions := slices.Clone(x.Include)
		for _, key := range x.Keys {
			if key.Expression == nil {
				positions = append(positions, key.Column)
			}
			e.addRowExpr(whole(x.ID), t, key.Expression)
		}
		e.addAutomatic(whole(x.ID), t.refs(positions)...)
		e.addRowExpr(whole(x.ID), t, x.Where)
	}
	for _, c := range t.Checks {
		e.addAutomatic(whole(c.ID), t.refs(c.Columns)...)
		e.addRowExpr(whole(c.ID), t, c.Expression)
	}
	for _, k := range t.ForeignKeys {
		e.addAutomatic(whole(k.ID), t.refs(k.Columns)...)
		for _, id := range k.ParentColumns {
			e.add(whole(k.ID), Ref{k.Parent, id})
		}
		e.addObjects(whole(k.ID), k.ParentIndex)
	}
	if t.Materialized != nil {
		e.addTypes(whole(t.ID), t.Columns...)
		e.add(whole(t.ID), t.Materialized.Query.Refs...)
	}
	if t.Foreign != nil {
		e.addObjects(whole(t.ID), t.Foreign.Server)
	}
}

// refs names the columns at some positions, or the whole table if there are none.
func (t *Table) refs(positions []int) []Ref {
	if len(positions) == 0 {
		return []Ref{{Object: t.ID}}
	}
	refs := make([]Ref, len(positions))
	for i, position := range positions {
		refs[i] = Ref{t.ID, t.Columns[position].ID}
	}
	return refs
}

func (v *View) addDependencies(e *edges) {
	e.addTypes(whole(v.ID), v.Columns...)
	e.add(whole(v.ID), v.Query.References()...)
}

func (q *Sequence) addDependencies(e *edges) {
	if q.Table != 0 {
		e.addAutomatic(whole(q.ID), Ref{q.Table, q.Column})
	}
}

func (f *Function) addDependencies(e *edges) {
	e.addTypes(whole(f.ID), slices.Concat(f.Parameters, f.Results)...)
	if f.RowType != 0 {
		e.addObjects(whole(f.ID), f.RowType)
	}
	e.add(whole(f.ID), f.SQLBody.References()...)
	for _, p := range f.Parameters {
		e.add(whole(f.ID), p.Default.References()...)
	}
}

func (s *Server) addDependencies(e *edges) {
	e.addObjects(whole(s.ID), s.Wrapper)
	for _, m := range s.Mappings {
		e.addObjects(whole(m.ID), s.ID)
	}
}

func (d *DefaultACL) addDependencies(e *edges) {
	if d.Schema != 0 {
		e.addAutomatic(whole(d.ID), Ref{Object: d.Schema})
	}
}

// Dependencies returns the edges that start at an object or at one of its parts.
func (s *Snapshot) Dependencies(id ID) []Dependency {
	if e := s.objects.Get(id); e != nil {
		return e.dependencies()
	}
	return nil
}

// Dependents returns the edges that point to a column, or to an object or any of its columns,
// oldest dependent first.
func (s *Snapshot) Dependents(on Ref) (found []Dependency) {
	candidates := s.members(dependentsOf(on.Object))
	if owner := s.Owner(on.Object); !slices.Contains(candidates, owner) {
		candidates = append(candidates, owner) // its parts may depend on it
	}
	for _, id := range candidates {
		for _, d := range s.Dependencies(id) {
			if d.On.Object == on.Object && (on.Column == 0 || on.Column == d.On.Column) {
				found = append(found, d)
			}
		}
	}
	// PostgreSQL lists the columns of one table from the last to the first.
	slices.SortStableFunc(found, func(a, b Dependency) int {
		return cmp.Or(cmp.Compare(a.Of.Object, b.Of.Object), cmp.Compare(b.Of.Column, a.Of.Column))
	})
	return found
}

// rolesOf lists the roles that a definition names, apart from the built-in ones, which cannot be dropped.
func rolesOf(definition Definition) []ID {
	o := definition.Object()
	roles := []ID{o.Owner}
	for _, g := range o.ACL {
		roles = append(roles, g.Grantee, g.Grantor)
	}
	if server, ok := definition.(*Server); ok {
		for _, m := range server.Mappings {
			roles = append(roles, m.Role)
		}
	}
	slices.Sort(roles)
	return slices.DeleteFunc(slices.Compact(roles), func(role ID) bool { return role < FirstUserRole })
}

// UsersOf returns the objects that name a role as an owner, in a grant or in a user mapping, oldest first.
// Roles belong to the server, so dropping one takes a look at every database.
func (s *Snapshot) UsersOf(role ID) []Definition { return list[Definition](s, usersOf(role)) }
