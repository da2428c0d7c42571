package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// identifiers returns a list of names. A star is "".
func identifiers(nodes []*pg.Node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.GetString_().GetSval()
	}
	return names
}

func lastName(names []*pg.Node) string { return names[len(names)-1].GetString_().GetSval() }

// plainName returns the name that a node is, or "".
func plainName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

// constantText returns a literal without its quotes.
func constantText(n *pg.A_Const) string {
	switch v := n.GetVal().(type) {
	case *pg.A_Const_Ival:
		return strconv.Itoa(int(v.Ival.GetIval()))
	case *pg.A_Const_Fval:
		return v.Fval.GetFval()
	case *pg.A_Const_Boolval:
		return strconv.FormatBool(v.Boolval.GetBoolval())
	}
	return n.GetSval().GetSval()
}

// startOf returns the location of an expression's first token, other than a bracket.
func startOf(node *pg.Node) int32 {
	var own int32
	var first *pg.Node
	switch n := node.GetNode().(type) {
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	case *pg.Node_FuncCall:
		return n.FuncCall.Location
	case *pg.Node_AExpr:
		own, first = n.AExpr.Location, n.AExpr.Lexpr
	case *pg.Node_BoolExpr:
		own, first = n.BoolExpr.Location, n.BoolExpr.Args[0]
	case *pg.Node_NullTest:
		own, first = n.NullTest.Location, n.NullTest.Arg
	case *pg.Node_BooleanTest:
		own, first = n.BooleanTest.Location, n.BooleanTest.Arg
	case *pg.Node_SubLink:
		own, first = n.SubLink.Location, n.SubLink.Testexpr
	case *pg.Node_TypeCast:
		own, first = earliest(n.TypeCast.Location, n.TypeCast.TypeName.Location), n.TypeCast.Arg
	case *pg.Node_CollateClause:
		return startOf(n.CollateClause.Arg)
	case *pg.Node_AIndirection:
		return startOf(n.AIndirection.Arg)
	case nil:
		return noLocation
	default:
		return locationOf(node)
	}
	return earliest(own, startOf(first))
}

func earliest(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// locationOf returns the location of a parse node of any kind.
func locationOf(node *pg.Node) int32 {
	inner := node.ProtoReflect().Get(innerNode(node)).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return noLocation
}

// partsOf returns the parse nodes of one type within a tree.
func partsOf[T proto.Message](tree proto.Message) (found []T) {
	if part, ok := tree.(T); ok {
		found = append(found, part)
	}
	tree.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				found = append(found, partsOf[T](value.List().Get(i).Message().Interface())...)
			}
		default:
			found = append(found, partsOf[T](value.Message().Interface())...)
		}
		return true
	})
	return found
}

func selectValue(value *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		TargetList:  []*pg.Node{pg.MakeResTargetNodeWithVal(value, 0)},
		LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT, Op: pg.SetOperation_SETOP_NONE,
	}}}
}

// firstTarget returns the first expression of a select list.
func firstTarget(n *pg.SelectStmt) *pg.Node { return n.TargetList[0].GetResTarget().Val }

// firstSelect returns the leftmost side of a set operation, and any other query itself.
func firstSelect(n *pg.SelectStmt) *pg.SelectStmt {
	for n.Larg != nil {
		n = n.Larg
	}
	return n
}

// innerNode returns the one field that is set in a parse node.
func innerNode(node *pg.Node) protoreflect.FieldDescriptor {
	message := node.ProtoReflect()
	return message.WhichOneof(message.Descriptor().Oneofs().Get(0))
}
