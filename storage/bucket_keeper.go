package storage

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"
)

// keeper knows which of a store's objects are wanted, and deletes the rest.
type keeper struct {
	store  *Store
	bucket Bucket
	folder string

	mu     sync.Mutex
	used   map[string]bool
	leases map[string]bool
	// marks are those that the next control record makes needless.
	marks []string

	stopReporter, stopSweeper func()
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
		if err := k.checkOwner(ctx); err != nil {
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

func (k *keeper) sweepRegularly(ctx context.Context) {
	for ctx.Err() == nil {
		if err := k.sweep(ctx, ""); err != nil && ctx.Err() == nil {
			slog.Warn("could not sweep the bucket", "error", err)
		}
		pause(ctx, sweepPause)
	}
}

// pause returns early if ctx ends.
func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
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
