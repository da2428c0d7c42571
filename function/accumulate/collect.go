package accumulate

import (
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Collection appends bytes for each row to its group, and is null for a group without rows.
type Collection struct {
	result column.Type
	add    func(dst []byte, args []*column.Vector, row int) ([]byte, error)
	finish func(dst, collected []byte) ([]byte, error)

	groups []seen[[]byte]
	bytes  int
	rows   rows
}

// NewCollection returns a state that add appends each row to. If finish is not nil,
// it appends a group's result.
func NewCollection(result column.Type, add func(dst []byte, args []*column.Vector, row int) ([]byte, error),
	finish func(dst, collected []byte) ([]byte, error),
) *Collection {
	return &Collection{result: result, add: add, finish: finish}
}

// NewElements returns the state of array_agg.
func NewElements(_ []column.Type, result column.Type) *Collection {
	return NewCollection(result, func(dst []byte, args []*column.Vector, row int) ([]byte, error) {
		return column.AppendElement(dst, args[0], row), nil
	}, nil)
}

// NewSubarrays returns the state of array_agg of arrays.
func NewSubarrays(_ []column.Type, result column.Type) *Collection {
	var item column.ArrayReader
	return NewCollection(result, func(dst []byte, args []*column.Vector, row int) ([]byte, error) {
		if args[0].IsNull(row) {
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "cannot accumulate null arrays")
		}
		item.Read(args[0], row)
		if len(item.Shape) == 0 && len(dst) == 0 {
			return nil, sqlerr.New(sqlerr.ArraySubscriptError, "cannot accumulate empty arrays")
		}
		if err := column.CheckDimensions(len(item.Shape) + 1); err != nil {
			return nil, err
		}
		dst, matching := item.Stack(dst, 0)
		if !matching {
			return nil, sqlerr.New(sqlerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
		}
		return dst, nil
	}, nil)
}

// Resize adds empty groups.
func (c *Collection) Resize(n int) { c.groups = grown(c.groups, n) }

// Clear drops all groups.
func (c *Collection) Clear() {
	clear(c.groups)
	c.groups, c.bytes = c.groups[:0], 0
}

// Size returns the bytes in use.
func (c *Collection) Size() int { return len(c.groups)*int(unsafe.Sizeof(seen[[]byte]{})) + c.bytes }

// Add appends each row to its group.
func (c *Collection) Add(groups []int32, args []*column.Vector) error {
	for i, g := range groups {
		before := c.groups[g].state
		after, err := c.add(before, args, i)
		if err != nil {
			return err
		}
		if len(after) > column.MaxValueBytes {
			return column.ErrTooLarge
		}
		c.bytes += cap(after) - cap(before)
		c.groups[g] = seen[[]byte]{after, true}
	}
	return nil
}

// AddRuns appends each run to its group.
func (c *Collection) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return c.Add(c.rows.expand(first, ends), args)
}

// Results gives what the groups have collected.
func (c *Collection) Results(from, to int, out *column.Vector) error {
	out.Reset(c.result, to-from)
	for i, group := range c.groups[from:to] {
		switch start := len(out.Data); {
		case !group.ok:
			out.SetNull(i)
		case c.finish == nil:
			out.SetBytes(i, group.state)
		default:
			data, err := c.finish(out.Data, group.state)
			if err != nil {
				return err
			}
			if len(data)-start > column.MaxValueBytes {
				return column.ErrTooLarge
			}
			out.Data = data
			out.SetTail(i, start)
		}
	}
	return nil
}
