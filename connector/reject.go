package connector

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Rejects says what becomes of bad records. By default the first one fails the job.
type Rejects struct {
	// Continue lets the job go on past Limit bad records, or past any number if that is 0.
	Continue bool  `json:",omitzero"`
	Limit    int64 `json:",omitzero"`
	// Keep gives each bad record as a row that has values only in the reject columns.
	Keep bool `json:",omitzero"`
	// Silent asks for no notice of how many there were.
	Silent bool `json:",omitzero"`
}

// RejectColumns describe a bad record. They are null for a good one, and the last only for that.
var RejectColumns = []catalog.Column{
	{Name: "file", Type: column.Text.Type()},
	{Name: "line", Type: column.Int8.Type()},
	{Name: "field", Type: column.Text.Type()},
	{Name: "record", Type: column.Text.Type()},
	{Name: "reason", Type: column.Text.Type()},
}

// Columns returns the columns that follow a source's own.
func (r Rejects) Columns() []catalog.Column {
	if r.Keep {
		return RejectColumns
	}
	return nil
}

// Tally counts the bad records that the readers of one source have passed over.
type Tally struct {
	Rejects
	Count atomic.Int64
	// Checks find more bad records, among those whose values are good.
	Checks []Check
}

// Check is a constraint on the records of a source.
type Check struct {
	// NewTest returns a function, for one goroutine, that gives the rows which break it.
	NewTest func() func(*column.Batch) ([]int32, error)
	Err     *sqlerr.Error
}

// Add counts one more, and fails if that is over the limit.
func (t *Tally) Add(cause *sqlerr.Error) *sqlerr.Error {
	if t.Count.Add(1) <= t.Limit || t.Limit == 0 {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", t.Limit).
		WithDetail("The record over the limit: %s.", cause.Message)
}

// Fault is what is wrong with one record of a batch.
type Fault struct {
	Row int
	Err *sqlerr.Error
	// Field names the column that is to blame, if one is.
	Field string
	// Line and Record are its place and its text as it was written.
	Line   int64
	Record []byte
}

// firstFaults orders faults by row, and keeps for each row the one that was found first.
func firstFaults(faults []Fault) []Fault {
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	return slices.CompactFunc(faults, func(a, b Fault) bool { return a.Row == b.Row })
}

// Convert is format.ParseText that goes on after a bad value. It reports each to bad,
// and makes it null in both vectors.
func Convert(t column.Type, text, out *column.Vector, bad func(row int, err error)) {
	row, err := format.ParseText(t, text, out)
	if err == nil {
		return
	}
	var rest column.Vector
	for from := 0; err != nil; row, err = format.ParseText(t, &rest, out) {
		from += row
		bad(from, err)
		text.SetNull(from)
		rest.View(text, from, text.Len())
	}
	// Only the batch as a whole can still be at fault, by its size.
	for row, err = format.ParseText(t, text, out); err != nil; row, err = format.ParseText(t, text, out) {
		bad(row, err)
		text.SetNull(row)
	}
}

// Sorter is one reader's end of a reject link. It parts the good rows of a batch from the bad.
type Sorter struct {
	good    []int32
	kept    *column.Batch
	rejects *column.Batch
	whole   column.Batch
	checks  []Check
	tests   []func(*column.Batch) ([]int32, error)
}

// NewSorter returns a sorter for batches that have these types.
func NewSorter(types []column.Type, t *Tally) *Sorter {
	var rejectTypes []column.Type
	for _, c := range t.Columns() {
		rejectTypes = append(rejectTypes, c.Type)
	}
	s := &Sorter{kept: column.NewBatch(types), rejects: column.NewBatch(rejectTypes), checks: t.Checks}
	for _, check := range t.Checks {
		s.tests = append(s.tests, check.NewTest())
	}
	return s
}

// Check adds the faults that the checks find, and returns the first of each row, in the rows' order.
// No check sees a row that is known to be bad.
func (s *Sorter) Check(rows *column.Batch, faults []Fault) ([]Fault, error) {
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
			faults = append(faults, Fault{Row: int(row), Err: s.checks[i].Err})
		}
		faults = firstFaults(faults)
	}
	return faults, nil
}

// without returns the rows that have no fault, or all with nulls in place of those that have.
func (s *Sorter) without(rows *column.Batch, faults []Fault, asNulls bool) *column.Batch {
	if len(faults) == 0 {
		return rows
	}
	s.good = s.good[:0]
	for row := range rows.Rows {
		if len(faults) == 0 || faults[0].Row != row {
			s.good = append(s.good, int32(row))
		} else if faults = faults[1:]; asNulls {
			s.good = append(s.good, -1)
		}
	}
	for i, v := range s.kept.Columns {
		v.GatherOrNull(rows.Columns[i], s.good)
	}
	s.kept.Rows = len(s.good)
	return s.kept
}

// Sort returns the rows without those that have faults, which Check has ordered.
// If rejects are kept, they stay, as nulls, and the reject columns are added.
func (s *Sorter) Sort(rows *column.Batch, file string, faults []Fault) *column.Batch {
	keep := len(s.rejects.Columns) > 0
	if rows = s.without(rows, faults, keep); !keep {
		return rows
	}
	s.describe(rows.Rows, file, faults)
	s.whole.Widen(rows, s.rejects.Columns...)
	return &s.whole
}

func (s *Sorter) describe(rows int, path string, faults []Fault) {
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
		record.SetText(f.Row, Legible(f.Record, column.MaxValueBytes-len("...")))
		reason.SetText(f.Row, Legible([]byte(f.Err.Message), column.MaxValueBytes-len("...")))
		for _, v := range c {
			v.Nulls[f.Row] = v == field && f.Field == ""
		}
	}
}

// Legible returns about limit bytes of raw as valid text. A byte that text cannot hold is spelled \xNN.
func Legible(raw []byte, limit int) string {
	const digits, widest = "0123456789abcdef", len(`\xNN`)
	var text strings.Builder
	for len(raw) > 0 {
		if text.Len() > limit-widest {
			return text.String() + "..."
		}
		r, size := utf8.DecodeRune(raw)
		if r == 0 || r == utf8.RuneError && size == 1 {
			text.Write([]byte{'\\', 'x', digits[raw[0]>>4], digits[raw[0]&15]})
		} else {
			text.Write(raw[:size])
		}
		raw = raw[size:]
	}
	return text.String()
}
