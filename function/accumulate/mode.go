package accumulate

import (
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
)

// Mode finds the first of the longest runs of equal values in groups that come
// sorted, one after another.
type Mode struct {
	result column.Type
	groups []commonest
	// The run that the last batch ended in.
	group      int32
	run        commonest
	key        column.Value
	bytes      int
	rows       rows
	keys, cell column.Vector

	counts []int32
	sorter order.Sorter
	sorted column.Vector
}

type commonest struct {
	value column.Value
	count int64
}

// NewMode returns the state of mode.
func NewMode(_ []column.Type, result column.Type) *Mode { return &Mode{result: result, group: -1} }

// Resize adds empty groups.
func (m *Mode) Resize(n int) { m.groups = grown(m.groups, n) }

// Clear drops all groups.
func (m *Mode) Clear() { m.groups, m.group, m.bytes = m.groups[:0], -1, 0 }

// Size returns the bytes in use.
func (m *Mode) Size() int { return len(m.groups)*int(unsafe.Sizeof(commonest{})) + m.bytes }

// AddRuns adds each run to its group.
func (m *Mode) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return m.Add(m.rows.expand(first, ends), args)
}

// Add measures the runs. It copies a value only if it leads or ends the batch.
func (m *Mode) Add(groups []int32, args []*column.Vector) error {
	keys := column.Key(args[0], &m.keys)
	for from, to := 0, 0; from < len(groups); from = to {
		for to++; to < len(groups) && groups[to] == groups[from] && column.CompareKeys(keys, from, keys, to) == 0; {
			to++
		}
		best, run := &m.groups[groups[from]], commonest{count: int64(to - from)}
		if from == 0 && groups[0] == m.group && keys.Value(0) == m.key {
			run.value, run.count = m.run.value, run.count+m.run.count
		} else if run.count > best.count || to == len(groups) {
			run.value = args[0].Value(from)
		}
		if run.count > best.count {
			m.bytes += len(run.value.Bytes) - len(best.value.Bytes)
			*best = run
		}
		if to == len(groups) {
			m.group, m.run, m.key = groups[from], run, keys.Value(from)
		}
	}
	return nil
}

// Results gives each group's commonest value.
func (m *Mode) Results(from, to int, out *column.Vector) error {
	out.Reset(m.result, 0)
	for _, group := range m.groups[from:to] {
		if group.count == 0 {
			group.value = column.Null
		}
		m.cell.Fill(m.result, group.value, 1)
		out.Append(&m.cell)
	}
	return nil
}
