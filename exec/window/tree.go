package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

const (
	fanOutBits = 2
	fanOut     = 1 << fanOutBits
)

// tree is a segment tree of summaries. Level 0 has the leaves, and each node above
// combines fanOut nodes. A level is built when a span first needs it.
type tree struct{ levels []*column.Vector }

// forest summarizes any frames of any part of an aggregate in logarithmic time. It
// has a tree for each page in use, and one whose leaves are whole pages.
type forest struct {
	*operands
	result                   column.Type
	partial, building, state function.Accumulator
	trees                    map[int]*tree
	pages                    *tree

	clipped       spans
	nodes, groups []int32
	// rightEdges has, for each level, the nodes that wait for those to their left.
	rightEdges []struct{ nodes, groups []int32 }
	values     column.Vector
}

func newForest(args *operands, part function.Part, result column.Type) *forest {
	summary := []column.Type{result}
	return &forest{
		operands: args, result: result, trees: map[int]*tree{}, partial: part.Partial.New(args.types, result),
		building: part.Combine.New(summary, result), state: part.Combine.New(summary, result),
	}
}

func (f *forest) open() (bool, error) {
	clear(f.trees)
	if !f.block.spilled() {
		return true, nil
	}
	leaves := column.NewVector(f.result)
	f.pages = &tree{[]*column.Vector{leaves}}
	for n := range f.block.pages {
		page, _, err := f.block.pageOf(n * f.block.pageRows)
		if err == nil {
			err = f.appendSummaries(leaves, page, 0, page.Rows, 31)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// appendSummaries appends a summary for every 1<<shift of some rows of a page.
func (f *forest) appendSummaries(dst *column.Vector, page *column.Batch, from, to, shift int) error {
	groups := f.number(from, to, shift)
	f.partial.Clear()
	f.partial.Resize(groups)
	if err := f.add(f.partial, page, f.nodes, f.groups); err != nil {
		return err
	}
	return f.appendResults(dst, f.partial, groups)
}

// number lists the nodes from one to another in groups of 1<<shift, and counts the groups.
func (f *forest) number(from, to, shift int) int {
	f.nodes, f.groups = column.Resize(f.nodes, to-from), column.Resize(f.groups, to-from)
	for i := range f.nodes {
		f.nodes[i], f.groups[i] = int32(from+i), int32(i>>shift)
	}
	return (to-from-1)>>shift + 1
}

func (f *forest) appendResults(dst *column.Vector, state function.Accumulator, groups int) error {
	var results column.Vector
	err := state.Results(0, groups, &results)
	if err == nil {
		dst.Append(&results)
	}
	return err
}

// treeOf returns the tree of a page.
func (f *forest) treeOf(n int) (*tree, error) {
	if t := f.trees[n]; t != nil {
		return t, nil
	}
	page, _, err := f.block.pageOf(n * f.block.pageRows)
	if err != nil {
		return nil, err
	}
	if len(f.trees) == cachedPages {
		clear(f.trees)
	}
	leaves := column.NewVector(f.result)
	f.trees[n] = &tree{[]*column.Vector{leaves}}
	return f.trees[n], column.Windows(page.Rows, column.BatchRows, func(from, to int) error {
		return f.appendSummaries(leaves, page, from, to, 0)
	})
}

// grow adds a level to a tree.
func (f *forest) grow(t *tree) error {
	below, level := t.levels[len(t.levels)-1], column.NewVector(f.result)
	t.levels = append(t.levels, level)
	return column.Windows(below.Len(), column.BatchRows, func(from, to int) error {
		groups := f.number(from, to, fanOutBits)
		f.building.Clear()
		f.building.Resize(groups)
		if err := f.combine(f.building, below, f.nodes, f.groups); err != nil {
			return err
		}
		return f.appendResults(level, f.building, groups)
	})
}

func (f *forest) combine(state function.Accumulator, level *column.Vector, nodes, groups []int32) error {
	if len(nodes) == 0 {
		return nil
	}
	f.values.Gather(level, nodes)
	return state.Add(groups, []*column.Vector{&f.values})
}

func (f *forest) summarize(parts []spans, out *column.Vector) error {
	frames := len(parts[0].lo)
	f.state.Clear()
	f.state.Resize(frames)
	for _, part := range parts {
		if err := f.addSpans(part); err != nil {
			return err
		}
	}
	return f.state.Results(0, frames, out)
}

// addSpans adds to each frame the rows in its span's first page, the whole pages that
// follow, and the rows in its last page.
func (f *forest) addSpans(s spans) error {
	size := int32(f.block.pageRows)
	err := f.addWithinPages(len(s.lo), func(i int) (lo, hi int32) {
		return s.lo[i], min(s.hi[i], s.lo[i]/size*size+size)
	})
	if err != nil || !f.block.spilled() {
		return err
	}
	f.clipped.resize(len(s.lo))
	for i, lo := range s.lo {
		f.clipped.lo[i], f.clipped.hi[i] = lo/size+1, s.hi[i]/size
	}
	if err := f.climb(f.pages, 0); err != nil {
		return err
	}
	return f.addWithinPages(len(s.lo), func(i int) (lo, hi int32) {
		return max(s.hi[i]/size, s.lo[i]/size+1) * size, s.hi[i]
	})
}

// addWithinPages adds to each frame some rows that lie in one page.
func (f *forest) addWithinPages(frames int, span func(i int) (lo, hi int32)) error {
	size := int32(f.block.pageRows)
	for i := 0; i < frames; {
		lo, hi := span(i)
		if lo >= hi {
			i++
			continue
		}
		firstFrame, first := i, lo/size*size
		for f.clipped.resize(0); i < frames; i++ {
			if lo, hi = span(i); lo < hi && (lo < first || lo-first >= size) {
				break
			}
			f.clipped.lo, f.clipped.hi = append(f.clipped.lo, lo-first), append(f.clipped.hi, hi-first)
		}
		t, err := f.treeOf(int(first / size))
		if err == nil {
			err = f.climb(t, int32(firstFrame))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// climb adds the clipped spans of a tree's leaves to consecutive frames, each from
// left to right: the left edges on the way up, and the right edges on the way down.
func (f *forest) climb(t *tree, firstFrame int32) error {
	level := 0
	for more := true; more; level++ {
		if level == len(t.levels) {
			if err := f.grow(t); err != nil {
				return err
			}
		}
		if level == len(f.rightEdges) {
			f.rightEdges = append(f.rightEdges, struct{ nodes, groups []int32 }{})
		}
		more = f.trimEdges(level, firstFrame)
		if err := f.combine(f.state, t.levels[level], f.nodes, f.groups); err != nil {
			return err
		}
	}
	for level--; level >= 0; level-- {
		if err := f.combine(f.state, t.levels[level], f.rightEdges[level].nodes,
			f.rightEdges[level].groups); err != nil {
			return err
		}
	}
	return nil
}

// trimEdges lists the nodes at each span's ends that fill no parent, and makes the rest
// a span of parents. It reports whether any such span has a node.
func (f *forest) trimEdges(level int, firstFrame int32) (more bool) {
	right := &f.rightEdges[level]
	nodes, groups, rightNodes, rightGroups := f.nodes[:0], f.groups[:0], right.nodes[:0], right.groups[:0]
	for i, lo := range f.clipped.lo {
		hi, frame := f.clipped.hi[i], firstFrame+int32(i)
		from, to := (lo+fanOut-1)&^(fanOut-1), hi&^(fanOut-1)
		if hi-lo <= 2*fanOut {
			from, to = hi, hi
		}
		for node := lo; node < from; node++ {
			nodes, groups = append(nodes, node), append(groups, frame)
		}
		for node := to; node < hi; node++ {
			rightNodes, rightGroups = append(rightNodes, node), append(rightGroups, frame)
		}
		f.clipped.lo[i], f.clipped.hi[i], more = from>>fanOutBits, to>>fanOutBits, more || from < to
	}
	f.nodes, f.groups, right.nodes, right.groups = nodes, groups, rightNodes, rightGroups
	return more
}
