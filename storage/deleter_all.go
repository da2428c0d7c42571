package storage

import (
	"math"
	"slices"
)

// NameAll names every row of the data set, without reading any.
func (d *Deleter) NameAll() {
	p := d.NewPart()
	p.given, d.all = int(d.target.table.Contents.Rows), true
	for _, l := range d.target.layers {
		for _, g := range slices.Concat(l.segment.groups, l.segment.index) {
			if live := d.target.deleted[g.record.ID].complement(g.Rows()); live.count > 0 {
				p.rows[g.record.ID] = live
			}
		}
	}
}

// Repeated is Abort that reports whether a row was named twice.
func (d *Deleter) Repeated() bool {
	rows, given, _ := d.end()
	for _, b := range rows {
		given -= b.count
	}
	return given > 0
}

// complement returns those of a group's rows that b lacks.
func (b bitmap) complement(rows int) bitmap {
	c := bitmap{words: make([]uint64, (rows+63)/64)}
	for i := range c.words {
		c.addWord(i, ^b.word(i)&(math.MaxUint64>>max(64*(i+1)-rows, 0)))
	}
	return c
}
