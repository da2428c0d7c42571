package catalog

import "slices"

// The kinds of object through which another database is reached.
const (
	ForeignKind Kind = "foreign table"
	ServerKind  Kind = "foreign server"
	MappingKind Kind = "user mapping"
)

// Wrapper names the one foreign-data wrapper, which is built in, and its extension.
const Wrapper = "postgres_fdw"

// Option is an item of an OPTIONS clause.
type Option struct{ Name, Value string }

// Options are in the order in which they were given. They may be replaced but not edited.
type Options []Option

// Index returns the position of an option, or -1.
func (o Options) Index(name string) int {
	return slices.IndexFunc(o, func(option Option) bool { return option.Name == name })
}

// Get returns an option's value, which is empty if it is not set.
func (o Options) Get(name string) string {
	if i := o.Index(name); i >= 0 {
		return o[i].Value
	}
	return ""
}

// Foreign says where the rows of a foreign table are.
type Foreign struct {
	Server  ID
	Options Options `json:",omitzero"`
}

// Server is another PostgreSQL database.
type Server struct {
	ID   ID
	Name string
	About
	// Type and Version are the user's own notes.
	Type, Version string    `json:",omitzero"`
	Options       Options   `json:",omitzero"`
	Mappings      []Mapping `json:",omitzero"`
}

// Mapping says how a role, or Public, logs in to a server. Its options may hold a password.
type Mapping struct {
	ID, Role ID
	Options  Options `json:",omitzero"`
}

// MappingIndex returns the position of a role's own mapping, or -1.
func (s *Server) MappingIndex(role ID) int {
	return slices.IndexFunc(s.Mappings, func(m Mapping) bool { return m.Role == role })
}

// Object returns the server as something that has an owner.
func (s *Server) Object() Object {
	return Object{Kind: ServerKind, ID: s.ID, Name: Name{Name: s.Name}, About: s.About}
}

// Extension records that a database has asked for the wrapper, so that a dump asks for it too.
type Extension struct {
	ID, Wrapper ID
	Comment     string `json:",omitzero"`
}
