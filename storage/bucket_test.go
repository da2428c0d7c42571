package storage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/backup"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/segment"
)

// mapBucket is a Bucket in memory.
type mapBucket struct {
	mu      sync.Mutex
	objects map[string][]byte
	gets    int
	// putsLeft, unless it is negative, is how many more chunks may be stored.
	putsLeft int
}

func newMapBucket() *mapBucket { return &mapBucket{objects: map[string][]byte{}, putsLeft: -1} }

func (b *mapBucket) Put(_ context.Context, key string, data []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if strings.Contains(key, "chunks/") {
		if b.putsLeft == 0 {
			return fs.ErrClosed
		}
		b.putsLeft--
	}
	b.objects[key] = slices.Clone(data)
	return nil
}

func (b *mapBucket) Get(_ context.Context, key string, offset, length int) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, ok := b.objects[key]
	b.gets++
	if !ok {
		return nil, fs.ErrNotExist
	}
	if length >= 0 {
		data = data[:offset+length]
	}
	return slices.Clone(data[offset:]), nil
}

func (b *mapBucket) Delete(_ context.Context, key string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.objects, key)
	return nil
}

func (b *mapBucket) List(_ context.Context, prefix string, each func(string) error) error {
	for _, key := range b.keys("") {
		if strings.HasPrefix(key, prefix) {
			if err := each(key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *mapBucket) keys(folder string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.objects)), func(key string) bool {
		return !strings.Contains(key, folder)
	})
}

// noise returns rows that make large row groups.
func noise(from, to int) (rows []row) {
	for k := from; k < to; k++ {
		rows = append(rows, pair(k, k*2654435761%(1<<31)))
	}
	return rows
}

func requireStored(t *testing.T, s *Store, id catalog.ID, want []row) {
	t.Helper()
	got, _ := committed(t, s, id)
	requireRows(t, want, got)
}

func TestMovingToABucket(t *testing.T) {
	files, bucket, rows := vfs.NewMem(), newMapBucket(), noise(0, 200_000)
	s := open(t, Options{FS: files})
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, rows[:100_000]...))
	require.NoError(t, insert(s, id, rows[100_000:]...))
	closeStore(t, s)

	bucket.putsLeft = 3
	_, err := Open("/data", Options{FS: files, Bucket: bucket, MoveToBucket: true})
	requireCode(t, sqlerr.IOError, err)
	s = open(t, Options{FS: files, Bucket: bucket})
	requireStored(t, s, id, rows)
	closeStore(t, s)

	bucket.putsLeft = -1
	s = open(t, Options{FS: files, Bucket: bucket, MoveToBucket: true})
	requireStored(t, s, id, rows)
	assert.Zero(t, s.DataSets()[0].BytesOutsideBucket())
	assert.Empty(t, segment.ByDisk(s.LiveGroups()))
	requireNoGarbage(t, s)
	require.NoError(t, s.groups.Remote.Keeper.Sweep(t.Context(), ""))
	assert.Len(t, bucket.keys("chunks/"), len(s.LiveGroups()), "the interrupted move's objects are swept")
	closeStore(t, s)

	_, err = Open("/data", Options{FS: files})
	assert.Contains(t, requireCode(t, sqlerr.ObjectNotInPrerequisiteState, err).Hint, "--bucket")
	_, err = Open("/data", Options{FS: files, Bucket: newMapBucket()})
	requireCode(t, sqlerr.UndefinedFile, err)
}

func TestSweepingSparesWhatIsWanted(t *testing.T) {
	bucket, rows := newMapBucket(), noise(0, 50_000)
	s := open(t, Options{FS: vfs.NewMem(), Bucket: bucket})
	defer closeStore(t, s)
	id, tx := create(t, s, pairs("t", 0)), s.Begin()
	require.NoError(t, write(tx, id, catalog.Layout{}, rows))
	lease := tx.NewLease()
	for _, key := range []string{lease.Job + "order", lease.Chunks + "attempt", s.root.Name + "/chunks/" + "orphan"} {
		require.NoError(t, bucket.Put(t.Context(), key, []byte("x")))
	}

	require.NoError(t, s.groups.Remote.Keeper.Sweep(t.Context(), ""))
	assert.Empty(t, bucket.keys("orphan"))
	assert.Len(t, bucket.keys(lease.Name), 2)
	lease.End(t.Context())
	assert.Empty(t, bucket.keys(lease.Name))
	require.NoError(t, tx.Commit())
	requireStored(t, s, id, rows)
}

func TestAnOutdatedCopyCannotHarmTheBucket(t *testing.T) {
	files, bucket, rows := vfs.NewCrashableMem(), newMapBucket(), noise(0, 100_000)
	s := open(t, Options{FS: files, Bucket: bucket})
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, rows[:50_000]...))
	outdated := files.CrashClone(vfs.CrashCloneCfg{})
	require.NoError(t, insert(s, id, rows[50_000:]...))
	_, err := Open("/data", Options{FS: outdated, Bucket: bucket})
	requireCode(t, sqlerr.ObjectInUse, err)

	// A copy that is up to date takes over, as after a crash, and the first may change no more.
	successor := open(t, Options{FS: files.CrashClone(vfs.CrashCloneCfg{}), Bucket: bucket})
	defer closeStore(t, successor)
	requireCode(t, sqlerr.ObjectInUse, insert(s, id, noise(100_000, 150_000)...))
	tx := s.Begin()
	require.NoError(t, tx.Catalog.Truncate(id))
	require.NoError(t, tx.Commit())
	closeStore(t, s)
	requireStored(t, successor, id, rows)
}

func TestABackupHoldsTheBucketsChunks(t *testing.T) {
	rows := noise(0, 50_000)
	s := open(t, Options{FS: vfs.NewMem(), Bucket: newMapBucket()})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, rows...))
	copied, err := backup.Begin(s.Manager)
	require.NoError(t, err)
	defer copied.Close()
	var archive bytes.Buffer
	require.NoError(t, backup.WriteArchive(t.Context(), &archive, map[string]*backup.Backup{".": copied}))

	files := vfs.NewMem()
	require.NoError(t, backup.Restore(t.Context(), files, &archive, "/data"))
	restored := open(t, Options{FS: files})
	defer closeStore(t, restored)
	requireStored(t, restored, id, rows)
}

func TestChunksAreCachedOnDisk(t *testing.T) {
	for capacity, fetchesAgain := range map[int64]bool{1 << 30: false, 300 << 10: true} {
		files, bucket, rows := vfs.NewMem(), newMapBucket(), noise(0, 200_000)
		cache := objectstore.NewChunkCache(files, "/data", capacity)
		s := open(t, Options{FS: files, Bucket: bucket, ChunkCache: cache, CacheBytes: 1})
		id := create(t, s, pairs("t", 0))
		require.NoError(t, insert(s, id, rows...))
		requireStored(t, s, id, rows)
		before := bucket.gets
		requireStored(t, s, id, rows)
		assert.Equal(t, fetchesAgain, bucket.gets > before)
		closeStore(t, s)
		cache.Close()
	}
}

// onDisk opens a store in the real file system, where folders can be told from their copies.
func onDisk(t *testing.T, dir string, bucket objectstore.Bucket) *Store {
	s, err := Open(dir, Options{Bucket: bucket})
	require.NoError(t, err)
	return s
}

func TestACopyIsRefusedAfterSmallWrites(t *testing.T) {
	root, bucket := t.TempDir(), newMapBucket()
	original, copied, moved := root+"/original", root+"/copy", root+"/moved"
	s := onDisk(t, original, bucket)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, noise(0, 50_000)...))
	require.NoError(t, os.CopyFS(copied, os.DirFS(original)))
	require.NoError(t, insert(s, id, noise(50_000, 50_001)...))
	refusal := func() string {
		return requireCode(t, sqlerr.ObjectInUse, errOf(Open(copied, Options{Bucket: bucket}))).Message
	}
	assert.Contains(t, refusal(), "is a copy of")
	// From here on the copy cannot see the original, as if it were on another host.
	require.NoError(t, os.Rename(original, moved))
	assert.Contains(t, refusal(), "another copy")
	closeStore(t, s)
	assert.Contains(t, refusal(), "was last used by another copy")

	// A folder that was stopped cleanly may move to another file system.
	require.NoError(t, errors.Join(os.CopyFS(root+"/elsewhere", os.DirFS(moved)), os.RemoveAll(moved)))
	s = onDisk(t, root+"/elsewhere", bucket)
	requireStored(t, s, id, noise(0, 50_001))
	closeStore(t, s)
	assert.Empty(t, bucket.keys("marks/"))
}

// ownerCounter counts the writes of the control record.
type ownerCounter struct {
	objectstore.Bucket
	writes atomic.Int64
}

func (b *ownerCounter) Put(ctx context.Context, key string, data []byte) error {
	if strings.HasSuffix(key, "OWNER") {
		b.writes.Add(1)
	}
	return b.Bucket.Put(ctx, key, data)
}

func TestTheOwnerIsWrittenOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := &ownerCounter{Bucket: newMapBucket()}
		s := open(t, Options{Bucket: bucket})
		defer closeStore(t, s)
		id := create(t, s, pairs("t"))
		for range 25 {
			require.NoError(t, insert(s, id, series(0, 9000)...))
			time.Sleep(time.Second / 10)
		}
		assert.EqualValues(t, 3, bucket.writes.Load())
		time.Sleep(time.Minute)
		assert.EqualValues(t, 4, bucket.writes.Load(), "an idle store writes nothing")
		owner, err := objectstore.ReadOwner(t.Context(), bucket, s.root.Name+"/")
		require.NoError(t, err)
		assert.Equal(t, s.catalogDisk().Acknowledged(), owner.Acknowledged)
	})
}

func TestABackupChecksWhatTheBucketReturns(t *testing.T) {
	bucket := newMapBucket()
	s := open(t, Options{Bucket: bucket})
	defer closeStore(t, s)
	require.NoError(t, insert(s, create(t, s, pairs("t", 0)), noise(0, 50_000)...))
	copied, err := backup.Begin(s.Manager)
	require.NoError(t, err)
	defer copied.Close()
	key := segment.ObjectKeys(s.LiveGroups())[0]
	flip := func(at int) {
		bucket.mu.Lock()
		defer bucket.mu.Unlock()
		bucket.objects[key][at] ^= 4
	}
	ends := []int{0}
	require.NoError(t, s.LiveGroups()[0].EachValue(func(_, value []byte) error {
		ends = append(ends, ends[len(ends)-1]+len(value))
		return nil
	}))
	require.Len(t, ends, 1+3, "two columns and a sample")
	for _, at := range []int{0, ends[1] + 9, ends[2], ends[3] - 1} {
		flip(at)
		requireCode(t, sqlerr.DataCorrupted,
			backup.WriteArchive(t.Context(), io.Discard, map[string]*backup.Backup{".": copied}))
		flip(at)
	}
}
