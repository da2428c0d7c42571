package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (s *scope) values(lists []*pg.Node) (relation, error) {
	s.block.clause = inValues
	rows := make([][]term, len(lists))
	for i, list := range lists {
		row, err := s.exprList(list.GetList().GetItems())
		if err != nil {
			return relation{}, err
		}
		rows[i] = row
		if len(row) != len(rows[0]) {
			return relation{}, s.unevenValues(firstLocation(row))
		}
	}
	if len(rows[0]) > maxResultColumns {
		return relation{}, errTooManyResults
	}
	values := &plan.Values{Rows: make([][]*plan.Expr, len(rows))}
	rel, cells := relation{node: values}, make([]term, len(rows))
	for c := range rows[0] {
		for i, row := range rows {
			cells[i] = row[c]
		}
		common, err := s.commonType("VALUES", cells)
		if err != nil {
			return relation{}, err
		}
		for i, cell := range cells {
			e, err := s.coerce(cell, common, function.Implicit)
			if err != nil {
				return relation{}, err
			}
			values.Rows[i] = append(values.Rows[i], e)
		}
		name := "column" + strconv.Itoa(c+1)
		rel.ids, rel.names = append(rel.ids, s.columns.Add(name, common)), append(rel.names, name)
	}
	values.Columns = slices.Clone(rel.ids)
	return rel, nil
}

func (b *typer) unevenValues(at int32) error {
	return b.errorAt(at, sqlerr.SyntaxError, "VALUES lists must all be the same length")
}
