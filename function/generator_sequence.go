package function

import "github.com/tutti-sql/tutti/column"

// Sequence is the results for one row of arguments.
type Sequence interface {
	Len() int64
	// Read sets out, which the caller has reset, to the results that start at from.
	Read(from int64, out *column.Vector) error
}

// sequenced declares a set-returning function of one column that opens a Sequence for
// each row of arguments without nulls. That suits one that gives many results a row.
func (t *table) sequenced(
	name string, args []column.Type, result column.Type, open func([]column.Value) (Sequence, error), doc string,
) *Generator {
	return t.setReturning(name, args, result, func() Expander { return &sequences{open: open} }, doc)
}

// sequences keeps only one Sequence open, since each may be large.
type sequences struct {
	open    func([]column.Value) (Sequence, error)
	args    []*column.Vector
	values  []column.Value
	row     int
	current Sequence
	part    column.Vector
}

func (s *sequences) seek(row int) (err error) {
	if row != s.row {
		s.values = s.values[:0]
		for _, arg := range s.args {
			s.values = append(s.values, arg.Value(row))
		}
		s.row = row
		s.current, err = s.open(s.values)
	}
	return err
}

func (s *sequences) Expand(args []*column.Vector, counts []int64) error {
	s.args, s.row = args, -1
	for row := range counts {
		counts[row] = 0
		if !anyNull(args, row) {
			if err := s.seek(row); err != nil {
				return err
			}
			counts[row] = s.current.Len()
		}
	}
	return nil
}

func (s *sequences) Read(rows []int32, places []int64, out []*column.Vector) error {
	out[0].Reset(out[0].Type, 0)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && rows[end] == rows[start] {
			end++
		}
		if err := s.seek(int(rows[start])); err != nil {
			return err
		}
		s.part.Reset(out[0].Type, end-start)
		if err := s.current.Read(places[start], &s.part); err != nil {
			return err
		}
		out[0].Append(&s.part)
	}
	return nil
}
