package plan

import "fmt"

// Output returns the columns that a node gives.
func Output(node Node) ColumnSet {
	switch n := node.(type) {
	case *Scan:
		return SetOf(n.Columns...)
	case *Values:
		return SetOf(n.Columns...)
	case *Generate:
		return SetOf(n.Columns...)
	case *CTERef:
		return SetOf(n.Columns...)
	case *Recursion:
		return SetOf(n.Columns...)
	case *Feedback:
		return SetOf(n.Columns...)
	case *Union:
		return SetOf(n.Columns...)
	case *Filter:
		return Output(n.Input)
	case *Effects:
		if n.Result == nil {
			return ColumnSet{}
		}
		return Output(n.Result)
	case *ByKey:
		return Output(n.Input)
	case *Sequence:
		return Output(n.Input).Union(SetOf(n.Column))
	case *Window:
		return Output(n.Input).Union(n.Defined())
	case *Limit:
		return Output(n.Input)
	case *Fence:
		return Output(n.Input)
	case *Project, *Serial:
		s := Output(*n.Inputs()[0])
		VisitDefined(n, func(id *ColumnID) { s.Add(*id) })
		return s
	case *Aggregate:
		s := SetOf(n.Keys...)
		s.Add(n.Carried...)
		for _, c := range n.Calls {
			s.Add(c.Column)
		}
		return s
	case *Join:
		return n.Kind.Output(Output(n.Left), Output(n.Right), n.Mark)
	}
	panic(fmt.Sprintf("unknown node %T", node))
}

// Output returns the columns that a join of this kind gives.
func (k JoinKind) Output(left, right ColumnSet, mark ColumnID) ColumnSet {
	switch k {
	case SemiJoin, AntiJoin:
		return left
	case RightSemiJoin, RightAntiJoin:
		return right
	case MarkJoin:
		return left.Union(SetOf(mark))
	default:
		return left.Union(right)
	}
}
