package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
)

var errWrongRange = errors.New("the bucket did not answer with the range that was asked for")

// ReadRange fills p from an object, starting at an offset. It asks again for the rest of an
// answer that breaks off. The driver repeats a request that gets none.
func ReadRange(ctx context.Context, objects *blob.Bucket, key string, p []byte, offset int64) (err error) {
	const attempts = 3
	for range attempts {
		var body *blob.Reader
		if body, err = objects.NewRangeReader(ctx, key, offset, int64(len(p)), nil); err != nil {
			return err
		}
		if !isRange(body, offset, len(p)) {
			return errors.Join(errWrongRange, body.Close())
		}
		var n int
		n, err = io.ReadFull(body, p)
		_ = body.Close() // it was only read
		p, offset = p[n:], offset+int64(n)
		if err == nil {
			break
		}
	}
	return err
}

// isRange reports whether an answer starts at the offset. HTTP lets a server or a proxy
// ignore Range and send the whole object, and the driver passes that on.
func isRange(body *blob.Reader, offset int64, length int) bool {
	var answer s3.GetObjectOutput
	switch {
	case !body.As(&answer):
		return true // it did not come over HTTP
	case answer.ContentRange == nil:
		return offset == 0
	}
	return strings.HasPrefix(*answer.ContentRange, fmt.Sprintf("bytes %d-", offset)) &&
		(offset == 0 || aws.ToInt64(answer.ContentLength) <= int64(length))
}
