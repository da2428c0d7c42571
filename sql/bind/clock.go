package bind

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// clockKeywords gives the kind of each keyword that tells when the transaction began.
var clockKeywords = map[string]column.Kind{
	"current_date": column.Date, "current_time": column.TimeTZ, "current_timestamp": column.TimestampTZ,
	"localtime": column.Time, "localtimestamp": column.Timestamp,
}

// transactionTime returns when the transaction began, as a date or time type.
func (b *typer) transactionTime(t column.Type) (*plan.Expr, error) {
	return b.coerce(term{Expr: plan.Parameter(instantType, plan.TransactionStart), at: noLocation}, t,
		function.Explicit)
}

// clockFunction binds the functions that read the session's clock or zone and that
// the function table therefore cannot hold. It returns nil for any other call.
func (b *typer) clockFunction(name string, args []term, at int32) (*plan.Expr, error) {
	switch {
	case (name == "now" || name == "transaction_timestamp") && len(args) == 0:
		return b.transactionTime(instantType)
	case name == "statement_timestamp" && len(args) == 0:
		return plan.Parameter(instantType, plan.StatementStart), nil
	case name == "age" && len(args) == 1 && CanCoerce(args[0].Type, instantType, function.Implicit):
		today, err := b.transactionTime(column.Date.Type())
		if err != nil {
			return nil, err
		}
		return b.operator(name, at, term{Expr: today}, args[0])
	}
	return nil, nil
}
