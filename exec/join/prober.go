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
	finder keytable.Finder
	// searched picks the left columns of a range or of alternatives. others has a prober for each of the latter.
	searched *flow.Picker
	others   []prober

	scratch                 [2]column.Vector
	ids, found, left, right []int32
	spans, firsts           []span
}

func newProber(env *flow.Env, left, keys []plan.ColumnID) *prober {
	return &prober{env: env, keys: flow.NewPicker(left, keys)}
}

// use points the prober at an index that has just been built.
func (p *prober) use(x *index) {
	p.index = x
	if x.alternatives == nil {
		p.finder.Use(x.table)
	}
	p.others = column.Resize(p.others, len(x.alternatives))
	for i := range p.others {
		p.others[i].use(&x.alternatives[i].index)
	}
}

// groups returns each row's group in the index, or -1.
func (p *prober) groups(b *column.Batch) []int32 { return p.groupsOf(p.keys.Pick(b)) }

func (p *prober) groupsOf(keys *column.Batch) []int32 {
	p.ids = column.Resize(p.ids, keys.Rows)
	switch {
	case p.index.hasMembers:
		p.index.members.Find(keys.Columns[0].Flat(&p.scratch[0]), p.ids)
	case p.index.sorted != nil:
		p.index.sorted.find(keys.Columns[0], p.ids)
	default:
		p.finder.Find(keys, p.ids)
	}
	return p.ids
}

// unique reports whether no left row can have two right rows.
func (p *prober) unique() bool { return p.index.alternatives == nil && p.index.ends == nil }

// pairs calls each with lists of left and right rows, ascending in the left ones,
// which it may overwrite. It may leave out left rows that are marked done.
func (p *prober) pairs(b *column.Batch, done []bool, each func(left, right []int32) error) error {
	if p.index.alternatives != nil {
		return p.expand(p.alternativeSpans(b), done, each)
	}
	ids := p.groups(b)
	p.found = column.Resize(p.found, len(ids))
	left, n := p.found, 0
	for row, id := range ids {
		left[n], ids[n] = int32(row), id
		n += int(^id>>31) & 1
	}
	if n == 0 {
		return nil
	}
	if p.unique() {
		p.index.resolve(ids[:n])
		return each(left[:n], ids[:n])
	}
	p.spans = column.Resize(p.spans, n)
	spans, ends := p.spans, p.index.ends
	for i, id := range ids[:n] {
		before, none := id-1, (id-1)>>31
		spans[i] = span{left[i], ends[before&^none] &^ none, ends[id]}
	}
	if p.index.bands != nil {
		p.narrowToBands(b, spans)
	}
	if done != nil { // one match settles a row, and most that have any find it at once
		p.firsts = column.Resize(p.firsts, n)
		for i, s := range spans {
			spans[i].from = min(s.from+2, s.to)
			p.firsts[i] = span{s.row, s.from, spans[i].from}
		}
		if err := p.expand(p.firsts, done, each); err != nil {
			return err
		}
	}
	return p.expand(spans, done, each)
}

// span is a left row and its places in the index.
type span struct{ row, from, to int32 }

// fewPlaces are written whether a row has that many or not, which spares most rows a loop.
const fewPlaces = 4

// expand pairs each row with all its places in the index, a batch of pairs at a time.
func (p *prober) expand(spans []span, done []bool, each func(left, right []int32) error) error {
	size := int32(p.env.BatchRows)
	p.left, p.right = column.Resize(p.left, int(size+fewPlaces)), column.Resize(p.right, int(size+fewPlaces))
	for len(spans) > 0 {
		var n int32
		if spans, n = fillPairs(p.left, p.right, size, spans, done); n == 0 {
			break
		}
		if p.index.alternatives != nil {
			n = p.dropRepeats(p.left[:n], p.right[:n])
		}
		p.index.resolve(p.right[:n])
		if n > 0 {
			if err := each(p.left[:n], p.right[:n]); err != nil {
				return err
			}
		}
		if err := p.env.Context.Err(); err != nil {
			return err
		}
	}
	return nil
}

// fillPairs writes up to size pairs, and returns what is left of the spans.
func fillPairs(left, right []int32, size int32, spans []span, done []bool) (rest []span, n int32) {
	for i, s := range spans {
		if done != nil && done[s.row] || s.to <= s.from {
			continue
		}
		count := min(s.to-s.from, size-n)
		for k := int32(0); ; {
			l, r := (*[fewPlaces]int32)(left[n+k:]), (*[fewPlaces]int32)(right[n+k:])
			l[0], l[1], l[2], l[3] = s.row, s.row, s.row, s.row
			r[0], r[1], r[2], r[3] = s.from+k, s.from+k+1, s.from+k+2, s.from+k+3
			k += fewPlaces
			if k >= count {
				break
			}
		}
		n += count
		if n == size {
			spans[i].from += count
			return spans[i:], n
		}
	}
	return nil, n
}
