package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"strings"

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
	marksFolder  = "marks/"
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
		if err := r.keeper.checkOwner(context.Background()); err != nil {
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
