package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ranker is a Window whose calls only count earlier rows, so it holds none.
type ranker struct {
	common
	calls   []plan.WindowCall
	results []column.Vector
	// last has each call's value for the row before, and position that row's number.
	last           [function.DenseRank + 1]int64
	position       int64
	carried, fresh []int64
}

func (r *ranker) Push(b *column.Batch) error {
	// Masks stand in for branches, which short partitions would mispredict.
	r.carried, r.fresh = column.Resize(r.carried, b.Rows), column.Resize(r.fresh, b.Rows)
	carried, fresh := r.carried, r.fresh
	for i := range carried {
		carried[i], fresh[i] = -1, 0
	}
	for _, row := range r.partitions.starts(b) {
		carried[row] = 0
	}
	for _, row := range r.peers.starts(b) {
		fresh[row] = -1
	}
	r.widen(b)
	before, start := r.last, r.position
	for c, call := range r.calls {
		out := &r.results[c]
		out.Reset(column.Int8.Type(), b.Rows)
		value, position := before[call.Func], start
		switch words := out.Words; call.Func {
		case function.RowNumber:
			for i := range words {
				value = value&carried[i] + 1
				words[i] = value
			}
		case function.Rank:
			for i := range words {
				position = position&carried[i] + 1
				value = value&^fresh[i] | position&fresh[i]
				words[i] = value
			}
			r.position = position
		default:
			for i := range words {
				value = value&carried[i] - fresh[i]
				words[i] = value
			}
		}
		r.last[call.Func], r.wide.Columns = value, append(r.wide.Columns, out)
	}
	return r.Consumer.Push(r.out.Pick(&r.wide))
}

// ranking is a call whose value follows from a row's place in its partition.
type ranking struct {
	block        *block
	spec         *plan.WindowCall
	out, scratch column.Vector
	// tiles is ntile's argument for the partition, or 0 if none has been read, and
	// skipped counts the rows before it was.
	tiles, skipped int32
}

func (*ranking) open() error { return nil }

func (r *ranking) compute(at *places) (*column.Vector, error) {
	r.out.Reset(r.block.env.Columns.Type(r.spec.Column), at.rows.Rows)
	words, floats, peers := r.out.Words, r.out.Floats(), r.block.peers
	switch r.spec.Func {
	case function.RowNumber:
		for i, start := range at.start {
			words[i] = int64(at.first-start) + int64(i) + 1
		}
	case function.Rank:
		for i, start := range at.start {
			words[i] = int64(peers[at.group[i]]-start) + 1
		}
	case function.DenseRank:
		for i, group := range at.group {
			words[i] = int64(group-at.firstGroup[i]) + 1
		}
	case function.PercentRank:
		for i, start := range at.start {
			floats[i] = float64(peers[at.group[i]]-start) / float64(max(at.end[i]-start-1, 1))
		}
	case function.CumeDist:
		for i, start := range at.start {
			floats[i] = float64(peers[at.group[i]+1]-start) / float64(at.end[i]-start)
		}
	default:
		return &r.out, r.ntile(at)
	}
	return &r.out, nil
}

// ntile reads its argument as PostgreSQL does: from the first row in which it is not null.
func (r *ranking) ntile(at *places) error {
	arg := at.rows.Columns[r.block.position(r.spec.Args[0])].Flat(&r.scratch)
	for i, start := range at.start {
		position, rows := at.first+int32(i)-start, at.end[i]-start
		if position == 0 || r.tiles == 0 {
			r.tiles, r.skipped = 0, position
			if arg.IsNull(i) {
				r.out.SetNull(i)
				continue
			}
			if r.tiles = int32(arg.Words[i]); r.tiles <= 0 {
				return sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
			}
		}
		position -= r.skipped
		size, larger := rows/r.tiles, rows%r.tiles
		if position < larger*(size+1) {
			r.out.Words[i] = int64(position/(size+1)) + 1
		} else {
			r.out.Words[i] = int64((position-larger)/size) + 1
		}
	}
	return nil
}
