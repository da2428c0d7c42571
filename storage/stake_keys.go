package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// claimKeys adds a segment to t's stake, once no other open transaction has added one
// of its keys. It fails as stale if one has been committed since the snapshot.
func (t *Txn) claimKeys(ctx context.Context, d *DataSet, s *segment) error {
	id, l := d.table.ID, &t.store.locks
	before := t.stakes[id]
	claim := before
	claim.added = append(slices.Clip(before.added), s)
	if before.private || len(d.table.PrimaryKey) == 0 {
		t.setStake(id, claim)
		return nil
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		// Those who come later check their keys against these.
		t.register(id, claim)
		rival, err := t.keyRival(ctx, d, s)
		if rival == nil && err == nil {
			return nil
		}
		t.register(id, before)
		t.wake()
		if err == nil {
			err = t.await(ctx, []holder{*rival})
		}
		if err != nil {
			return err
		}
	}
}

// keyRival returns an open transaction that has added one of a segment's keys.
// It unlocks locks.mu while it reads.
func (t *Txn) keyRival(ctx context.Context, d *DataSet, s *segment) (*holder, error) {
	id, l := d.table.ID, &t.store.locks
	latest, stakes := t.store.latest().tables[id], maps.Clone(l.table(id).stakes)
	holders := t.rivals(l.table(id), func(_ *Txn, k stake) bool { return !k.private && len(k.added)+len(k.folded) > 0 })
	for _, h := range holders {
		h.txn.readers++
	}
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		for _, h := range holders {
			if h.txn.readers--; h.txn.readers == 0 && h.txn.gone {
				h.txn.abandon()
			}
		}
	}()
	if err := t.checkUnseen(ctx, latest, s); err != nil {
		return nil, err
	}
	for _, h := range holders {
		k := stakes[h.txn]
		if err := d.checkKeys(ctx, s, slices.Concat(k.added, k.folded), nil); isDuplicate(err) {
			return &h, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// checkUnseen checks a segment's keys against the segments committed since the snapshot.
func (t *Txn) checkUnseen(ctx context.Context, latest *DataSet, s *segment) error {
	if latest == nil {
		return t.outdated(errConcurrentUpdate)
	}
	id := latest.table.ID
	unseen := latest.layers[sharedLayers(t.base.tables[id], latest):]
	if len(unseen) == 0 {
		return nil
	}
	k, _ := t.stakes[id].in(latest.era)
	err := latest.checkKeys(ctx, s, segmentsOf(unseen), latest.deleted.union(k.deleted))
	if isDuplicate(err) {
		return t.outdated(err)
	}
	return err
}

func isDuplicate(err error) bool {
	return err != nil && sqlerr.From(err).Code == sqlerr.UniqueViolation
}
