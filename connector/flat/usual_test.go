package flat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
)

// Passing over usual values gives a column the type that looking at each one does.
func TestUsualValuesAddNothing(t *testing.T) {
	shapes := []string{
		`-?[0-9]{1,3}\.[0-9]{2}`, `[0-9]{1,9}`, `-?[019]{0,3}[./,-]?[01]{0,4}`, `-?[19][09]{0,20}(\.[09]{1,18})?`,
		`[1-9]{1,2}[./:][0-9]`,
		`(2024|0000|20x4)-(0[0-2]|1[23])-(00|01|29|31)`,
		`2024-01-01[ T](23|24):[056]0:[056]0(\.[0-9]{0,7})?(Z|\+[01][06](:[036]0)?)?`, `true|false|t|f|T|tr|`,
	}
	settled := func(p *profile) (f connector.Field, failed bool) {
		failed = (&evidence{Request: &connector.Request{}, commas: true}).inferType(&f, p) != nil
		return f, failed
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, shape := range shapes {
			var values []column.Value
			var each, all profile
			for _, s := range rapid.SliceOfN(rapid.StringMatching(shape), 2, 4).Draw(t, "values") {
				values = append(values, column.TextValue(s))
				each.observe(s, "")
			}
			text := column.VectorOf(column.Text.Type(), values...)
			text.Data = append(text.Data, rapid.SampledFrom([]string{
				"", "12345678", strings.Repeat("1.", 16), strings.Repeat("0", 32),
			}).Draw(t, "after")...)
			all.observeAll(text, "")
			want, wantFailed := settled(&each)
			got, failed := settled(&all)
			require.Equal(t, wantFailed, failed, "%v", values)
			require.Equal(t, want, got, "%v", values)
		}
	})
}
