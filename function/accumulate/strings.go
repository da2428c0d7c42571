package accumulate

import (
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Strings is the state of string_agg.
type Strings struct {
	joined []seen[[]byte]
	bytes  int
	rows   rows
}

// NewStrings returns the state of string_agg.
func NewStrings(_ []column.Type, _ column.Type) *Strings { return new(Strings) }

// Resize adds empty groups.
func (s *Strings) Resize(n int) { s.joined = grown(s.joined, n) }

// Clear drops all groups.
func (s *Strings) Clear() {
	clear(s.joined)
	s.joined, s.bytes = s.joined[:0], 0
}

// Size returns the bytes in use.
func (s *Strings) Size() int { return len(s.joined)*int(unsafe.Sizeof(seen[[]byte]{})) + s.bytes }

// Add appends each row to its group, after the row's delimiter unless it comes first.
func (s *Strings) Add(groups []int32, args []*column.Vector) error {
	values, delimiters := args[0], args[1]
	for i, g := range groups {
		if values.IsNull(i) {
			continue
		}
		text := s.joined[g].state
		if s.joined[g].ok && !delimiters.IsNull(i) {
			text = append(text, delimiters.Bytes(i)...)
		}
		text = append(text, values.Bytes(i)...)
		if len(text) > column.MaxValueBytes {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "string is longer than the maximum of %d bytes",
				column.MaxValueBytes)
		}
		s.bytes += cap(text) - cap(s.joined[g].state)
		s.joined[g] = seen[[]byte]{text, true}
	}
	return nil
}

// AddRuns appends each run to its group.
func (s *Strings) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return s.Add(s.rows.expand(first, ends), args)
}

// Results gives the joined strings.
func (s *Strings) Results(from, to int, out *column.Vector) error {
	out.Reset(column.Text.Type(), to-from)
	for i, text := range s.joined[from:to] {
		out.SetBytes(i, text.state)
		if !text.ok {
			out.SetNull(i)
		}
	}
	return nil
}
