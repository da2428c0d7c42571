package memory

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRecyclerLendsABufferOnceAndKeepsNoneAlive(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var r Recycler[int64]
	firstWord := func() int64 { return r.Get(9990)[:1][0] }
	r.Put(append(r.Get(10_000), 7))
	require.EqualValues(t, 7, firstWord())
	require.Zero(t, firstWord())

	r.Put(append(r.Get(10_000), 7))
	runtime.GC()
	require.Zero(t, firstWord())
}
