package session

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
)

// image is the contents of the files under a folder, by their paths. It leaves out lock files.
type image map[string]string

func imageOf(t *testing.T, root string) image {
	files := image{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "LOCK" {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

// putIn makes a folder hold the image and nothing else.
func (files image) putIn(t *testing.T, root string) {
	require.NoError(t, os.RemoveAll(root))
	require.NoError(t, os.Mkdir(root, 0o700))
	for path, content := range files {
		require.NoError(t,
			errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
}

// damages returns the image with each file damaged in several ways, and without each file and folder.
func (files image) damages(root string) map[string]image {
	all := map[string]image{}
	for path, content := range files {
		change := func(how, to string) {
			damaged := maps.Clone(files)
			damaged[path] = to
			all[how+" "+path] = damaged
		}
		if size := len(content); size > 0 {
			for i, at := range []int{0, size / 3, size * 4 / 5, max(size-20, 0), size - 1} {
				flipped := []byte(content)
				flipped[at] ^= 1 << i
				change(fmt.Sprintf("flip byte %d of", at), string(flipped))
			}
			for _, kept := range []int{0, size / 2, max(size-20, 0)} {
				change(fmt.Sprintf("keep %d bytes of", kept), content[:kept])
			}
		}
		for gone := path; gone != root; gone = filepath.Dir(gone) {
			rest := maps.Clone(files)
			maps.DeleteFunc(rest, func(other, _ string) bool { return strings.HasPrefix(other+"/", gone+"/") })
			all["remove "+gone] = rest
		}
	}
	delete(all, "remove "+filepath.Join(root, "data")) // that leaves no data folder to refuse
	return all
}

// onDisks returns the options of root/data, with the resource disks.
func onDisks(root string, disks ...string) Options {
	nodes := configs.LocalNodes(1)
	for _, disk := range disks {
		nodes[0].Disks = append(nodes[0].Disks, configs.Resource{Path: disk, Pools: []string{configs.DefaultPool}})
	}
	return Options{Data: filepath.Join(root, "data"), Nodes: nodes}
}

// runIn runs a script in a session of its own.
func runIn(t *testing.T, engine *Engine, database, script string) ([]string, error) {
	s, err := engine.NewSession(Superuser, database, nil)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var r recorder
	err = s.Run(t.Context(), script, &r)
	return r.rows, err
}

func mustRunIn(t *testing.T, engine *Engine, database string, scripts ...string) (rows []string) {
	for _, script := range scripts {
		more, err := runIn(t, engine, database, script)
		require.NoError(t, err, script)
		rows = append(rows, more...)
	}
	return rows
}

const (
	makeTable = "CREATE TABLE t (k serial, v text)"
	// largeLoad makes a row group that is a file of its own.
	largeLoad   = "INSERT INTO t (v) SELECT md5(random()::text) FROM generate_series(1, 2200)"
	smallInsert = "INSERT INTO t (v) VALUES ('small')"
	tableDigest = "SELECT count(*), md5(string_agg(k || v, '' ORDER BY k)), (SELECT umoptions " +
		"FROM pg_user_mappings) FROM t"
	makeMapping = `CREATE EXTENSION postgres_fdw; CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw;
		CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password 'p')`
)

func TestDamageGivesTheRightDataOrARefusal(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	root, databases := t.TempDir(), []string{Database, "other"}
	options := onDisks(root, ".", filepath.Join(root, "disk"))
	// The second start moves what the first wrote from the logs to files.
	var crashed image
	var want []string
	for start := range 2 {
		engine, err := Open(options)
		require.NoError(t, err)
		if start == 0 {
			mustRunIn(t, engine, Database, makeTable, "CREATE DATABASE other")
			mustRunIn(t, engine, "other", makeTable, makeMapping)
		}
		want = nil
		for _, database := range databases {
			mustRunIn(t, engine, database, largeLoad, largeLoad, smallInsert, smallInsert, smallInsert,
				fmt.Sprint("DELETE FROM t WHERE k = ", 1+start))
			want = append(want, mustRunIn(t, engine, database, tableDigest)...)
		}
		crashed = imageOf(t, root)
		require.NoError(t, engine.Close())
	}
	for stop, files := range map[string]image{"stopped": imageOf(t, root), "crashed": crashed} {
		maps.DeleteFunc(files, func(path, _ string) bool { return filepath.Base(filepath.Dir(path)) == designsFolder })
		cases, refused := files.damages(root), 0
		cases["do nothing"] = files
		for how, damaged := range cases {
			how = stop + ": " + how
			damaged.putIn(t, root)
			engine, err := Open(options)
			if err != nil {
				refused++
				assert.NotContains(t, how, "do nothing")
				assert.Contains(t, []sqlerr.Code{
					sqlerr.DataCorrupted, sqlerr.UndefinedFile, sqlerr.ObjectNotInPrerequisiteState,
				}, sqlerr.From(err).Code, "%s: %v", how, err)
				assert.NotEmpty(t, sqlerr.From(err).Hint, "%s: %v", how, err)
				assert.True(t, maps.Equal(damaged, imageOf(t, root)), "%s: a refusal changes no file", how)
				continue
			}
			for i, database := range databases {
				if rows, err := runIn(t, engine, database, tableDigest); err == nil ||
					strings.HasSuffix(how, "do nothing") {
					assert.Equal(t, want[i:i+1], rows, how)
				} else {
					assert.Equal(t, sqlerr.DataCorrupted, sqlerr.From(err).Code, "%s: %v", how, err)
				}
			}
			require.NoError(t, engine.Close(), how)
			for path, content := range damaged {
				if isLargeGroup := strings.HasSuffix(path, ".sst") && len(content) > 64<<10; isLargeGroup {
					assert.FileExists(t, path, how)
				}
			}
		}
		t.Logf("%s: %d of %d damages were refused at the start", stop, refused, len(cases))
	}
}

// use opens a data folder, runs scripts in a database, and closes it.
func use(t *testing.T, options Options, database string, scripts ...string) []string {
	engine, err := Open(options)
	require.NoError(t, err)
	defer func() { require.NoError(t, engine.Close()) }()
	return mustRunIn(t, engine, database, scripts...)
}

// requireRefusal also checks that nothing under root has changed.
func requireRefusal(t *testing.T, root string, options Options, message string) {
	t.Helper()
	before := imageOf(t, root)
	_, err := Open(options)
	require.ErrorContains(t, err, message)
	require.Equal(t, before, imageOf(t, root))
}

func TestACopyCannotUseTheOriginalsDisk(t *testing.T) {
	root := t.TempDir()
	original := onDisks(root, filepath.Join(root, "disk"))
	at := func(name string) Options { return Options{Data: filepath.Join(root, name), Nodes: original.Nodes} }
	use(t, original, Database, makeTable, largeLoad)
	require.NoError(t, os.CopyFS(at("stopped").Data, os.DirFS(original.Data)))
	requireRefusal(t, root, at("stopped"), "is a copy of")

	engine, err := Open(original)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(at("running").Data, os.DirFS(original.Data)))
	want := mustRunIn(t, engine, Database, largeLoad, tableDigest)
	requireRefusal(t, root, at("running"), "is a copy of")
	require.NoError(t, engine.Close())

	require.NoError(t, os.Rename(original.Data, at("moved").Data))
	requireRefusal(t, root, at("stopped"), "was last used by another copy")
	requireRefusal(t, root, at("running"), "was last used by another copy")
	assert.Equal(t, want, use(t, at("moved"), Database, tableDigest))
	require.NoError(t, os.Symlink(at("moved").Data, at("link").Data))
	assert.Equal(t, want, use(t, at("link"), Database, tableDigest))
	require.NoError(t, os.Remove(at("link").Data))

	salvaged := at("stopped")
	salvaged.Salvage = true
	use(t, salvaged, Database)
	assert.Equal(t, []string{"2200"}, use(t, at("stopped"), Database, "SELECT count(v) FROM t"))
	requireRefusal(t, root, at("moved"), "is a copy of")
}

func TestACopyWithItsOwnDisksIsIndependent(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	original := onDisks(root, filepath.Join(root, "data", "disk"))
	other := onDisks(elsewhere, filepath.Join(elsewhere, "data", "disk"))
	use(t, original, Database, "CREATE DATABASE other")
	want := use(t, original, "other", makeTable, largeLoad, tableDigest)
	require.NoError(t, os.CopyFS(other.Data, os.DirFS(original.Data)))
	use(t, original, "other", "DROP TABLE t")
	assert.Equal(t, want, use(t, other, "other", tableDigest))
}

func TestAnOlderCopyOfOnePartIsRefused(t *testing.T) {
	root := t.TempDir()
	options := onDisks(root, filepath.Join(root, "disk"))
	use(t, options, Database, makeTable, "CREATE DATABASE other")
	use(t, options, "other", makeTable)
	older := imageOf(t, root)
	use(t, options, Database, smallInsert)
	use(t, options, "other", smallInsert)
	newer := imageOf(t, root)
	for _, part := range []string{"data/store", "data/databases", "disk"} {
		inPart := func(path, _ string) bool { return strings.HasPrefix(path, filepath.Join(root, part)+"/") }
		mixed := maps.Clone(newer)
		maps.DeleteFunc(mixed, inPart)
		for path, content := range older {
			if inPart(path, content) {
				mixed[path] = content
			}
		}
		mixed.putIn(t, root)
		requireRefusal(t, root, options, root)
	}
}

func TestSalvageGoesOnWithWhatIsLeft(t *testing.T) {
	root := t.TempDir()
	options := onDisks(root, "disk")
	use(t, options, Database, makeTable, makeMapping, smallInsert, "CREATE DATABASE other")
	use(t, options, "other", makeTable)
	use(t, options, Database, smallInsert)
	files := imageOf(t, root)
	for _, c := range []struct{ lost, query, want string }{
		{"data/store/*.log", "SELECT count(v) FROM t", "1"},
		{"data/disk/*/*.log", "DROP TABLE t; SELECT 'dropped'", "dropped"},
		{"data/databases", "SELECT count(v) FROM t", "2"},
		{"data/CONTROL*", "SELECT count(v) FROM t", "2"},
		{"data/secret.key", "SELECT count(v) FROM t", "2"},
		{"data/FORMAT", "SELECT count(v) FROM t", "2"},
	} {
		files.putIn(t, root)
		paths, err := filepath.Glob(filepath.Join(root, c.lost))
		require.NoError(t, err)
		for _, path := range paths {
			require.NoError(t, os.RemoveAll(path))
		}
		requireRefusal(t, root, options, "missing")
		salvage := options
		salvage.Salvage = true
		use(t, salvage, Database)
		assert.Equal(t, []string{c.want}, use(t, options, Database, c.query), c.lost)
		use(t, options, "other", "CREATE TABLE u ()")
	}
}
