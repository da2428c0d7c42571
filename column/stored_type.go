package column

import (
	"encoding/json"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// storedTypeVersion changes when the meaning of a StoredType's fields does.
const storedTypeVersion = 1

// StoredType is how the catalog's records name a type. It has only the ID of a user's type, so
// ALTER TYPE changes no record but that of the type.
type StoredType struct {
	Version int `json:"v"`
	// OID is that of the type, or of an array's elements.
	OID   uint32 `json:"oid"`
	Array bool   `json:"array,omitzero"`
	// Modifier is as pg_attribute.atttypmod, but absent where that is -1.
	Modifier  *int32 `json:"modifier,omitzero"`
	Collation string `json:"collation,omitzero"`
	// Fields are those of an anonymous record. It is nil, not empty, for any other type.
	Fields []StoredField `json:"fields,omitzero"`
}

// StoredField is a field of a stored record type.
type StoredField struct {
	Name string     `json:"name"`
	Type StoredType `json:"type"`
}

// TypeFinder returns the current version of the user's type that has an OID.
type TypeFinder func(oid uint32) (Type, bool)

// Stored returns the form in which t is stored.
func (t Type) Stored() StoredType {
	s := StoredType{Version: storedTypeVersion, Collation: t.Collation}
	if t.hasModifier() {
		s.Modifier = new(t.Modifier())
	}
	if t.IsArray() && !t.isUsers() {
		s.Array, t = true, t.Element()
	}
	s.OID = t.OID()
	if t.Kind == Record && t.Descriptor != nil && !t.isUsers() {
		s.Fields = make([]StoredField, len(t.Fields()))
		for i, f := range t.Fields() {
			s.Fields[i] = StoredField{f.Name, f.Type.Stored()}
		}
	}
	return s
}

// Load undoes Stored. It fails if the record is damaged or names a type that find lacks.
func (s StoredType) Load(find TypeFinder) (Type, error) {
	if s.Version != storedTypeVersion {
		return Type{}, sqlerr.New(sqlerr.DataCorrupted, "a stored type has the unknown version %d", s.Version)
	}
	t, err := s.loadElement(find)
	if err != nil {
		return t, err
	}
	if s.Modifier != nil {
		t = t.WithModifier(*s.Modifier)
	}
	t.Collation = s.Collation
	if s.Array {
		t = ArrayOf(t)
	}
	return t, nil
}

func (s StoredType) loadElement(find TypeFinder) (t Type, err error) {
	if s.Fields != nil {
		fields := make([]Field, len(s.Fields))
		for i, f := range s.Fields {
			fields[i].Name = f.Name
			if fields[i].Type, err = f.Type.Load(find); err != nil {
				return t, err
			}
		}
		return RecordOf(fields...), nil
	}
	t, ok := typesByOID[s.OID]
	if !ok {
		t, ok = find(s.OID)
	}
	if !ok {
		return t, sqlerr.New(sqlerr.DataCorrupted, "a stored definition names type %d, which does not exist", s.OID)
	}
	return t, nil
}

func (t Type) isUsers() bool { return t.definition().OID != 0 }

// UserTypes lists the users' types that t is or is made of. Whatever has type t depends on them.
func (t Type) UserTypes() []Type { return t.appendUserTypes(nil) }

func (t Type) appendUserTypes(list []Type) []Type {
	switch {
	case t.isUsers() && !slices.Contains(list, t.Bare()):
		return append(list, t.Bare())
	case t.isUsers():
		return list
	case t.IsArray():
		return t.Element().appendUserTypes(list)
	}
	for _, f := range t.Fields() {
		list = f.Type.appendUserTypes(list)
	}
	return list
}

// Current returns t with the current version of each user's type in it. One that find lacks stays as it is.
func (t Type) Current(find TypeFinder) Type {
	switch {
	case t.isUsers():
		if current, ok := find(t.OID()); ok {
			t.Descriptor = current.Descriptor
		}
	case t.IsArray():
		return ArrayOf(t.Element().Current(find))
	case len(t.UserTypes()) > 0:
		fields := slices.Clone(t.Fields())
		for i, f := range fields {
			fields[i].Type = f.Type.Current(find)
		}
		return RecordOf(fields...)
	}
	return t
}

// selfContained is a type's JSON, for readers that have no catalog.
type selfContained struct {
	StoredType
	Enums []Enumeration `json:"enums,omitzero"`
}

// MarshalJSON writes the stored form, with a copy of each enum that it names.
func (t Type) MarshalJSON() ([]byte, error) {
	form := selfContained{StoredType: t.Stored()}
	for _, used := range t.UserTypes() {
		if used.Kind == Enum {
			form.Enums = append(form.Enums, used.Enumeration())
		}
	}
	return json.Marshal(form)
}

// UnmarshalJSON undoes MarshalJSON. The enums are the versions that were written: see Current.
func (t *Type) UnmarshalJSON(data []byte) (err error) {
	var form selfContained
	if err := json.Unmarshal(data, &form); err != nil {
		return err
	}
	*t, err = form.Load(func(oid uint32) (Type, bool) {
		for _, e := range form.Enums {
			if e.OID == oid && e.Check() == nil {
				return e.Type(), true
			}
		}
		return Type{}, false
	})
	return err
}
