package system

import (
	"cmp"
	"fmt"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// attribute is a row of pg_attribute.
type attribute struct {
	of *relation
	*catalog.Column
	number int
	// dropped says that Column only holds the place of one that is gone.
	dropped bool
}

func (s *snapshot) listAttributes() []attribute {
	relations, count := s.relations().all, 0
	for i := range relations {
		count += relations[i].attributeCount()
	}
	all := make([]attribute, 0, count)
	for i := range relations {
		r, first := &relations[i], len(all)
		fillGapTo := func(number int) {
			for next := len(all) - first + 1; next <= number; next++ {
				placeholder := &catalog.Column{
					Name: fmt.Sprintf("........pg.dropped.%d........", next), Type: column.Int4.Type(),
				}
				all = append(all, attribute{r, placeholder, next, true})
			}
		}
		columns := r.attributes()
		for position := range columns {
			fillGapTo(r.attributeNumber(position) - 1)
			all = append(all, attribute{r, &columns[position], r.attributeNumber(position), false})
		}
		fillGapTo(r.attributeCount())
	}
	return all
}

// expressionOf returns what pg_attrdef has for a column. An identity's default is not shown.
func expressionOf(c *catalog.Column) *catalog.Expr {
	return either(c.Identity != 0, nil, cmp.Or(c.Default, c.Generated))
}

func attributeTable(s *snapshot) table {
	return tableOf(s.listAttributes(), fields[attribute]{
		"attrelid":  func(a *attribute) column.Value { return oid(a.of.id) },
		"attname":   func(a *attribute) column.Value { return text(a.Name) },
		"atttypid":  func(a *attribute) column.Value { return either(a.dropped, oid(0), typeID(a.Type)) },
		"attlen":    func(a *attribute) column.Value { return number(a.Type.Size()) },
		"attnum":    func(a *attribute) column.Value { return number(a.number) },
		"atttypmod": func(a *attribute) column.Value { return number(a.Type.Modifier()) },
		"attndims": func(a *attribute) column.Value {
			return number(either(a.Type.IsArray() && a.of.kind == tableKind, 1, 0))
		},
		"attbyval":      func(a *attribute) column.Value { return boolean(byValue(a.Type)) },
		"attalign":      func(a *attribute) column.Value { return letter(alignment(a.Type)) },
		"attstorage":    func(a *attribute) column.Value { return letter(a.Type.Family().Storage) },
		"attnotnull":    func(a *attribute) column.Value { return boolean(a.NotNull) },
		"atthasdef":     func(a *attribute) column.Value { return boolean(expressionOf(a.Column) != nil) },
		"attidentity":   func(a *attribute) column.Value { return letter(byte(a.Identity)) },
		"attgenerated":  func(a *attribute) column.Value { return letter(either[byte](a.Generated != nil, 's', 0)) },
		"attisdropped":  func(a *attribute) column.Value { return boolean(a.dropped) },
		"attfdwoptions": func(a *attribute) column.Value { return optionList(a.Options) },
		"attcollation":  func(a *attribute) column.Value { return oid(collationID(a.Type)) },
	}).with(map[string]column.Value{"attislocal": yes})
}

// columnDefault is a row of pg_attrdef.
type columnDefault struct {
	id catalog.ID
	attribute
}

func (s *snapshot) listDefaults() (all []columnDefault) {
	ids := userIDs()
	for relations, i := s.relations().all, 0; i < len(relations); i++ {
		r := &relations[i]
		for position := range r.columns {
			if c := &r.columns[position]; expressionOf(c) != nil {
				all = append(all, columnDefault{
					ids.next(r.id, c.Name), attribute{r, c, r.attributeNumber(position), false},
				})
			}
		}
	}
	return all
}

func defaultTable(s *snapshot) table {
	return tableOf(s.defaults(), fields[columnDefault]{
		"oid":     func(d *columnDefault) column.Value { return oid(d.id) },
		"adrelid": func(d *columnDefault) column.Value { return oid(d.of.id) },
		"adnum":   func(d *columnDefault) column.Value { return number(d.number) },
		"adbin":   func(d *columnDefault) column.Value { return nodeTree(d.Type, expressionOf(d.Column)) },
	})
}
