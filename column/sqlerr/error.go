// Package sqlerr holds the errors that users see, each with a SQLSTATE.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is a failure as PostgreSQL reports it.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where says what was under way, one line for each level, innermost first.
	Where string
	// Position counts characters of the statement's text from 1; 0 means none.
	Position int

	Schema, Table, Column, Constraint string
}

func (e *Error) Error() string { return e.Message }

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported refuses a feature by name.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, format+" is not supported", args...)
}

// WithDetail returns a copy of e that has the detail. Copying lets errors be shared variables.
func (e Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return &e
}

// WithHint returns a copy of e that has the hint.
func (e Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return &e
}

// Within returns a copy of e with one more line of context.
func (e Error) Within(format string, args ...any) *Error {
	if e.Where != "" {
		e.Where += "\n"
	}
	e.Where += fmt.Sprintf(format, args...)
	return &e
}

// From finds the Error in err. An error without a SQLSTATE is an internal one.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return New(QueryCanceled, "canceling statement due to user request")
	}
	return New(InternalError, "%v", err)
}

// UnsupportedIf is Unsupported if the feature is used, and else nil.
func UnsupportedIf(used bool, feature string) error {
	if used {
		return Unsupported("%s", feature)
	}
	return nil
}

// Denied reports a privilege that the role lacks.
func Denied(format string, args ...any) *Error { return New(InsufficientPrivilege, format, args...) }

// InvalidValue reports a bad value of an option or a parameter.
func InvalidValue(format string, args ...any) error {
	return New(InvalidParameterValue, format, args...)
}
