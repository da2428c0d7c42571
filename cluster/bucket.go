package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/tutti-sql/tutti/connector/bucket"
)

// requestTimeout ends a request that hangs. The SDK has tried it several times by then.
const requestTimeout = time.Minute

// Bucket is a objectstore.Bucket.
type Bucket struct{ objects *blob.Bucket }

// NewBucket returns a Bucket of those objects. It must be closed.
func NewBucket(objects *blob.Bucket) *Bucket { return &Bucket{objects} }

// Close lets go of the bucket.
func (b *Bucket) Close() error { return b.objects.Close() }

// Put implements objectstore.Bucket.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return b.objects.Upload(ctx, key, bytes.NewReader(data),
		&blob.WriterOptions{ContentType: "application/octet-stream"})
}

// Get implements objectstore.Bucket.
func (b *Bucket) Get(ctx context.Context, key string, offset, length int) (data []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if length < 0 {
		data, err = b.objects.ReadAll(ctx, key)
		data = data[min(offset, len(data)):]
	} else {
		data = make([]byte, length)
		err = bucket.ReadRange(ctx, b.objects, key, data, int64(offset))
	}
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fmt.Errorf("%s: %w", key, fs.ErrNotExist)
	}
	return data, err
}

// Delete implements objectstore.Bucket.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := b.objects.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// List implements objectstore.Bucket.
func (b *Bucket) List(ctx context.Context, prefix string, each func(key string) error) error {
	const pageSize = 1000
	for token := blob.FirstPageToken; len(token) > 0; {
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		page, next, err := b.objects.ListPage(pageCtx, token, pageSize, &blob.ListOptions{Prefix: prefix})
		cancel()
		for i := 0; i < len(page) && err == nil; i++ {
			err = each(page[i].Key)
		}
		if err != nil {
			return err
		}
		token = next
	}
	return nil
}
