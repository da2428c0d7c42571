package column

import "github.com/tutti-sql/tutti/column/datetime"

// HasStyle reports whether a session's settings bear on what values of t mean or how they are spelled.
func (t Type) HasStyle() bool {
	return t.Kind == Date || t.Kind == Record || t.Kind == Interval || t.Kind.HasClock()
}

// In returns t with a style, if it is of a kind that has one.
func (t Type) In(style *datetime.Style) Type {
	if t.HasStyle() {
		t.Style = style
	}
	return t
}
