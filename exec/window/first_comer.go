package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/sql/plan"
)

// firstComer is a Window whose one call is function.FirstComer. It holds no rows, only a bit for each number.
type firstComer struct {
	common
	env    *flow.Env
	args   *flow.Picker
	taken  []numberSet
	flat   []*column.Vector
	spare  []column.Vector
	result column.Vector
}

func newFirstComer(base common, env *flow.Env, call plan.WindowCall, input []plan.ColumnID) *firstComer {
	n := len(call.Args)
	return &firstComer{
		common: base, env: env, args: flow.NewPicker(input, call.Args),
		taken: make([]numberSet, n), flat: make([]*column.Vector, n), spare: make([]column.Vector, n),
	}
}

func (f *firstComer) Push(b *column.Batch) error {
	for i, v := range f.args.Pick(b).Columns {
		f.flat[i] = v.Flat(&f.spare[i])
	}
	f.result.Reset(column.Bool.Type(), b.Rows)
	for row := range b.Rows {
		f.result.Words[row] = f.admit(row)
	}
	held := 0
	for i := range f.taken {
		held += len(f.taken[i].pages) * pageBits / 8
	}
	f.env.Hold(held) // too small to be worth a spill, but others should know of it
	f.widen(b)
	f.wide.Columns = append(f.wide.Columns, &f.result)
	return f.Consumer.Push(f.out.Pick(&f.wide))
}

// admit takes a row's numbers and returns 1, or returns 0 if any of them is taken.
func (f *firstComer) admit(row int) int64 {
	for i, v := range f.flat {
		if !v.IsNull(row) && f.taken[i].has(v.Words[row]) {
			return 0
		}
	}
	for i, v := range f.flat {
		if !v.IsNull(row) {
			f.taken[i].add(v.Words[row])
		}
	}
	return 1
}

const pageBits = 1 << 12

type page [pageBits / 64]uint64

// numberSet is a bitmap in pages, for numbers that come in dense runs with wide gaps between them.
type numberSet struct {
	pages map[uint64]*page
	// last is the page that was used last, and lastIndex its key.
	last      *page
	lastIndex uint64
}

func (s *numberSet) has(n int64) bool { return *s.word(uint64(n))>>(n&63)&1 != 0 }

func (s *numberSet) add(n int64) { *s.word(uint64(n)) |= 1 << (n & 63) }

func (s *numberSet) word(n uint64) *uint64 {
	if index := n / pageBits; s.last == nil || index != s.lastIndex {
		if s.pages == nil {
			s.pages = map[uint64]*page{}
		}
		if s.pages[index] == nil {
			s.pages[index] = new(page)
		}
		s.last, s.lastIndex = s.pages[index], index
	}
	return &s.last[n%pageBits/64]
}
