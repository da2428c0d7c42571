package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxDictRows is the size up to which a reference's strings are given as a
// dictionary, so that later stages work once for each right row.
const maxDictRows = 1 << 17

// paired makes batches of some columns from pairs of left and right rows.
type paired struct {
	// left and right have each column's position on its side, and else -1.
	left, right []int
	own         *column.Batch
	batch       column.Batch
}

func newPaired(env *flow.Env, left, right, wanted []plan.ColumnID) *paired {
	p := &paired{own: env.NewBatch(wanted)}
	p.batch.Columns = slices.Clone(p.own.Columns)
	for _, id := range wanted {
		p.left, p.right = append(p.left, slices.Index(left, id)), append(p.right, slices.Index(right, id))
	}
	return p
}

// setLeft sets the left columns to the given rows of b, or to all if rows is nil.
func (p *paired) setLeft(b *column.Batch, rows []int32) {
	p.batch.Rows = len(rows)
	if rows == nil {
		p.batch.Rows = b.Rows
	}
	for i, at := range p.left {
		if at >= 0 && rows == nil {
			p.batch.Columns[i] = b.Columns[at]
		} else if at >= 0 {
			p.batch.Columns[i] = p.own.Columns[i]
			p.own.Columns[i].Gather(b.Columns[at], rows)
		}
	}
}

// setNull sets the columns of one side to nulls.
func (p *paired) setNull(side []int) {
	for i, at := range side {
		if v := p.own.Columns[i]; at >= 0 {
			v.Fill(v.Type, column.Null, p.batch.Rows)
			p.batch.Columns[i] = v
		}
	}
}

// setRight sets the right columns to the given rows. If padded, some are -1 for none.
func (p *paired) setRight(r *reference, rows []int32, padded bool) {
	for i, at := range p.right {
		if at < 0 {
			continue
		}
		v, src := p.own.Columns[i], r.rows.Columns[at]
		switch {
		case padded:
			v.GatherOrNull(src, rows)
		case r.rows.Rows == 1:
			v.Gather(src, rows)
			v.Const = true
		case r.lasting && src.Dict == nil && src.Type.Kind.IsString() && r.rows.Rows <= maxDictRows:
			v.Reset(src.Type, len(rows))
			for j, row := range rows {
				v.Words[j] = int64(row)
			}
			v.Dict = src
			if src.Nulls != nil {
				nulls := v.EnsureNulls()
				for j, row := range rows {
					nulls[j] = src.Nulls[row]
				}
			}
		default:
			v.Gather(src, rows)
		}
	}
}

// pairFilter tries conditions on pairs of rows.
type pairFilter struct {
	*paired
	filter *eval.Filter
}

// newPairFilter returns nil if there are no conditions.
func newPairFilter(env *flow.Env, left, right []plan.ColumnID, conditions []*plan.Expr) *pairFilter {
	if len(conditions) == 0 {
		return nil
	}
	reads := plan.Reads(conditions...).List()
	return &pairFilter{newPaired(env, left, right, reads), eval.CompileFilter(reads, conditions)}
}

// narrow moves the pairs that pass to the front of the lists, and counts them.
func (f *pairFilter) narrow(b *column.Batch, r *reference, left, right []int32) (int, error) {
	if f == nil {
		return len(left), nil
	}
	f.setLeft(b, left)
	f.setRight(r, right, false)
	kept, err := f.filter.Select(&f.batch)
	for i, at := range kept {
		left[i], right[i] = left[at], right[at]
	}
	return len(kept), err
}
