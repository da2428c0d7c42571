package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// requestTimeout ends a request that hangs. The SDK has tried it several times by then.
const requestTimeout = time.Minute

// Bucket is a storage.Bucket.
type Bucket struct{ objects *blob.Bucket }

// NewBucket returns a Bucket of those objects. It must be closed.
func NewBucket(objects *blob.Bucket) *Bucket { return &Bucket{objects} }

// Close lets go of the bucket.
func (b *Bucket) Close() error { return b.objects.Close() }

// Put implements storage.Bucket.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return b.objects.Upload(ctx, key, bytes.NewReader(data), &blob.WriterOptions{ContentType: "application/octet-stream"})
}

// Get implements storage.Bucket.
func (b *Bucket) Get(ctx context.Context, key string, offset, length int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r, err := b.objects.NewRangeReader(ctx, key, int64(offset), int64(length), nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fmt.Errorf("%s: %w", key, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	if length < 0 {
		length = int(r.Size()) - offset
	}
	data := make([]byte, length)
	_, err = io.ReadFull(r, data)
	return data, errors.Join(err, r.Close())
}

// Delete implements storage.Bucket.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := b.objects.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// List implements storage.Bucket.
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
