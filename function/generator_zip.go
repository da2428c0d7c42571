package function

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// Zip returns the generator that runs the parts side by side, as ROWS FROM does, and
// pads the shorter with nulls. It has all their arguments and all their columns, and
// with ordinality one more, which numbers the results.
func Zip(parts []*Generator, ordinality bool) *Generator {
	if len(parts) == 1 && !ordinality {
		return parts[0]
	}
	return zip(parts, ordinality, 0)
}

// Padded returns the generator that gives a row of nulls where g gives none, as a left join does.
func Padded(g *Generator) *Generator {
	padded := zip([]*Generator{g}, false, 1)
	padded.Name += " or nulls"
	return padded
}

func zip(parts []*Generator, ordinality bool, atLeast int64) *Generator {
	g := &Generator{NewExpander: func() Expander {
		z := &zipper{parts: make([]zipped, len(parts)), ordinality: ordinality, atLeast: atLeast}
		for i, part := range parts {
			z.parts[i] = zipped{
				Expander: part.NewExpander(), arity: len(part.Args),
				columns: column.NewUntypedBatch(len(part.Outputs())).Columns,
			}
		}
		return z
	}}
	var names []string
	var columns []column.Field
	for _, part := range parts {
		names, g.Args, columns = append(names, part.Name), append(g.Args, part.Args...),
			append(columns, part.Outputs()...)
	}
	if ordinality {
		names, columns = append(names, "ordinality"), append(columns, column.Field{Name: "ordinality", Type: tInt8})
	}
	g.Name = strings.Join(names, " & ")
	g.giving(columns...)
	return g
}

type zipper struct {
	parts      []zipped
	ordinality bool
	atLeast    int64

	rows, picks []int32
	places      []int64
}

type zipped struct {
	Expander
	arity   int
	counts  []int64
	columns []*column.Vector
}

func (z *zipper) Expand(args []*column.Vector, counts []int64) error {
	for i := range counts {
		counts[i] = z.atLeast
	}
	for p := range z.parts {
		part := &z.parts[p]
		part.counts = append(part.counts[:0], counts...)
		if err := part.Expand(args[:part.arity], part.counts); err != nil {
			return err
		}
		for i, count := range part.counts {
			counts[i] = max(counts[i], count)
		}
		args = args[part.arity:]
	}
	return nil
}

func (z *zipper) Read(rows []int32, places []int64, out []*column.Vector) error {
	for p := range z.parts {
		part := &z.parts[p]
		if err := z.readPart(part, rows, places, out[:len(part.columns)]); err != nil {
			return err
		}
		out = out[len(part.columns):]
	}
	if z.ordinality {
		for k, place := range places {
			out[0].Words[k] = place + 1
		}
	}
	return nil
}

func (z *zipper) readPart(part *zipped, rows []int32, places []int64, out []*column.Vector) error {
	z.rows, z.places, z.picks = z.rows[:0], z.places[:0], z.picks[:0]
	for k, row := range rows {
		z.picks = append(z.picks, -1)
		if places[k] < part.counts[row] {
			z.picks[k], z.rows, z.places = int32(len(z.rows)), append(z.rows, row), append(z.places, places[k])
		}
	}
	if len(z.rows) == len(rows) {
		return part.Read(rows, places, out)
	}
	for i, v := range part.columns {
		v.Reset(out[i].Type, len(z.rows))
	}
	if len(z.rows) > 0 {
		if err := part.Read(z.rows, z.places, part.columns); err != nil {
			return err
		}
	}
	for i, v := range part.columns {
		out[i].GatherOrNull(v, z.picks)
	}
	return nil
}
