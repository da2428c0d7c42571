package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// filterPivots turns f(CASE WHEN c THEN x END) into f(x) FILTER (WHERE c), which
// touches only the rows that count. A sum whose ELSE is a numeric 0 goes the same
// way, and then never meets values of two scales.
//
//	SELECT sum(CASE WHEN day = 'Mon' THEN x END) FROM t
//	=> SELECT sum(x) FILTER (WHERE day = 'Mon') FROM t
func (r *rewriter) filterPivots() {
	r.bottomUp(func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Aggregate)
		if !ok {
			return node
		}
		below, ok := n.Input.(*plan.Project)
		if !ok {
			return node
		}
		above := &plan.Project{Input: n}
		for i := range len(n.Calls) {
			r.filterPivot(n, i, below, above)
		}
		if above.Definitions == nil {
			return node
		}
		return above
	})
}

func (r *rewriter) filterPivot(n *plan.Aggregate, i int, below, above *plan.Project) {
	call := n.Calls[i]
	if call.Filter != 0 || call.Distinct || len(call.Args) != 1 ||
		call.Func.Summary == 0 || call.Func.Summary == function.First {
		return
	}
	at := slices.IndexFunc(below.Definitions, func(d plan.Definition) bool { return d.Column == call.Args[0] })
	if at < 0 {
		return
	}
	e := below.Definitions[at].Expr
	if e.Op != plan.Case || len(e.Args) != 3 || e.Args[2].Op != plan.Const || e.Args[1].CanFail() || e.Volatile() {
		return
	}
	otherwise := e.Args[2]
	addsZero := call.Func.Summary == function.Sum && e.Type.Kind == column.Numeric && otherwise.Value == column.Value{}
	if !otherwise.Value.Null && !addsZero {
		return
	}
	define := func(name string, e *plan.Expr) plan.ColumnID {
		at := slices.IndexFunc(below.Definitions, func(d plan.Definition) bool { return d.Expr.Equal(e) })
		if at < 0 {
			at, below.Definitions = len(below.Definitions),
				append(below.Definitions, plan.Definition{Column: r.columns.Add(name, e.Type), Expr: e})
		}
		return below.Definitions[at].Column
	}
	call.Filter, call.Args = define("condition", e.Args[0]),
		[]plan.ColumnID{define(r.columns.Name(call.Args[0]), e.Args[1])}
	if addsZero {
		// The zeros matter only where nothing else was added.
		t, total := r.columns.Type(call.Column), call.Column
		call.Column = r.fresh(total)
		hasZeros := plan.Compare(function.Greater, r.countRows(n, 0), r.countRows(n, call.Filter))
		orZero := coalesce(r.columns.Ref(call.Column), onlyIf(hasZeros, plan.Constant(t, otherwise.Value)))
		above.Definitions = append(above.Definitions, plan.Definition{Column: total, Expr: orZero})
	}
	n.Calls[i] = call
}

// countRows returns an aggregate's count(*) under a filter, adding the call if it is new.
func (r *rewriter) countRows(n *plan.Aggregate, filter plan.ColumnID) *plan.Expr {
	count := function.CountRows()
	at := slices.IndexFunc(n.Calls, func(c plan.AggregateCall) bool { return c.Func == count && c.Filter == filter })
	if at < 0 {
		at, n.Calls = len(n.Calls), append(n.Calls,
			plan.AggregateCall{Column: r.columns.Add("count", count.Result), Func: count, Filter: filter})
	}
	return r.columns.Ref(n.Calls[at].Column)
}
