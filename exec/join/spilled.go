package join

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// spilledMatch is a match whose right rows do not fit in memory. Both sides are
// partitioned on the scratch disks and matched a partition at a time. A partition
// that cannot be split is matched in several passes.
//
// Rows are numbered as they are spilled, so that the results can be put back in
// the order that a match in memory gives them, if later stages rely on it.
type spilledMatch struct {
	env  *flow.Env
	next flow.Consumer
	// match gives the row numbers too, and ownMatch does not.
	match, ownMatch *physical.Match
	left, right     numbered

	leftRows *spill.Partitions
	held     reference
	matcher  *matcher
	seen     bitmap // the right rows that have matched, by number
}

// numbered is one side's columns with a row number after them.
type numbered struct {
	columns, keys []plan.ColumnID
	types         []column.Type
	numbers       column.Vector
	batch         column.Batch
	count         int64
}

func newNumbered(env *flow.Env, columns, keys []plan.ColumnID, nullAware bool) numbered {
	columns = append(slices.Clip(columns), env.Columns.Add("row number", column.Int8.Type()))
	keys = keys[:len(keys)-int(simd.Bit(nullAware))]
	return numbered{columns: columns, keys: keys, types: env.Columns.Types(columns)}
}

func (n *numbered) number() plan.ColumnID { return n.columns[len(n.columns)-1] }

// with returns b with numbers that start at first.
func (n *numbered) with(b *column.Batch, first int64) *column.Batch {
	n.numbers.Reset(column.Int8.Type(), b.Rows)
	for i := range n.numbers.Words {
		n.numbers.Words[i] = first + int64(i)
	}
	n.batch.Widen(b, &n.numbers)
	return &n.batch
}

// spill numbers the side's next rows and adds them to partitions.
func (n *numbered) spill(b *column.Batch, to *spill.Partitions) error {
	n.count += int64(b.Rows)
	return to.Add(n.with(b, n.count-int64(b.Rows)))
}

func (n *numbered) newPartitions(env *flow.Env, depth int) *spill.Partitions {
	return spill.NewPartitions(env, n.columns, n.keys, depth)
}

func newSpilledMatch(
	env *flow.Env, match *physical.Match, left, right []plan.ColumnID, next flow.Consumer,
) *spilledMatch {
	env = env.Fork()
	s := &spilledMatch{
		env: env, next: next, match: new(*match), ownMatch: match,
		left:  newNumbered(env, left, match.LeftKeys, match.NullAware),
		right: newNumbered(env, right, match.RightKeys, match.NullAware),
	}
	if env.KeepsOrder {
		s.match.Output = append(slices.Clip(match.Output), s.left.number())
		if physical.GivesRightAlone(match.Kind) {
			s.match.Output = append(s.match.Output, s.right.number())
		}
	}
	s.leftRows = s.left.newPartitions(env, 0)
	s.held = reference{match: s.match, columns: s.right.columns, rows: env.NewBatch(s.right.columns)}
	return s
}

func (s *spilledMatch) pushLeft(b *column.Batch) error { return s.left.spill(b, s.leftRows) }

// leftPiece is a piece of the left input, and the number of the row after its last.
type leftPiece struct {
	piece int
	end   int64
}

// matchAll matches the left rows with the right ones. It gives the results as the
// pieces that are listed, or within the current piece if none is.
func (s *spilledMatch) matchAll(right *[spill.FanOut]spill.Run, pieces []leftPiece) error {
	if err := s.leftRows.Flush(); err != nil {
		return err
	}
	return s.ordered(s.left.number(), pieces, func(results flow.Consumer) error {
		s.matcher = newMatcher(s.env, s.match, s.left.columns, s.right.columns, results)
		return s.matchPartitions(&s.leftRows.Runs, right, math.MaxInt, 1)
	})
}

// ordered runs produce, and passes on what it gives in the order of a row number.
func (s *spilledMatch) ordered(by plan.ColumnID, pieces []leftPiece, produce func(flow.Consumer) error) error {
	out := &repiecer{
		next: s.next, pieces: pieces, own: flow.NewPicker(s.match.Output, s.ownMatch.Output),
		window: s.env.NewBatch(s.ownMatch.Output), number: -1,
	}
	var results flow.Consumer = out
	if s.env.KeepsOrder {
		env := s.env.Fork()
		env.Stage = &physical.Stage{Output: s.match.Output, Partitions: 1}
		out.number = flow.Position(s.match.Output, by)
		results = stage.NewSort(env, &physical.Sort{Order: []plan.SortKey{{Column: by}}}, s.match.Output, out)
	}
	if err := flow.Piece(results, 0, func() error {
		defer s.env.Hold(0)
		return produce(results)
	}); err != nil {
		return err
	}
	return results.Finish()
}

func (s *spilledMatch) matchPartitions(left, right *[spill.FanOut]spill.Run, parentRows, depth int) error {
	for i := range left {
		if left[i].Rows == 0 {
			continue
		}
		if err := s.matchPartition(&left[i], &right[i], parentRows, depth); err != nil {
			return err
		}
		left[i].Drop(s.env)
	}
	return nil
}

func (s *spilledMatch) matchPartition(left, right *spill.Run, parentRows, depth int) error {
	next := right.Cursor(s.env, s.right.types)
	if err := s.load(next); err != nil {
		return err
	}
	switch {
	case s.held.rows.Rows == right.Rows:
		return s.pass(left, s.matcher.Push)
	case len(s.right.keys) == 0 || depth == spill.MaxDepth || right.Rows > parentRows/2:
		return s.matchInPasses(left, next)
	}
	lefts, rights := s.left.newPartitions(s.env, depth), s.right.newPartitions(s.env, depth)
	if err := split(s.env, left, s.left.types, lefts); err != nil {
		return err
	}
	if err := split(s.env, right, s.right.types, rights); err != nil {
		return err
	}
	leftRuns, rightRuns := lefts.Runs, rights.Runs
	defer dropAll(s.env, &rightRuns)
	return s.matchPartitions(&leftRuns, &rightRuns, right.Rows, depth+1)
}

func split(env *flow.Env, run *spill.Run, types []column.Type, into *spill.Partitions) error {
	if err := run.Each(env, types, into.Add); err != nil {
		return err
	}
	return into.Flush()
}

func dropAll(env *flow.Env, runs *[spill.FanOut]spill.Run) {
	for i := range runs {
		runs[i].Drop(env)
	}
}

// load holds as many of the next right rows as fit, and at least a batch if there is one.
func (s *spilledMatch) load(next func() (*column.Batch, error)) error {
	s.held.rows.Clear()
	for s.held.rows.Rows < s.env.BatchRows || s.env.Hold(footprint(s.match, s.held.rows)) {
		b, err := next()
		if b == nil || err != nil {
			return err
		}
		s.held.rows.Append(b)
	}
	return nil
}

// pass streams the left rows past those that are held.
func (s *spilledMatch) pass(left *spill.Run, push func(*column.Batch) error) error {
	s.held.buildIndexes(false)
	s.matcher.use(&s.held)
	if err := left.Each(s.env, s.left.types, push); err != nil {
		return err
	}
	numbers := s.held.column(s.right.number()).Words
	for row, seen := range s.matcher.seen {
		if seen {
			s.seen.set(numbers[row])
		}
	}
	return nil
}

// matchInPasses matches left rows with right ones that come a memoryful at a time.
// What depends on all of a left row's matches is given in a last pass.
func (s *spilledMatch) matchInPasses(left *spill.Run, next func() (*column.Batch, error)) error {
	var matched, unknown bitmap // by position in the run
	inPass := func(step func(*column.Batch, *outcomes) error) error {
		at, o := int64(0), new(outcomes)
		return s.pass(left, func(b *column.Batch) error {
			o.matched, o.unknown = matched.read(o.matched, at, b.Rows), unknown.read(o.unknown, at, b.Rows)
			err := step(b, o)
			matched.write(at, o.matched)
			unknown.write(at, o.unknown)
			at += int64(b.Rows)
			return err
		})
	}
	for s.held.rows.Rows > 0 {
		if err := inPass(s.matcher.pushPart); err != nil {
			return err
		}
		if err := s.load(next); err != nil {
			return err
		}
	}
	return inPass(s.matcher.pushRest)
}

// pushRightAlone gives the right rows that the kind gives without a left one.
func (s *spilledMatch) pushRightAlone(right *[spill.FanOut]spill.Run) error {
	if !physical.GivesRightAlone(s.match.Kind) {
		return nil
	}
	return s.ordered(s.right.number(), nil, func(results flow.Consumer) error {
		m := newMatcher(s.env, s.match, s.left.columns, s.right.columns, results)
		m.ref = &reference{}
		for i := range right {
			if err := right[i].Each(s.env, s.right.types, func(b *column.Batch) error {
				m.ref.rows, m.seen = b, m.seen[:0]
				for _, number := range b.Columns[len(b.Columns)-1].Words {
					m.seen = append(m.seen, s.seen.has(number))
				}
				return m.pushRightAlone()
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
