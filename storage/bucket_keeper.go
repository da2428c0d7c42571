package storage

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// keeper knows which of a store's objects are wanted, and deletes the rest.
type keeper struct {
	store  *Store
	bucket Bucket
	folder string

	mu     sync.Mutex
	used   map[string]bool
	leases map[string]bool

	renewing sync.Mutex
	root     rootRecord
}

func (k *keeper) use(key string) {
	if k != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.used[key] = true
	}
}

func (k *keeper) forget(keys []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, key := range keys {
		delete(k.used, key)
	}
}

// renew proves that no copy of the data folder has changed the bucket, and outdates all
// copies. One that is out of date would take newer objects for orphans, and delete them.
func (k *keeper) renew() error {
	k.renewing.Lock()
	defer k.renewing.Unlock()
	ctx, key := context.Background(), k.folder+ownerObject
	current, err := k.bucket.Get(ctx, key, 0, -1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return ioError(err)
	case !slices.Contains(k.root.Tokens, string(current)):
		return sqlerr.New(sqlerr.ObjectInUse, "another copy of this data folder has changed its part of the bucket").
			WithHint(`Use that copy. To go back to this one and lose what the other wrote, delete the object "%s".`, key)
	}
	// The last few tokens stay ours, as a write may fail, or arrive after a later one.
	const kept = 6
	next := newObjectName()
	k.root.Tokens = append(k.root.Tokens[max(len(k.root.Tokens)-kept, 0):], string(current), next)
	if err := k.store.writeRecords(func(b *recordBatch) { b.set(rootKey, k.root) }); err != nil {
		return err
	}
	return ioError(k.bucket.Put(ctx, key, []byte(next)))
}

// sweep deletes the unwanted objects whose names start with a prefix.
func (k *keeper) sweep(ctx context.Context, prefix string) error {
	var orphans []string
	for _, folder := range []string{k.folder + jobsFolder, k.folder + chunksFolder} {
		err := k.bucket.List(ctx, folder+prefix, func(key string) error {
			lease, _, _ := strings.Cut(strings.TrimPrefix(key, folder), "-")
			k.mu.Lock()
			defer k.mu.Unlock()
			if !k.used[key] && !k.leases[lease] {
				orphans = append(orphans, key)
			}
			return nil
		})
		if err != nil {
			return ioError(err)
		}
	}
	// What lies under one of our own leases cannot be another copy's.
	if prefix == "" && len(orphans) > 0 {
		if err := k.renew(); err != nil {
			return err
		}
	}
	return deleteObjects(ctx, k.bucket, orphans)
}

// Lease lets other hosts write to the store's part of the bucket for the length of a job.
type Lease struct {
	// Name is unique. Job and Chunks start the keys of a job's own objects, and of the row groups that it writes.
	Name, Job, Chunks string
	keeper            *keeper
}

// NewLease returns a lease, which must be ended. The store must have a bucket.
func (t *Txn) NewLease() *Lease {
	k, name := t.store.remote.keeper, newObjectName()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.leases[name] = true
	return &Lease{Name: name, Job: k.folder + jobsFolder + name + "-", Chunks: k.folder + chunksFolder + name + "-", keeper: k}
}

// End deletes all that was written under the lease, but for the row groups that a Writer adopted.
func (l *Lease) End(ctx context.Context) {
	k := l.keeper
	k.mu.Lock()
	delete(k.leases, l.Name)
	k.mu.Unlock()
	if err := k.sweep(ctx, l.Name+"-"); err != nil {
		slog.Warn("could not delete a job's objects; a later sweep will", "error", err)
	}
}

// sweepPause is the time between searches for the objects that crashes and lost hosts leave behind.
const sweepPause = 10 * time.Minute

// startSweeper returns a function that stops it.
func (k *keeper) startSweeper() (stop func()) {
	return inBackground(func(ctx context.Context) {
		for ctx.Err() == nil {
			if err := k.sweep(ctx, ""); err != nil && ctx.Err() == nil {
				slog.Warn("could not sweep the bucket", "error", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(sweepPause):
			}
		}
	})
}

// destroy deletes all of the store's objects.
func (k *keeper) destroy() error {
	var keys []string
	err := k.bucket.List(context.Background(), k.folder, func(key string) error {
		keys = append(keys, key)
		return nil
	})
	return errors.Join(ioError(err), deleteObjects(context.Background(), k.bucket, keys))
}
