package segment

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
)

// run is row groups whose rows are in a shape's order from first to last.
type run = []*RowGroup

// chain joins groups, each in order, into runs without reading them.
func (s *shape) chain(groups []writtenGroup) (runs []run, err error) {
	for i, g := range groups {
		outcome := 1
		if i > 0 {
			outcome = s.compare(groups[i-1].bounds, 1, g.bounds, 0)
		}
		if outcome == 0 && s.table != nil {
			return nil, s.duplicateError(g.bounds, 0)
		}
		if outcome > 0 {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], g.group)
	}
	return runs, nil
}

// clusters divides groups, each in order, into sets whose keys do not overlap. The
// sets ascend, and the groups of a set stay in the order that they were given in.
func (s *shape) clusters(groups []writtenGroup) [][]writtenGroup {
	byFirstKey := make([]int, len(groups))
	for i := range byFirstKey {
		byFirstKey[i] = i
	}
	slices.SortStableFunc(byFirstKey, func(a, b int) int { return s.compare(groups[a].bounds, 0, groups[b].bounds, 0) })
	clusterOf, count := make([]int, len(groups)), 0
	var reach *column.Batch // the bounds that end last
	for _, i := range byFirstKey {
		bounds := groups[i].bounds
		if reach == nil || s.compare(reach, 1, bounds, 0) < 0 {
			count++
		}
		if reach == nil || s.compare(reach, 1, bounds, 1) < 0 {
			reach = bounds
		}
		clusterOf[i] = count - 1
	}
	clusters := make([][]writtenGroup, count)
	for i, g := range groups {
		clusters[clusterOf[i]] = append(clusters[clusterOf[i]], g)
	}
	return clusters
}

// arrange makes one run of groups that are each in order, merging only those that overlap.
func (t task) arrange(s *shape, groups []writtenGroup) (run, error) {
	clusters := s.clusters(groups)
	stretches, jobs := make([]run, len(clusters)), make([][]Piece, len(clusters))
	for i, cluster := range clusters {
		runs, err := s.chain(cluster)
		if err != nil {
			return nil, err
		}
		// Small clusters are merged side by side, and a large one by all the workers.
		if small := 2*t.workers*len(cluster) <= len(groups); small && len(runs) > 1 && len(runs) <= t.mergeWidth(runs) {
			stretches[i], jobs[i] = slices.Concat(runs...), piecesOf(runs)
		} else if stretches[i], err = t.merge(s, runs); err != nil {
			return nil, err
		}
	}
	return t.replace(s, stretches, jobs)
}

// merge makes one run of several, in as many passes as memory demands.
func (t task) merge(s *shape, runs []run) (run, error) {
	for width := t.mergeWidth(runs); len(runs) > width; {
		var jobs [][]Piece
		for some := range slices.Chunk(runs, width) {
			jobs = append(jobs, piecesOf(some))
		}
		merged, err := t.rewrite(s, jobs)
		if err != nil {
			return nil, err
		}
		t.discard(slices.Concat(runs...))
		runs = merged
	}
	if len(runs) <= 1 {
		return slices.Concat(runs...), nil
	}
	jobs, err := t.splitByKey(s, piecesOf(runs))
	if err != nil {
		return nil, err
	}
	merged, err := t.rewrite(s, jobs)
	t.discard(slices.Concat(runs...))
	return slices.Concat(merged...), err
}

func piecesOf(runs []run) (pieces []Piece) {
	for _, r := range runs {
		pieces = append(pieces, pieceOf(r))
	}
	return pieces
}

// mergeWidth returns how many runs a worker can merge at once, holding a group of each.
func (t task) mergeWidth(runs []run) int {
	const readerBytes = 16 << 10 // for each column, besides its chunk
	largest := 1
	for _, g := range slices.Concat(runs...) {
		largest = max(largest, g.flatBytes()/2+min(readerBytes, 256+8*g.Rows())*len(g.types))
	}
	return max(int(t.store.Limits.LoadBytes)/t.workers/largest, 2)
}

// splitByKey cuts all the runs at the same keys, into a job for each range of keys.
func (t task) splitByKey(s *shape, runs []Piece) ([][]Piece, error) {
	all := slices.Concat(runs...)
	n := min(2*t.workers, all.Rows()/t.store.Limits.ChunkRows)
	if n <= 1 || t.workers == 1 {
		return [][]Piece{runs}, nil
	}
	pivots, err := s.pivots(all, n, false)
	if err != nil {
		return nil, err
	}
	jobs, stored := make([][]Piece, pivots.Rows+1), s.keyReader()
	for _, r := range runs {
		ranges := make([]Piece, len(jobs))
		if err := r.cut(ranges, func(i int) rowTest { return stored.reaches(pivots, i, 0) }, nil); err != nil {
			return nil, err
		}
		for i, p := range ranges {
			jobs[i] = append(jobs[i], p)
		}
	}
	return jobs, nil
}

// rewrite merges the pieces of each job into a new run.
func (t task) rewrite(s *shape, jobs [][]Piece) ([]run, error) {
	steps := make([][]step, len(jobs))
	for i := range jobs {
		steps[i] = jobs[i : i+1]
	}
	return t.rewriteSteps(s, steps)
}

// rewriteSteps writes the steps of each job as a new run.
func (t task) rewriteSteps(s *shape, jobs [][]step) ([]run, error) {
	runs := make([]run, len(jobs))
	return runs, t.each(len(jobs), func(ctx context.Context, i int) (err error) {
		out := newGroupWriter(t.GroupSet, s, t.workers)
		out.tracker = t.tracker
		for j := 0; j < len(jobs[i]) && err == nil; j++ {
			err = s.readMerged(t.sourcesOf(s, jobs[i][j]), func(rows *column.Batch) error {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				return out.add(rows)
			})
		}
		if err == nil {
			err = out.flush()
		}
		if err != nil {
			return err
		}
		chained, err := s.chain(out.written)
		runs[i] = slices.Concat(chained...)
		return err
	})
}

func (t task) sourcesOf(s *shape, pieces []Piece) (sources []order.Source) {
	for _, p := range pieces {
		p = slices.Clone(p)
		for i, e := range p {
			p[i].deleted = t.deleted[e.Group.record.ID]
		}
		sources = append(sources, s.rowReader().source(p))
	}
	return sources
}

func (s *shape) readMerged(sources []order.Source, emit func(*column.Batch) error) error {
	if len(sources) > 1 {
		return order.Merge(sources, s.workTypes, s.keys, column.BatchRows, emit)
	}
	for {
		rows, err := sources[0]()
		if rows == nil {
			return err
		}
		if err := emit(rows); err != nil {
			return err
		}
	}
}

// replace joins the stretches into one run, rewriting each that has a job.
func (t task) replace(s *shape, stretches []run, jobs [][]Piece) (run, error) {
	rewritten, err := t.rewrite(s, slices.DeleteFunc(slices.Clone(jobs), func(job []Piece) bool { return job == nil }))
	if err != nil {
		return nil, err
	}
	for i, job := range jobs {
		if job != nil {
			t.discard(stretches[i])
			stretches[i], rewritten = rewritten[0], rewritten[1:]
		}
	}
	return slices.Concat(stretches...), nil
}

// coalesce joins small groups that are next to each other, and leaves the rest alone.
func (t task) coalesce(s *shape, groups run) (run, error) {
	stretches := t.stretches(groups)
	jobs := make([][]Piece, len(stretches))
	for i, stretch := range stretches {
		if len(stretch) > 1 {
			jobs[i] = []Piece{pieceOf(stretch)}
		}
	}
	return t.replace(s, stretches, jobs)
}

// stretches cuts groups into large ones on their own, and small ones that fit in one.
func (t task) stretches(groups run) (stretches []run) {
	maxRows, maxBytes := t.store.Limits.ChunkRows, t.store.groupBytes(t.workers)
	var rowsLeft, bytesLeft int
	for _, g := range groups {
		rows, bytes := g.Rows(), g.flatBytes()
		small := t.small(g)
		if !small || rows > rowsLeft || bytes > bytesLeft {
			stretches, rowsLeft, bytesLeft = append(stretches, nil), maxRows, maxBytes
		}
		stretches[len(stretches)-1] = append(stretches[len(stretches)-1], g)
		rowsLeft, bytesLeft = rowsLeft-rows, bytesLeft-bytes
		if !small {
			rowsLeft = 0
		}
	}
	return stretches
}

// small reports whether a group is worth joining to its neighbours.
func (t task) small(g *RowGroup) bool {
	return 4*(g.Rows()-1) < t.store.Limits.ChunkRows && 4*g.flatBytes() < t.store.groupBytes(t.workers)
}

// inOrder reports whether the runs, one after another, are one run.
func (s *shape) inOrder(runs []run) (bool, error) {
	ends, starts := s.keyReader(), s.keyReader()
	for i := 1; i < len(runs) && len(s.keys) > 0; i++ {
		g := runs[i-1][len(runs[i-1])-1]
		last, err := ends.read(g, g.Rows()-1, 1)
		if err != nil {
			return false, err
		}
		first, err := starts.read(runs[i][0], 0, 1)
		if err != nil || s.compare(last, 0, first, 0) > 0 {
			return false, err
		}
	}
	return true, nil
}
