package stored

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/segment"
)

// scanner is one player's reader of a table.
type scanner struct {
	player    *source.Player
	selection *source.Selection
	tests     []*rankedTest
	// fixed is how many of the last tests can fail, and so must stay in their order.
	fixed  int
	output []int // positions in selection.Columns

	extent        segment.Extent
	chunks        []*chunk.Chunk // of the extent, by position in selection.Columns, loaded on demand
	mask          []uint64       // the extent's rows that have passed so far
	rows, runEnds []int32
	batch         *column.Batch
}

// rankedTest remembers how well a test has done, to run the best ones first.
type rankedTest struct {
	test
	tried, passed float64
	skipped       int
}

// rank is the cost of dropping one row.
func (t *rankedTest) rank() float64 { return t.cost() * (t.tried + 2) / (t.tried - t.passed + 1) }

func newScanner(o *source.Opening, player *source.Player) *scanner {
	s := &scanner{
		player: player, selection: o.Selection,
		chunks: make([]*chunk.Chunk, len(o.Columns)), batch: player.NewBatch(o.Output),
	}
	for _, id := range o.Output {
		s.output = append(s.output, o.Index(id))
	}
	if f := player.Filters; f.Cutoff != nil && !s.isID(o.Index(f.CutoffColumn)) {
		t := &cutoffTest{rangeTest: rangeTest{column: o.Index(f.CutoffColumn)}, cutoff: f.Cutoff}
		s.tests = append(s.tests, &rankedTest{test: t})
	}
	for _, f := range player.Filters.Keys {
		if col := o.Index(f.Column); !s.isID(col) {
			s.tests = append(s.tests, &rankedTest{test: &keyTest{column: col, keys: f.Keys}})
		}
	}
	safe, failing := s.compileConditions()
	for _, t := range slices.Concat(safe, failing) {
		s.tests = append(s.tests, &rankedTest{test: t})
	}
	s.fixed = len(failing)
	return s
}

// read pushes the rows of a piece that pass the tests.
func (s *scanner) read(piece segment.Piece, push func(*column.Batch) error) error {
	for _, s.extent = range piece {
		if err := s.player.Context.Err(); err != nil {
			return err
		}
		clear(s.chunks)
		passed, err := s.filter()
		if err == nil && passed > 0 {
			err = s.eachWindow(passed, func(w window) error { return s.emit(w, push) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) length() int { return s.extent.To - s.extent.From }

func (s *scanner) isID(col int) bool { return s.selection.Positions[col] == catalog.RowID }

func (s *scanner) zone(col int) segment.Zone { return s.extent.Group.Zone(s.selection.Positions[col]) }

func (s *scanner) chunk(col int) (*chunk.Chunk, error) {
	if s.chunks[col] == nil {
		c, err := s.extent.Group.Chunk(s.selection.Positions[col])
		if err != nil {
			return nil, err
		}
		s.chunks[col] = c.As(s.player.Columns.Type(s.selection.Columns[col]))
	}
	return s.chunks[col], nil
}

// filter sets the mask to the extent's rows that pass, and counts them.
func (s *scanner) filter() (passed int, err error) {
	for _, t := range s.tests {
		if excluded, err := t.excludes(s); excluded || err != nil {
			return 0, err
		}
	}
	if err := s.extent.Group.Prefetch(s.selection.Positions); err != nil {
		return 0, err
	}
	passed = s.length()
	*s.player.RowsRead += int64(passed)
	s.mask = column.Resize(s.mask, simd.MaskWords(passed))
	simd.FillMask(s.mask, passed)
	if s.extent.HasDeleted() {
		s.extent.ClearDeleted(s.mask)
		if passed = simd.CountMask(s.mask); passed == 0 {
			return 0, nil
		}
	}
	slices.SortStableFunc(s.tests[:len(s.tests)-s.fixed], func(a, b *rankedTest) int {
		return cmp.Compare(a.rank(), b.rank())
	})
	err = eval.Conjunction(len(s.tests), s.triesOnce, func(i int) (bool, error) {
		t := s.tests[i]
		if t.resting() {
			return true, nil
		}
		err := t.apply(s, passed)
		left := simd.CountMask(s.mask) // a test that fails may have dropped some rows first
		t.tried, t.passed = t.tried/2+float64(passed), t.passed/2+float64(left)
		passed = left
		return passed > 0, err
	})
	return passed, err
}

// triesOnce reports whether a test's error is final. Only an expression can fail because of a row.
func (s *scanner) triesOnce(i int) bool {
	t, ok := s.tests[i].test.(*exprTest)
	return !ok || t.volatile
}

// resting reports whether to leave out a key filter that has dropped next to
// nothing. It gets another try now and then, as the data may change along the table.
func (t *rankedTest) resting() bool {
	const useless, retryEvery = 0.95, 8
	if _, optional := t.test.(*keyTest); !optional || t.passed <= useless*t.tried {
		return false
	}
	t.skipped++
	return t.skipped%retryEvery != 0
}

// window is some of an extent's rows: those listed, counting from start, or else
// the n that begin there.
type window struct {
	start, n int
	rows     []int32
	// runEnds, if the rows have few gaps, says where each stretch without one ends among them.
	runEnds []int32
}

// findRuns returns the runEnds of ascending rows, or nil.
func (s *scanner) findRuns(rows []int32) []int32 {
	const rowsForGap = 24
	if missing := int(rows[len(rows)-1]-rows[0]) + 1 - len(rows); missing*rowsForGap > len(rows) {
		return nil
	}
	s.runEnds = s.runEnds[:0]
	for i := 1; i < len(rows); i++ {
		const leap = 8
		for i+leap < len(rows) && rows[i+leap-1] == rows[i-1]+leap {
			i += leap
		}
		if rows[i] != rows[i-1]+1 {
			s.runEnds = append(s.runEnds, int32(i))
		}
	}
	s.runEnds = append(s.runEnds, int32(len(rows)))
	return s.runEnds
}

func closeGaps[T any](values []T, w window) []T {
	for i, end := range w.runEnds[1:] {
		start := w.runEnds[i]
		copy(values[start:end], values[w.rows[start]-w.rows[0]:])
	}
	return values[:w.n]
}

// eachWindow covers the rows of the mask, of which there are that many, in batches.
func (s *scanner) eachWindow(passed int, each func(window) error) error {
	size := s.player.BatchRows
	if passed == s.length() {
		return column.Windows(passed, size, func(from, to int) error { return each(window{start: from, n: to - from}) })
	}
	for word := 0; word < len(s.mask); {
		end, count := word, 0
		for ; end < len(s.mask) && (count == 0 || count+64 <= size); end++ {
			count += bits.OnesCount64(s.mask[end])
		}
		s.rows = simd.MaskToRows(s.rows, s.mask[word:end])
		if err := column.Windows(count, size, func(from, to int) error {
			return each(window{
				start: 64 * word, n: to - from, rows: s.rows[from:to], runEnds: s.findRuns(s.rows[from:to]),
			})
		}); err != nil {
			return err
		}
		word = end
	}
	return nil
}

// decode reads a window of a column into out.
func (s *scanner) decode(col int, w window, out *column.Vector) error {
	from := s.extent.From + w.start
	if s.isID(col) {
		s.extent.Group.ReadIDs(from, w.n, w.rows, out)
		return nil
	}
	c, err := s.chunk(col)
	if err != nil {
		return err
	}
	switch {
	case w.rows == nil:
		c.Read(from, w.n, out)
	case w.runEnds != nil:
		// Decoding all rows and closing the few gaps beats picking the rows one by one.
		c.Read(from+int(w.rows[0]), int(w.rows[w.n-1]-w.rows[0])+1, out)
		out.Words = closeGaps(out.Words, w)
		if out.Nulls != nil {
			out.Nulls = closeGaps(out.Nulls, w)
		}
	default:
		c.ReadRows(from, w.rows, out)
	}
	return nil
}

func (s *scanner) emit(w window, push func(*column.Batch) error) error {
	s.batch.Rows = w.n
	for i, col := range s.output {
		if err := s.decode(col, w, s.batch.Columns[i]); err != nil {
			return err
		}
	}
	return push(s.batch)
}
