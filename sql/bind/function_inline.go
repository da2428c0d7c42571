package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// inliner binds calls of SQL functions, by putting their bodies in their places.
type inliner struct{ *scope }

func (s *scope) inliner() inliner { return inliner{s} }

// openFunction is a SQL function whose body is being bound. Its parameters are the
// columns of a range in a block around the body.
type openFunction struct {
	*catalog.Function
	caller *openFunction
	home   *scope
}

func (f *openFunction) parameter(n *pg.ParamRef) (term, error) {
	r := f.home.ranges[0]
	if n.Number < 1 || int(n.Number) > len(r.fields) {
		return term{}, f.home.errorAt(n.Location, sqlerr.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	return f.home.read(r, r.fields[n.Number-1], n.Location), nil
}

// functionBody binds a body, and returns the columns that stand for its parameters.
// Constant arguments take their places at once.
func (b *binder) functionBody(
	f *catalog.Function, args []*plan.Expr,
) (body relation, parameters []plan.ColumnID, err error) {
	for open := b.function; open != nil; open = open.caller {
		if open.ID == f.ID {
			return body, nil, sqlerr.Unsupported("a recursive SQL function")
		}
	}
	if err := b.needToCall(f); err != nil {
		return body, nil, err
	}
	home, parameters := b.openFunction(f, args)
	defer func() { b.function = b.function.caller }()
	bind := func(n *pg.SelectStmt) (err error) {
		defer b.act(actor{stored: b.byID})() // a body has the caller's privileges, even in a view
		body, err = home.inliner().functionQuery(n)
		return err
	}
	if f.SQLBody != nil {
		err = b.withinQuery(f.SQLBody, bind)
	} else {
		err = b.within(f.Body, bind)
	}
	return body, parameters, err
}

// functionQuery binds the body of the function that is open, in the scope of its parameters.
func (s inliner) functionQuery(n *pg.SelectStmt) (relation, error) {
	body, err := s.subselect(n)
	if err != nil {
		return body, err
	}
	return s.functionResult(s.function.Function, body)
}

// openFunction makes f the function that is being bound, and returns the scope of its parameters.
func (b *binder) openFunction(f *catalog.Function, args []*plan.Expr) (home *scope, parameters []plan.ColumnID) {
	home, columns := b.rootScope(inFrom), b.newColumns(f.Parameters)
	r := &rangeVar{name: f.Name.Name, parameters: true, constants: map[plan.ColumnID]*plan.Expr{}}
	for i, id := range columns.ids {
		r.fields = append(r.fields, field{columns.names[i], id, r})
		if args[i] != nil && isFixed(args[i]) {
			r.constants[id] = args[i]
		}
	}
	home.ranges = []*rangeVar{r}
	b.function = &openFunction{f, b.function, home}
	return home, columns.ids
}

func (b *binder) functionResult(f *catalog.Function, body relation) (relation, error) {
	declared := "record"
	if len(f.Results) == 1 {
		declared = f.Results[0].Type.String()
	}
	mismatch := BadDefinition("return type mismatch in function declared to return %s", declared)
	if len(body.ids) != len(f.Results) {
		return body, mismatch.WithDetail("Final statement returns %d columns for %d.", len(body.ids), len(f.Results))
	}
	return b.convertResult(body, func(i int, t term) (*plan.Expr, error) {
		if !CanCoerce(t.Type, f.Results[i].Type, function.Assignment) {
			return nil, mismatch.WithDetail("Actual return type is %s.", t.Type.Bare())
		}
		return b.coerce(t, f.Results[i].Type, function.Assignment)
	})
}

// anyCall binds a call of a SQL function or a built-in one.
func (s inliner) anyCall(n *pg.FuncCall) (*plan.Expr, error) {
	switch call, err := s.resolveUserCall(n); {
	case err != nil:
		return nil, err
	case call != nil:
		return s.inlineValue(call)
	}
	return s.funcCall(n)
}

// inlineValue binds a call in an expression. A body that is only an expression takes the
// call's place, and any other becomes a subquery.
func (s inliner) inlineValue(call *userCall) (*plan.Expr, error) {
	if call.Set || len(call.Results) > 1 {
		return nil, s.unsupported(call.at, "a SQL function that returns a set or a row, outside FROM,")
	}
	body, parameters, err := s.functionBody(call.Function, call.args)
	if err != nil {
		return nil, err
	}
	value := soleValue(body)
	if value == nil {
		return s.inlineSubquery(call, body, parameters)
	}
	var guards []*plan.Expr
	for i := 0; call.Strict && i < len(parameters); i++ {
		guards = append(guards, isNull(s.columns.Ref(parameters[i])))
	}
	value = nullIfAny(guards, value)
	args := map[plan.ColumnID]*plan.Expr{}
	for i, id := range parameters {
		reads := countParts(value, func(e *plan.Expr) bool { return e.Op == plan.Ref && e.Column == id })
		arg := &operand{term: term{Expr: call.args[i], at: call.at}}
		if reads > 1 {
			if err := s.hoist(arg); err != nil {
				return nil, err
			}
			if arg.HasSubquery() {
				return s.inlineSubquery(call, body, parameters)
			}
		}
		if err := s.spend(reads * countParts(arg.Expr, func(*plan.Expr) bool { return true })); err != nil {
			return nil, err
		}
		args[id], call.args[i] = arg.Expr, arg.Expr
	}
	return value.Substitute(args), nil
}

func countParts(e *plan.Expr, test func(*plan.Expr) bool) (count int) {
	e.Contains(func(part *plan.Expr) bool {
		if test(part) {
			count++
		}
		return false
	})
	return count
}

func nullIfAny(conditions []*plan.Expr, value *plan.Expr) *plan.Expr {
	if len(conditions) == 0 {
		return value
	}
	return &plan.Expr{
		Op: plan.Case, Type: value.Type, Args: []*plan.Expr{plan.OrOf(conditions...), nullOf(value.Type), value},
	}
}

// soleValue returns the expression of a body that has no FROM, no subquery and no other clause, or else nil.
func soleValue(body relation) *plan.Expr {
	value := &plan.Expr{Op: plan.Ref, Column: body.ids[0]}
	for node := body.node; ; {
		p, ok := node.(*plan.Project)
		if !ok {
			if rows, ok := node.(*plan.Values); ok && len(rows.Rows) == 1 && len(rows.Columns) == 0 &&
				!value.HasSubquery() {
				return value
			}
			return nil
		}
		for _, d := range p.Definitions {
			if countParts(value, func(e *plan.Expr) bool { return e.Column == d.Column }) > 1 {
				return nil
			}
			value = value.Substitute(map[plan.ColumnID]*plan.Expr{d.Column: d.Expr})
		}
		node = p.Input
	}
}

func (s inliner) inlineSubquery(call *userCall, body relation, parameters []plan.ColumnID) (*plan.Expr, error) {
	if s.block.clause == inDefault {
		return nil, s.unsupported(call.at, "a SQL function with a query, in a DEFAULT expression,")
	}
	// Arguments become columns of the calling block where they can, so that they are
	// computed once for each of its rows. A test that never holds keeps them in its sight.
	var inSight []*plan.Expr
	for i, arg := range call.args {
		if !isFixed(arg) && (arg.Volatile() || s.block.conditional == 0 && s.canHoist()) {
			if !s.canHoist() {
				return nil, s.unsupported(call.at, "a volatile argument of a SQL function in %s", s.block.clause)
			}
			id := s.columns.Add("argument", arg.Type)
			s.hoisted[id], call.args[i] = arg, s.columns.Ref(id)
		}
		for id := range plan.Reads(call.args[i]).All() {
			if s.hoisted[id] != nil {
				inSight = append(inSight, plan.AndOf(plan.Boolean(false), isNull(s.columns.Ref(id))))
			}
		}
	}
	rows, err := s.callRows(call, body, parameters)
	sub := &plan.Subquery{
		Kind: plan.ScalarSubquery, Root: rows, Column: body.ids[0], PerRow: plan.HasExpr(rows, (*plan.Expr).Volatile),
	}
	if s.block.conditional > 0 {
		s.block.noteSubquery(sub, call.uses)
	}
	return nullIfAny(inSight, subqueryExpr(sub, call.Results[0].Type)), err
}

// callRows returns the rows that a body gives for a call's arguments.
func (s inliner) callRows(call *userCall, body relation, parameters []plan.ColumnID) (plan.Node, error) {
	if !call.Set {
		body.node = &plan.Limit{Input: body.node, Order: slices.Clone(body.order), Count: 1}
	}
	var guards []*plan.Expr
	for i := 0; call.Strict && i < len(parameters); i++ {
		guards = append(guards, not(isNull(s.columns.Ref(parameters[i]))))
	}
	args := s.filter(&plan.Values{Columns: parameters, Rows: [][]*plan.Expr{call.args}}, guards)
	return &plan.Join{Left: args, Right: body.node, Lateral: true}, s.countRelation()
}

// functionInFrom binds an item of FROM that calls functions. A lone SQL function becomes its body.
func (s fromScope) functionInFrom(n *pg.RangeFunction) (source, error) {
	parts := n.Functions[0].GetList().GetItems()
	if parts[0].GetFuncCall() == nil || n.IsRowsfrom || n.Ordinality || len(n.Coldeflist) > 0 {
		return s.rangeFunction(n)
	}
	s.block.clause = inFunction
	call, err := s.inliner().resolveUserCall(parts[0].GetFuncCall())
	if err != nil {
		return source{}, err
	}
	if call == nil {
		return s.rangeFunction(n)
	}
	body, parameters, err := s.functionBody(call.Function, call.args)
	if err != nil {
		return source{}, err
	}
	if body.node, err = s.inliner().callRows(call, body, parameters); err != nil {
		return source{}, err
	}
	if !call.Set {
		body.node = &plan.Join{Kind: plan.LeftJoin, Left: oneRow(), Right: body.node}
	}
	for i, c := range call.Results {
		body.names[i] = cmp.Or(c.Name, n.Alias.GetAliasname(), call.Name.Name)
	}
	r := &rangeVar{name: call.Name.Name, rowsOf: call.Function, scalar: len(call.Results) == 1}
	s.resolution.functionRange(n, r)
	return s.addRange(r, body, n.Alias)
}
