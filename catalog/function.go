package catalog

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// FunctionKind is the kind of a Function. It is not a relation.
const FunctionKind Kind = "function"

// Function is a function written in SQL. Its name and its parameters' types identify it.
type Function struct {
	ID ID
	Name
	About
	// Parameters may lack names.
	Parameters []Column
	// Results has one column, without a name, unless the function returns named ones.
	Results []Column
	// RowType is set if Results were declared as the rows of a table or view, which then cannot be dropped.
	RowType ID
	// Set says that it returns any number of rows, and Strict that a null argument gives none.
	Set, Strict bool
	// Volatility is the word that the definition had, if any. The planner goes by the body.
	Volatility string
	// Body is the text of a SELECT, whose names are looked up at each call. SQLBody stands in for it
	// if the body was written in the standard's syntax.
	Body    string
	SQLBody *Expr
}

// Types returns the types of the parameters.
func (f *Function) Types() []column.Type {
	types := make([]column.Type, len(f.Parameters))
	for i, p := range f.Parameters {
		types[i] = p.Type
	}
	return types
}

// Takes reports whether the parameters have exactly these types.
func (f *Function) Takes(types []column.Type) bool { return slices.Equal(f.Types(), types) }

// Signature spells a function's name and types as PostgreSQL's messages do.
func Signature(name string, types []column.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}
