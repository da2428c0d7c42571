package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// record returns the record that has the targets as its fields.
func (b *assembler) record(targets []target) (*plan.Expr, error) {
	if len(targets) == 0 {
		return plan.Constant(column.RecordOf(), column.TextValue("")), nil
	}
	fields, args := make([]column.Field, len(targets)), make([]*plan.Expr, len(targets))
	for i, t := range targets {
		args[i] = t.asText()
		fields[i] = column.Field{Name: t.name, Type: args[i].Type}
		// Nesting can double a record's parts at each level, and its values and codecs with them.
		if err := b.spend(1 + args[i].Type.Parts()); err != nil {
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
		return nil, s.errorAt(n.Location, sqlerr.TooManyColumns, "ROW expressions can have at most %d entries",
			maxResultColumns)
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
	if s.resolution != nil {
		defer func() { s.resolution.last = use{via: r} }()
	}
	fields := r.fields
	if r.row != nil {
		fields = r.row
	}
	targets := home.readFields(r, fields, at)
	if r.scalar {
		return targets[0].term, nil
	}
	e, err := s.record(targets)
	if err != nil || r.present == nil {
		return term{Expr: e, at: at}, err
	}
	// An outer join makes the row itself null, which is not a row of nulls.
	present := home.read(r, field{"*", r.present(), r}, at).Expr
	return term{Expr: ifElse(present, e, nullOf(e.Type)), at: at}, nil
}

// fieldOf returns the field at a position of a record.
func fieldOf(record *plan.Expr, position int, t column.Type) *plan.Expr {
	if record.Func == function.Row {
		return record.Args[position]
	}
	return &plan.Expr{
		Op: plan.Call, Type: t, Func: function.RecordField, Args: []*plan.Expr{record, integerConstant(position)},
	}
}

// fieldsOf returns all fields of a record.
func (s *scope) fieldsOf(record *operand) ([]target, error) {
	var targets []target
	for i, f := range record.Type.Fields() {
		t, err := s.take(record)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target{term: term{Expr: fieldOf(t.Expr, i, f.Type), at: t.at}, name: f.Name})
	}
	return targets, nil
}

// recordNullTest tells whether all fields are null, or whether none is.
func (s *scope) recordNullTest(record *operand, negated bool) (*plan.Expr, error) {
	fields, err := s.fieldsOf(record)
	tests := make([]*plan.Expr, len(fields))
	for i, f := range fields {
		tests[i] = negatedIf(negated, isNull(f.Expr))
	}
	return plan.AndOf(tests...), err
}

func isRecord(t column.Type) bool { return t.Kind == column.Record }

// selectField binds (record).name.
func (s *scope) selectField(record term, step *pg.Node) (*plan.Expr, error) {
	name := step.GetString_().GetSval()
	s.resolution.selectsField()
	switch {
	case step.GetAStar() != nil:
		return nil, s.errorAt(record.at, sqlerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
	case !isRecord(record.Type):
		return nil, s.errorAt(record.at, sqlerr.WrongObjectType,
			"column notation .%s applied to type %s, which is not a composite type", name, record.Type.Bare())
	}
	fields := record.Type.Fields()
	i := slices.IndexFunc(fields, func(f column.Field) bool { return f.Name == name })
	if i < 0 {
		return nil, s.errorAt(record.at, sqlerr.UndefinedColumn,
			`could not identify column "%s" in record data type`, name)
	}
	return fieldOf(record.Expr, i, fields[i].Type), nil
}
