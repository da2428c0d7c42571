package parse

import (
	"iter"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Identifiers returns a list of names. A star is "".
func Identifiers(nodes []*pg.Node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.GetString_().GetSval()
	}
	return names
}

// LastName returns the last part of a dotted name.
func LastName(names []*pg.Node) string { return names[len(names)-1].GetString_().GetSval() }

// PlainName returns the name that a node is, or "".
func PlainName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

// ConstantText returns a literal without its quotes.
func ConstantText(n *pg.A_Const) string {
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

// StartOf returns the location of an expression's first token, other than a bracket.
func StartOf(node *pg.Node) int32 {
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
		return StartOf(n.CollateClause.Arg)
	case *pg.Node_AIndirection:
		return StartOf(n.AIndirection.Arg)
	case nil:
		return NoLocation
	default:
		return locationOf(node)
	}
	return earliest(own, StartOf(first))
}

func earliest(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// locationOf returns the location of a parse node of any kind.
func locationOf(node *pg.Node) int32 {
	inner := node.ProtoReflect().Get(InnerNode(node)).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return NoLocation
}

// PartsOf returns the parse nodes of one type within a tree.
func PartsOf[T proto.Message](tree proto.Message) (found []T) {
	var visit func(proto.Message)
	visit = func(node proto.Message) {
		if part, ok := node.(T); ok {
			found = append(found, part)
		}
		for child := range Children(node) {
			visit(child)
		}
	}
	visit(tree)
	return found
}

// Children yields the parse nodes directly beneath one, in the order of its fields.
func Children(node proto.Message) iter.Seq[proto.Message] {
	return func(yield func(proto.Message) bool) {
		message := node.ProtoReflect()
		if wrapper, ok := node.(*pg.Node); ok { // it has hundreds of fields, of which at most one is set
			if wrapper.GetNode() != nil {
				yield(message.Get(InnerNode(wrapper)).Message().Interface())
			}
			return
		}
		fields := message.Descriptor().Fields()
		for i := range fields.Len() {
			switch field := fields.Get(i); {
			case field.Message() == nil || !message.Has(field):
			case field.IsList():
				for list, k := message.Get(field).List(), 0; k < list.Len(); k++ {
					if !yield(list.Get(k).Message().Interface()) {
						return
					}
				}
			case !yield(message.Get(field).Message().Interface()):
				return
			}
		}
	}
}

// ClearLocations changes a tree so that it says nothing of the text that it came from.
func ClearLocations(tree proto.Message) {
	for _, part := range PartsOf[proto.Message](tree) {
		message := part.ProtoReflect()
		if location := message.Descriptor().Fields().ByName("location"); location != nil {
			message.Clear(location)
		}
	}
}

// NameNodes undoes Identifiers.
func NameNodes(names ...string) (nodes []*pg.Node) {
	for _, name := range names {
		nodes = append(nodes, pg.MakeStrNode(name))
	}
	return nodes
}

// ColumnRef returns the reference that has a dotted name.
func ColumnRef(names ...string) *pg.Node { return pg.MakeColumnRefNode(NameNodes(names...), 0) }

// Cast returns the conversion of a value to a type, or to an array of it.
func Cast(value *pg.Node, typeName []*pg.Node, array bool) *pg.Node {
	to := &pg.TypeName{Names: typeName, Typemod: -1}
	if array {
		to.ArrayBounds = []*pg.Node{pg.MakeIntNode(-1)}
	}
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: value, TypeName: to}}}
}

// IsStar reports whether a node is *, name.* or (record).*.
func IsStar(node *pg.Node) bool {
	fields := node.GetColumnRef().GetFields()
	if n := node.GetAIndirection(); n != nil {
		fields = n.Indirection
	}
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

// SelectValue returns the query whose one result is an expression.
func SelectValue(value *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		TargetList:  []*pg.Node{pg.MakeResTargetNodeWithVal(value, 0)},
		LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT, Op: pg.SetOperation_SETOP_NONE,
	}}}
}

// FirstTarget returns the first expression of a select list.
func FirstTarget(n *pg.SelectStmt) *pg.Node { return n.TargetList[0].GetResTarget().Val }

// FirstSelect returns the leftmost side of a set operation, and any other query itself.
func FirstSelect(n *pg.SelectStmt) *pg.SelectStmt {
	for n.Larg != nil {
		n = n.Larg
	}
	return n
}

// InnerNode returns the one field that is set in a parse node.
func InnerNode(node *pg.Node) protoreflect.FieldDescriptor {
	message := node.ProtoReflect()
	return message.WhichOneof(message.Descriptor().Oneofs().Get(0))
}

// SQLWords spells an enumeration's name, without its prefix, as SQL does.
func SQLWords(name, prefix string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(name, prefix), "_", " "))
}

// RangeVarOf turns the dotted name of a relation into what FROM would hold.
func RangeVarOf(parts []string) (*pg.RangeVar, error) { return splitName("relation", parts) }

// DottedName is rangeVarOf for the name of a function or a type.
func DottedName(nodes []*pg.Node) (*pg.RangeVar, error) {
	return splitName("qualified", Identifiers(nodes))
}

func splitName(kind string, parts []string) (*pg.RangeVar, error) {
	if len(parts) > 3 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "improper %s name (too many dotted names): %s", kind,
			strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return &pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: NoLocation}, nil
}

// SplitInto returns the INTO clause of a statement's first SELECT, if there is one, and
// a copy of the statement without it.
func SplitInto(n *pg.SelectStmt) (*pg.IntoClause, *pg.SelectStmt) {
	into := FirstSelect(n).IntoClause
	if into != nil {
		n = proto.Clone(n).(*pg.SelectStmt)
		FirstSelect(n).IntoClause = nil
	}
	return into, n
}

// NoLocation is the location of what is not in the statement's text.
const NoLocation = -1

// The bits of WindowDef.FrameOptions. Each bit for an end follows that for the start.
const (
	FrameWritten        = 0x1
	FrameRows           = 0x4
	FrameGroups         = 0x8
	FrameBetween        = 0x10
	FrameStartCurrent   = 0x200
	FrameStartPreceding = 0x800
	FrameStartFollowing = 0x2000
	FrameExcludeCurrent = 0x8000
	FrameExcludeGroup   = 0x10000
	FrameExcludeTies    = 0x20000
)
