package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// NeedsStyle reports whether a call with these argument and result types may give
// another answer in the style than it does without one.
func (s *Scalar) NeedsStyle(style *datetime.Style, args []column.Type, result column.Type) bool {
	switch {
	case s.Comparison != 0:
		return false
	case s.IsCast() && args[0].Kind.IsString() && result.HasStyle(): // the text may be 'now'
		return true
	}
	return !style.IsDefault() && (result.HasStyle() || slices.ContainsFunc(args, column.Type.HasStyle))
}

// In returns a copy of s that computes in a session's style. Its kernel finds the
// style in the types of its arguments and result, and so do the text forms that it asks for.
func (s *Scalar) In(style *datetime.Style) *Scalar {
	styled := *s
	styled.Style, styled.Kernel = style, nil
	styled.NewKernel = func() Kernel {
		kernel := s.kernel()
		var views []*column.Vector
		return func(args []*column.Vector, out *column.Vector) error {
			for i, arg := range args {
				if i == len(views) {
					views = append(views, new(column.Vector))
				}
				views[i].View(arg, 0, arg.Len())
				views[i].Type = arg.Type.In(style)
			}
			out.Type = out.Type.In(style)
			err := kernel(views[:len(args)], out)
			out.Type.Style = nil
			return err
		}
	}
	return styled.madeFrom(s, Recipe{Step: styleStep, Style: style})
}

// styleOf returns the style of the call that a kernel is computing.
func styleOf(args []*column.Vector, out *column.Vector) *datetime.Style {
	for _, arg := range args {
		if arg.Type.Style != nil {
			return arg.Type.Style
		}
	}
	return out.Type.Style
}

// In returns a, or a copy that spells its arguments in a session's style if that bears on it.
func (a *Aggregate) In(style *datetime.Style, args []column.Type) *Aggregate {
	if style.IsDefault() || !slices.Contains(jsonTypes, a.Result) || !slices.ContainsFunc(args, column.Type.HasStyle) {
		return a
	}
	styled := *a
	styled.New = func(args []column.Type, result column.Type) Accumulator {
		args = slices.Clone(args)
		for i, t := range args {
			args[i] = t.In(style)
		}
		return a.New(args, result)
	}
	return &styled
}
