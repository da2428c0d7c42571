package catalog

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
)

// Definition is an object that a Snapshot holds: a *Schema, *Table, *View, *Sequence, *Function,
// *Type, *Server, *Extension or *DefaultACL. Indexes, constraints and user mappings are parts of those.
//
// A new kind of object implements these methods, and lists its stored fields in package record.
type Definition interface {
	Object() Object
	// names lists the names that only this object may have, without their schema.
	names() []partName
	// addDependencies adds the edges that start at the object or its parts, but for the one to its schema.
	addDependencies(*edges)
	// rewritten returns a copy with each part that the rewriter handles replaced.
	rewritten(rewriter) Definition
}

// Namespace is a set of names, each of which can stand for only one object in a schema.
type Namespace uint8

// The namespaces. Those from schemaNames on belong to the database as a whole.
const (
	relationNames Namespace = iota
	typeNames
	functionNames
	schemaNames
	serverNames
	extensionNames
	defaultACLNames
)

// partName is a name that an object, or a part of one, has.
type partName struct {
	space Namespace
	name  string
	id    ID
}

// rewriter replaces the parts that many kinds of definition have.
type rewriter struct {
	name    func(Name) Name
	about   func(About) About
	comment func(string) string
	column  func(Column) Column
}

func unchanged[T any](value T) T { return value }

// copier changes nothing. Other rewriters start from it.
func copier() rewriter {
	return rewriter{unchanged[Name], unchanged[About], unchanged[string], unchanged[Column]}
}

func (r rewriter) columns(columns []Column) []Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i] = r.column(c)
	}
	return columns
}

// WithAbout returns a copy of a definition with another owner, grants and comment.
func WithAbout(d Definition, about About) Definition {
	r := copier()
	r.about = func(About) About { return about }
	return d.rewritten(r)
}

// withoutAnnotations removes owners, grants and comments, on which no row or other definition relies.
func withoutAnnotations(d Definition) Definition {
	r := copier()
	r.about = func(About) About { return About{} }
	r.comment = func(string) string { return "" }
	r.column = func(c Column) Column {
		c.Comment = ""
		return c
	}
	bare := d.rewritten(r)
	if t, isType := bare.(*Type); isType {
		t.Type = column.Type{} // labels are only added or renamed, so stored values keep their meaning
	}
	return bare
}

// Object implements Definition.
func (s *Schema) Object() Object {
	return Object{Kind: SchemaKind, ID: s.ID, Name: Name{Name: s.Name}, About: s.About}
}

func (s *Schema) names() []partName { return []partName{{schemaNames, s.Name, s.ID}} }

func (s *Schema) rewritten(r rewriter) Definition {
	return &Schema{ID: s.ID, Name: s.Name, About: r.about(s.About)}
}

// Object implements Definition.
func (t *Table) Object() Object {
	return Object{Kind: t.Kind(), ID: t.ID, Name: t.Name, About: t.About}
}

func (t *Table) names() []partName {
	names := []partName{{relationNames, t.Name.Name, t.ID}}
	for _, x := range t.Indexes {
		names = append(names, partName{relationNames, x.Name, x.ID})
	}
	return names
}

func (t *Table) rewritten(r rewriter) Definition {
	c := t.Clone()
	c.Name, c.About, c.Columns = r.name(t.Name), r.about(t.About), r.columns(t.Columns)
	for i, x := range c.Indexes {
		c.Indexes[i].Comment = r.comment(x.Comment)
	}
	for _, constraint := range c.Constraints() {
		constraint.Comment = r.comment(constraint.Comment)
	}
	return c
}

// Object implements Definition.
func (v *View) Object() Object { return Object{Kind: ViewKind, ID: v.ID, Name: v.Name, About: v.About} }

func (v *View) names() []partName { return []partName{{relationNames, v.Name.Name, v.ID}} }

func (v *View) rewritten(r rewriter) Definition {
	c := *v
	c.Name, c.About, c.Columns = r.name(v.Name), r.about(v.About), r.columns(v.Columns)
	return &c
}

// Object implements Definition.
func (q *Sequence) Object() Object {
	return Object{Kind: SequenceKind, ID: q.ID, Name: q.Name, About: q.About}
}

func (q *Sequence) names() []partName { return []partName{{relationNames, q.Name.Name, q.ID}} }

func (q *Sequence) rewritten(r rewriter) Definition {
	c := *q
	c.Name, c.About = r.name(q.Name), r.about(q.About)
	return &c
}

// Object implements Definition.
func (f *Function) Object() Object {
	return Object{Kind: FunctionKind, ID: f.ID, Name: f.Name, About: f.About, Function: f}
}

// names spells the parameters' types by their OIDs, which renaming a type does not change.
func (f *Function) names() []partName {
	signature := f.Name.Name
	for _, p := range f.Parameters {
		signature += fmt.Sprint("\x00", p.Type.OID())
	}
	return []partName{{functionNames, signature, f.ID}}
}

func (f *Function) rewritten(r rewriter) Definition {
	c := *f
	c.Name, c.About = r.name(f.Name), r.about(f.About)
	c.Parameters, c.Results = r.columns(f.Parameters), r.columns(f.Results)
	return &c
}

// Object implements Definition.
func (t *Type) Object() Object { return Object{Kind: TypeKind, ID: t.ID, Name: t.Name, About: t.About} }

func (t *Type) names() []partName { return []partName{{typeNames, t.Name.Name, t.ID}} }

func (t *Type) rewritten(r rewriter) Definition {
	c := *t
	c.Name, c.About = r.name(t.Name), r.about(t.About)
	return &c
}

// Object implements Definition.
func (s *Server) Object() Object {
	return Object{Kind: ServerKind, ID: s.ID, Name: Name{Name: s.Name}, About: s.About}
}

func (s *Server) names() []partName { return []partName{{serverNames, s.Name, s.ID}} }

func (s *Server) rewritten(r rewriter) Definition {
	c := s.Clone()
	c.About = r.about(s.About)
	return c
}

// Object implements Definition.
func (e *Extension) Object() Object {
	return Object{Kind: ExtensionKind, ID: e.ID, Name: Name{Name: Wrapper}, About: About{Comment: e.Comment}}
}

func (e *Extension) names() []partName { return []partName{{extensionNames, Wrapper, e.ID}} }

func (e *Extension) rewritten(r rewriter) Definition {
	return &Extension{ID: e.ID, Wrapper: e.Wrapper, Comment: r.comment(e.Comment)}
}

// Object implements Definition.
func (d *DefaultACL) Object() Object {
	return Object{Kind: DefaultACLKind, ID: d.ID, About: About{Owner: d.Role, ACL: d.ACL}}
}

func (d *DefaultACL) names() []partName {
	return []partName{{defaultACLNames, fmt.Sprint(d.Role, d.Schema, " ", d.Kind), d.ID}}
}

func (d *DefaultACL) rewritten(r rewriter) Definition {
	c := *d
	c.ACL = r.about(About{ACL: d.ACL}).ACL
	return &c
}
