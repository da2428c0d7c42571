package rewrite

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// pushLimits lets each branch of a Union under a Limit give only the rows that could be kept.
//
//	(TABLE t UNION ALL TABLE u) ORDER BY x LIMIT 5
//	=> ((TABLE t ORDER BY x LIMIT 5) UNION ALL (TABLE u ORDER BY x LIMIT 5)) ORDER BY x LIMIT 5
func (r *rewriter) pushLimits() {
	r.bottomUp(func(node plan.Node) plan.Node {
		limit, ok := node.(*plan.Limit)
		if !ok || len(limit.Per) > 0 || limit.Count == plan.NoLimit || limit.Count > math.MaxInt64-limit.Offset {
			return node
		}
		union, ok := limit.Input.(*plan.Union)
		if !ok {
			return node
		}
		for b, branch := range union.Branches {
			order := slices.Clone(limit.Order)
			for i, key := range order {
				order[i].Column = union.Sources[b][slices.Index(union.Columns, key.Column)]
			}
			union.Branches[b] = &plan.Limit{Input: branch, Order: order, Count: limit.Offset + limit.Count}
		}
		return node
	})
}
