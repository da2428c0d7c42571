package function

import "github.com/tutti-sql/tutti/column"

// composed declares an aggregate that a kernel finishes from the results of others,
// each of which splits into one part.
func (t *table) composed(
	name string, arg, result column.Type, finish Kernel, doc string, parts ...*Aggregate,
) *Aggregate {
	split := &Split{Finish: &Scalar{Name: "finish_" + name, Result: result, SeesNulls: true, Kernel: finish}}
	for _, part := range parts {
		split.Parts = append(split.Parts, part.Split.Parts[0])
		split.Finish.Args = append(split.Finish.Args, part.Result)
	}
	a := t.aggregate(name, takes(arg), result, func(args []column.Type, result column.Type) Accumulator {
		c := &composite{result: result, finish: finish}
		for _, part := range parts {
			c.parts = append(c.parts, part.New(args, part.Result))
			c.summaries = append(c.summaries, new(column.Vector))
		}
		return c
	}, doc)
	a.Split = split
	return a
}

// composite is the accumulator of a composed aggregate that runs in one step.
type composite struct {
	result    column.Type
	finish    Kernel
	parts     []Accumulator
	summaries []*column.Vector
}

func (c *composite) Resize(n int) {
	for _, part := range c.parts {
		part.Resize(n)
	}
}

func (c *composite) Add(groups []int32, args []*column.Vector) error {
	for _, part := range c.parts {
		if err := part.Add(groups, args); err != nil {
			return err
		}
	}
	return nil
}

func (c *composite) AddRuns(first int, ends []int32, args []*column.Vector) error {
	for _, part := range c.parts {
		if err := part.AddRuns(first, ends, args); err != nil {
			return err
		}
	}
	return nil
}

func (c *composite) Results(from, to int, out *column.Vector) error {
	for i, part := range c.parts {
		if err := part.Results(from, to, c.summaries[i]); err != nil {
			return err
		}
	}
	out.Reset(c.result, to-from)
	return c.finish(c.summaries, out)
}

func (c *composite) Clear() {
	for _, part := range c.parts {
		part.Clear()
	}
}

func (c *composite) Size() int {
	size := 0
	for _, part := range c.parts {
		size += part.Size()
	}
	return size
}
