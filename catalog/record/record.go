// Package record is the stored form of the catalog's definitions.
//
// Each definition is one record: a JSON object with a version, a kind, and the fields that
// fields.go lists. A record names other objects only by ID. Decoding is strict: a version, kind,
// field or reference that it does not know is an error.
package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// version is that of the records that this build writes.
const version = 1

type envelope struct {
	Version int             `json:"version"`
	Kind    string          `json:"kind"`
	Schema  catalog.ID      `json:"schema,omitzero"`
	Fields  json.RawMessage `json:"fields"`
}

// Encode returns the record of one of a snapshot's objects.
func Encode(s *catalog.Snapshot, id catalog.ID) (_ []byte, err error) {
	definition := s.Get(id)
	e := envelope{Version: version, Schema: s.SchemaOf(id)}
	for _, kind := range kinds {
		if reflect.TypeOf(kind.make()) == reflect.TypeOf(definition) {
			e.Kind = kind.name
		}
	}
	if e.Kind == "" {
		return nil, fmt.Errorf("a %T cannot be stored", definition)
	}
	if e.Fields, err = json.Marshal(encoded{definition}); err != nil {
		return nil, err
	}
	return json.Marshal(e)
}

// encoded writes, as JSON, the stored form of what its pointer points to.
type encoded struct{ pointer any }

func (e encoded) MarshalJSON() ([]byte, error) {
	switch v := e.pointer.(type) {
	case *catalog.Name:
		return json.Marshal(v.Name) // the envelope has the schema's ID
	case *column.Type:
		return json.Marshal(v.Stored())
	case *column.Kind:
		return json.Marshal(v.Type().Stored())
	case json.Marshaler:
		return v.MarshalJSON()
	}
	switch v := reflect.ValueOf(e.pointer).Elem(); v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return encoded{v.Interface()}.MarshalJSON()
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			break
		}
		items := make([]encoded, v.Len())
		for i := range items {
			items[i] = encoded{v.Index(i).Addr().Interface()}
		}
		return json.Marshal(items)
	case reflect.Map:
		items := reflect.MakeMap(reflect.MapOf(v.Type().Key(), reflect.TypeFor[encoded]()))
		for key, value := range v.Seq2() {
			item := reflect.New(value.Type())
			item.Elem().Set(value)
			items.SetMapIndex(key, reflect.ValueOf(encoded{item.Interface()}))
		}
		return json.Marshal(items.Interface())
	case reflect.Struct:
		stored, set := fieldsOf(e.pointer), map[string]encoded{}
		if stored == nil {
			return nil, fmt.Errorf("the stored fields of %s are not listed", v.Type())
		}
		for name, field := range stored {
			if !reflect.ValueOf(field).Elem().IsZero() {
				set[name] = encoded{field}
			}
		}
		return json.Marshal(set)
	}
	return json.Marshal(e.pointer)
}

// decoder undoes encoded.
type decoder struct {
	// known has the schemas and types that the record may name.
	known  *catalog.Snapshot
	schema string
}

func (d decoder) decode(data []byte, pointer any) error {
	switch v := pointer.(type) {
	case *catalog.Name:
		v.Schema = d.schema
		return json.Unmarshal(data, &v.Name)
	case *column.Type:
		return d.decodeType(data, v)
	case *column.Kind:
		var t column.Type
		err := d.decodeType(data, &t)
		*v = t.Kind
		return err
	case json.Unmarshaler:
		return v.UnmarshalJSON(data)
	}
	switch v := reflect.ValueOf(pointer).Elem(); v.Kind() {
	case reflect.Pointer:
		if string(data) != "null" {
			v.Set(reflect.New(v.Type().Elem()))
			return d.decode(data, v.Interface())
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			return d.decodeList(data, v)
		}
	case reflect.Map:
		return d.decodeMap(data, v)
	case reflect.Struct:
		return d.decodeFields(data, fieldsOf(pointer))
	}
	return json.Unmarshal(data, pointer)
}

func (d decoder) decodeList(data []byte, list reflect.Value) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	list.Set(reflect.MakeSlice(list.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(item, list.Index(i).Addr().Interface()); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) decodeMap(data []byte, into reflect.Value) error {
	items := reflect.New(reflect.MapOf(into.Type().Key(), reflect.TypeFor[json.RawMessage]()))
	if err := json.Unmarshal(data, items.Interface()); err != nil {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for key, item := range items.Elem().Seq2() {
		value := reflect.New(into.Type().Elem())
		if err := d.decode(item.Bytes(), value.Interface()); err != nil {
			return err
		}
		into.SetMapIndex(key, value.Elem())
	}
	return nil
}

func (d decoder) decodeFields(data []byte, into fields) error {
	var stored map[string]json.RawMessage
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	for name, value := range stored {
		if into[name] == nil {
			return fmt.Errorf("unknown field %q", name)
		}
		if err := d.decode(value, into[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func unmarshalStrictly(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(into)
}

// opened is a record whose envelope has been read.
type opened struct {
	id catalog.ID
	envelope
	// kind is an index of kinds.
	kind int
}

func open(id catalog.ID, record []byte) (opened, error) {
	o := opened{id: id}
	if err := unmarshalStrictly(record, &o.envelope); err != nil {
		return o, err
	}
	if o.Version != version {
		return o, fmt.Errorf("unknown version %d", o.Version)
	}
	for i, kind := range kinds {
		if kind.name == o.Kind {
			o.kind = i
			return o, nil
		}
	}
	return o, fmt.Errorf("unknown kind %q", o.Kind)
}

// addTo returns the snapshot with the record's object.
func (o opened) addTo(s *catalog.Snapshot) (_ *catalog.Snapshot, err error) {
	defer sqlerr.Recover(&err) // a key may name a column that is not there
	d := decoder{known: s}
	if schema, ok := s.Get(o.Schema).(*catalog.Schema); ok {
		d.schema = schema.Name
	} else if o.Schema != 0 {
		return nil, fmt.Errorf("schema %d does not exist", o.Schema)
	}
	definition := kinds[o.kind].make()
	if err := d.decode(o.Fields, definition); err != nil {
		return nil, err
	}
	if definition.Object().ID != o.id {
		return nil, errors.New("it has another object's ID")
	}
	if table, ok := definition.(*catalog.Table); ok {
		if err := checkTable(table); err != nil {
			return nil, err
		}
	}
	return s.Put(definition)
}

func checkTable(t *catalog.Table) error {
	if slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.ID == 0 || c.ID > t.LastColumn }) {
		return errors.New("a column has a wrong ID")
	}
	if slices.ContainsFunc(t.PrimaryKey, func(position int) bool {
		return position < 0 || position >= len(t.Columns)
	}) {
		return errors.New("the primary key is not among the columns")
	}
	return t.Declared.Check(t.Columns)
}

// Load makes a snapshot from the records of all its objects, by ID.
func Load(records map[catalog.ID][]byte) (*catalog.Snapshot, error) {
	var all []opened
	for id, record := range records {
		o, err := open(id, record)
		if err != nil {
			return nil, errDamaged(id, err)
		}
		all = append(all, o)
	}
	slices.SortFunc(all, func(a, b opened) int { return cmp.Or(a.kind-b.kind, cmp.Compare(a.id, b.id)) })
	empty := new(catalog.Snapshot)
	s := empty
	for _, o := range all {
		var err error
		if s, err = o.addTo(s); err != nil {
			return nil, errDamaged(o.id, err)
		}
	}
	if err := s.Check(empty); err != nil {
		return nil, ErrDamaged.WithDetail("%v.", err)
	}
	return s, nil
}

// ErrDamaged refuses a catalog that cannot be read whole.
var ErrDamaged = sqlerr.New(sqlerr.DataCorrupted, "the stored catalog is damaged")

func errDamaged(id catalog.ID, cause error) error {
	return ErrDamaged.WithDetail("The record of object %d cannot be read: %v.", id, cause)
}

// HoldsSealed reports whether a record is that of a foreign server with an encrypted password.
func HoldsSealed(record []byte) bool {
	var server catalog.Server
	o, err := open(0, record)
	return err == nil && o.Kind == "server" && decoder{}.decode(o.Fields, &server) == nil && server.HasSealed()
}
