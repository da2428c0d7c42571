package system

import "github.com/tutti-sql/tutti/column"

// Prepared is one of the session's prepared statements.
type Prepared struct {
	Name, Text          string
	FromSQL             bool
	Parameters, Results []column.Type
}

func preparedTable(c *Catalog) table {
	types := func(list []column.Type) column.Value {
		return arrayOf(column.RegType, list, func(t column.Type) column.Value {
			return column.Reference{OID: t.OID(), Name: c.typeName(t)}.Value()
		})
	}
	return tableOf(c.Prepared, fields[Prepared]{
		"name":            func(p *Prepared) column.Value { return text(p.Name) },
		"statement":       func(p *Prepared) column.Value { return text(p.Text) },
		"from_sql":        func(p *Prepared) column.Value { return boolean(p.FromSQL) },
		"parameter_types": func(p *Prepared) column.Value { return types(p.Parameters) },
		"result_types":    func(p *Prepared) column.Value { return onlyIf(p.Results != nil, types(p.Results)) },
	})
}
