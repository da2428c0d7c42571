package storage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

const enumPrefix, typeAboutPrefix = "enum/", "type-about/"

// An enum is stored as a meta value, under the ID of its schema, which survives a renaming.
func (t *Txn) enumKey(name catalog.Name) string {
	return fmt.Sprintf("%s%d/%s", enumPrefix, t.SchemaID(name.Schema), name.Name)
}

func enumType(stored []byte) column.Type {
	return decodeMeta[column.Enumeration](stored).Type()
}

// Enum returns the enum type that has the name.
func (t *Txn) Enum(name catalog.Name) (column.Type, bool) {
	stored := t.Meta(t.enumKey(name))
	if stored == nil {
		return column.Type{}, false
	}
	return enumType(stored), true
}

// Enums returns the enum types of a schema, oldest first.
func (t *Txn) Enums(schema string) (types []column.Type) {
	s := t.view.Load()
	for _, key := range s.metaKeys(t.enumKey(catalog.Name{Schema: schema})) {
		types = append(types, enumType(s.meta[key]))
	}
	slices.SortFunc(types, func(a, b column.Type) int { return cmp.Compare(a.OID(), b.OID()) })
	return types
}

// PutEnum adds or replaces an enum. Columns that have an earlier version of it keep that.
func (t *Txn) PutEnum(schema string, e column.Enumeration) error {
	return t.putMeta(t.enumKey(catalog.Name{Schema: schema, Name: e.Name}), e)
}

// DropEnum removes an enum.
func (t *Txn) DropEnum(name catalog.Name) error {
	enum, _ := t.Enum(name)
	return cmp.Or(t.SetMeta(t.enumKey(name), nil), t.SetMeta(typeAboutKey(catalog.ID(enum.OID())), nil))
}

func typeAboutKey(id catalog.ID) string { return fmt.Sprint(typeAboutPrefix, id) }

// TypeAbout returns an enum's owner and comment.
func (t *Txn) TypeAbout(enum column.Type) catalog.About {
	if about := decodeMeta[catalog.About](t.Meta(typeAboutKey(catalog.ID(enum.OID())))); about != nil {
		return *about
	}
	return catalog.About{Owner: catalog.FirstRole}
}

// SetTypeAbout changes them.
func (t *Txn) SetTypeAbout(id catalog.ID, about catalog.About) error {
	return t.putMeta(typeAboutKey(id), about)
}
