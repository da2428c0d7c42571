package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
)

// heading returns the name of a result column that has no alias.
func (b *binder) heading(node *pg.Node) string {
	if name, _ := b.suggestHeading(node); name != "" {
		return name
	}
	return "?column?"
}

// suggestHeading also says whether the name is firm, or one that a cast or CASE around it replaces.
func (b *binder) suggestHeading(node *pg.Node) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = parse.LastName(n.ColumnRef.Fields)
	case *pg.Node_FuncCall:
		name = parse.LastName(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_TypeCast:
		if name, firm = b.suggestHeading(n.TypeCast.Arg); !firm {
			return parse.LastName(n.TypeCast.TypeName.Names), false
		}
	case *pg.Node_CaseExpr:
		if name, firm = b.suggestHeading(n.CaseExpr.Defresult); !firm {
			return "case", false
		}
	case *pg.Node_SubLink:
		name = b.subqueryNames[n.SubLink]
		if n.SubLink.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK {
			name = "exists"
		}
	case *pg.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if field := step.GetString_(); field != nil {
				return field.Sval, true
			}
		}
		return b.suggestHeading(n.AIndirection.Arg)
	case *pg.Node_GroupingFunc:
		name = "grouping"
	case *pg.Node_MergeSupportFunc:
		name = "merge_action"
	case *pg.Node_RowExpr:
		name = "row"
	case *pg.Node_AArrayExpr:
		name = "array"
	case *pg.Node_CoalesceExpr:
		name = "coalesce"
	case *pg.Node_MinMaxExpr:
		name = minMaxName(n.MinMaxExpr)
	case *pg.Node_SqlvalueFunction:
		name = valueFunctionName(n.SqlvalueFunction)
	}
	return name, name != ""
}
