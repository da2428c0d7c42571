package explain

import (
	"fmt"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// routing spells a link as the dump score does: partitioner, symbol, collector.
func routing(score *physical.Score, in physical.Link, to *physical.Stage) string {
	keyed := func(name string, keys []plan.ColumnID) string {
		text := format.Join(keys, ", ", func(id plan.ColumnID) string {
			return "key={ value=" + score.Columns.Name(id) + " }"
		})
		if len(in.Heavy) > 0 {
			text += fmt.Sprintf(", %s={ heavy keys=%d }", map[bool]string{true: "copy", false: "spread"}[in.CopyHeavy],
				len(in.Heavy))
		}
		return fmt.Sprintf("eOther(%s { %s })", name, text)
	}
	partitioner, collector := "", "eCollectAny"
	switch in.Method {
	case physical.Same:
		partitioner = "[pp] eSame"
	case physical.Hash:
		partitioner = keyed("APT_HashPartitioner", in.Keys)
	case physical.Modulus:
		partitioner = keyed("APT_ModulusPartitioner", in.Keys)
	case physical.Range, physical.Sampled:
		partitioner = keyed("APT_RangePartitioner", []plan.ColumnID{in.Order[0].Column})
	case physical.RoundRobin:
		partitioner = "eRoundRobin"
	case physical.Entire:
		partitioner = "eEntire"
	case physical.CollectAny:
	case physical.CollectOrdered:
		collector = "eCollectOrdered"
	case physical.CollectSortMerge:
		collector = fmt.Sprintf("eCollectOther(APT_SortedMergeCollector { key={ value=%s } })",
			score.DescribeOrder(in.Order))
	}
	return partitioner + symbol(in.Method, score.Stages[in.From], to) + collector
}

func symbol(method physical.Method, from, to *physical.Stage) string {
	switch {
	case from.Sequential() && to.Sequential():
		return "->"
	case from.Sequential():
		return "<>"
	case to.Sequential():
		return ">>"
	case method == physical.Same:
		return "=>"
	}
	return "#>"
}
