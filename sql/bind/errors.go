package bind

import (
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

const noLocation = parse.NoLocation

func (rs *Resolver) errorAt(at int32, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return rs.source.ErrorAt(at, code, format, args...)
}

func (rs *Resolver) locate(at int32, err error) error { return rs.source.Locate(at, err) }
