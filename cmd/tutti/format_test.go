package main

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/migrate"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/secret"
)

// Each archive under testdata/formats is named by its format version, and holds what the write.sql
// beside it made in the release of that format. Never rewrite an archive: add one.

func unzip(t *testing.T, path string) (folder string) {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	folder = t.TempDir()
	require.NoError(t, errors.Join(os.CopyFS(folder, archive), archive.Close()))
	return folder
}

func fileText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func archivesIn(t *testing.T, folder string) []string {
	archives, err := filepath.Glob(folder + "/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	return archives
}

func TestEveryStoredFormatOpens(t *testing.T) {
	for _, archive := range archivesIn(t, "testdata/formats") {
		got, err := run(t, "", "--data", unzip(t, archive), "testdata/formats/read.sql")
		require.NoError(t, err, archive)
		require.Equal(t, fileText(t, "testdata/formats/read.out"), got, archive)
	}
}

// served starts a server whose superuser has the password "secret".
func served(t *testing.T, data string) (address string, stop func()) {
	t.Setenv(passwordVariable, "secret")
	command, stop := startServer(t, data)
	port := regexp.MustCompile(`-p (\d+)`).FindStringSubmatch(command)
	require.NotNil(t, port)
	return "127.0.0.1:" + port[1], stop
}

// answers runs a script whose parts each start with \c and a database, and returns what psql -Atq would print.
func answers(t *testing.T, address, login, script string) string {
	var out strings.Builder
	for _, part := range strings.Split(script, `\c `)[1:] {
		database, statements, _ := strings.Cut(part, "\n")
		conn, err := pgconn.Connect(t.Context(), "postgres://"+login+"@"+address+"/"+database)
		require.NoError(t, err)
		results, err := conn.Exec(t.Context(), statements).ReadAll()
		require.NoError(t, errors.Join(err, conn.Close(t.Context())))
		for _, result := range results {
			for _, row := range result.Rows {
				out.WriteString(string(bytes.Join(row, []byte("|"))) + "\n")
			}
		}
	}
	return out.String()
}

// holdsPassword looks for the passwords of objects/write.sql, also in base64 at each alignment.
func holdsPassword(content []byte) bool {
	const password = "mapping-secret-"
	for skip := range 3 {
		if bytes.Contains(content, base64.StdEncoding.AppendEncode(nil, []byte(password[skip:][:12]))) {
			return true
		}
	}
	return bytes.Contains(content, []byte(password))
}

func filesWithPassword(t *testing.T, files vfs.FS, path string) (found []string) {
	if info, err := files.Stat(path); assert.NoError(t, err) && info.IsDir() {
		names, err := files.List(path)
		require.NoError(t, err)
		for _, name := range names {
			found = append(found, filesWithPassword(t, files, files.PathJoin(path, name))...)
		}
		return found
	}
	f, err := files.Open(path)
	require.NoError(t, err)
	content, err := io.ReadAll(f)
	require.NoError(t, errors.Join(err, f.Close()))
	if holdsPassword(content) {
		return []string{path}
	}
	return nil
}

func restored(t *testing.T, backup string) (data string) {
	data = filepath.Join(t.TempDir(), "restored")
	require.NoError(t, execute(t.Context(), "", io.Discard, "restore", "--data", data, backup))
	return data
}

func TestEveryKindOfObjectSurvivesAnUpgrade(t *testing.T) {
	script, want := fileText(t, "testdata/formats/objects/read.sql"), fileText(t, "testdata/formats/objects/read.out")
	for _, archive := range archivesIn(t, "testdata/formats/objects") {
		folder := unzip(t, archive)
		for _, data := range []string{filepath.Join(folder, "data"), restored(t, filepath.Join(folder, "backup"))} {
			_, err := run(t, "", "--data", data)
			require.NoError(t, err)
			assert.Empty(t, filesWithPassword(t, vfs.Default, data))

			address, stop := served(t, data)
			assert.Equal(t, want, answers(t, address, "tutti:secret", script), data)
			assert.Equal(t, "1min\n", answers(t, address, "ann:ann-login", "\\c other\nSHOW statement_timeout"))
			stop()
		}
	}
}

func TestABackupHasPasswordsOnlyWithTheKey(t *testing.T) {
	folder := unzip(t, "testdata/formats/objects/1.zip")
	require.NotEmpty(t, filesWithPassword(t, vfs.Default, filepath.Join(folder, "backup")),
		"format 1 did not encrypt them")
	original, backup := filepath.Join(folder, "data"), filepath.Join(folder, "new.backup")
	address, stop := served(t, original)
	answers(t, address, "tutti:secret",
		"\\c tutti\nCREATE USER MAPPING FOR tutti SERVER far OPTIONS (password 'mapping-secret-4')")
	require.NoError(t, execute(t.Context(), "", io.Discard, "backup", "--server", address, backup))
	stop()
	assert.Empty(t, append(filesWithPassword(t, vfs.Default, backup), filesWithPassword(t, vfs.Default, original)...))

	const shown = "COPY (SELECT umoptions FROM pg_user_mappings WHERE usename = 'tutti') TO STDOUT"
	data := restored(t, backup)
	_, err := run(t, "TABLE shop.remote", "--data", data)
	assert.ErrorContains(t, err, `55000: the password of a user mapping for server "far" cannot be decrypted`)
	got, err := run(t, "ALTER USER MAPPING FOR tutti SERVER far OPTIONS (SET password 'new');"+shown, "--data", data)
	require.NoError(t, err)
	assert.Contains(t, got, "{password=new}")

	data = restored(t, backup)
	key := fileText(t, filepath.Join(original, secret.KeyFile))
	require.NoError(t, os.WriteFile(filepath.Join(data, secret.KeyFile), []byte(key), 0o600))
	got, err = run(t, shown, "--data", data)
	require.NoError(t, err)
	assert.Equal(t, "{password=mapping-secret-4}\n", got)
}

// inMemory returns a disk that durably holds a copy of a folder as /data.
func inMemory(t *testing.T, folder string) *vfs.MemFS {
	files := vfs.NewCrashableMem()
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		to := path.Join("/data", name)
		require.NoError(t, err)
		if entry.IsDir() {
			err = files.MkdirAll(to, 0o700)
		} else {
			err = vfs.CopyAcrossFS(vfs.Default, filepath.Join(folder, name), files, to)
		}
		require.NoError(t, err)
		parent, err := files.OpenDir(path.Dir(to))
		require.NoError(t, err)
		return errors.Join(parent.Sync(), parent.Close())
	}))
	return files
}

func TestAMigrationMayBeCutOffAnywhere(t *testing.T) {
	// contents opens each database, and returns its definitions and counts of rows.
	contents := func(files vfs.FS) (all []any) {
		first, err := storage.Open("/data", storage.Options{Migrate: migrate.Run, FS: files})
		require.NoError(t, err)
		names, err := files.List("/data/databases")
		require.NoError(t, err)
		other, err := storage.Open("/data/databases/"+names[0],
			storage.Options{Migrate: migrate.Run, FS: files, Parent: first})
		require.NoError(t, err)
		for _, store := range []*storage.Store{other, first} {
			txn := store.Begin()
			all = append(all, txn.Catalog.Tables(), txn.Catalog.Views(), txn.Catalog.Sequences(), txn.Catalog.Servers())
			txn.Rollback()
			require.NoError(t, store.Close())
		}
		return all
	}
	files := inMemory(t, filepath.Join(unzip(t, "testdata/formats/objects/1.zip"), "data"))
	random := rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	var cuts []*vfs.MemFS
	want := contents(errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		// A killed process leaves all that it wrote, and a power cut perhaps none of what it did not sync.
		for kept := 0; kept <= 100 && op.Kind.ReadOrWrite() == errorfs.OpIsWrite; kept += 100 {
			cuts = append(cuts, files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: random}))
		}
		return nil
	})))
	require.Greater(t, len(cuts), 100)
	for i, cut := range cuts {
		require.Equal(t, want, contents(cut), "cut %d", i)
		require.Empty(t, filesWithPassword(t, cut, "/data"), "cut %d", i)
	}
}
