package aggregate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// sortMethod streams: a group ends where its keys do, so it holds about a batch of
// groups however many there are. Without keys, all rows are one group.
type sortMethod struct {
	*groups
	runs      flow.Runs
	part      *column.Batch
	ends, ids []int32
}

func (s *sortMethod) Begin(piece int) error {
	s.runs.Reset()
	if len(s.spec.Keys) == 0 {
		s.firsts.Rows = 1
		s.resize()
	}
	return s.Consumer.Begin(piece)
}

func (s *sortMethod) Push(b *column.Batch) error {
	if len(s.spec.Keys) == 0 {
		return s.addRuns(b, nil)
	}
	starts := s.runs.Starts(s.keys.Pick(b))
	if len(starts) == 0 || 2*s.count() < s.env.BatchRows {
		return s.addRuns(b, starts)
	}
	// The held groups can go once the last of them has all its rows.
	first := starts[0]
	if first > 0 {
		if err := s.addRuns(s.window(b, 0, int(first)), nil); err != nil {
			return err
		}
	}
	if err := s.flush(); err != nil {
		return err
	}
	for i := range starts {
		starts[i] -= first
	}
	return s.addRuns(s.window(b, int(first), b.Rows), starts)
}

func (s *sortMethod) window(b *column.Batch, from, to int) *column.Batch {
	if s.part == nil {
		s.part = column.NewUntypedBatch(len(b.Columns))
	}
	s.part.View(b, from, to)
	return s.part
}

// addRuns adds the rows of b, which open groups at starts.
func (s *sortMethod) addRuns(b *column.Batch, starts []int32) error {
	first, inner := s.count()-1, starts
	if len(starts) > 0 && starts[0] == 0 {
		first, inner = first+1, starts[1:]
	}
	s.ends, s.ids = append(append(s.ends[:0], inner...), int32(b.Rows)), s.ids[:0]
	s.open(b, starts)
	s.env.Hold(s.size()) // about a batch of groups, which cannot be made less
	for _, c := range s.calls {
		var err error
		if c.takesAll() {
			err = c.state.AddRuns(first, s.ends, c.flatten(c.args.Pick(b)))
		} else {
			err = c.add(b, s.groupOfEachRow(first))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sortMethod) groupOfEachRow(first int) []int32 {
	for run, end := range s.ends {
		for len(s.ids) < int(end) {
			s.ids = append(s.ids, int32(first+run))
		}
	}
	return s.ids
}

func (s *sortMethod) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.Consumer.End()
}
