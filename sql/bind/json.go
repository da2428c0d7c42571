package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// jsonRecordFunctions names the type that each function takes.
var jsonRecordFunctions = map[string]string{
	"json_to_record": "json", "json_to_recordset": "json", "jsonb_to_record": "jsonb", "jsonb_to_recordset": "jsonb",
}

// jsonRecords binds a function whose columns are the fields of JSON objects that a list defines.
func (s fromScope) jsonRecords(name string, n *pg.FuncCall, definitions []*pg.Node) (functionItem, error) {
	item, kind := functionItem{name: name}, jsonRecordFunctions[name]
	args, err := s.exprs(n.Args)
	family, _ := column.KindNamed(kind)
	switch t := family.Type(); {
	case err != nil:
	case len(args) != 1 || !CanCoerce(args[0].Type, t, function.Implicit):
		_, err = s.operator(name, n.Location, args...)
	case len(definitions) == 0:
		err = s.errorAt(n.Location, sqlerr.SyntaxError,
			`a column definition list is required for functions returning "record"`)
	default:
		item.value, err = s.pass(args[0], t)
	}
	if err != nil {
		return item, err
	}
	if strings.HasSuffix(name, "set") {
		item.call = &plan.Generate{Args: []*plan.Expr{item.value}}
		item.call.Func, err = function.ResolveGenerator(kind+"_array_elements", []column.Type{item.value.Type})
	}
	item.spread = func(object []target) ([]target, error) { return s.jsonFields(object[0].Expr, definitions) }
	return item, err
}

func (s fromScope) jsonFields(object *plan.Expr, definitions []*pg.Node) ([]target, error) {
	var targets []target
	for _, node := range definitions {
		name := node.GetColumnDef().Colname
		if slices.ContainsFunc(targets, func(t target) bool { return t.name == name }) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" specified more than once`, name)
		}
		t, err := s.TypeName(node.GetColumnDef().TypeName)
		if err != nil {
			return nil, err
		}
		args := []*plan.Expr{object, textConstant(name)}
		targets = append(targets, target{term: term{Expr: s.call(function.JSONField, t, args...)}, name: name})
	}
	return targets, nil
}

// isJSON binds IS JSON. The grammar has already turned IS NOT JSON into NOT.
func (s *scope) isJSON(n *pg.JsonIsPredicate) (*plan.Expr, error) {
	t, err := s.typedExpr(n.Expr)
	if err != nil {
		return nil, err
	}
	if k := t.Type.Kind; !k.IsString() && k != column.JSON && k != column.JSONB {
		return nil, s.errorAt(t.at, sqlerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", t.Type.Bare())
	}
	text, err := s.coerce(t, textType, function.Assignment)
	shape := textConstant(strings.ToLower(parse.SQLWords(n.ItemType.String(), "JS_TYPE_")))
	return plan.Apply(function.IsJSON, text, shape, plan.Boolean(n.UniqueKeys)), err
}
