package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// address names an object by its catalog and OID, and a column by its number too.
type address struct {
	class, id catalog.ID
	part      int
}

func addressOf(class string, id catalog.ID) address { return address{classID(class), id, 0} }

func (a address) column(id catalog.ColumnID) address { return address{a.class, a.id, int(id)} }

// comment is a row of pg_description or pg_shdescription.
type comment struct {
	address
	text string
}

type commentList struct {
	all       []comment
	byAddress map[address]string
}

func (l *commentList) add(on address, text string) {
	if text != "" {
		l.all, l.byAddress[on] = append(l.all, comment{on, text}), text
	}
}

func (s *snapshot) listComments() *commentList {
	list := &commentList{byAddress: map[address]string{}}
	for _, schema := range s.schemas {
		list.add(addressOf("pg_namespace", schema.ID), schema.Comment)
	}
	class, constraints := classID("pg_class"), classID("pg_constraint")
	for relations, i := s.relations().all, 0; i < len(relations); i++ {
		r := &relations[i]
		list.add(address{class, r.id, 0}, r.about.Comment)
		for position := range r.columns {
			list.add(address{class, r.id, r.attributeNumber(position)}, r.columns[position].Comment)
		}
		if r.hasRows() {
			for _, c := range r.table.Constraints() {
				list.add(address{constraints, c.ID, 0}, c.Comment)
			}
		}
	}
	for _, schema := range s.schemas {
		for _, t := range s.stored.Enums(schema.Name) {
			list.add(addressOf("pg_type", catalog.ID(t.OID())), s.enumAbout(t).Comment)
		}
	}
	for _, r := range s.routines().all {
		list.add(addressOf("pg_proc", r.id), r.about.Comment)
	}
	list.addForeignData(s)
	return list
}

func (c *Catalog) sharedComments() *commentList {
	list := &commentList{byAddress: map[address]string{}}
	for _, role := range c.Access.Roles {
		list.add(addressOf("pg_authid", role.ID), role.Comment)
	}
	for _, d := range c.Databases() {
		list.add(addressOf("pg_database", d.ID), c.Access.Database(d.Name).Comment)
	}
	return list
}

func descriptionTable(s *snapshot) table      { return commentTable(s.comments()) }
func sharedDescriptionTable(c *Catalog) table { return commentTable(c.sharedComments()) }

func commentTable(list *commentList) table {
	return tableOf(list.all, fields[comment]{
		"objoid":      func(c *comment) column.Value { return oid(c.id) },
		"classoid":    func(c *comment) column.Value { return oid(c.class) },
		"objsubid":    func(c *comment) column.Value { return number(c.part) },
		"description": func(c *comment) column.Value { return text(c.text) },
	})
}

func declareComments(t *functionTable) {
	in := func(list func(*Catalog) *commentList) compute {
		return func(c *Catalog, args []column.Value) (column.Value, error) {
			if !HasRelation(builtinName(args[1].Bytes)) {
				return column.Null, nil
			}
			return textOrNull(list(c).byAddress[addressOf(args[1].Bytes, idOf(args[0]))]), nil
		}
	}
	t.scalar("obj_description", takes(tOID, tName), tText,
		in(func(c *Catalog) *commentList { return c.snapshot().comments() }))
	t.scalar("shobj_description", takes(tOID, tName), tText, in((*Catalog).sharedComments))
	t.scalar("obj_description", takes(tOID), tText, func(c *Catalog, args []column.Value) (column.Value, error) {
		classes := []string{"pg_class", "pg_namespace", "pg_constraint", "pg_type", "pg_proc"}
		commentIn := func(class string) string {
			return c.snapshot().comments().byAddress[addressOf(class, idOf(args[0]))]
		}
		i := slices.IndexFunc(classes, func(class string) bool { return commentIn(class) != "" })
		return textOrNull(commentIn(classes[max(i, 0)])), nil
	})
	t.scalar("col_description", takes(tOID, tInt4), tText, func(c *Catalog, args []column.Value) (column.Value, error) {
		return textOrNull(c.snapshot().comments().byAddress[address{
			classID("pg_class"), idOf(args[0]), int(args[1].Word),
		}]), nil
	})
}
