package join

import "github.com/tutti-sql/tutti/column"

// alternative is the index on one of several keys, any of which may bring a match.
type alternative struct {
	index
	// start is where its places begin among those of all alternatives.
	start int32
	// groupOf has each right row's group, or -1.
	groupOf []int32
}

// oneColumn returns a batch of one of b's columns.
func oneColumn(b *column.Batch, i int) *column.Batch {
	return &column.Batch{Rows: b.Rows, Columns: b.Columns[i : i+1]}
}

// buildAlternatives makes x list the rows by the first key, then again by the second, and so on.
func (x *index) buildAlternatives(keys *column.Batch) {
	x.alternatives, x.rows = column.Resize(x.alternatives, len(keys.Columns)), []int32{}
	for i := range x.alternatives {
		a, key := &x.alternatives[i], oneColumn(keys, i)
		a.build(key, matchableRows(key, nil), false, true)
		a.start, a.groupOf = int32(len(x.rows)), column.Resize(a.groupOf, keys.Rows)
		for row := range a.groupOf {
			a.groupOf[row] = -1
		}
		for id := range int32(a.table.Len()) {
			for at, end := a.group(id); at < end; at++ {
				row := a.row(at)
				x.rows, a.groupOf[row] = append(x.rows, row), id
			}
		}
	}
}

// alternativeSpans returns for each left row its group in each alternative that has one.
func (p *prober) alternativeSpans(b *column.Batch) []span {
	keys, alternatives := p.searched.Pick(b), p.index.alternatives
	for i := range p.others {
		p.others[i].groupsOf(oneColumn(keys, i))
	}
	p.spans = p.spans[:0]
	for row := range int32(b.Rows) {
		for i := range alternatives {
			if id := p.others[i].ids[row]; id >= 0 {
				a := &alternatives[i]
				from, to := a.group(id)
				p.spans = append(p.spans, span{row, a.start + from, a.start + to})
			}
		}
	}
	return p.spans
}

// dropRepeats moves to the front the pairs that no earlier alternative brings too, and counts them.
func (p *prober) dropRepeats(left, places []int32) (n int32) {
	alternatives := p.index.alternatives
	for i, place := range places {
		row, repeated := left[i], false
		for k := 1; k < len(alternatives) && alternatives[k].start <= place && !repeated; k++ {
			id := p.others[k-1].ids[row]
			repeated = id >= 0 && id == alternatives[k-1].groupOf[p.index.rows[place]]
		}
		if !repeated {
			left[n], places[n] = row, place
			n++
		}
	}
	return n
}
