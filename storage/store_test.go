package storage

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/scratch"
	"github.com/tutti-sql/tutti/storage/segment"
)

func TestCatalogSurvivesRestart(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, Options{})
	require.NoError(t, err)
	id, tx := create(t, s, pairs("t", 0)), s.Begin()
	require.NoError(t, tx.Catalog.Put(&catalog.Schema{ID: tx.Catalog.NewID(), Name: "other"}))
	require.NoError(t, tx.SetMeta("role", []byte{0, 255}))
	require.NoError(t, createView(tx, viewOf("v", id)))
	require.NoError(t, write(tx, id, catalog.Layout{}, series(0, 10)))
	require.NoError(t, tx.Commit())

	refusal := requireCode(t, sqlerr.ObjectInUse, errOf(Open(dir, Options{})))
	require.Contains(t, refusal.Message, "in use by another Tutti process")
	closeStore(t, s)
	requireCode(t, sqlerr.AdminShutdown, insert(s, id, pair(99, 0)))

	s, err = Open(dir, Options{})
	require.NoError(t, err)
	defer closeStore(t, s)
	after := s.Begin()
	require.Equal(t, []string{"other", "public"}, after.Catalog.Schemas())
	require.Equal(t, []byte{0, 255}, after.Meta("role"))
	require.Equal(t, tx.Catalog.Tables(), after.Catalog.Tables())
	require.Equal(t, tx.Catalog.Views(), after.Catalog.Views())
	require.Greater(t, create(t, s, pairs("u")), after.Catalog.Views()[0].ID)
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	files := vfs.NewMem()
	require.NoError(t, files.MkdirAll("/data", 0o700))
	f, err := files.Create("/data/FORMAT", vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	require.NoError(t, errOf(io.WriteString(f, "tutti format 99\n")))
	require.NoError(t, f.Close())
	before := files.String()
	refusal := requireCode(t, sqlerr.ObjectNotInPrerequisiteState, errOf(Open("/data", Options{FS: files})))
	require.Contains(t, refusal.Message, "format version 99")
	require.Equal(t, before, files.String())
}

func TestDisksMayChange(t *testing.T) {
	files := vfs.NewMem()
	s := open(t, Options{FS: files, Disks: []string{"/a", "/b"}})
	id, tx := create(t, s, pairs("t", 0)), s.Begin()
	require.NoError(t, write(tx, id, catalog.Layout{}, series(0, 20_000), series(20_000, 40_000)))
	require.NoError(t, tx.Commit())
	require.Len(t, segment.ByDisk(s.LiveGroups()), 2)
	closeStore(t, s)

	s = open(t, Options{FS: files, Disks: []string{"/c"}})
	require.NoError(t, insert(s, id, series(40_000, 40_010)...))
	rows, _ := committed(t, s, id)
	requireRows(t, series(0, 40_010), rows)
	closeStore(t, s)

	require.NoError(t, files.RemoveAll("/b"))
	missing := requireCode(t, sqlerr.UndefinedFile, errOf(Open("/data", Options{FS: files})))
	require.Contains(t, missing.Message, `resource disk "/b"`)
}

func TestDataFolderMovesWithTheDisksInsideIt(t *testing.T) {
	before, after := filepath.Join(t.TempDir(), "before"), filepath.Join(t.TempDir(), "after")
	s, err := Open(before, Options{Disks: []string{before, filepath.Join(before, "disk")}, ChunkRows: 5})
	require.NoError(t, err)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, series(0, 20)...))
	require.Len(t, segment.ByDisk(s.LiveGroups()), 2)
	closeStore(t, s)

	require.NoError(t, os.Rename(before, after))
	s, err = Open(after, Options{})
	require.NoError(t, err)
	defer closeStore(t, s)
	rows, _ := committed(t, s, id)
	requireRows(t, series(0, 20), rows)
}

func TestCompactionLeavesIngestedFilesAlone(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id, db := create(t, s, pairs("t", 0)), pebbleOf(t, s)
	for _, rows := range [][]row{series(0, 1), series(1, 60_000), series(60_000, 60_001), series(60_001, 80_000)} {
		require.NoError(t, insert(s, create(t, s, pairs(fmt.Sprint(rows[0]))), rows...))
		require.NoError(t, insert(s, id, rows[0]))
		require.NoError(t, db.Flush())
	}
	require.NoError(t,
		db.Compact(context.Background(), []byte{keys.LoggedPrefix}, []byte{keys.DeletedPrefix + 1}, false))
	bottom := db.Metrics().Levels[6]
	require.EqualValues(t, 2, bottom.TablesIngested)
	require.Less(t, bottom.TableBytesRead, bottom.TableBytesIngested/4)
}

func TestCrashAtAnyMoment(t *testing.T) {
	type crash struct {
		files   *vfs.MemFS
		commits int64
	}
	// The sizes reach the log, ingested files, and a compaction of both.
	ends := []int{0, 5, 9000, 9003, 18_000}
	files, random, all := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 2)), series(0, 18_000)
	var mu sync.Mutex
	var crashes []crash
	var commits atomic.Int64
	commits.Store(-1)
	options := Options{Disks: []string{"/a", "/b"}}
	options.FS = errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		done := commits.Load()
		if done >= 0 &&
			slices.Contains([]errorfs.OpKind{errorfs.OpFileSync, errorfs.OpFileSyncData, errorfs.OpRemove}, op.Kind) {
			crashes = append(crashes, crash{
				files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: len(crashes) % 3 * 50, RNG: random}), done,
			})
		}
		return nil
	}))
	s := open(t, options)
	id := create(t, s, pairs("t", 0))
	for commits.Store(0); int(commits.Load()) < len(ends)-1; commits.Add(1) {
		require.NoError(t, insert(s, id, all[ends[commits.Load()]:ends[commits.Load()+1]]...))
	}
	closeStore(t, s)

	require.Greater(t, len(crashes), 10)
	for _, c := range crashes {
		options.FS = c.files
		s := open(t, options)
		rows, _ := committed(t, s, id)
		require.Contains(t, ends[c.commits:min(int(c.commits)+2, len(ends))], len(rows))
		requireRows(t, all[:len(rows)], rows)
		requireNoGarbage(t, s)
		closeStore(t, s)
	}
}

// fullFS reports that there is no space while full is set.
type fullFS struct {
	vfs.FS
	full *atomic.Bool
}

func (f fullFS) GetDiskUsage(string) (vfs.DiskUsage, error) {
	if f.full.Load() {
		return vfs.DiskUsage{TotalBytes: 1 << 30}, nil
	}
	return vfs.DiskUsage{TotalBytes: 1 << 30, AvailBytes: 1 << 30}, nil
}

func TestFullDisk(t *testing.T) {
	var reported, filesFail, logFails atomic.Bool
	files := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && (filesFail.Load() && strings.HasSuffix(op.Path, ".sst") ||
			logFails.Load() && strings.HasSuffix(op.Path, ".log")) {
			return syscall.ENOSPC
		}
		return nil
	}))
	s := open(t, Options{FS: fullFS{files, &reported}})
	id := create(t, s, pairs("t", 0))
	for _, full := range []*atomic.Bool{&reported, &filesFail} {
		full.Store(true)
		requireCode(t, sqlerr.DiskFull, insert(s, id, series(0, 20_000)...))
		full.Store(false)
		requireNoGarbage(t, s)
	}
	require.NoError(t, insert(s, id, pair(1, 1)))

	// A disk that something else has filled takes no commit and no spill, until there is room.
	reported.Store(true)
	tx := s.Begin()
	require.NoError(t, tx.Catalog.Truncate(id))
	requireCode(t, sqlerr.DiskFull, tx.Commit())
	space, err := scratch.New(s.options.FS, []string{"/data/scratch"}, 0)
	require.NoError(t, err)
	requireCode(t, sqlerr.DiskFull, errOf(space.NewArea().Put(&column.Batch{Rows: 1})))
	reported.Store(false)

	// Pebble cannot go on writing after its log fails, but reads still work.
	logFails.Store(true)
	requireCode(t, sqlerr.DiskFull, insert(s, id, pair(2, 2)))
	requireCode(t, sqlerr.DiskFull, insert(s, id, pair(3, 3)))
	rows, _ := committed(t, s, id)
	require.Equal(t, []row{pair(1, 1)}, rows)
	require.Error(t, s.Close())
}

func TestDamagedFileFailsTheRead(t *testing.T) {
	files := vfs.NewMem()
	s := open(t, Options{FS: files})
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, series(0, 20_000)...))
	closeStore(t, s)
	names, err := files.List("/data/store")
	require.NoError(t, err)
	name := names[slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, ".sst") })]
	f, err := files.OpenReadWrite("/data/store/"+name, vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	require.NoError(t, errOf(f.WriteAt([]byte("damage"), 1000)))
	require.NoError(t, f.Close())

	s = open(t, Options{FS: files})
	defer closeStore(t, s)
	group := dataSet(t, s.Begin(), id).Runs(1)[0][0].Group
	require.NoError(t, errOf(group.Chunk(1)))
	requireCode(t, sqlerr.DataCorrupted, errOf(group.Chunk(0)))
}

func TestAnUnreadableRecordIsRefused(t *testing.T) {
	for _, key := range [][]byte{
		keys.Definition(catalog.FirstID), keys.Meta("roles"), keys.Counter(1), keys.Segment(catalog.FirstID+1, 0),
		keys.LastID, []byte("z"),
	} {
		files := vfs.NewMem()
		s := open(t, Options{FS: files})
		create(t, s, pairs("t"))
		require.NoError(t, pebbleOf(t, s).Set(key, []byte("{damaged"), pebble.Sync))
		closeStore(t, s)
		require.Contains(t, requireCode(t, sqlerr.DataCorrupted, errOf(Open("/data", Options{FS: files}))).Detail,
			"cannot be read")
	}
}

func TestAnInterruptedFirstStartIsRepeated(t *testing.T) {
	files, random := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	var crashes []*vfs.MemFS
	options := Options{Disks: []string{"/a"}}
	options.FS = errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		for kept := 0; kept <= 100 && op.Kind.ReadOrWrite() == errorfs.OpIsWrite; kept += 100 {
			crashes = append(crashes, files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: random}))
		}
		return nil
	}))
	closeStore(t, open(t, options))
	closeStore(t, open(t, options))
	for _, options.FS = range crashes {
		s := open(t, options)
		require.NoError(t, insert(s, create(t, s, pairs("t")), pair(1, 1)))
		closeStore(t, s)
	}
}

// Pebble's own report of a wrong checksum comes only after its search for the flipped bit.
func TestALargeChunkIsCheckedBeforePebbleSearchesIt(t *testing.T) {
	files := vfs.NewMem()
	s := open(t, Options{FS: files})
	defer closeStore(t, s)
	id := create(t, s, pairs("t"))
	require.NoError(t, insert(s, id, series(0, 60_000)...))
	f, err := files.OpenReadWrite("/data/store/000004.sst", vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	require.NoError(t, errOf(f.WriteAt([]byte("x"), 300_000)))
	require.NoError(t, f.Close())
	refusal := requireCode(t, sqlerr.DataCorrupted, errOf(s.LiveGroups()[0].Chunk(1)))
	require.Contains(t, refusal.Detail, "wrong checksum at offset")
}
