package storage

import (
	"context"
	"errors"
	"io/fs"

	"github.com/tutti-sql/tutti/storage/keys"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// usedObjects returns the keys of the committed row groups that lie in the bucket.
func (s *Store) usedObjects() map[string]bool {
	used := map[string]bool{}
	for _, g := range s.committedGroups() {
		if g.record.Object != nil {
			used[g.record.Object.Key] = true
		}
	}
	return used
}

// verifyBucket checks that the bucket is the one that has the store's objects, and that no copy of the store owns them.
func (s *Store) verifyBucket() error {
	bucket, ctx := s.options.Bucket, context.Background()
	for key := range s.usedObjects() {
		if bucket == nil {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the tables' data lies in a bucket").WithHint("Name it with --bucket.")
		}
		if _, err := bucket.Get(ctx, key, 0, 1); errors.Is(err, fs.ErrNotExist) && !s.options.Salvage {
			return sqlerr.New(sqlerr.UndefinedFile, `the bucket has no object "%s", which holds a table's data`, key).
				WithHint("Name the bucket that this data folder was used with.")
		}
		break
	}
	if bucket == nil {
		return nil
	}
	// The marks come first, as each is deleted only once the control record covers it.
	marks, marked, err := readMarks(ctx, bucket, s.root.Name+"/")
	if err != nil {
		return err
	}
	s.recovery.marks = marks
	owner, err := readOwner(ctx, bucket, s.root.Name+"/")
	if err != nil || owner.Start == "" {
		return err
	}
	owner.Acknowledged = max(owner.Acknowledged, marked)
	s.recovery.tokens[bucketPlace] = owner.Start
	refusal := s.checkShared("the bucket", owner, s.root.Tokens)
	// The bucket's count lags while the store runs, so then only the folder itself is known to be up to date.
	if refusal == nil && owner.Running && owner.Inode != inodeOf(s.options.FS, s.catalogDir()) {
		refusal = errCopy(`the bucket is in use by another copy of data folder "%s", or that copy was not stopped cleanly`, s.dataFolder)
	}
	return s.unlessWaived(refusal)
}

// openBucket takes charge of the store's part of the bucket.
func (s *Store) openBucket() error {
	bucket := s.options.Bucket
	if bucket == nil {
		return nil
	}
	k := &keeper{store: s, bucket: bucket, folder: s.root.Name + "/", used: s.usedObjects(), leases: map[string]bool{}}
	k.marks = s.recovery.marks
	if err := k.writeOwner(context.Background(), true); err != nil {
		return err
	}
	s.remote = &remote{bucket: bucket, cache: s.options.ChunkCache, prefix: k.folder + chunksFolder, keeper: k}
	k.stopReporter, k.stopSweeper = inBackground(k.report), inBackground(k.sweepRegularly)
	if s.options.MoveToBucket {
		return s.moveToBucket()
	}
	return nil
}

// moveToBucket uploads the large row groups that lie on disks, a segment at a time. It runs
// before any transaction does, and the sweep of the disks that follows deletes the old copies.
func (s *Store) moveToBucket() error {
	for id, d := range s.current.tables.All() {
		for position, l := range d.layers {
			var uploads errgroup.Group
			uploads.SetLimit(bucketRequests)
			for _, g := range groupsIn([]*layer{l}) {
				if g.record.Object == nil && g.record.suitsBucket() {
					uploads.Go(g.upload)
				}
			}
			if err := uploads.Wait(); err != nil {
				return err
			}
			if err := s.writeRecords(func(b *recordBatch) { b.set(keys.Segment(id, position), recordOf(l)) }); err != nil {
				return err
			}
		}
	}
	return s.remote.keeper.outdateCopies()
}

func (g *RowGroup) upload() error {
	values, err := g.storedValues()
	if err != nil {
		return err
	}
	r := g.store.remote
	data := r.place(g, values)
	return ioError(r.bucket.Put(context.Background(), g.record.Object.Key, data))
}
