package storage

import (
	"context"
	"errors"
	"io/fs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/segment"
)

// bucketPlace stands for the bucket among the numbers of disks.
const bucketPlace = -1

// verifyBucket checks that the bucket is the one that has the store's objects, and that no copy of the store owns them.
func (s *Store) verifyBucket() error {
	bucket, ctx := s.options.Bucket, context.Background()
	if objects := segment.ObjectKeys(s.neededGroups()); len(objects) > 0 {
		key := objects[0]
		if bucket == nil {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the tables' data lies in a bucket").
				WithHint("Name it with --bucket.")
		}
		if _, err := bucket.Get(ctx, key, 0, 1); errors.Is(err, fs.ErrNotExist) && !s.options.Salvage {
			return sqlerr.New(sqlerr.UndefinedFile, `the bucket has no object "%s", which holds a table's data`, key).
				WithHint("Name the bucket that this data folder was used with.")
		}
	}
	if bucket == nil {
		return nil
	}
	// The marks come first, as each is deleted only once the control record covers it.
	marks, marked, err := objectstore.ReadMarks(ctx, bucket, s.root.Name+"/")
	if err != nil {
		return err
	}
	s.recovery.marks = marks
	owner, err := objectstore.ReadOwner(ctx, bucket, s.root.Name+"/")
	if err != nil || owner.Start == "" {
		return err
	}
	owner.Acknowledged = max(owner.Acknowledged, marked)
	s.recovery.tokens[bucketPlace] = owner.Start
	refusal := s.checkShared("the bucket", owner, s.root.Tokens)
	// The bucket's count lags while the store runs, so then only the folder itself is known to be up to date.
	if refusal == nil && owner.Running && owner.Inode != datadir.InodeOf(s.options.FS, s.catalogDir()) {
		refusal = errCopy(
			`the bucket is in use by another copy of data folder "%s", or that copy was not stopped cleanly`,
			s.dataFolder)
	}
	return s.unlessWaived(refusal)
}

// openBucket takes charge of the store's part of the bucket.
func (s *Store) openBucket() error {
	bucket := s.options.Bucket
	if bucket == nil {
		return nil
	}
	config := objectstore.KeeperConfig{
		Bucket: bucket, Cache: s.options.ChunkCache, Folder: s.root.Name + "/", Catalog: s.catalogDisk(),
		Tokens: s.root.Tokens,
		Control: func() datadir.Control {
			c := s.control()
			c.Inode = datadir.InodeOf(s.options.FS, s.catalogDir())
			return c
		},
	}
	var err error
	s.groups.Remote, err = objectstore.TakeOver(config, segment.ObjectKeys(s.neededGroups()), s.recovery.marks)
	if err != nil || !s.options.MoveToBucket {
		return err
	}
	// No transaction has begun yet, and the sweep of the disks that follows deletes the old copies.
	for _, d := range s.DataSets() {
		if err := d.MoveToBucket(); err != nil {
			return err
		}
	}
	return s.groups.Remote.Keeper.OutdateCopies()
}
