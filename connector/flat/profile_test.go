package flat

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/connector"
)

// Whatever type a column is given, each of its values converts to it, and no number changes.
func TestFoundTypesHoldEveryValue(t *testing.T) {
	shapes := []string{
		`[0-9]{1,4}(\.[0-9]{1,4})?`, `-?[1-9][0-9]{0,20}(\.[0-9]{1,3})?`,
		`[-+(]?[0-9]{0,3}([.,][0-9]{1,3}){0,2}(e-?[0-9])?[-) ]?`,
		`(0?[1-9]|1[0-3])[/.-](0?[1-9]|3[01])[/.-](2024|0001)( [012][0-9]:[0-6]0(:00(\.[0-9]{1,7})?)?( ` +
			`PM|Z|\+[01][0-9])?)?`,
		`(2024|0099)[/.-](0?[1-9]|1[0-3])[/.-](0?[1-9]|3[01])([ T][012]?[0-9]:00(:00)?( AM| UTC|-0[0-9]30)?)?`,
		`[0-3]?[0-9][ -](Jan|Feb|March|Foo)[ -](2024|0012)( 10:00)?`, `[012]?[0-9]:[0-6]0:[0-6]0( PM)?`,
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, shape := range shapes {
			var values []column.Value
			for _, s := range rapid.SliceOfN(rapid.StringMatching(shape), 1, 3).Draw(t, "values") {
				values = append(values, column.TextValue(s))
			}
			text := column.VectorOf(column.Text.Type(), values...)
			text.Data = append(text.Data, "12345678"...)
			var p profile
			var field connector.Field
			p.observeAll(text, "")
			if (&evidence{Request: &connector.Request{}, commas: true}).inferType(&field, &p) != nil {
				continue
			}
			if field.HasMissing {
				markMissing(text)
			}
			if field.Normalize {
				text = (&reader{Source: &Source{}}).normalize(&field, text, new(column.Vector), func(_ int, err error) {
					require.NoError(t, err)
				})
			}
			var out column.Vector
			_, err := format.ParseText(field.Type, &datetime.Style{Order: *cmp.Or(field.DateOrder, new(datetime.YMD))},
				text, &out)
			require.NoError(t, err, "%v", values)
			for i := 0; i < out.Len() && classOfType(field.Type) == isNumber; i++ {
				if !out.IsNull(i) {
					want, err := decimal.Parse(text.Text(i))
					require.NoError(t, err)
					require.Zero(t, want.Cmp(out.Numeric(i)), "%v as %s", values, field.Type)
				}
			}
		}
	})
}
