package lock

import (
	"context"
	"slices"
	"time"
)

// holder is an Owner that is in someone's way. It counts as such until it next gives anything up.
type holder struct {
	owner  *Owner
	wakeup chan struct{}
}

func (o *Owner) asHolder() holder {
	if o.wakeup == nil {
		o.wakeup = make(chan struct{})
	}
	return holder{o, o.wakeup}
}

// wake lets those that wait for o look again.
func (o *Owner) wake() {
	if o.wakeup != nil {
		close(o.wakeup)
		o.wakeup = nil
	}
}

// blocks reports whether any of the holders waits, however indirectly, for o. It searches the
// wait-for graph, and skips the edges whose waiters have been woken but have not yet run.
func (o *Owner) blocks(holders []holder) bool {
	seen := map[*Owner]bool{}
	for queue := slices.Clone(holders); len(queue) > 0; queue = queue[1:] {
		switch h := queue[0]; {
		case h.wakeup != h.owner.wakeup || seen[h.owner]:
		case h.owner == o, h.owner == o.principal:
			return true
		default:
			seen[h.owner] = true
			queue = append(queue, h.owner.waitsFor...)
		}
	}
	return false
}

// ActFor lets o pass the locks of another Owner, which can so hold them across several transactions.
func (o *Owner) ActFor(principal *Owner) {
	o.enter()
	defer o.leave()
	o.principal = principal
}

// SetTimeout bounds each wait for a lock. 0 means no bound.
func (o *Owner) SetTimeout(timeout time.Duration) { o.timeout.Store(int64(timeout)) }

// limited returns the context for one wait.
func (o *Owner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if timeout := time.Duration(o.timeout.Load()); timeout > 0 {
		return context.WithTimeoutCause(ctx, timeout, errLockTimeout)
	}
	return ctx, func() {}
}

// sleep lets go of the manager's mutex until the holder gives something up or the time, unless nil, has come.
func (o *Owner) sleep(ctx context.Context, h holder, until <-chan time.Time) error {
	o.leave()
	defer o.enter()
	wait := func() {
		select {
		case <-h.wakeup:
		case <-until:
		case <-ctx.Done():
		}
	}
	if idle, ok := ctx.Value(idleKey{}).(func(func())); ok {
		idle(wait)
	} else {
		wait()
	}
	return context.Cause(ctx)
}

type idleKey struct{}

// WithIdler returns a context under which each wait for a lock is made by calling idle.
// A job that waits must not keep the holder's next statement from starting.
func WithIdler(ctx context.Context, idle func(wait func())) context.Context {
	return context.WithValue(ctx, idleKey{}, idle)
}

// await waits for the first of the holders, unless that would be a deadlock.
func (o *Owner) await(ctx context.Context, holders []holder) error {
	if o.blocks(holders) {
		return errDeadlock
	}
	o.waitsFor = holders
	defer func() { o.waitsFor = nil }()
	return o.sleep(ctx, holders[0], nil)
}

// fairnessPause is the longest that a wait for the sake of fairness lasts without a new look.
// Such waits are no edges of the wait-for graph, so they must end by themselves.
const fairnessPause = 20 * time.Millisecond

// giveWay waits for an object's favoured Owner, unless that one waits for o.
func (o *Owner) giveWay(ctx context.Context, object *lockedObject) error {
	for object.favoured != nil && object.favoured != o && o.favoured == nil {
		h := object.favoured.asHolder()
		if o.blocks([]holder{h}) {
			break
		}
		if err := o.sleep(ctx, h, time.After(fairnessPause)); err != nil {
			return err
		}
	}
	return nil
}

func (o *Owner) askFavour(object *lockedObject) {
	if object.favoured == nil && o.favoured == nil {
		object.favoured, o.favoured = o, object
	}
}

func (o *Owner) endFavour() {
	if o.favoured != nil {
		o.favoured.favoured, o.favoured = nil, nil
		o.wake()
	}
}
