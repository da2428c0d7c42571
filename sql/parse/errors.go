package parse

import (
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ErrorAt returns an error that points at a location.
func (s Statement) ErrorAt(at int32, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	err := sqlerr.New(code, format, args...)
	err.Position = s.Position(at)
	return err
}

// Locate returns a copy of err that points at a location.
func (s Statement) Locate(at int32, err error) error {
	located := *sqlerr.From(err)
	located.Position = s.Position(at)
	return &located
}

// Unsupported refuses a feature that is used at a location.
func (s Statement) Unsupported(at int32, format string, args ...any) error {
	return s.Locate(at, sqlerr.Unsupported(format, args...))
}

// Unplaced returns an error without its position, which is not in the client's text.
func Unplaced(err error) error {
	if err == nil {
		return nil
	}
	moved := *sqlerr.From(err)
	moved.Position = 0
	return &moved
}
