package system

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// declareInformationHelpers declares the functions that information_schema's views, and clients, call.
func declareInformationHelpers(t *functionTable) {
	const prefix = informationSchema + "._pg_"
	t.scalar(prefix+"may_see", takes(tOID), tBool,
		about((*snapshot).relation, func(c *Catalog, r *relation, _ []column.Value) column.Value {
			kind := r.privilegeKind()
			return boolean(!c.isOthers(r.name.Schema) &&
				(c.Rights.Has(r.about.Owner) || c.Rights.May(kind.Privileges(), kind, r.about)))
		}))
	t.scalar(prefix+"may_use_schema", takes(tOID), tBool,
		about((*snapshot).schema, func(c *Catalog, n *catalog.Schema, _ []column.Value) column.Value {
			return boolean(c.Rights.Has(n.Owner) ||
				c.Rights.May(catalog.Usage|catalog.Create, catalog.SchemaKind, n.About))
		}))
	t.scalar(prefix+"acts_as", takes(tOID), tBool, func(c *Catalog, args []column.Value) (column.Value, error) {
		return boolean(c.Rights.Has(idOf(args[0]))), nil
	})
	t.scalar(prefix+"data_type", takes(tOID), tText,
		about((*snapshot).dataType, func(c *Catalog, d *dataType, _ []column.Value) column.Value {
			return text(either(d.form.AsArray().IsArray(), "ARRAY",
				either(d.name.Schema == catalogSchema, c.formatType(d.id, -1, false), "USER-DEFINED")))
		}))
	for name, measure := range typeMeasures {
		t.scalar(prefix+name, takes(tOID, tInt4), tInt4, func(_ *Catalog, args []column.Value) (column.Value, error) {
			form, builtin := column.TypeOf(uint32(args[0].Word))
			return onlyIf(builtin && !form.IsArray(), measure(form.WithModifier(int32(args[1].Word)))), nil
		})
	}
	t.scalar(prefix+"interval_type", takes(tOID, tInt4), tText,
		func(_ *Catalog, args []column.Value) (column.Value, error) {
			form, _ := column.TypeOf(uint32(args[0].Word))
			form = form.WithModifier(int32(args[1].Word))
			fields := strings.ToUpper(strings.TrimPrefix(form.String(), "interval "))
			return onlyIf(form.Kind == column.Interval && form.Units != 0, text(fields)), nil
		})
	for _, kind := range column.Kinds() {
		array := either(kind.Type().AsArray().IsArray(), kind.Type(), column.ArrayOf(kind.Type()))
		if element := array.AsArray().Element(); kind != column.Numeric {
			t.setReturning(prefix+"expandarray", takes(array), []column.Field{field("x", element), field("n", tInt4)},
				func(_ *Catalog, args []column.Value) (all [][]column.Value, _ error) {
					var read column.ArrayReader
					read.Read(column.VectorOf(array.AsArray(), args[0]), 0)
					if len(read.Shape) > 1 {
						return nil, sqlerr.Unsupported("_pg_expandarray of a multidimensional array")
					}
					for i, x := range elementsOf(element.Kind, args[0]) {
						all = append(all, []column.Value{x, number(i + 1)})
					}
					return all, nil
				})
		}
	}
}

var binaryPrecisions = map[column.Kind]int32{
	column.Int2: 16, column.Int4: 32, column.Int8: 64, column.Float4: 24, column.Float8: 53,
}

// typeMeasures are the standard's descriptions of a type, which are null where they do not apply.
var typeMeasures = map[string]func(column.Type) column.Value{
	"char_max_length": func(t column.Type) column.Value {
		return onlyIf(t.Kind.IsString() && t.Length > 0, number(t.Length))
	},
	"char_octet_length": func(t column.Type) column.Value {
		return onlyIf(t.Kind.IsString() && t.Kind != column.Name, number(either(t.Length > 0, 4*t.Length, 1<<30)))
	},
	"numeric_precision": func(t column.Type) column.Value {
		precision := either(t.Kind == column.Numeric, t.Length, binaryPrecisions[t.Kind])
		return onlyIf(precision > 0, number(precision))
	},
	"numeric_precision_radix": func(t column.Type) column.Value {
		return either(t.Kind == column.Numeric, number(10), onlyIf(binaryPrecisions[t.Kind] > 0, number(2)))
	},
	"numeric_scale": func(t column.Type) column.Value {
		return onlyIf(t.Kind.IsInteger() || t.Kind == column.Numeric && t.Length > 0, number(t.Scale))
	},
	"datetime_precision": func(t column.Type) column.Value {
		return either(t.Kind == column.Date, number(0),
			onlyIf(t.Kind.HasClock() || t.Kind == column.Interval, number(either(t.Length > 0, t.Length-1, 6))))
	},
}
