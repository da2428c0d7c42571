package plan

import (
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// Input names a value that is fixed for one execution of a statement, but may differ in the next.
// A positive one is the number of a parameter.
type Input int32

// The inputs that stable functions read.
const (
	TransactionStart Input = -1 - iota
	StatementStart
	CurrentUser
	SessionUser
	CurrentSchema
)

func (in Input) String() string {
	if in > 0 {
		return "$" + strconv.Itoa(int(in))
	}
	return [...]string{"now()", "statement_timestamp()", "current_user", "session_user", "current_schema"}[-1-in]
}

// Execution is one run of a statement.
type Execution interface {
	// Value returns an input's value, which is the same each time.
	Value(Input) column.Value
}

// Parameter returns the expression that reads an input.
func Parameter(t column.Type, in Input) *Expr { return &Expr{Op: Param, Type: t, Input: in} }

// Assumptions is what a plan relies on besides the definitions of the objects that it names.
// The plan is right for any execution in which they hold.
type Assumptions struct {
	// Inputs has the values that have been built into the plan.
	Inputs []AssumedInput
	Tables []AssumedContents
}

// AssumedInput is the value that an input had when it was looked at.
type AssumedInput struct {
	Input Input
	Value column.Value
}

// AssumedContents is what a plan takes from a table's present rows, and not from its definition.
type AssumedContents struct {
	Table catalog.ID
	// NoNulls lists, by position, columns that may have nulls but have none.
	NoNulls []int
	Layout  catalog.Layout
	Sorted  bool
}

// Peek returns the value of a Param as a constant, and records that it was taken.
func (a *Assumptions) Peek(param *Expr, x Execution) *Expr {
	assumed := AssumedInput{param.Input, x.Value(param.Input)}
	// A statement can have thousands of parameters, and a repeat does no harm.
	if n := len(a.Inputs); n == 0 || a.Inputs[n-1].Input != param.Input {
		a.Inputs = append(a.Inputs, assumed)
	}
	return Constant(param.Type, assumed.Value)
}

// Trust records what the optimizer may conclude from a table's contents about some of its columns.
func (a *Assumptions) Trust(table *catalog.Table, positions []int) {
	contents := &table.Contents
	assumed := AssumedContents{Table: table.ID, Layout: contents.Layout, Sorted: contents.Sorted}
	for _, position := range positions {
		if position != catalog.RowID && !table.Columns[position].NotNull && hasNoNulls(table, position) {
			assumed.NoNulls = append(assumed.NoNulls, position)
		}
	}
	a.Tables = append(a.Tables, assumed)
}

func hasNoNulls(table *catalog.Table, position int) bool {
	return position < len(table.Contents.Stats) && table.Contents.Stats[position].Nulls == 0
}

// Hold reports whether the assumptions are true of an execution, which sees the given tables.
func (a *Assumptions) Hold(x Execution, tables func(catalog.ID) *catalog.Table) bool {
	for _, assumed := range a.Inputs {
		if x.Value(assumed.Input) != assumed.Value {
			return false
		}
	}
	return !slices.ContainsFunc(a.Tables, func(assumed AssumedContents) bool {
		return !assumed.holds(tables(assumed.Table))
	})
}

func (a *AssumedContents) holds(table *catalog.Table) bool {
	if table == nil || a.Sorted && !table.Contents.Sorted {
		return false
	}
	was, is := a.Layout, table.Contents.Layout
	return was.Method == is.Method && was.Buckets == is.Buckets && slices.Equal(was.Keys, is.Keys) &&
		slices.Equal(was.Order, is.Order) &&
		!slices.ContainsFunc(a.NoNulls, func(position int) bool { return !hasNoNulls(table, position) })
}
