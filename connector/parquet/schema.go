// Package parquet implements the Parquet format, a row group at a time.
//
// It takes the format's structures and encodings from parquet-go, and moves pages to
// and from vectors itself, so that dictionaries survive and row groups are written at once.
package parquet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
)

var errSchema = errors.New("the schema is not a tree")

// field is a column at the top of a file's schema.
type field struct {
	name string
	// unsupportedType names the field's type if no SQL type stands for it.
	unsupportedType string
	// leaf is the position of its chunk in a row group, and element describes its values.
	leaf    int
	element *format.SchemaElement
	values  valueType
	// defined is the definition level of a value. In a list, present is that of an
	// element, which may be null, and one less is that of an empty list.
	defined, present uint8
	list             bool
	// misordered says that the file's writer may have put its statistics in another order than its type's.
	misordered bool
}

func (f *field) sqlType() column.Type {
	if f.list {
		return column.ArrayOf(f.values.Type)
	}
	return f.values.Type
}

// fieldsOf reads a schema, which lists a tree in preorder, and counts its leaves.
func fieldsOf(schema []format.SchemaElement) (fields []field, leaves int, err error) {
	if len(schema) == 0 {
		return nil, 0, errSchema
	}
	for rest := schema[1:]; len(rest) > 0; {
		f, size := field{name: rest[0].Name, leaf: leaves}, 0
		for open := 1; open > 0; size++ {
			if size == len(rest) || rest[size].NumChildren.V < 0 {
				return nil, 0, errSchema
			}
			open += int(rest[size].NumChildren.V) - 1
			if isLeaf(&rest[size]) {
				leaves++
			}
		}
		f.describe(rest[:size])
		if f.unsupportedType != "" {
			f.values, f.list = valueType{Type: column.Text.Type()}, false
		}
		fields, rest = append(fields, f), rest[size:]
	}
	return fields, leaves, nil
}

func isLeaf(e *format.SchemaElement) bool { return e.NumChildren.V == 0 && e.Type.Valid }

// describe takes in the field's subtree.
func (f *field) describe(tree []format.SchemaElement) {
	if f.unsupportedType = nestedType(tree); f.unsupportedType != "" {
		return
	}
	for _, e := range tree {
		if e.RepetitionType.V != format.Required {
			f.defined++
		}
		if e.RepetitionType.V == format.Repeated {
			f.list, f.present = true, f.defined
		}
	}
	f.element = &tree[len(tree)-1]
	f.values, f.unsupportedType = valueTypeOf(f.element)
}

// nestedType names the type of a subtree, unless that is a value or a list of values.
func nestedType(tree []format.SchemaElement) string {
	repeats := 0
	for _, e := range tree {
		if e.RepetitionType.V == format.Repeated {
			repeats++
		}
	}
	switch logicalOf(&tree[0]).(type) {
	case *format.MapType:
		return "MAP"
	case *format.VariantType:
		return "VARIANT"
	case *format.ListType:
		switch {
		case repeats > 1:
			return "LIST of LIST or MAP"
		case len(tree) < 2 || len(tree) > 3 || tree[1].RepetitionType.V != format.Repeated ||
			!isLeaf(&tree[len(tree)-1]),
			len(tree) == 3 && (tree[1].Name == "array" || strings.HasSuffix(tree[1].Name, "_tuple")):
			return "LIST of STRUCT"
		}
		return ""
	}
	if !isLeaf(&tree[0]) {
		return "STRUCT"
	}
	return ""
}

var (
	millis = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros = format.TimeUnit{Value: &format.MicroSeconds{}}

	// logicalTypes has the meaning of the annotations that older writers use.
	logicalTypes = map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.UTF8: &format.StringType{}, deprecated.Enum: &format.EnumType{},
		deprecated.Json: &format.JsonType{}, deprecated.Date: &format.DateType{},
		deprecated.Map: &format.MapType{}, deprecated.MapKeyValue: &format.MapType{},
		deprecated.List:       &format.ListType{},
		deprecated.TimeMillis: &format.TimeType{Unit: millis}, deprecated.TimeMicros: &format.TimeType{Unit: micros},
		deprecated.TimestampMillis: &format.TimestampType{Unit: millis, IsAdjustedToUTC: true},
		deprecated.TimestampMicros: &format.TimestampType{Unit: micros, IsAdjustedToUTC: true},
		deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true},
		deprecated.Int16:           &format.IntType{BitWidth: 16, IsSigned: true},
		deprecated.Uint8:           &format.IntType{BitWidth: 8}, deprecated.Uint16: &format.IntType{BitWidth: 16},
		deprecated.Uint32: &format.IntType{BitWidth: 32}, deprecated.Uint64: &format.IntType{BitWidth: 64},
	}
)

func logicalOf(e *format.SchemaElement) format.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	}
	return logicalTypes[e.ConvertedType.V]
}

// valueType is the SQL type of a leaf's values, and how they come to have it.
type valueType struct {
	column.Type
	// unsigned says that the stored integers are.
	unsigned bool
	// perSecond is how many of a time's units make a second.
	perSecond int64
}

var plainKinds = map[format.Type]column.Kind{
	format.Boolean: column.Bool, format.Int32: column.Int4, format.Int64: column.Int8, format.Int96: column.Timestamp,
	format.Float: column.Float4, format.Double: column.Float8, format.ByteArray: column.Bytea,
	format.FixedLenByteArray: column.Bytea,
}

// valueTypeOf returns a leaf's type, or else the name of the type that it has instead.
func valueTypeOf(e *format.SchemaElement) (t valueType, unsupportedType string) {
	stored, length := e.Type.V, e.TypeLength.V
	isInteger := stored == format.Int32 || stored == format.Int64
	isBytes := stored == format.ByteArray || stored == format.FixedLenByteArray
	t.Kind = plainKinds[stored]
	logical, fits := logicalOf(e), true
	switch l := logical.(type) {
	case *format.StringType, *format.EnumType:
		t.Kind, fits = column.Text, isBytes
	case *format.JsonType:
		t.Kind, fits = column.JSON, isBytes
	case *format.UUIDType:
		t.Kind, fits = column.UUID, stored == format.FixedLenByteArray && length == 16
	case *format.Float16Type:
		t.Kind, fits = column.Float4, stored == format.FixedLenByteArray && length == 2
	case *format.DateType:
		t.Kind, fits = column.Date, stored == format.Int32
	case *format.TimeType:
		t.Kind, t.perSecond = column.Time, perSecond(l.Unit)
		fits = isInteger && t.perSecond > 0
	case *format.TimestampType:
		t.Kind, t.perSecond = column.Timestamp, perSecond(l.Unit)
		if l.IsAdjustedToUTC {
			t.Kind = column.TimestampTZ
		}
		fits = stored == format.Int64 && t.perSecond > 0
	case *format.DecimalType:
		const maxPrecision = 1000
		t.Type = column.Type{Kind: column.Numeric, Length: l.Precision, Scale: int16(l.Scale)}
		fits = (isInteger || isBytes) && l.Precision > 0 && l.Precision <= maxPrecision && l.Scale >= 0 &&
			l.Scale <= l.Precision
	case *format.IntType:
		t.Type, t.unsigned, fits = integerType(l, stored), !l.IsSigned, isInteger
	case *format.GeometryType, *format.GeographyType, *format.BsonType:
		fits = false
	case nil:
		if e.ConvertedType.V == deprecated.Interval {
			t.Kind, fits = column.Interval, stored == format.FixedLenByteArray && length == 12
		}
	}
	if !fits || t.Kind == column.Unknown || stored == format.FixedLenByteArray && length <= 0 {
		return t, fmt.Sprintf("%v stored as %v", logical, stored)
	}
	return t, ""
}

func integerType(l *format.IntType, stored format.Type) column.Type {
	bits := int(l.BitWidth)
	if !l.IsSigned {
		bits++
	}
	switch {
	case stored == format.Int64 && !l.IsSigned:
		return column.Type{Kind: column.Numeric, Length: 20}
	case stored == format.Int64 || bits > 32:
		return column.Int8.Type()
	case bits > 16:
		return column.Int4.Type()
	}
	return column.Int2.Type()
}

func perSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	case *format.NanoSeconds:
		return 1e9
	}
	return 0
}
