package system

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
)

// The values of typtype.
const (
	baseType      = 'b'
	compositeType = 'c'
	enumType      = 'e'
	pseudoType    = 'p'
)

// dataType is a row of pg_type.
type dataType struct {
	id    catalog.ID
	name  catalog.Name
	kind  byte
	about catalog.About
	// form is the engine's type. It is a record for a table's rows, and unknown for a pseudo-type.
	form                     column.Type
	element, array, relation catalog.ID
}

type typeList struct {
	all   []dataType
	byID  func(catalog.ID) *dataType
	named func(catalog.Name) *dataType
}

const (
	anyID        catalog.ID = 2276
	anyArrayID   catalog.ID = 2277
	anyElementID catalog.ID = 2283
	recordID     catalog.ID = 2249
)

// pseudoTypes are those that signatures use or that clients compare with.
var pseudoTypes = []struct {
	id   catalog.ID
	name string
}{
	{705, "unknown"}, {2275, "cstring"}, {anyID, "any"}, {anyArrayID, "anyarray"}, {2278, "void"}, {2279, "trigger"},
	{2281, "internal"}, {anyElementID, "anyelement"}, {3500, "anyenum"}, {3838, "event_trigger"},
}

// rowTypeID derives the OID of the type of a relation's rows. The next is that of its array.
func rowTypeID(relation catalog.ID) catalog.ID { return 1<<30 + 2*relation }

func (s *snapshot) listTypes() *typeList {
	all := make([]dataType, 0, len(s.relations().all))
	add := func(t dataType) {
		all = append(all, t)
		if t.array != 0 {
			name := catalog.Name{Schema: t.name.Schema, Name: "_" + t.name.Name}
			kind := either[byte](t.kind == pseudoType, pseudoType, baseType)
			all = append(all, dataType{
				id: t.array, name: name, kind: kind, about: catalog.About{Owner: t.about.Owner},
				form: column.ArrayOf(t.form), element: t.id,
			})
		}
	}
	for _, kind := range append(column.Kinds(), column.Record) {
		add(builtinType(kind))
	}
	for _, p := range pseudoTypes {
		add(dataType{id: p.id, name: builtinName(p.name), kind: pseudoType, about: builtinAbout})
	}
	for _, schema := range s.schemas {
		for _, t := range s.stored.Enums(schema.Name) {
			e := t.Enumeration()
			name := catalog.Name{Schema: schema.Name, Name: e.Name}
			add(dataType{
				id: catalog.ID(e.OID), name: name, kind: enumType, about: s.enumAbout(t), form: t,
				array: catalog.ID(e.ArrayOID),
			})
		}
	}
	for _, r := range s.relations().all {
		if id := rowTypeID(r.id); r.hasRowType() {
			add(dataType{
				id: id, name: r.name, kind: compositeType, about: catalog.About{Owner: r.about.Owner},
				form: column.Record.Type(), array: id + 1, relation: r.id,
			})
		}
	}
	return &typeList{
		all, indexBy(all, func(t *dataType) catalog.ID { return t.id }),
		indexBy(all, func(t *dataType) catalog.Name { return t.name }),
	}
}

func (s *snapshot) enumAbout(t column.Type) catalog.About {
	about := s.stored.TypeAbout(t)
	about.Owner = cmp.Or(about.Owner, catalog.FirstRole)
	return about
}

var builtinAbout = catalog.About{Owner: catalog.FirstRole}

func builtinName(name string) catalog.Name { return catalog.Name{Schema: catalogSchema, Name: name} }

func builtinType(kind column.Kind) dataType {
	form := kind.Type()
	t := dataType{
		id: catalog.ID(form.OID()), name: builtinName(kind.Family().Name), about: builtinAbout, form: form,
		kind: either[byte](kind == column.Record, pseudoType, baseType), array: catalog.ID(column.ArrayOf(form).OID()),
	}
	if form.AsArray().IsArray() {
		t.element = catalog.ID(form.AsArray().Element().OID())
	} else if kind == column.Name {
		t.element = catalog.ID(column.Letter.Type().OID())
	}
	return t
}

func (t *dataType) category() (category byte, preferred bool) {
	if t.kind == compositeType {
		return 'C', false
	} else if t.kind == pseudoType && t.name.Name != "unknown" {
		return 'P', false
	}
	return t.form.Family().Category, t.form.Family().Preferred
}

// converter names the function by which PostgreSQL reads or writes values of the type.
func (t *dataType) converter(suffix string) string {
	if t.kind == pseudoType && t.form.Kind == column.Unknown {
		return t.name.Name + "_" + suffix
	}
	return t.form.Family().IOPrefix + suffix
}

func typeTable(s *snapshot) table {
	converter := func(suffix string) func(*dataType) column.Value {
		return func(t *dataType) column.Value { return converterNamed(t.converter(suffix)).Value() }
	}
	return tableOf(s.types().all, fields[dataType]{
		"oid":          func(t *dataType) column.Value { return oid(t.id) },
		"typname":      func(t *dataType) column.Value { return text(t.name.Name) },
		"typnamespace": func(t *dataType) column.Value { return oid(s.schemaIDs[t.name.Schema]) },
		"typowner":     func(t *dataType) column.Value { return oid(t.about.Owner) },
		"typlen":       func(t *dataType) column.Value { return number(t.form.Size()) },
		"typbyval":     func(t *dataType) column.Value { return boolean(byValue(t.form)) },
		"typtype":      func(t *dataType) column.Value { return letter(t.kind) },
		"typcategory": func(t *dataType) column.Value {
			category, _ := t.category()
			return letter(category)
		},
		"typispreferred": func(t *dataType) column.Value {
			_, preferred := t.category()
			return boolean(preferred)
		},
		"typrelid": func(t *dataType) column.Value { return oid(t.relation) },
		"typsubscript": func(t *dataType) column.Value {
			return either(t.form.AsArray().IsArray(), converterNamed(subscriptHandler), column.Reference{}).Value()
		},
		"typelem":  func(t *dataType) column.Value { return oid(t.element) },
		"typarray": func(t *dataType) column.Value { return oid(t.array) },
		"typinput": converter("in"), "typoutput": converter("out"), "typreceive": converter("recv"),
		"typsend":      converter("send"),
		"typalign":     func(t *dataType) column.Value { return letter(alignment(t.form)) },
		"typstorage":   func(t *dataType) column.Value { return letter(t.form.Family().Storage) },
		"typcollation": func(t *dataType) column.Value { return oid(collationID(t.form)) },
		"typacl":       func(t *dataType) column.Value { return s.acl(t.about.ACL) },
	}).with(map[string]column.Value{"typisdefined": yes, "typdelim": letter(','), "typtypmod": number(-1)})
}

// byValue and alignment say how PostgreSQL lays a type out. Clients only show or compare them.
func byValue(t column.Type) bool { return slices.Contains([]int16{1, 2, 4, 8}, t.Size()) }

func alignment(t column.Type) byte {
	return either(t.Element().Family().Align == 'd', 'd', t.Family().Align)
}

// label is a row of pg_enum.
type label struct {
	id, enum catalog.ID
	order    float32
	text     string
}

func enumTable(s *snapshot) table {
	var labels []label
	ids := userIDs()
	for _, t := range s.types().all {
		if t.kind == enumType {
			for _, l := range t.form.Enumeration().Labels {
				labels = append(labels, label{ids.next(t.id, strconv.Itoa(int(l.ID))), t.id, l.SortOrder, l.Name})
			}
		}
	}
	return tableOf(labels, fields[label]{
		"oid":           func(l *label) column.Value { return oid(l.id) },
		"enumtypid":     func(l *label) column.Value { return oid(l.enum) },
		"enumsortorder": func(l *label) column.Value { return real4(l.order) },
		"enumlabel":     func(l *label) column.Value { return text(l.text) },
	})
}

// formatType spells a type as SQL does. The modifier is -1 for none, and explicit says
// that the lack of one is known rather than unsaid.
func (c *Catalog) formatType(id catalog.ID, modifier int32, explicit bool) string {
	form, builtin := column.TypeOf(uint32(id))
	if builtin {
		if form.Element().Kind == column.Char && modifier < 0 && explicit {
			return "bpchar" + either(form.IsArray(), "[]", "") // "character" would mean character(1)
		}
		return form.WithModifier(modifier).String()
	}
	switch t := c.snapshot().types().byID(id); {
	case t == nil:
		return either(id == 0, "-", "???")
	case t.form.IsArray():
		return c.formatType(t.element, modifier, explicit) + "[]"
	default:
		return spell(t.name, c.isTypeVisible(t))
	}
}

func (c *Catalog) typeName(t column.Type) string { return c.formatType(catalog.ID(t.OID()), -1, false) }

// findType returns 0 if the text is well formed and names no type.
func (c *Catalog) findType(written string) (catalog.ID, error) {
	parts, array, err := bind.TypeNameParts(written)
	if err != nil {
		return 0, err
	}
	for i, part := range parts {
		parts[i] = format.Identifier(part)
	}
	t, _, err := find(c, strings.Join(parts, "."), func(name catalog.Name) *dataType {
		return c.snapshot().types().named(name)
	})
	if t == nil {
		return 0, err
	}
	return either(array && !t.form.IsArray(), t.array, t.id), nil
}
