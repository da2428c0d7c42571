package immutable

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryVersionMatchesABuiltInMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	versions, wants := []Map[int, int]{{}}, []map[int]int{{}}
	for round := range 60 {
		m, want := versions[round], maps.Clone(wants[round])
		for range 100 {
			key := random.IntN(600)
			if random.IntN(40) < round {
				m = m.Without(key)
				delete(want, key)
			} else {
				want[key] = 1 + random.IntN(3)
				m = m.With(key, want[key])
			}
		}
		versions, wants = append(versions, m), append(wants, want)
	}
	for i, m := range versions {
		require.Equal(t, wants[i], maps.Collect(m.All()))
		require.Equal(t, len(wants[i]) == 0, m.IsEmpty())
		other := random.IntN(len(versions))
		patched := maps.Clone(wants[other])
		for _, d := range Diff(versions[other], m) {
			require.Equal(t, patched[d.Key], d.Old)
			require.NotEqual(t, d.Old, d.New)
			require.Equal(t, m.Get(d.Key), d.New)
			patched[d.Key] = d.New
		}
		maps.DeleteFunc(patched, func(_, value int) bool { return value == 0 })
		require.Equal(t, wants[i], patched)
	}
}
