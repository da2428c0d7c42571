package function

import "github.com/tutti-sql/tutti/column"

// Any is the type of a parameter that takes an argument of any type as it is.
var Any = column.Unknown.Type()

var (
	tBool        = column.Bool.Type()
	tInt2        = column.Int2.Type()
	tInt4        = column.Int4.Type()
	tInt8        = column.Int8.Type()
	tFloat4      = column.Float4.Type()
	tFloat8      = column.Float8.Type()
	tNumeric     = column.Numeric.Type()
	tText        = column.Text.Type()
	tVarchar     = column.Varchar.Type()
	tChar        = column.Char.Type()
	tDate        = column.Date.Type()
	tTimestamp   = column.Timestamp.Type()
	tJSON        = column.JSON.Type()
	tJSONB       = column.JSONB.Type()
	tEnum        = column.Enum.Type()
	tRecord      = column.Record.Type()
	tInterval    = column.Interval.Type()
	tTimestampTZ = column.TimestampTZ.Type()
	tTime        = column.Time.Type()
	tTimeTZ      = column.TimeTZ.Type()
	tBytea       = column.Bytea.Type()
	tUUID        = column.UUID.Type()
	tOID         = column.OID.Type()
	tName        = column.Name.Type()
	tLetter      = column.Letter.Type()
	tNodeTree    = column.NodeTree.Type()

	integerTypes = takes(tInt2, tInt4, tInt8)
	floatTypes   = takes(tFloat4, tFloat8)
	jsonTypes    = takes(tJSON, tJSONB)

	arrayOf = column.ArrayOf
)

func takes(types ...column.Type) []column.Type { return types }

// everyType returns the type of each kind, for declaring a polymorphic function.
// Resolution gives tEnum and tRecord the definition that the arguments have.
func everyType() []column.Type {
	types := takes(tEnum, tRecord)
	for _, k := range column.Kinds() {
		types = append(types, k.Type())
	}
	return types
}

// comparableTypes returns the types that have operators of their own: all but
// varchar, which borrows those of text.
func comparableTypes() []column.Type {
	var types []column.Type
	for _, typ := range everyType() {
		if typ != tVarchar {
			types = append(types, typ)
		}
		types = append(types, arrayOf(typ))
	}
	return types
}
