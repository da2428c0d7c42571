package system

import (
	"encoding/json"
	"math"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

func oid(id catalog.ID) column.Value { return column.WordValue(int64(id)) }

func letter(c byte) column.Value { return column.WordValue(int64(c)) }

func number[T int | int16 | int32 | int64](n T) column.Value { return column.WordValue(int64(n)) }

var (
	text    = column.TextValue
	boolean = column.BoolValue
	yes     = boolean(true)
)

func textOrNull(s string) column.Value { return onlyIf(s != "", text(s)) }

func onlyIf(present bool, v column.Value) column.Value {
	if !present {
		return column.Null
	}
	return v
}

// either is a conditional expression, for the many columns that have one of two values.
func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// arrayOf returns an array, or a vector, that has an element for each item.
func arrayOf[T any](kind column.Kind, items []T, element func(T) column.Value) column.Value {
	var elements column.Vector
	elements.Reset(kind.Type(), len(items))
	for i, item := range items {
		elements.Set(i, element(item))
	}
	return column.ArrayValue(&elements)
}

// attributeNumbers lists columns as the catalogs number them. It is null for none.
func attributeNumbers(ids []catalog.ColumnID) column.Value {
	return onlyIf(len(ids) > 0,
		arrayOf(column.Int2, ids, func(id catalog.ColumnID) column.Value { return number(int(id)) }))
}

func instant(t time.Time) column.Value { return onlyIf(!t.IsZero(), number(datetime.FromTime(t))) }

func real4(f float32) column.Value { return column.WordValue(int64(math.Float64bits(float64(f)))) }

func typeID(t column.Type) column.Value { return oid(catalog.ID(t.OID())) }

// storedTrees is what a value of pg_node_tree holds, as JSON.
type storedTrees struct {
	// Type is the OID of the type that the expressions are converted to, or 0.
	Type  uint32
	Exprs []*catalog.Expr
}

// nodeTree returns a value of pg_node_tree, which is null if there is no expression.
func nodeTree(to column.Type, expressions ...*catalog.Expr) column.Value {
	if len(expressions) == 0 || expressions[0] == nil {
		return column.Null
	}
	encoded, _ := json.Marshal(storedTrees{to.OID(), expressions}) // it has only numbers and strings
	return text(string(encoded))
}
