package storage

import (
	"context"
	"errors"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// openBucket takes charge of the store's part of the bucket.
func (s *Store) openBucket(root rootRecord) error {
	bucket, used := s.options.Bucket, map[string]bool{}
	for _, g := range s.committedGroups() {
		if g.record.Object != nil {
			used[g.record.Object.Key] = true
		}
	}
	if bucket == nil {
		if len(used) == 0 {
			return nil
		}
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the tables' data lies in a bucket").WithHint("Name it with --bucket.")
	}
	for key := range used {
		if _, err := bucket.Get(context.Background(), key, 0, 1); errors.Is(err, fs.ErrNotExist) {
			return sqlerr.New(sqlerr.UndefinedFile, `the bucket has no object "%s", which holds a table's data`, key).
				WithHint("Name the bucket that this data folder was used with.")
		}
		break
	}
	k := &keeper{store: s, bucket: bucket, folder: root.Name + "/", used: used, leases: map[string]bool{}, root: root}
	if err := k.renew(); err != nil {
		return err
	}
	s.remote = &remote{bucket: bucket, cache: s.options.ChunkCache, prefix: k.folder + chunksFolder, keeper: k}
	return nil
}

// moveToBucket uploads the large row groups that lie on disks, a segment at a time. It runs
// before any transaction does, and the sweep of the disks that follows deletes the old copies.
func (s *Store) moveToBucket() error {
	for id, d := range s.current.tables {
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
			if err := s.writeRecords(func(b *recordBatch) { b.set(segmentKey(id, position), recordOf(l)) }); err != nil {
				return err
			}
		}
	}
	return s.remote.keeper.renew()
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
