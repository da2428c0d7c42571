package mysql

import (
	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// failure ends a translation from any depth. It never leaves the package: see catch.
type failure struct{ error }

func fail(err error) { panic(failure{err}) }

func failWith(code sqlerr.Code, format string, args ...any) { fail(sqlerr.New(code, format, args...)) }

func check(err error) {
	if err != nil {
		fail(err)
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// refuse fails with 0A000. Its result is for callers that must return something.
func refuse(feature string, args ...any) value {
	fail(sqlerr.Unsupported(feature, args...))
	return value{}
}

func refuseIf(present bool, feature string) {
	if present {
		refuse("%s", feature)
	}
}

func refuseNode(n sqlparser.SQLNode) value {
	return refuse("%q in the MySQL dialect", format.Clip(sqlparser.String(n), maxNameBytes))
}

// catch is deferred to turn a failure into an error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}

// attempt returns the error with which work fails.
func attempt(work func()) (err error) {
	defer catch(&err)
	work()
	return nil
}

// within runs work, and says what was under way if it fails.
func within(work func(), format string, args ...any) {
	if err := attempt(work); err != nil {
		fail(sqlerr.From(err).Within(format, args...))
	}
}
