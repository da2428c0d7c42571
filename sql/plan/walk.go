package plan

// Walk visits a node and then those below it. It enters neither CTEs nor subqueries.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for _, input := range node.Inputs() {
		Walk(*input, visit)
	}
}

// CTEs lists the CTEs that a tree without subqueries reads, directly or not. Each
// comes after those that it reads itself.
func CTEs(root Node) []*CTE {
	var list []*CTE
	seen := map[*CTE]bool{}
	var visit func(Node)
	visit = func(node Node) {
		if ref, ok := node.(*CTERef); ok && !seen[ref.CTE] {
			seen[ref.CTE] = true
			Walk(ref.CTE.Root, visit)
			list = append(list, ref.CTE)
		}
	}
	Walk(root, visit)
	return list
}

// VisitExprs visits the place of each expression of one node, to read or to replace.
func VisitExprs(node Node, visit func(**Expr)) {
	switch n := node.(type) {
	case *Values:
		for _, row := range n.Rows {
			visitEach(row, visit)
		}
	case *Generate:
		visitEach(n.Args, visit)
	case *Filter:
		visitEach(n.Conditions, visit)
	case *Project:
		visitEach(n.Definitions, func(d *Definition) { visit(&d.Expr) })
	case *Serial:
		visitEach(n.Definitions, func(d *Definition) { visit(&d.Expr) })
	case *Join:
		visitEach(n.Conditions, visit)
		if n.Test != nil {
			visit(&n.Test)
		}
	}
}

// VisitOperands visits the place of each column that one node reads outside its expressions.
func VisitOperands(node Node, visit func(*ColumnID)) {
	switch n := node.(type) {
	case *Aggregate:
		visitEach(n.Keys, visit)
		visitEach(n.Carried, visit)
		for i := range n.Calls {
			visitEach(n.Calls[i].Args, visit)
			if n.Calls[i].Filter != 0 {
				visit(&n.Calls[i].Filter)
			}
		}
	case *Effects:
		for i := range n.Changes {
			n.Changes[i].VisitOperands(visit)
		}
	case *ByKey:
		visitEach(n.Keys, visit)
		visitOrder(n.Order, visit)
		if n.Acts != 0 {
			visit(&n.Acts)
		}
	case *Window:
		n.visitOperands(visit)
	case *Limit:
		visitEach(n.Per, visit)
		visitOrder(n.Order, visit)
	case *Serial:
		visitOrder(n.Order, visit)
	case *Sequence:
		visitOrder(n.Order, visit)
	case *Join:
		if n.Row != 0 {
			visit(&n.Row)
		}
	case *Recursion:
		visitEach(n.Sources[0], visit)
		visitEach(n.Sources[1], visit)
	case *Feedback:
		visitEach(n.Awaits, visit)
	case *Union:
		for _, sources := range n.Sources {
			visitEach(sources, visit)
		}
	}
}

// VisitDefined visits the place of each column that one node defines.
func VisitDefined(node Node, visit func(*ColumnID)) {
	switch n := node.(type) {
	case *Scan:
		visitEach(n.Columns, visit)
	case *Values:
		visitEach(n.Columns, visit)
	case *Sequence:
		visit(&n.Column)
	case *CTERef:
		visitEach(n.Columns, visit)
	case *Recursion:
		visitEach(n.Columns, visit)
	case *Feedback:
		visitEach(n.Columns, visit)
	case *Union:
		visitEach(n.Columns, visit)
	case *Generate:
		visitEach(n.Columns, visit)
	case *Project:
		visitEach(n.Definitions, func(d *Definition) { visit(&d.Column) })
	case *Serial:
		visitEach(n.Definitions, func(d *Definition) { visit(&d.Column) })
	case *Aggregate:
		for i := range n.Calls {
			visit(&n.Calls[i].Column)
		}
	case *Window:
		for i := range n.Calls {
			visit(&n.Calls[i].Column)
		}
	case *Join:
		if n.Kind == MarkJoin {
			visit(&n.Mark)
		}
	}
}

func visitEach[T any](items []T, visit func(*T)) {
	for i := range items {
		visit(&items[i])
	}
}

// NodeReads returns the columns that one node reads, outside subqueries.
func NodeReads(node Node) ColumnSet {
	var s ColumnSet
	VisitOperands(node, func(id *ColumnID) { s.Add(*id) })
	VisitExprs(node, func(e **Expr) { s.AddReads(*e) })
	return s
}

// MapReads makes one node read f(c) wherever it reads c, outside subqueries. The
// two columns must have the same type.
func MapReads(node Node, f func(ColumnID) ColumnID) {
	VisitOperands(node, func(id *ColumnID) { *id = f(*id) })
	VisitExprs(node, func(e **Expr) { *e = (*e).MapColumns(f) })
}

func visitOrder(order []SortKey, visit func(*ColumnID)) {
	for i := range order {
		visit(&order[i].Column)
	}
}
