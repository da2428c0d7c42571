// Package objectstore keeps a store's row groups in a bucket.
package objectstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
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
	marksFolder  = "marks/"
	ownerObject  = "OWNER"
)

// BucketRequests bounds the requests that one piece of work has under way.
const BucketRequests = 8

// Object is where in the bucket a row group lies.
type Object struct {
	Key string
	// Ends has the offset at which each value ends.
	Ends []int
}

// Remote is a store's part of a bucket.
type Remote struct {
	bucket Bucket
	cache  *ChunkCache
	// prefix starts the keys of new row groups.
	prefix string
	// Keeper is nil on a host that does not have the catalog.
	Keeper *keeper
}

// NewGuestRemote is for a host without the catalog, which names its row groups with a prefix.
func NewGuestRemote(bucket Bucket, cache *ChunkCache, prefix string) *Remote {
	return &Remote{bucket: bucket, cache: cache, prefix: prefix}
}

// NewObjectName returns a random name that no other object has.
func NewObjectName() string { return strings.ToLower(rand.Text()[:16]) }

// Place names a new object for a row group's values, and returns its contents.
func (r *Remote) Place(values [][]byte) (*Object, []byte) {
	o, end := &Object{Key: r.prefix + NewObjectName()}, 0
	for _, value := range values {
		end += len(value)
		o.Ends = append(o.Ends, end)
	}
	r.Keeper.Use(o.Key)
	return o, slices.Concat(values...)
}

// Upload stores an object that place has named.
func (r *Remote) Upload(o *Object, data []byte) error {
	return disk.Error(r.bucket.Put(context.Background(), o.Key, data))
}

// Read lends f one of an object's values.
func (r *Remote) Read(o *Object, value int, f func([]byte) error) error {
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
		return disk.Error(err)
	}
	if err = f(data); err == nil {
		r.cache.put(chunkKey{o.Key, value}, data)
	}
	return err
}

// Remove deletes the objects of dead row groups. A sweep finds any that it cannot.
func (r *Remote) Remove(keys []string) error {
	if r.Keeper != nil {
		r.Keeper.forget(keys)
		if err := r.Keeper.checkOwner(context.Background()); err != nil {
			return err
		}
	}
	return deleteObjects(context.Background(), r.bucket, keys)
}

func deleteObjects(ctx context.Context, bucket Bucket, keys []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(BucketRequests)
	for _, key := range keys {
		group.Go(func() error { return bucket.Delete(ctx, key) })
	}
	return disk.Error(group.Wait())
}
