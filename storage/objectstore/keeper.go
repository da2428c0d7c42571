package objectstore

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/internal/background"
)

// KeeperConfig is what a keeper needs of its store.
type KeeperConfig struct {
	Bucket Bucket
	Cache  *ChunkCache
	// Folder starts the keys of all the store's objects.
	Folder string
	// Catalog is the disk whose acknowledged writes the control record counts.
	Catalog *disk.Disk
	// Control returns the store's control record, and Tokens are those of the starts that are its own.
	Control func() datadir.Control
	Tokens  []string
}

// TakeOver makes the store the owner of its part of the bucket. used has the keys of its row groups,
// and marks are those that ReadMarks found. The result's keeper must be closed.
func TakeOver(config KeeperConfig, used, marks []string) (*Remote, error) {
	k := &keeper{KeeperConfig: config, used: map[string]bool{}, leases: map[string]bool{}, marks: marks}
	for _, key := range used {
		k.used[key] = true
	}
	if err := k.writeOwner(context.Background(), true); err != nil {
		return nil, err
	}
	k.stopReporter, k.stopSweeper = background.Start(k.report), background.Start(k.sweepRegularly)
	return &Remote{bucket: k.Bucket, cache: k.Cache, prefix: k.Folder + chunksFolder, Keeper: k}, nil
}

// keeper knows which of a store's objects are wanted, and deletes the rest.
type keeper struct {
	KeeperConfig

	mu     sync.Mutex
	used   map[string]bool
	leases map[string]bool
	// marks are those that the next control record makes needless.
	marks []string

	stopReporter, stopSweeper func()
}

// Use keeps an object from being swept. It does nothing on a nil keeper.
func (k *keeper) Use(key string) {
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

// Sweep deletes the unwanted objects whose names start with a prefix.
func (k *keeper) Sweep(ctx context.Context, prefix string) error {
	var orphans []string
	for _, folder := range []string{k.Folder + jobsFolder, k.Folder + chunksFolder} {
		err := k.Bucket.List(ctx, folder+prefix, func(key string) error {
			lease, _, _ := strings.Cut(strings.TrimPrefix(key, folder), "-")
			k.mu.Lock()
			defer k.mu.Unlock()
			if !k.used[key] && !k.leases[lease] {
				orphans = append(orphans, key)
			}
			return nil
		})
		if err != nil {
			return disk.Error(err)
		}
	}
	// What lies under one of our own leases cannot be another copy's.
	if prefix == "" && len(orphans) > 0 {
		if err := k.checkOwner(ctx); err != nil {
			return err
		}
	}
	return deleteObjects(ctx, k.Bucket, orphans)
}

// Lease lets other hosts write to the store's part of the bucket for the length of a job.
type Lease struct {
	// Name is unique. Job and Chunks start the keys of a job's own objects, and of the row groups that it writes.
	Name, Job, Chunks string
	keeper            *keeper
}

// NewLease returns a lease, which must be ended.
func (k *keeper) NewLease() *Lease {
	name := NewObjectName()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.leases[name] = true
	return &Lease{
		Name: name, Job: k.Folder + jobsFolder + name + "-", Chunks: k.Folder + chunksFolder + name + "-", keeper: k,
	}
}

// End deletes all that was written under the lease, but for the row groups that a Writer adopted.
func (l *Lease) End(ctx context.Context) {
	k := l.keeper
	k.mu.Lock()
	delete(k.leases, l.Name)
	k.mu.Unlock()
	if err := k.Sweep(ctx, l.Name+"-"); err != nil {
		slog.Warn("could not delete a job's objects; a later sweep will", "error", err)
	}
}

// sweepPause is the time between searches for the objects that crashes and lost hosts leave behind.
const sweepPause = 10 * time.Minute

func (k *keeper) sweepRegularly(ctx context.Context) {
	for ctx.Err() == nil {
		if err := k.Sweep(ctx, ""); err != nil && ctx.Err() == nil {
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

// Destroy deletes all of the store's objects.
func (k *keeper) Destroy() error {
	var keys []string
	err := k.Bucket.List(context.Background(), k.Folder, func(key string) error {
		keys = append(keys, key)
		return nil
	})
	return errors.Join(disk.Error(err), deleteObjects(context.Background(), k.Bucket, keys))
}
