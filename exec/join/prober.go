package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/sql/plan"
)

// prober finds, for one player, the right rows in an index that have a left row's keys.
type prober struct {
	env    *flow.Env
	keys   *flow.Picker
	index  *index
	bands  *bands
	finder keytable.Finder

	scratch          column.Vector
	ids, left, right []int32
}

func newProber(env *flow.Env, left, keys []plan.ColumnID) *prober {
	return &prober{env: env, keys: flow.NewPicker(left, keys)}
}

// use points the prober at an index that has just been built.
func (p *prober) use(x *index, b *bands) {
	if p.index, p.bands = x, b; b != nil {
		return
	}
	p.finder.Use(x.table)
}

// groups returns each row's group in the index, or -1.
func (p *prober) groups(b *column.Batch) []int32 {
	p.ids = flow.Resize(p.ids, b.Rows)
	if keys := p.keys.Pick(b); p.index.sorted != nil {
		p.index.sorted.find(keys.Columns[0], p.ids)
	} else {
		p.finder.Find(keys, p.ids)
	}
	return p.ids
}

// unique reports whether no left row can have two right rows.
func (p *prober) unique() bool { return p.bands == nil && p.index.ends == nil }

// pairs calls each with lists of left and right rows, ascending in the left ones,
// which it may overwrite. It may leave out left rows that are marked done.
func (p *prober) pairs(b *column.Batch, done []bool, each func(left, right []int32) error) error {
	if p.bands != nil {
		values := p.keys.Pick(b).Columns[0].Flat(&p.scratch)
		return p.expand(b.Rows, done, each, func(row int) (from, to int32) {
			if values.IsNull(row) {
				return 0, 0
			}
			return p.bands.around(values.Words[row])
		})
	}
	ids := p.groups(b)
	if !p.unique() {
		return p.expand(b.Rows, done, each, func(row int) (from, to int32) { return p.index.group(ids[row]) })
	}
	p.left = flow.Resize(p.left, len(ids))
	left, n := p.left, 0
	for row, id := range ids {
		left[n], ids[n] = int32(row), id
		n += int(^id>>31) & 1
	}
	if n == 0 {
		return nil
	}
	p.index.resolve(ids[:n])
	return each(left[:n], ids[:n])
}

// expand pairs each row with all its places in the index, a batch of pairs at a time.
func (p *prober) expand(rows int, done []bool, each func(left, right []int32) error, places func(row int) (from, to int32)) error {
	size := p.env.BatchRows
	p.left, p.right = flow.Resize(p.left, size), flow.Resize(p.right, size)
	left, right, n := p.left, p.right, 0
	flush := func() error {
		if err := p.env.Context.Err(); err != nil || n == 0 {
			return err
		}
		count := n
		n = 0
		p.index.resolve(right[:count])
		return each(left[:count], right[:count])
	}
	for row := range rows {
		for at, end := places(row); at < end && (done == nil || !done[row]); {
			for stop := min(end, at+int32(size-n)); at < stop; at++ {
				left[n], right[n] = int32(row), at
				n++
			}
			if n == size {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}
