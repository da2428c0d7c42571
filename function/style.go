package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// styledKernel returns a kernel, for one goroutine, that computes in a style. Nil is the default style.
type styledKernel = func(*datetime.Style) Kernel

// styled gives a function that was declared with a nil kernel one that takes a session's style.
func (s *Scalar) styled(newKernel styledKernel) *Scalar {
	s.NewStyledKernel = newKernel
	return s.stateful(func() Kernel { return newKernel(nil) })
}

// withStyle adapts a kernel that keeps no state.
func withStyle(kernel func(style *datetime.Style, args []*column.Vector, out *column.Vector) error) styledKernel {
	return func(style *datetime.Style) Kernel {
		return func(args []*column.Vector, out *column.Vector) error { return kernel(style, args, out) }
	}
}

// kernelIn is kernel for a style.
func (s *Scalar) kernelIn(style *datetime.Style) Kernel {
	if s.NewStyledKernel != nil {
		return s.NewStyledKernel(style)
	}
	return s.kernel()
}

// NeedsStyle reports whether a call with these argument and result types may give
// another answer in the style than it does without one.
func (s *Scalar) NeedsStyle(style *datetime.Style, args []column.Type, result column.Type) bool {
	switch {
	case s.NewStyledKernel == nil:
		return false
	case s.IsCast() && args[0].Element().Kind.IsString() && result.HasStyle(): // the text may be 'now'
		return true
	}
	return !style.IsDefault() && (result.HasStyle() || slices.ContainsFunc(args, column.Type.HasStyle))
}

// In returns a copy of s that computes in a session's style.
func (s *Scalar) In(style *datetime.Style) *Scalar {
	styled := *s
	styled.Style, styled.Kernel = style, nil
	styled.NewKernel = func() Kernel { return s.kernelIn(style) }
	return styled.madeFrom(s, Recipe{Step: styleStep, Style: style})
}

// In returns a, or a copy that spells its arguments in a session's style if that bears on it.
func (a *Aggregate) In(style *datetime.Style, args []column.Type) *Aggregate {
	if a.newStyled == nil || style.IsDefault() || !slices.ContainsFunc(args, column.Type.HasStyle) {
		return a
	}
	styled := *a
	styled.New = a.newStyled(style)
	return &styled
}
