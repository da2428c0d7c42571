package spill

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	fanOutBits = 4
	// FanOut is how many partitions rows are split into at a time.
	FanOut = 1 << fanOutBits
	// MaxDepth is how many times over rows can be split. Each split takes the next
	// low bits of the hash, as a link has used the high ones.
	MaxDepth = 8
)

// Partitions spills rows so that those with equal keys share a run, in the order
// that they came.
type Partitions struct {
	Runs [FanOut]Run

	env    *flow.Env
	keys   *flow.Picker
	depth  int
	hasher column.Hasher
	hashes []uint64

	staged, part *column.Batch
	pieces, rows []int32
}

// NewPartitions returns empty partitions for rows that have been split depth times before.
func NewPartitions(env *flow.Env, columns, keys []plan.ColumnID, depth int) *Partitions {
	return &Partitions{
		env: env, keys: flow.NewPicker(columns, keys), depth: depth,
		staged: env.NewBatch(columns), part: env.NewBatch(columns),
	}
}

// Add takes a batch.
func (p *Partitions) Add(b *column.Batch) error {
	p.hashes = column.Resize(p.hashes, b.Rows)
	if keys := p.keys.Pick(b); len(keys.Columns) > 0 {
		p.hasher.Hash(keys.Columns, p.hashes)
	}
	for _, h := range p.hashes {
		p.pieces = append(p.pieces, int32(h>>(p.depth%MaxDepth*fanOutBits)%FanOut))
	}
	p.staged.Append(b)
	if p.staged.Rows < FanOut*p.env.BatchRows && p.staged.Size() < memory.Floor {
		return nil
	}
	return p.Flush()
}

// Flush must be called before the runs are read.
func (p *Partitions) Flush() error {
	var ends [FanOut]int32
	p.rows = flow.GroupByPiece(p.rows, p.pieces, ends[:])
	from := 0
	for piece, end := range ends {
		rows := p.rows[from:end]
		if err := column.Windows(len(rows), 2*p.env.BatchRows, func(from, to int) error {
			p.part.Gather(p.staged, rows[from:to])
			return p.Runs[piece].Add(p.env, p.part)
		}); err != nil {
			return err
		}
		from = int(end)
	}
	p.staged.Clear()
	p.pieces = p.pieces[:0]
	return nil
}
