package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
)

// String writes the plan as an indented tree, followed by its CTEs. Columns that
// share a name are numbered in the order that they appear.
func (q *Query) String() string {
	p := &planPrinter{columns: q.Columns, names: map[ColumnID]string{}, uses: map[string]int{}}
	p.name = p.uniqueName
	p.line(0, "output "+p.list(q.Output)+clause("order", p.order(q.Order)))
	p.tree(q.Root, 1)
	for _, cte := range CTEs(q.Root) {
		p.line(0, "cte "+cte.Name+clause("gives", p.list(cte.Columns)))
		p.tree(cte.Root, 1)
	}
	return p.text.String()
}

type planPrinter struct {
	exprPrinter
	columns *Columns
	names   map[ColumnID]string
	uses    map[string]int
	text    strings.Builder
}

func (p *planPrinter) uniqueName(id ColumnID) string {
	if name, ok := p.names[id]; ok {
		return name
	}
	name := p.columns.Name(id)
	p.uses[name]++
	if n := p.uses[name]; n > 1 || name == "" {
		name = fmt.Sprintf("%s#%d", name, n)
	}
	p.names[id] = name
	return name
}

func (p *planPrinter) line(depth int, text string) {
	p.text.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

func (p *planPrinter) tree(node Node, depth int) {
	p.line(depth, p.heading(node))
	for _, input := range node.Inputs() {
		p.tree(*input, depth+1)
	}
}

func (p *planPrinter) heading(node Node) string {
	switch n := node.(type) {
	case *Scan:
		return "scan " + n.Source.Describe().Name + p.tuple(n.Columns)
	case *Values:
		return strings.TrimSpace("values" + p.tuple(n.Columns) + " " + format.Join(n.Rows, ", ", p.row))
	case *Generate:
		return "generate " + p.list(n.Columns) + " := " + n.Func.Name + p.row(n.Args)
	case *Effects:
		return format.Join(n.Changes, "; ", p.change)
	case *ByKey:
		return p.byKey(n)
	case *Sequence:
		return "sequence " + p.name(n.Column) + clause("order", p.order(n.Order))
	case *Serial:
		return "serial " + format.Join(n.Definitions, ", ", p.definition) + clause("order", p.order(n.Order))
	case *Fence:
		return "fence"
	case *CTERef:
		return "read " + n.CTE.Name + p.tuple(n.Columns)
	case *Filter:
		return "filter " + format.Join(n.Conditions, " AND ", p.condition)
	case *Project:
		return "project " + format.Join(n.Definitions, ", ", p.definition)
	case *Join:
		return p.join(n)
	case *Aggregate:
		return "aggregate" + clause("by", p.list(n.Keys)) + clause("carry", p.list(n.Carried)) +
			clause("compute", format.Join(n.Calls, ", ", p.aggregateCall))
	case *Window:
		return p.window(n)
	case *Limit:
		return fmt.Sprintf("limit %d offset %d", n.Count, n.Offset) + clause("per", p.list(n.Per)) + clause("order",
			p.order(n.Order))
	case *Recursion:
		return "recursion " + n.Name + p.tuple(n.Columns) + " of" + format.Join(n.Sources, ",", p.tuple)
	case *Feedback:
		return "feedback" + p.tuple(n.Columns)
	case *Union:
		return "union" + p.tuple(n.Columns) + " of" + format.Join(n.Sources, ",", p.tuple)
	}
	panic(fmt.Sprintf("unknown node %T", node))
}

func (p *planPrinter) join(n *Join) string {
	text := n.Kind.String() + " join"
	if n.Lateral {
		text += " lateral"
	}
	if n.Kind == MarkJoin {
		text += " " + p.name(n.Mark)
	}
	if n.Test != nil {
		text += " := " + p.expr(n.Test)
	}
	return text + clause("on", format.Join(n.Conditions, " AND ", p.condition))
}

func (p *planPrinter) aggregateCall(c AggregateCall) string {
	args := p.list(c.Args)
	if c.Distinct {
		args = "DISTINCT " + args
	}
	text := p.name(c.Column) + " := " + c.Func.Name + "(" + args + ")"
	if c.Filter != 0 {
		text += " FILTER " + p.name(c.Filter)
	}
	return text
}

func (p *planPrinter) definition(d Definition) string {
	return p.name(d.Column) + " := " + p.expr(d.Expr)
}

func (p *planPrinter) order(keys []SortKey) string {
	return format.Join(keys, ", ", func(key SortKey) string {
		return p.name(key.Column) + format.Direction(key.Direction)
	})
}

func (p *planPrinter) list(ids []ColumnID) string  { return format.Join(ids, ", ", p.name) }
func (p *planPrinter) tuple(ids []ColumnID) string { return " (" + p.list(ids) + ")" }
func (p *planPrinter) row(exprs []*Expr) string    { return "(" + format.Join(exprs, ", ", p.expr) + ")" }

func clause(word, text string) string {
	if text == "" {
		return ""
	}
	return " " + word + " " + text
}

func (p *planPrinter) change(c Change) string {
	text := "change " + c.Table.Name.Name
	if c.Lock != nil {
		text += " lock " + p.name(c.Old)
	} else if c.Old != 0 {
		text += " delete " + p.name(c.Old)
	}
	text += clause("add", p.list(c.New))
	if c.Adds != 0 {
		text += " if " + p.name(c.Adds)
	}
	return text + clause("order", p.order(c.Order))
}

func (p *planPrinter) byKey(n *ByKey) string {
	return "by key " + p.list(n.Keys) + [...]string{"", " keep first", " reject repeats"}[n.Repeats] + clause("order",
		p.order(n.Order))
}

func (p *planPrinter) window(n *Window) string {
	text := "window" + clause("per", p.list(n.Partition)) + clause("order", p.order(n.Order))
	text += clause("ties", p.order(n.Ties))
	if n.Top > 0 {
		text += " top " + strconv.FormatInt(n.Top, 10)
	}
	return text + clause("compute", format.Join(n.Calls, ", ", func(c WindowCall) string {
		return p.name(c.Column) + " := " + c.Describe(p.name)
	}))
}
