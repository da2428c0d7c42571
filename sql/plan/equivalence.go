package plan

import "slices"

// Equivalences is disjoint classes of columns whose keys agree in every row. It never changes once made.
type Equivalences []ColumnSet

// With returns the classes in which two more columns agree.
func (e Equivalences) With(a, b ColumnID) Equivalences {
	merged := SetOf(a, b)
	classes := make(Equivalences, 0, len(e)+1)
	for _, class := range e {
		if class.Has(a) || class.Has(b) {
			merged.AddAll(class)
		} else {
			classes = append(classes, class)
		}
	}
	return append(classes, merged)
}

// Beside returns the classes of a join's two sides, which have no column in common.
func (e Equivalences) Beside(other Equivalences) Equivalences { return slices.Concat(e, other) }

// Of returns a column and those that agree with it.
func (e Equivalences) Of(c ColumnID) ColumnSet {
	for _, class := range e {
		if class.Has(c) {
			return class
		}
	}
	return SetOf(c)
}

// Agree reports whether two columns are the same or in one class.
func (e Equivalences) Agree(a, b ColumnID) bool {
	return a == b || slices.ContainsFunc(e, func(class ColumnSet) bool { return class.Has(a) && class.Has(b) })
}
