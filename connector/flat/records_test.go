package flat

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// A file gives the same records wherever it is cut into blocks, however broken its quotes are.
func TestCutsChangeNoRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.SampledFrom([]byte("aa,,\"\"\n\n\r \\")), 1, 40).Draw(t, "data")
		file := &connector.File{
			Delimiter: ',', Quote: '"', Escape: rapid.SampledFrom([]byte(`"\`)).Draw(t, "escape"),
			Break: '\n', Width: 2,
		}
		split := newSplitter(&connector.Request{}, file)
		records := func(blocks ...[]byte) (found []string) {
			for _, b := range blocks {
				split.Reset(b)
				for split.Split(1, func(int, *sqlerr.Error) { found = append(found, "bad") }) > 0 {
					found = append(found, string(split.Text(0).Bytes(0)), string(split.Text(1).Bytes(0)))
				}
			}
			return found
		}
		for seen := range data {
			cut := split.Whole(data[:seen])
			require.Equal(t, records(data), records(data[:cut], data[cut:]), "%q cut at %d", data, cut)
		}
	})
}
