package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Bucket is an object store that every host can reach. Each call ends in bounded time.
type Bucket interface {
	// Put stores an object whole or not at all.
	Put(ctx context.Context, key string, data []byte) error
	// Get reads part of an object, or all that follows the offset if length is negative.
	// Its error is fs.ErrNotExist if there is no such object.
	Get(ctx context.Context, key string, offset, length int) ([]byte, error)
	// Delete succeeds if there is no such object.
	Delete(ctx context.Context, key string) error
	List(ctx context.Context, prefix string, each func(key string) error) error
}

// A store's objects lie under its name, in these folders. An object's own name starts
// with that of the lease under which it was written.
const (
	chunksFolder = "chunks/"
	jobsFolder   = "jobs/"
	ownerObject  = "OWNER"
)

// bucketRequests bounds the requests that one piece of work has under way.
const bucketRequests = 8

// object is where in the bucket a row group lies.
type object struct {
	Key string
	// Ends has the offset at which each value ends.
	Ends []int
}

// suitsBucket is false for the groups of small writes, which are quicker to store beside the catalog.
func (r *groupRecord) suitsBucket() bool { return r.Bytes >= minIngestedBytes || r.Rows > maxFoldRows }

// remote is a store's part of a bucket.
type remote struct {
	bucket Bucket
	cache  *ChunkCache
	// prefix starts the keys of new row groups.
	prefix string
	// keeper is nil on a host that does not have the catalog.
	keeper *keeper
}

func newObjectName() string { return strings.ToLower(rand.Text()[:16]) }

// place names the object for a group's values, and returns its contents.
func (r *remote) place(g *RowGroup, values [][]byte) []byte {
	o := &object{Key: r.prefix + newObjectName()}
	data := make([]byte, 0, g.record.Bytes)
	for _, value := range values {
		data = append(data, value...)
		o.Ends = append(o.Ends, len(data))
	}
	g.record.Object, g.record.Disk, g.record.Ingested = o, 0, false
	r.keeper.use(o.Key)
	return data
}

func (r *remote) read(o *object, value int, f func([]byte) error) error {
	if hit, err := r.cache.get(chunkKey{o.Key, value}, f); hit {
		return err
	}
	start := 0
	if value > 0 {
		start = o.Ends[value-1]
	}
	data, err := r.bucket.Get(context.Background(), o.Key, start, o.Ends[value]-start)
	if errors.Is(err, fs.ErrNotExist) {
		return sqlerr.New(sqlerr.DataCorrupted, `stored data is damaged: the bucket has no object "%s"`, o.Key)
	} else if err != nil {
		return ioError(err)
	}
	if err = f(data); err == nil {
		r.cache.put(chunkKey{o.Key, value}, data)
	}
	return err
}

// remove deletes the objects of dead row groups. A sweep finds any that it cannot.
func (r *remote) remove(keys []string) error {
	if r.keeper != nil {
		r.keeper.forget(keys)
		if err := r.keeper.renew(); err != nil {
			return err
		}
	}
	return deleteObjects(context.Background(), r.bucket, keys)
}

func deleteObjects(ctx context.Context, bucket Bucket, keys []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(bucketRequests)
	for _, key := range keys {
		group.Go(func() error { return bucket.Delete(ctx, key) })
	}
	return ioError(group.Wait())
}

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
