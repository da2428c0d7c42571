package optimizer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// adviseLayout tells the user how to store two large tables so that their join
// would be a Merge.
func (p *planner) adviseLayout(r *relation, op *joinOp) {
	if op.method == UseMerge || op.method == UseSparseLookup || len(op.keys) == 0 ||
		min(r.inputs[0].rows, r.inputs[1].rows) < adviceRows {
		return
	}
	var advice []physical.Advice
	for side, key := range [2]*plan.Expr{op.keys[0].left, op.keys[0].right} {
		scan := r.inputs[side].streamingScan()
		if scan == nil || scan.table == nil || !slices.Contains(scan.Columns, key.Column) ||
			p.lopsided(scan, []plan.ColumnID{key.Column}) {
			return
		}
		table, position := scan.table, p.statsOf(key.Column).position
		if stored, ok := table.RangeKey(); ok && stored == position && table.Contents.Sorted {
			continue
		}
		name, by := table.Name.Name, table.Columns[position].Name
		advice = append(advice, physical.Advice{
			Reason: fmt.Sprintf("with %s stored in order of %s, the join of %s and %s could be a Merge (R16)",
				name, by, r.inputs[0].name, r.inputs[1].name),
			Statement: fmt.Sprintf("ALTER TABLE %s.%s SET (partition_by = 'auto', sort_by = '%s')",
				quoted(table.Schema), quoted(name), strings.ReplaceAll(quoted(by), "'", "''")),
		})
	}
	for _, a := range advice {
		if !slices.ContainsFunc(p.advice, func(given physical.Advice) bool { return given.Statement == a.Statement }) {
			p.advice = append(p.advice, a)
		}
	}
}

// streamingScan returns the scan whose order r's rows keep, if there is one.
func (r *relation) streamingScan() *scanOp {
	switch op := r.op.(type) {
	case *scanOp:
		return op
	case filterOp, *projectOp:
		return r.inputs[0].streamingScan()
	case *joinOp:
		if op.method < UseJoin && !physical.GivesRightAlone(op.kind) {
			return r.inputs[0].streamingScan()
		}
	}
	return nil
}

// quoted spells any name so that SQL reads it back, even a reserved word.
func quoted(name string) string { return format.Quoted(name, '"') }
