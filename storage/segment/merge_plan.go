package segment

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// step is sorted pieces that, once merged, come after the step before and ahead of the next.
type step = []Piece

// join makes one run of several, without their deleted rows where it rewrites, and
// returns the layout that it has.
func (t task) join(s *shape, runs []run, maxDeleted float64) (run, catalog.Layout, error) {
	var pieces []Piece
	for _, r := range runs {
		pieces = append(pieces, slices.DeleteFunc(pieceOf(r), func(e Extent) bool {
			dead := t.deleted[e.Group.record.ID].Count() == e.Group.Rows()
			if dead {
				t.tracker.Moves[e.Group.record.ID] = nil
			}
			return dead
		}))
	}
	var steps []step
	var err error
	if s.enforced || s.bucketed() {
		steps, err = s.appendSteps(nil, pieces, t.store.Limits.ChunkRows/4)
	} else {
		var inOrder bool
		inOrder, err = s.inOrder(runs)
		if !inOrder {
			s = s.claiming(catalog.Layout{})
		}
		steps = appendAlone(nil, slices.Concat(pieces...))
	}
	if err != nil {
		return nil, s.layout, err
	}
	joined, err := t.takeSteps(s, steps, maxDeleted)
	return joined, s.layout, err
}

func appendAlone(steps []step, p Piece) []step {
	for i := range p {
		steps = append(steps, step{p[i : i+1]})
	}
	return steps
}

// appendSteps plans a merge that leaves alone every group that overlaps no other.
// Runs that have only a few rows are not worth planning for.
func (s *shape) appendSteps(steps []step, runs []Piece, few int) (_ []step, err error) {
	if runs = withoutEmpty(runs); len(runs) == 0 {
		return steps, nil
	}
	if slices.Concat(runs...).Rows() <= few {
		return append(steps, runs), nil
	}
	slices.SortStableFunc(runs, func(a, b Piece) int { return cmp.Compare(b.Rows(), a.Rows()) })
	largest, others := runs[0], runs[1:]
	for len(largest) > 0 {
		free, err := s.extentsBefore(largest, others)
		if err != nil {
			return nil, err
		}
		steps, largest = appendAlone(steps, largest[:free]), largest[free:]
		if len(largest) == 0 {
			break
		}
		next := largest[:1]
		before, err := s.takeUntil(others, next, next.start(), 0)
		if err == nil {
			steps, err = s.appendSteps(steps, before, few)
		}
		if err != nil {
			return nil, err
		}
		among, err := s.takeUntil(others, next, next.last(), 1)
		if err != nil {
			return nil, err
		}
		steps, largest, others = append(steps, append(step{next}, among...)), largest[1:], withoutEmpty(others)
	}
	return s.appendSteps(steps, others, few)
}

func withoutEmpty(pieces []Piece) []Piece {
	return slices.DeleteFunc(pieces, func(p Piece) bool { return len(p) == 0 })
}

// extentsBefore returns how many extents of p end before any of the others begins.
func (s *shape) extentsBefore(p Piece, others []Piece) (int, error) {
	extents, stored, starts := len(p), s.keyReader(), s.keyReader()
	for _, other := range others {
		key, err := starts.at(other, other.start())
		if err != nil {
			return 0, err
		}
		at, err := p.search(stored.reaches(key, 0, 0))
		if err != nil {
			return 0, err
		}
		extents = min(extents, at.extent)
	}
	return extents, nil
}

// takeUntil removes from the front of each run, and returns, the rows that compare
// with a row of bound as less than outcome.
func (s *shape) takeUntil(runs []Piece, bound Piece, at position, outcome int) (taken []Piece, err error) {
	key, err := s.keyReader().at(bound, at)
	if err != nil {
		return nil, err
	}
	reached := s.keyReader().reaches(key, 0, outcome)
	for i, r := range runs {
		end, err := r.search(reached)
		if err != nil {
			return nil, err
		}
		if end != r.start() {
			taken, runs[i] = append(taken, r.appendBetween(nil, r.start(), end)), r.appendBetween(nil, end, r.end())
		}
	}
	return taken, nil
}

// takeSteps returns the run that the steps make.
func (t task) takeSteps(s *shape, steps []step, maxDeleted float64) (run, error) {
	// Neighbours are rewritten together, so that the groups come out full.
	const groupsPerJob = 4
	var stretches [][]step
	room := 0
	for _, next := range steps {
		g := t.intact(next, maxDeleted)
		alone := g != nil && !t.small(g)
		if alone || room <= 0 {
			stretches, room = append(stretches, nil), groupsPerJob*t.store.Limits.ChunkRows
		}
		stretches[len(stretches)-1] = append(stretches[len(stretches)-1], next)
		room -= slices.Concat(next...).Rows()
		if alone {
			room = 0
		}
	}
	stays := func(stretch []step) bool { return len(stretch) == 1 && t.intact(stretch[0], maxDeleted) != nil }
	rewritten, err := t.rewriteSteps(s.withIDs(), slices.DeleteFunc(slices.Clone(stretches), stays))
	if err != nil {
		return nil, err
	}
	var joined run
	for _, stretch := range stretches {
		if stays(stretch) {
			joined = append(joined, stretch[0][0][0].Group)
		} else {
			joined, rewritten = append(joined, rewritten[0]...), rewritten[1:]
		}
	}
	return joined, nil
}

// intact returns the group that a step consists of, unless it has lost too many rows.
func (t task) intact(s step, maxDeleted float64) *RowGroup {
	if len(s) != 1 || len(s[0]) != 1 {
		return nil
	}
	if g := s[0][0].Group; s[0].Rows() == g.Rows() && !g.hasLost(t.deleted, maxDeleted) {
		return g
	}
	return nil
}
