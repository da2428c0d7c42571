package cluster

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/memblob"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage/objectstore"
)

// overtaken is a bucket in which something happens during the next Get.
type overtaken struct {
	objectstore.Bucket
	meanwhile func()
}

func (b *overtaken) Get(ctx context.Context, key string, offset, length int) ([]byte, error) {
	if f := b.meanwhile; f != nil {
		b.meanwhile = nil
		f()
	}
	return b.Bucket.Get(ctx, key, offset, length)
}

func TestASlowInterimReportDoesNotReplaceTheFinalOne(t *testing.T) {
	ctx, bucket := t.Context(), &overtaken{Bucket: NewBucket(memblob.OpenBucket(nil))}
	f := folder{bucket, "job-"}
	require.NoError(t, store(ctx, f, interimReport("a"), &outcome{Report: physical.Report{Progress: 0.25}}))
	require.NoError(t, store(ctx, f, finalReport("a"), &outcome{}))
	r := newReports(&physical.Score{Sections: []physical.Section{{Hosts: []string{"host"}}}}, f)

	bucket.meanwhile = func() { require.NoError(t, r.refresh(ctx, finalReport("a"))) }
	require.NoError(t, r.refresh(ctx, interimReport("a")))
	require.Equal(t, 1.0, r.merged().Progress)
}
