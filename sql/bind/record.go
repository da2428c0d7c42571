package bind

import (
	"slices"
	"strconv"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// record returns the record that has the targets as its fields.
func (b *binder) record(targets []target) (*plan.Expr, error) {
	if len(targets) == 0 {
		return plan.Constant(column.RecordOf(), column.TextValue("")), nil
	}
	fields, args := make([]column.Field, len(targets)), make([]*plan.Expr, len(targets))
	for i, t := range targets {
		args[i] = t.asText()
		fields[i] = column.Field{Name: t.name, Type: args[i].Type}
		// A definition holds those of its fields, so nesting could double it at each level.
		if err := b.spend(1 + len(args[i].Type.Definition)/16); err != nil {
			return nil, err
		}
	}
	return &plan.Expr{Op: plan.Call, Type: column.RecordOf(fields...), Func: function.Row, Args: args}, nil
}

// rowValue binds ROW(...) as a value.
func (s *scope) rowValue(n *pg.RowExpr) (*plan.Expr, error) {
	terms, err := s.exprList(n.Args)
	if err != nil {
		return nil, err
	}
	if len(terms) > maxResultColumns {
		return nil, s.errorAt(n.Location, sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", maxResultColumns)
	}
	targets := make([]target, len(terms))
	for i, t := range terms {
		targets[i] = target{term: t, name: "f" + strconv.Itoa(i+1)}
	}
	return s.record(targets)
}

// wholeRow binds a range's name as a value.
func (s *scope) wholeRow(qualifier []string, at int32) (term, error) {
	home, r, err := s.findRange(qualifier, at)
	if err != nil {
		return term{}, err
	}
	targets := home.readAll([]*rangeVar{r}, at)
	if r.scalar {
		return targets[0].term, nil
	}
	e, err := s.record(targets)
	if err != nil || r.present == nil {
		return term{Expr: e, at: at}, err
	}
	// An outer join makes the row itself null, which is not a row of nulls.
	present := home.read(r, field{"*", r.present(), r}, at).Expr
	return term{Expr: &plan.Expr{Op: plan.Case, Type: e.Type, Args: []*plan.Expr{present, e, plan.Constant(e.Type, column.Null)}}, at: at}, nil
}

// fieldsOf returns the fields of a record.
func fieldsOf(record *plan.Expr) []*plan.Expr {
	if record.Func == function.Row {
		return record.Args
	}
	var exprs []*plan.Expr
	for i, f := range record.Type.Fields() {
		exprs = append(exprs, &plan.Expr{Op: plan.Call, Type: f.Type, Func: function.RecordField, Args: []*plan.Expr{record, integerConstant(i)}})
	}
	return exprs
}

func isRecord(t column.Type) bool { return t.Kind == column.Record && !t.Array }

// selectField binds (record).name.
func (s *scope) selectField(record term, step *pg.Node) (*plan.Expr, error) {
	name := step.GetString_().GetSval()
	switch {
	case step.GetAStar() != nil:
		return nil, s.unsupported(record.at, "expanding a value with .*")
	case !isRecord(record.Type):
		return nil, s.errorAt(record.at, sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, record.Type.Bare())
	}
	i := slices.IndexFunc(record.Type.Fields(), func(f column.Field) bool { return f.Name == name })
	if i < 0 {
		return nil, s.errorAt(record.at, sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	}
	return fieldsOf(record.Expr)[i], nil
}

// markOptional notes that the ranges of one side of an outer join may have no row.
func (b *binder) markOptional(side *plan.Node, ranges []*rangeVar) {
	present := sync.OnceValue(func() plan.ColumnID {
		id := b.columns.Add("present", boolType)
		*side = &plan.Project{Input: *side, Definitions: []plan.Definition{{Column: id, Expr: plan.Boolean(true)}}}
		return id
	})
	for _, r := range ranges {
		if r.present == nil {
			r.present = present
		}
	}
}
