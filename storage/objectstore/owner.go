package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
)

const (
	// ownerPause is the time between writes of the bucket's control record. Some buckets
	// allow one write a second to a key.
	ownerPause = time.Second
)

var errBucketTaken = sqlerr.New(sqlerr.ObjectInUse,
	"another copy of this data folder has taken over its part of the bucket").
	WithHint("Use that copy.")

// ReadOwner returns the control record in a store's folder of a bucket, or the zero record if there is none.
func ReadOwner(ctx context.Context, bucket Bucket, folder string) (datadir.Control, error) {
	data, err := bucket.Get(ctx, folder+ownerObject, 0, -1)
	if errors.Is(err, fs.ErrNotExist) {
		return datadir.Control{}, nil
	} else if err != nil {
		return datadir.Control{}, disk.Error(err)
	}
	if owner, intact := datadir.DecodeControl(data); intact {
		return owner, nil
	}
	return datadir.Control{Start: string(data)}, nil // before there were control records, it was only a token
}

// checkOwner fails if a copy of the store has been started since this one was. That copy
// takes our new objects for orphans, and needs the ones that we would delete.
func (k *keeper) checkOwner(ctx context.Context) error {
	owner, err := ReadOwner(ctx, k.Bucket, k.Folder)
	// The previous start's token stays ours, as one of its writes may arrive late.
	if err == nil && owner.Start != "" && !slices.Contains(k.Tokens, owner.Start) {
		return errBucketTaken
	}
	return err
}

// OutdateCopies comes before a commit that adds objects, which a copy made earlier would delete as
// orphans. It cannot wait for the next control record, so it leaves a mark: an empty object
// named by a count of writes that no such copy has.
func (k *keeper) OutdateCopies() error {
	ctx, catalog := context.Background(), k.Catalog
	if err := k.checkOwner(ctx); err != nil {
		return err
	}
	if err := catalog.Sync(); err != nil {
		return err
	}
	mark := fmt.Sprint(k.Folder, marksFolder, catalog.Acknowledged(), "-", NewObjectName())
	err := k.Bucket.Put(ctx, mark, nil)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.marks = append(k.marks, mark)
	return disk.Error(err)
}

// ReadMarks returns the marks in a store's folder of a bucket, and the highest count among them.
func ReadMarks(ctx context.Context, bucket Bucket, folder string) (marks []string, highest uint64, err error) {
	err = bucket.List(ctx, folder+marksFolder, func(key string) error {
		digits, _, _ := strings.Cut(path.Base(key), "-")
		count, _ := strconv.ParseUint(digits, 10, 64) // any other object counts nothing
		marks, highest = append(marks, key), max(highest, count)
		return nil
	})
	return marks, highest, disk.Error(err)
}

// writeOwner writes the control record, and then deletes the marks that it covers.
func (k *keeper) writeOwner(ctx context.Context, running bool) error {
	k.mu.Lock()
	covered := k.marks
	k.mu.Unlock()
	if err := k.putOwner(ctx, running); err != nil {
		return err
	}
	if err := deleteObjects(ctx, k.Bucket, covered); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.marks = k.marks[len(covered):]
	return nil
}

// putOwner tries again after a pause, in case the last write was too recent.
func (k *keeper) putOwner(ctx context.Context, running bool) error {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		owner := k.Control()
		owner.Running = running
		// Were it cancelled, the write might still arrive after the next.
		err := k.Bucket.Put(context.WithoutCancel(ctx), k.Folder+ownerObject, owner.Encode())
		if err == nil || attempt == attempts {
			return disk.Error(err)
		}
		pause(ctx, ownerPause)
		if ctx.Err() != nil {
			return disk.Error(err)
		}
	}
}

// report keeps the bucket's count of acknowledged writes up to date, while no commit waits for it.
func (k *keeper) report(ctx context.Context) {
	catalog := k.Catalog
	for err := error(nil); ; {
		pause(ctx, ownerPause)
		if err == nil {
			select {
			case <-ctx.Done():
			case <-catalog.Acknowledgements():
			}
		}
		if ctx.Err() != nil {
			return
		}
		if err = k.checkOwner(ctx); err == nil {
			err = k.writeOwner(ctx, true)
		}
		if errors.Is(err, errBucketTaken) {
			slog.Error("writing has stopped", "error", catalog.StopWrites(err))
			return
		}
	}
}

// Close records in the bucket that the store has stopped, and with how many writes.
func (k *keeper) Close() {
	k.stopSweeper()
	k.stopReporter()
	ctx := context.Background()
	err := k.checkOwner(ctx)
	if err == nil {
		err = k.writeOwner(ctx, false)
	}
	if err != nil {
		slog.Warn("could not record a clean stop in the bucket", "error", err)
	}
}
