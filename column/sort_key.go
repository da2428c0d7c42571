package column

// Direction says how one sort key is ordered. The zero value is SQL's default:
// ascending, with nulls last.
type Direction struct {
	Descending bool `json:",omitempty"`
	NullsFirst bool `json:",omitempty"`
}

// SortKey orders rows by the column at a position in a batch or table.
type SortKey struct {
	Column int
	Direction
}
