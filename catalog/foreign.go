package catalog

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The kinds of object through which another database is reached.
const (
	ForeignKind   Kind = "foreign table"
	ServerKind    Kind = "foreign server"
	MappingKind   Kind = "user mapping"
	ExtensionKind Kind = "extension"
)

// Wrapper names the one foreign-data wrapper, which is built in, and its extension.
const Wrapper = "postgres_fdw"

// Option is an item of an OPTIONS clause.
type Option struct {
	Name, Value string
	// Sealed is a password in its encrypted form, in place of Value. Outside the store it is
	// set only if the data folder lacks the key to it.
	Sealed string
}

// IsSecret reports whether the option of a user mapping holds a password.
func (o Option) IsSecret() bool { return o.Name == "password" || o.Name == "sslpassword" }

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
	Options Options
}

// Server is another PostgreSQL database.
type Server struct {
	ID   ID
	Name string
	About
	// Wrapper is that of the Extension.
	Wrapper ID
	// Type and Version are the user's own notes.
	Type, Version string
	Options       Options
	Mappings      []Mapping
}

// Mapping says how a role, or Public, logs in to a server. Its options may hold a password.
type Mapping struct {
	ID, Role ID
	Options  Options
}

// CheckUnsealed fails if one of the server's mappings has a password that cannot be decrypted.
func (s *Server) CheckUnsealed(m Mapping) error {
	for _, o := range m.Options {
		if o.Sealed != "" {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
				`the %s of a user mapping for server "%s" cannot be decrypted`, o.Name, s.Name).
				WithHint(
					`Copy secret.key from the data folder in which it was set, ` +
						`or set it again with ALTER USER MAPPING.`)
		}
	}
	return nil
}

// HasSealed reports whether any of the mappings has a password in its encrypted form.
func (s *Server) HasSealed() bool {
	return slices.ContainsFunc(s.Mappings, func(m Mapping) bool { return s.CheckUnsealed(m) != nil })
}

// MappingIndex returns the position of a role's own mapping, or -1.
func (s *Server) MappingIndex(role ID) int {
	return slices.IndexFunc(s.Mappings, func(m Mapping) bool { return m.Role == role })
}

// Clone returns a copy whose options and mappings may be changed.
func (s *Server) Clone() *Server {
	c := *s
	c.Options, c.Mappings = slices.Clone(s.Options), slices.Clone(s.Mappings)
	for i, m := range c.Mappings {
		c.Mappings[i].Options = slices.Clone(m.Options)
	}
	return &c
}

// Seal encrypts, in place, the passwords of the server's mappings.
func (s *Server) Seal(encrypt func(string) (string, error)) error {
	for _, m := range s.Mappings {
		for i, o := range m.Options {
			if !o.IsSecret() || o.Sealed != "" {
				continue
			}
			sealed, err := encrypt(o.Value)
			if err != nil {
				return err
			}
			m.Options[i] = Option{Name: o.Name, Sealed: sealed}
		}
	}
	return nil
}

// mappingObjects lists each user mapping as something that its role owns. They have the server's ID.
func (s *Server) mappingObjects() (objects []Object) {
	name := Name{Name: "on server " + s.Name}
	for _, m := range s.Mappings {
		if m.Role != Public {
			objects = append(objects, Object{Kind: MappingKind, ID: s.ID, Name: name, About: About{Owner: m.Role}})
		}
	}
	return objects
}

// Extension records that a database has asked for the wrapper, so that a dump asks for it too.
type Extension struct {
	ID, Wrapper ID
	Comment     string
}
