package lock

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/segment"
)

// KeyCheck compares the primary keys of a new segment with others. Its functions are called
// without the manager's mutex, as they read rows.
type KeyCheck struct {
	Latest Latest
	// Committed fails if the table, which may be nil, has gained one of the keys since the snapshot.
	Committed func(*segment.DataSet) error
	// Overlaps reports whether another transaction's segments have one of the keys.
	Overlaps func([]*segment.Segment) (bool, error)
}

// LockKeys locks the primary keys of a new segment, once no other open transaction has added one of them.
//
// The lock is the segment itself, so it costs nothing for each key. An Owner first shows its
// segment, and then checks it against those that were shown before. Of two that add one key, the
// later thus always finds the earlier. It withdraws its own while it waits.
func (o *Owner) LockKeys(ctx context.Context, id catalog.ID, s *segment.Segment, check KeyCheck) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	key := o.key(id)
	before := o.claims.Get(key)
	after := before
	after.keys = append(slices.Clip(before.keys), s)
	for {
		o.register(key, after)
		rival, err := o.keyRival(id, check)
		if rival == nil && err == nil {
			return nil
		}
		o.register(key, before)
		o.wake()
		if err == nil {
			err = o.await(ctx, []holder{*rival})
		}
		if err != nil {
			return err
		}
	}
}

// keyRival returns an open transaction that has added one of the keys.
func (o *Owner) keyRival(id catalog.ID, check KeyCheck) (*holder, error) {
	object, committed := o.Manager.object(o.key(id)), check.Latest(id)
	holders := o.rivals(object, func(c claim) bool { return len(c.keys) > 0 })
	shown := make([][]*segment.Segment, len(holders))
	for i, h := range holders {
		shown[i] = object.claims[h.owner].keys
		h.owner.keyReaders++
	}
	o.leave()
	defer func() {
		o.enter()
		for _, h := range holders {
			h.owner.keyReaders--
			if h.owner.keyReaders == 0 && h.owner.released {
				h.owner.cleanUp()
			}
		}
	}()
	if err := check.Committed(committed); err != nil {
		return nil, err
	}
	for i, segments := range shown {
		if overlaps, err := check.Overlaps(segments); err != nil {
			return nil, err
		} else if overlaps {
			return &holders[i], nil
		}
	}
	return nil, nil
}

// ReplaceKeys swaps some of the Owner's locked segments for others that have the same keys.
func (o *Owner) ReplaceKeys(id catalog.ID, old, next []*segment.Segment) {
	o.enter()
	defer o.leave()
	c := o.claims.Get(o.key(id))
	kept := slices.DeleteFunc(slices.Clone(c.keys), func(s *segment.Segment) bool { return slices.Contains(old, s) })
	c.keys = append(kept, next...)
	o.register(o.key(id), c)
}
