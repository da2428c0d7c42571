package catalog

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column"
)

// Source is what a Reader reads: a transaction, or a snapshot of one.
type Source interface {
	// Definitions returns the definitions as they are now.
	Definitions() *Snapshot
	// TableByID returns a table with its Contents, or nil.
	TableByID(ID) *Table
	// Unseal decrypts a password, and reports whether it could.
	Unseal(sealed string) (string, bool)
}

// Reader finds objects by name and by ID, and cannot change any. A method that finds nothing
// returns the zero value. Lists are in the order of creation unless they say otherwise.
// The objects that it returns are shared, unless they are called copies.
type Reader struct{ Source }

// Schema returns the schema that has the name.
func (r Reader) Schema(name string) Schema {
	s := r.Definitions()
	if schema := get[*Schema](s, s.schemaID(name)); schema != nil {
		return *schema
	}
	return Schema{Name: name}
}

// SchemaID returns the ID of the schema that has the name.
func (r Reader) SchemaID(name string) ID { return r.Definitions().schemaID(name) }

// HasSchema reports whether the schema exists.
func (r Reader) HasSchema(name string) bool { return r.SchemaID(name) != 0 }

// Schemas returns the names of the schemas, sorted.
func (r Reader) Schemas() (names []string) {
	for _, schema := range list[*Schema](r.Definitions(), ofKind(SchemaKind)) {
		names = append(names, schema.Name)
	}
	slices.Sort(names)
	return names
}

// RelationID returns the ID of the table, view, sequence or index that has the name.
func (r Reader) RelationID(name Name) ID { return r.Definitions().named(relationNames, name) }

// Table returns the table that has the name.
func (r Reader) Table(name Name) *Table { return r.TableByID(r.RelationID(name)) }

// Tables returns all tables.
func (r Reader) Tables() []*Table { return r.tables(ofKind(TableKind)) }

// TablesIn returns the tables of a schema.
func (r Reader) TablesIn(schema string) []*Table { return r.tables(dependentsOf(r.SchemaID(schema))) }

// Children returns the tables that have a foreign key to a table.
func (r Reader) Children(id ID) []*Table {
	candidates := r.tables(dependentsOf(id))
	if self := r.TableByID(id); self != nil {
		candidates = append(candidates, self)
		slices.SortFunc(candidates, func(a, b *Table) int { return cmp.Compare(a.ID, b.ID) })
	}
	return slices.DeleteFunc(candidates, func(t *Table) bool {
		return !slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool { return k.Parent == id })
	})
}

func (r Reader) tables(g group) (tables []*Table) {
	for _, id := range r.Definitions().members(g) {
		if table := r.TableByID(id); table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// Index returns the index that has the name, with its table.
func (r Reader) Index(name Name) (*Table, *Index) {
	id := r.RelationID(name)
	if table := r.TableByID(r.Definitions().owners.Get(id)); table != nil {
		return table, table.Index(id)
	}
	return nil, nil
}

// View returns the view that has the name.
func (r Reader) View(name Name) *View { return r.ViewByID(r.RelationID(name)) }

// ViewByID returns the view that has the ID.
func (r Reader) ViewByID(id ID) *View { return get[*View](r.Definitions(), id) }

// Views returns all views.
func (r Reader) Views() []*View { return list[*View](r.Definitions(), ofKind(ViewKind)) }

// Sequence returns the sequence that has the name.
func (r Reader) Sequence(name Name) *Sequence { return r.SequenceByID(r.RelationID(name)) }

// SequenceByID returns the sequence that has the ID.
func (r Reader) SequenceByID(id ID) *Sequence { return get[*Sequence](r.Definitions(), id) }

// Sequences returns all sequences.
func (r Reader) Sequences() []*Sequence {
	return list[*Sequence](r.Definitions(), ofKind(SequenceKind))
}

// SequencesOf returns the sequences that a table's columns own.
func (r Reader) SequencesOf(table ID) []*Sequence {
	return list[*Sequence](r.Definitions(), dependentsOf(table))
}

// FunctionByID returns the function that has the ID.
func (r Reader) FunctionByID(id ID) *Function { return get[*Function](r.Definitions(), id) }

// Functions returns copies of the overloads that have a name.
func (r Reader) Functions(name Name) []Function {
	return copies(list[*Function](r.Definitions(), overloadsOf(r.SchemaID(name.Schema), name.Name)))
}

// FunctionsIn returns copies of a schema's functions, in order of name.
func (r Reader) FunctionsIn(schema string) []Function {
	functions := copies(list[*Function](r.Definitions(), dependentsOf(r.SchemaID(schema))))
	slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(a.Name.Name, b.Name.Name) })
	return functions
}

func copies[T any](shared []*T) (all []T) {
	for _, item := range shared {
		all = append(all, *item)
	}
	return all
}

// Type returns the user-defined type that has the name.
func (r Reader) Type(name Name) *Type { return r.TypeByID(r.Definitions().named(typeNames, name)) }

// TypeByID returns the user-defined type that has the ID.
func (r Reader) TypeByID(id ID) *Type { return get[*Type](r.Definitions(), id) }

// Types returns all user-defined types.
func (r Reader) Types() []*Type { return list[*Type](r.Definitions(), ofKind(TypeKind)) }

// Enum returns the descriptor of the enum that has the name.
func (r Reader) Enum(name Name) (column.Type, bool) {
	if t := r.Type(name); t != nil {
		return t.Type, true
	}
	return column.Type{}, false
}

// TypeAbout returns the owner, grants and comment of a user-defined type.
func (r Reader) TypeAbout(t column.Type) About {
	if defined := r.TypeByID(ID(t.Element().OID())); defined != nil {
		return defined.About
	}
	return About{Owner: FirstRole}
}

// Enums returns the descriptors of a schema's enums.
func (r Reader) Enums(schema string) (types []column.Type) {
	for _, t := range r.Types() {
		if t.Schema == schema {
			types = append(types, t.Type)
		}
	}
	return types
}

// Server returns a copy of the foreign server that has the ID, with the passwords decrypted that can be.
func (r Reader) Server(id ID) *Server {
	server := get[*Server](r.Definitions(), id)
	if server == nil {
		return nil
	}
	server = server.Clone()
	for _, m := range server.Mappings {
		for i, o := range m.Options {
			if o.Sealed == "" {
				continue
			}
			if value, ok := r.Unseal(o.Sealed); ok {
				m.Options[i] = Option{Name: o.Name, Value: value}
			}
		}
	}
	return server
}

// Servers returns all foreign servers, as Server does.
func (r Reader) Servers() (servers []*Server) {
	for _, id := range r.Definitions().members(ofKind(ServerKind)) {
		servers = append(servers, r.Server(id))
	}
	return servers
}

// Extension returns a copy of the wrapper's extension, if the database has asked for it.
func (r Reader) Extension() *Extension {
	s := r.Definitions()
	if e := get[*Extension](s, s.names.Get(NameKey{Space: extensionNames, Name: Wrapper})); e != nil {
		return new(*e)
	}
	return nil
}

// DefaultACLs returns copies of what ALTER DEFAULT PRIVILEGES has set.
func (r Reader) DefaultACLs() []DefaultACL {
	defaults := copies(list[*DefaultACL](r.Definitions(), ofKind(DefaultACLKind)))
	for i, d := range defaults {
		defaults[i].ACL = slices.Clone(d.ACL)
	}
	return defaults
}

// Objects lists all that can have an owner. A user mapping is listed as its role's.
func (r Reader) Objects() (objects []Object) {
	s := r.Definitions()
	for _, kind := range []Kind{SchemaKind, TypeKind, FunctionKind, TableKind, ViewKind, SequenceKind, ServerKind} {
		for _, definition := range list[Definition](s, ofKind(kind)) {
			if server, ok := definition.(*Server); ok {
				objects = append(objects, server.mappingObjects()...)
			}
			objects = append(objects, definition.Object())
		}
	}
	return objects
}
