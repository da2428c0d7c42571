package connector

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column"
)

// RejectFilter is one reader's end of a reject link. It parts the good rows of a batch from the bad.
type RejectFilter struct {
	good    []int32
	kept    *column.Batch
	rejects *column.Batch
	whole   column.Batch
	checks  []Check
	tests   []func(*column.Batch) ([]int32, error)
}

// NewRejectFilter returns a filter for batches that have these types.
func NewRejectFilter(types []column.Type, t *RejectCounter) *RejectFilter {
	var rejectTypes []column.Type
	for _, c := range t.Columns() {
		rejectTypes = append(rejectTypes, c.Type)
	}
	s := &RejectFilter{kept: column.NewBatch(types), rejects: column.NewBatch(rejectTypes), checks: t.Checks}
	for _, check := range t.Checks {
		s.tests = append(s.tests, check.NewTest())
	}
	return s
}

// Check adds the faults that the checks find, and returns the first of each row, in the rows' order.
// No check sees a row that is known to be bad.
func (s *RejectFilter) Check(rows *column.Batch, faults []BadRecord) ([]BadRecord, error) {
	faults = firstFaults(faults)
	for i, test := range s.tests {
		good := s.without(rows, faults, false)
		if good.Rows == 0 {
			break
		}
		broken, err := test(good)
		if err != nil {
			return nil, err
		}
		for _, row := range broken {
			if good != rows {
				row = s.good[row]
			}
			faults = append(faults, BadRecord{Row: int(row), Err: s.checks[i].Err})
		}
		faults = firstFaults(faults)
	}
	return faults, nil
}

// firstFaults orders faults by row, and keeps for each row the one that was found first.
func firstFaults(faults []BadRecord) []BadRecord {
	slices.SortStableFunc(faults, func(a, b BadRecord) int { return cmp.Compare(a.Row, b.Row) })
	return slices.CompactFunc(faults, func(a, b BadRecord) bool { return a.Row == b.Row })
}

// without returns the rows that have no fault, or all with nulls in place of those that have.
func (s *RejectFilter) without(rows *column.Batch, faults []BadRecord, asNulls bool) *column.Batch {
	if len(faults) == 0 {
		return rows
	}
	s.good = s.good[:0]
	for row := range rows.Rows {
		if len(faults) == 0 || faults[0].Row != row {
			s.good = append(s.good, int32(row))
		} else {
			faults = faults[1:]
			if asNulls {
				s.good = append(s.good, -1)
			}
		}
	}
	for i, v := range s.kept.Columns {
		v.GatherOrNull(rows.Columns[i], s.good)
	}
	s.kept.Rows = len(s.good)
	return s.kept
}

// Filter returns the rows without those that have faults, which Check has ordered.
// If rejects are kept, they stay, as nulls, and the reject columns are added.
func (s *RejectFilter) Filter(rows *column.Batch, file string, faults []BadRecord) *column.Batch {
	keep := len(s.rejects.Columns) > 0
	rows = s.without(rows, faults, keep)
	if !keep {
		return rows
	}
	s.describe(rows.Rows, file, faults)
	s.whole.Widen(rows, s.rejects.Columns...)
	return &s.whole
}

func (s *RejectFilter) describe(rows int, path string, faults []BadRecord) {
	for _, v := range s.rejects.Columns {
		v.Fill(v.Type, column.Null, rows)
		v.Const = len(faults) == 0
	}
	c := s.rejects.Columns
	file, line, field, record, reason := c[0], c[1], c[2], c[3], c[4]
	for _, f := range faults {
		file.SetText(f.Row, path)
		line.Words[f.Row] = f.Line
		field.SetText(f.Row, f.Field)
		record.SetText(f.Row, Printable(f.Record, column.MaxValueBytes-len("...")))
		reason.SetText(f.Row, Printable([]byte(f.Err.Message), column.MaxValueBytes-len("...")))
		for _, v := range c {
			v.Nulls[f.Row] = v == field && f.Field == ""
		}
	}
}
