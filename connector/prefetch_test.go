package connector

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPrefetcherLoadsNoUnwantedItem(t *testing.T) {
	const count = 20
	unwanted := func(number int) bool { return number%3 != 0 }
	for _, depth := range []int{0, 4} {
		p := NewPrefetcher(t.Context(), count, depth, func(_ context.Context, number int, into *int) error {
			assert.False(t, unwanted(number), number)
			*into = number
			return nil
		})
		var spent *int
		for number := range count {
			item, loaded, err := p.TakeUnless(unwanted, number, spent)
			require.NoError(t, err)
			require.Equal(t, !unwanted(number), loaded, number)
			if loaded {
				assert.Equal(t, number, *item)
			}
			spent = item
		}
		require.NoError(t, p.Close())
	}
}
