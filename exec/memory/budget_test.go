package memory

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

const mib = 1 << 20

func admit(t *testing.T, b *Budget, need Need) *Grant {
	g, err := b.Admit(t.Context(), need)
	require.NoError(t, err)
	return g
}

func TestJobsShareFairly(t *testing.T) {
	b := NewBudget(128 * mib)
	first := admit(t, b, Need{Least: mib})
	account := first.NewAccount(Working, 1)
	require.True(t, account.Hold(100*mib))
	require.False(t, account.Hold(120*mib))

	second := admit(t, b, Need{Least: mib})
	other := second.NewAccount(Working, 1)
	require.False(t, other.Hold(50*mib), "the budget is taken")
	require.False(t, account.Hold(101*mib), "the first job is over its half")
	require.True(t, account.Hold(0))
	require.True(t, other.Hold(50*mib))
	require.False(t, second.NewAccount(Resting, 1).Hold(20*mib))

	first.Release()
	second.Release()
	require.Zero(t, b.Charged())
}

func TestJobsQueueButShortOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(64 * mib)
		running := admit(t, b, Need{Least: 30 * mib})
		queued := make(chan *Grant, 1)
		go func() {
			g, _ := b.Admit(t.Context(), Need{Least: 30 * mib})
			queued <- g
		}()
		synctest.Wait()
		require.Empty(t, queued)
		admit(t, b, Need{Least: mib, Short: true}).Release()

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := b.Admit(ctx, Need{Least: 30 * mib})
		require.ErrorIs(t, err, context.Canceled)

		running.Pause(func() { (<-queued).Release() })
		running.Release()
		require.Zero(t, b.Charged())
	})
}
