package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// collation is a row of pg_collation.
type collation struct {
	id           catalog.ID
	name, locale string
}

const (
	defaultCollationID catalog.ID = 100
	bytesCollationID   catalog.ID = 950
)

func collationID(t column.Type) catalog.ID {
	t = t.Element()
	switch {
	case t.Collation == column.CCollation:
		return bytesCollationID
	case t.Collation != "":
		return userIDs().next(0, t.Collation)
	case t.Kind == column.Name:
		return bytesCollationID
	case t.Kind.IsString(), t.Kind == column.NodeTree:
		return defaultCollationID
	}
	return 0
}

// collationTable has the collations that order by bytes, and those of the languages that columns use.
func collationTable(s *snapshot) table {
	all := []collation{
		{id: defaultCollationID, name: "default"}, {id: bytesCollationID, name: "C"}, {id: 951, name: "POSIX"},
	}
	for _, r := range s.relations().all {
		for _, c := range r.columns {
			tag := c.Type.Collation
			if name := function.CollationName(tag); !slices.ContainsFunc(all, func(known collation) bool {
				return known.name == name
			}) {
				all = append(all, collation{collationID(c.Type), name, tag})
			}
		}
	}
	libcLocale := func(c *collation) column.Value {
		return onlyIf(c.locale == "" && c.id != defaultCollationID, text(c.name))
	}
	return tableOf(all, fields[collation]{
		"oid":      func(c *collation) column.Value { return oid(c.id) },
		"collname": func(c *collation) column.Value { return text(c.name) },
		"collprovider": func(c *collation) column.Value {
			return letter(either(c.locale != "", 'i', either[byte](c.id == defaultCollationID, 'd', 'c')))
		},
		"collcollate": libcLocale, "collctype": libcLocale,
		"colllocale": func(c *collation) column.Value { return textOrNull(c.locale) },
	}).with(map[string]column.Value{
		"collnamespace": oid(catalogSchemaID), "collowner": oid(catalog.FirstRole), "collisdeterministic": yes,
		"collencoding": number(-1),
	})
}
