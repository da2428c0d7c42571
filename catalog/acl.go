package catalog

import (
	"cmp"
	"slices"
)

// With returns the list with a grant added.
func (acl ACL) With(g Grant) ACL {
	acl = append(ACL{}, acl...)
	i := slices.IndexFunc(acl, g.joins)
	if i < 0 {
		return append(acl, g)
	}
	acl[i].Privileges |= g.Privileges
	acl[i].Grantable |= g.Grantable
	return acl
}

// Without returns the list without g's Privileges, and without the option to pass on its Grantable.
func (acl ACL) Without(g Grant) ACL {
	acl = append(ACL{}, acl...)
	if i := slices.IndexFunc(acl, g.joins); i >= 0 {
		acl[i].Privileges &^= g.Privileges
		acl[i].Grantable &^= g.Privileges | g.Grantable
	}
	return slices.DeleteFunc(acl, func(g Grant) bool { return g.Privileges == 0 })
}

func (g Grant) joins(other Grant) bool {
	return g.Grantee == other.Grantee && g.Grantor == other.Grantor
}

// Names reports whether a role gives or takes any of the grants.
func (acl ACL) Names(role ID) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}

// Options returns what each role may pass on, by a chain of grants that starts at the owner.
func (acl ACL) Options(owner ID) map[ID]Privileges {
	options := map[ID]Privileges{owner: ^Privileges(0)}
	for grown := true; grown; {
		grown = false
		for _, g := range acl {
			if gained := g.Grantable & options[g.Grantor] &^ options[g.Grantee]; gained != 0 {
				options[g.Grantee] |= gained
				grown = true
			}
		}
	}
	return options
}

// Supported returns the list without what its grantors are no longer entitled to give.
func (acl ACL) Supported(owner ID) ACL {
	options, kept := acl.Options(owner), ACL{}
	for _, g := range acl {
		g.Privileges &= options[g.Grantor]
		g.Grantable &= g.Privileges
		if g.Privileges != 0 {
			kept = append(kept, g)
		}
	}
	return kept
}

// WithOwner hands an object over, with the grants that its owner gave and took.
func (a About) WithOwner(owner ID) About {
	moved := About{Owner: owner, Comment: a.Comment, ACL: a.ACL[:0:0]}
	for _, g := range a.ACL {
		if g.Grantee == a.Owner {
			g.Grantee = owner
		}
		if g.Grantor == a.Owner {
			g.Grantor = owner
		}
		moved.ACL = moved.ACL.With(g)
	}
	return moved
}

// NewACL returns the grants of an object that is being made in a schema, or in none with 0.
func NewACL(defaults []DefaultACL, kind Kind, owner, schema ID) ACL {
	find := func(schema ID) ACL {
		for _, d := range defaults {
			if d.Role == owner && d.Schema == schema && d.Kind.Privileges() == kind.Privileges() {
				return d.ACL
			}
		}
		return nil
	}
	acl := About{Owner: owner, ACL: find(0)}.Grants(kind)
	for _, g := range find(schema) {
		acl = acl.With(g)
	}
	if acl = acl.Sorted(); slices.Equal(acl, InitialACL(kind, owner)) {
		return nil
	}
	return acl
}

// Sorted returns the list in the order of its grantees.
func (acl ACL) Sorted() ACL {
	acl = append(ACL{}, acl...)
	slices.SortStableFunc(acl, func(a, b Grant) int { return cmp.Compare(a.Grantee, b.Grantee) })
	return acl
}

// Object is anything that has an owner. A schema or database has only Name.Name.
type Object struct {
	Kind Kind
	ID   ID
	Name
	About
	// Function is set for a function, whose name alone does not identify it.
	Function *Function
}

// String names the object as messages do.
func (o Object) String() string {
	if o.Function != nil {
		return "function " + Signature(o.Name.Name, o.Function.Types())
	}
	return string(o.Kind) + " " + o.Name.Name
}
