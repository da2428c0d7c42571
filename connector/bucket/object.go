package bucket

import (
	"context"
	"errors"
	"io"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// object is one version of an object. Each read is a request for a range.
type object struct {
	connector.Version
	ctx    context.Context
	bucket *blob.Bucket
	key    string
}

// Open implements connector.Folder. It makes no request.
func (f *Folder) Open(ctx context.Context, v connector.Version) (connector.Content, error) {
	r, key, err := f.locate(v.Path)
	if err != nil {
		return nil, err
	}
	return &object{v, ctx, r.Bucket, key}, nil
}

func (o *object) Close() error { return nil }

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	switch {
	case len(p) == 0:
		return 0, nil
	case offset < 0 || offset >= o.Size:
		return 0, io.EOF
	}
	wanted := p[:min(int64(len(p)), o.Size-offset)]
	err := ReadRange(o.ctx, o.bucket, o.key, wanted, offset)
	// An answer's time of change is in whole seconds, so only the tag shows that it was of the right content.
	switch now, statErr := o.bucket.Attributes(o.ctx, o.key); {
	case gcerrors.Code(statErr) == gcerrors.NotFound, statErr == nil && versionOf(o.Path, now) != o.Version:
		return 0, o.Changed()
	case err != nil || statErr != nil:
		return 0, failure(o.ctx, errors.Join(err, statErr), `could not read file "%s"`, o.Path)
	case len(wanted) < len(p):
		return len(wanted), io.EOF
	}
	return len(p), nil
}

const (
	// An upload sends so many parts at once, while it fills one more and keeps its first.
	partsAtOnce, heldParts = 3, 5
	minPartBytes           = 5 << 20
	// abortTime is how long an upload that has failed may take to have its parts deleted.
	abortTime = 5 * time.Second
)

// Write implements connector.Folder. A bucket shows an object only once its upload is complete.
func (f *Folder) Write(ctx context.Context, name string, buffer int, fill func(io.Writer) error) (err error) {
	r, key, err := f.locate(name)
	if err != nil {
		return err
	}
	in, out := io.Pipe()
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	// An upload whose input fails deletes its parts, which it could not do if it were cancelled.
	abort := func() {
		out.CloseWithError(errAborted)
		time.AfterFunc(abortTime, stop)
	}
	defer context.AfterFunc(ctx, abort)()
	sent := make(chan error, 1)
	go func() {
		err := r.upload(sending, key, in, buffer)
		if err != nil {
			err = failure(ctx, err, `could not write to file "%s"`, name)
		}
		in.CloseWithError(err)
		sent <- err
	}()
	if err := filled(fill, out); err != nil {
		abort()
		<-sent //nolint:errcheck // the upload fails because fill has
		return err
	}
	_ = out.Close() // it cannot fail
	return <-sent
}

var errAborted = errors.New("the statement has failed")

func filled(fill func(io.Writer) error, out io.Writer) (err error) {
	defer sqlerr.Recover(&err)
	return fill(out)
}

func (r *root) upload(ctx context.Context, key string, in io.Reader, buffer int) (err error) {
	defer sqlerr.Recover(&err)
	return r.Upload(ctx, key, in, &blob.WriterOptions{
		ContentType: "application/octet-stream", BufferSize: max(buffer/heldParts, minPartBytes),
		MaxConcurrency: partsAtOnce,
	})
}
