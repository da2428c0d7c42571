package plan

// Recursion gives the rows of Seed, and then those of Step for as long as there are
// any. In each round Step's Feedback nodes give the rows of the round before.
// Columns[i] is Sources[0][i] of Seed and Sources[1][i] of Step, all of one type.
type Recursion struct {
	// Loop tells the recursions of a query apart. A copy keeps it.
	Loop       int
	Name       string
	Seed, Step Node
	Sources    [][]ColumnID
	Columns    []ColumnID
	// Distinct drops each row that has been given before.
	Distinct bool
}

// Feedback reads the last round of the nearest Recursion around it that has its Loop.
// Columns[i] is that node's Columns[i].
type Feedback struct {
	Loop    int
	Columns []ColumnID
	// Awaits is set during unnesting. It lists an enclosing query's columns that the
	// rows are about to carry.
	Awaits []ColumnID
}

// Inputs implements Node.
func (n *Recursion) Inputs() []*Node { return []*Node{&n.Seed, &n.Step} }

// Inputs implements Node.
func (*Feedback) Inputs() []*Node { return nil }
