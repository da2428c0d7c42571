package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// DropPlan is all that goes when some objects are dropped.
type DropPlan struct {
	// Cascaded describes what goes only because of CASCADE, for the notice.
	Cascaded []string
	// Columns are those that go from tables that stay. Drop leaves them, as removing a column
	// may rewrite rows. The statement must remove them afterwards.
	Columns []Ref

	addresses []Address
}

// PlanDrop finds what depends on some objects, parts or columns, however indirectly. Without
// cascade it fails if any of that does not go automatically.
//
// It searches depth first and reports in reverse postorder, as PostgreSQL's findDependentObjects
// does, so that messages list the same objects in the same order.
func (s *Snapshot) PlanDrop(targets []Ref, cascade bool, spelling Spelling) (*DropPlan, error) {
	search := dropSearch{snapshot: s, reached: map[Address]*dropNode{}}
	for _, target := range targets {
		if !s.has(target) {
			return nil, sqlerr.New(sqlerr.UndefinedObject, "object with OID %d does not exist", target.Object)
		}
		search.visit(Address{Ref: target}, Address{}, true)
	}
	plan := new(DropPlan)
	var reasons []string
	for _, node := range slices.Backward(search.postorder) {
		if node.Column != 0 && search.reached[whole(node.Object)] != nil {
			continue
		}
		plan.addresses = append(plan.addresses, node.Address)
		if node.Column != 0 && !node.Default {
			plan.Columns = append(plan.Columns, node.Ref)
		}
		if !node.silent {
			description := s.describe(node.Address, spelling)
			plan.Cascaded = append(plan.Cascaded, description)
			reasons = append(reasons, description+" depends on "+s.describe(node.cause, spelling))
		}
	}
	switch {
	case cascade || len(reasons) == 0:
		return plan, nil
	case len(targets) > 1:
		return nil, errDependents("", reasons...)
	}
	return nil, errDependents(s.describe(Address{Ref: targets[0]}, spelling), reasons...)
}

type dropSearch struct {
	snapshot  *Snapshot
	reached   map[Address]*dropNode
	postorder []*dropNode
}

type dropNode struct {
	Address
	// cause is what it was first reached from.
	cause Address
	// silent says that it is a target, or was reached by at least one automatic dependency.
	silent bool
}

func (d *dropSearch) visit(a, cause Address, silent bool) {
	if node := d.reached[a]; node != nil {
		node.silent = node.silent || silent
		return
	}
	node := &dropNode{a, cause, silent}
	d.reached[a] = node
	if !a.Default {
		for _, edge := range slices.Backward(d.snapshot.Dependents(a.Ref)) {
			d.visit(edge.Of, a, edge.Automatic)
		}
	}
	d.postorder = append(d.postorder, node)
}

// errDependents refuses to drop an object, or several if it is not named.
func errDependents(object string, reasons ...string) error {
	const maxListed = 100
	subject := object + " because other objects depend on it"
	if object == "" {
		subject = "desired object(s) because other objects depend on them"
	}
	if more := len(reasons) - maxListed; more > 0 {
		reasons = append(reasons[:maxListed], fmt.Sprintf("and %d other objects", more))
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", subject).
		WithDetail("%s", strings.Join(reasons, "\n")).
		WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// Drop returns the snapshot without what a plan lists, apart from its Columns.
func (s *Snapshot) Drop(plan *DropPlan) (*Snapshot, error) {
	next, gone := new(*s), map[Address]bool{}
	for _, a := range plan.addresses {
		gone[a] = true
		if e := s.objects.Get(a.Object); e != nil && a.Column == 0 {
			next.uninstall(e)
		}
	}
	trimmed := map[ID]bool{}
	for _, a := range plan.addresses {
		id := s.Owner(a.Object)
		if gone[whole(id)] || trimmed[id] {
			continue
		}
		trimmed[id] = true
		var err error
		if next, err = next.Put(withoutParts(s.Get(id), gone)); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func withoutParts(definition Definition, gone map[Address]bool) Definition {
	rest := definition.rewritten(copier())
	switch d := rest.(type) {
	case *Table:
		d.Indexes = slices.DeleteFunc(d.Indexes, func(x Index) bool { return gone[whole(x.ID)] })
		d.Checks = slices.DeleteFunc(d.Checks, func(c Check) bool { return gone[whole(c.ID)] })
		d.ForeignKeys = slices.DeleteFunc(d.ForeignKeys, func(k ForeignKey) bool { return gone[whole(k.ID)] })
		for i, c := range d.Columns {
			if gone[Address{Ref{d.ID, c.ID}, true}] {
				d.Columns[i].Default = nil
			}
		}
	case *Server:
		d.Mappings = slices.DeleteFunc(d.Mappings, func(m Mapping) bool { return gone[whole(m.ID)] })
	}
	return rest
}

// Spelling says how a session's messages name objects.
type Spelling struct {
	// SearchPath lists the schemas that are left out of names.
	SearchPath []string
	// Roles may be nil.
	Roles *Access
}

// DefaultSpelling is for messages that do not know their session.
var DefaultSpelling = Spelling{SearchPath: []string{FirstSchemaName}}

func (s Spelling) name(n Name) string {
	if n.IsTemporary() || slices.Contains(s.SearchPath, n.Schema) {
		return format.Identifier(n.Name)
	}
	return format.Identifier(n.Schema) + "." + format.Identifier(n.Name)
}

func (s Spelling) role(id ID) string {
	switch {
	case id == Public:
		return "public"
	case s.Roles == nil:
		return fmt.Sprint("role ", id)
	}
	return s.Roles.RoleName(id)
}

// describe names something as PostgreSQL's messages about dependencies do.
func (s *Snapshot) describe(a Address, spelling Spelling) string {
	definition := s.Get(s.Owner(a.Object))
	if definition == nil {
		return fmt.Sprint("object ", a.Object)
	}
	o := definition.Object()
	var object string
	switch o.Kind {
	case SchemaKind, ExtensionKind, DefaultACLKind:
		object = strings.TrimSpace(o.String())
	case ServerKind:
		object = "server " + o.Name.Name
	case FunctionKind:
		object = "function " + s.signature(o.Function, spelling)
	default:
		object = string(o.Kind) + " " + spelling.name(o.Name)
	}
	switch c := columnOf(definition, a.Column); {
	case a.Object != o.ID:
		return describePart(definition, a.Object, object, spelling)
	case c == nil:
		return object
	case a.Default:
		return "default value for column " + c.Name + " of " + object
	default:
		return "column " + c.Name + " of " + object
	}
}

// signature spells a function's name and types, each with its schema if the search path needs that.
func (s *Snapshot) signature(f *Function, spelling Spelling) string {
	types := format.Join(f.Types(), ",", func(t column.Type) string {
		defined := get[*Type](s, ID(t.Element().OID()))
		switch {
		case defined == nil:
			return t.String()
		case t.IsArray():
			return spelling.name(defined.Name) + "[]"
		}
		return spelling.name(defined.Name)
	})
	return spelling.name(f.Name) + "(" + types + ")"
}

func describePart(definition Definition, id ID, object string, spelling Spelling) string {
	switch d := definition.(type) {
	case *Table:
		if x := d.Index(id); x != nil {
			return "index " + spelling.name(Name{d.Schema, x.Name})
		}
		constraints := d.Constraints()
		i := slices.IndexFunc(constraints, func(c *Constraint) bool { return c.ID == id })
		return "constraint " + constraints[i].Name + " on " + object
	case *Server:
		i := slices.IndexFunc(d.Mappings, func(m Mapping) bool { return m.ID == id })
		return "user mapping for " + spelling.role(d.Mappings[i].Role) + " on " + object
	}
	return "foreign-data wrapper " + Wrapper
}
