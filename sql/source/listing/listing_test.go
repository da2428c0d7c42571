package listing_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/wire/wiretest"
)

func TestListFiles(t *testing.T) {
	db := wiretest.OpenDatabase(t)
	db.Write("in/a.csv", "12345")
	db.Write("in/b.json", "")
	db.Write("in/.partial", "1")
	db.Write("in/_SUCCESS", "")
	db.Write("in/deeper/c.csv", "1")
	require.NoError(t, syscall.Mkfifo(filepath.Join(db.Folder, "in/pipe"), 0o600))
	require.NoError(t, os.Symlink("gone", filepath.Join(db.Folder, "in/dangling")))
	modified := time.Date(2024, 2, 13, 10, 30, 0, 123456789, time.UTC)
	require.NoError(t, os.Chtimes(filepath.Join(db.Folder, "in/a.csv"), modified, modified))

	for query, want := range map[string][]string{
		"SELECT path, size FROM list_files('in/*')": {"in/a.csv|5", "in/b.json|0"},
		"SELECT path FROM list_files('in/*', hidden => true)": {
			"in/.partial", "in/_SUCCESS", "in/a.csv", "in/b.json",
		},
		"SELECT f.p FROM list_files('*/*/*.csv') f (p)":                  {"in/deeper/c.csv"},
		"SELECT modified AT TIME ZONE 'UTC' FROM list_files('in/a.csv')": {"2024-02-13 10:30:00.123456"},
		"SELECT count(*) FROM list_files('in/*.parquet')":                {"0"},
		"SELECT count(*) FROM list_files('in/absent.csv')":               {"0"},
	} {
		assert.Equal(t, want, db.Rows(query), query)
	}

	db.Rows("CREATE VIEW arrived AS SELECT path FROM list_files('in/*.csv')")
	db.Write("in/later.csv", "1")
	assert.Equal(t, []string{"in/a.csv", "in/later.csv"}, db.Rows("TABLE arrived"))
}

func TestListFilesRefuses(t *testing.T) {
	db := wiretest.OpenDatabase(t)
	outside := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "secret.csv"), nil, 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(db.Folder, "out")))
	for call, code := range map[string]string{
		"list_files('../*')":                   "42501",
		"list_files('../x.csv')":               "42501",
		"list_files('" + outside + "/*')":      "42501",
		"list_files('out/secret.csv')":         "42501",
		"list_files('s3://bucket/*')":          "42501",
		"list_files('[')":                      "22023",
		"list_files()":                         "42883",
		"list_files('*', deep => true)":        "42883",
		"list_files('*', hidden => 'perhaps')": "22P02",
		"list_files('*') AS f (path text)":     "0A000",
		"list_files('*') WITH ORDINALITY":      "0A000",
	} {
		assert.Equal(t, code, db.Refusal("SELECT * FROM "+call), call)
	}
	assert.Empty(t, db.Rows("SELECT * FROM list_files('out/*')"))

	db.Rows("CREATE ROLE guest; SET ROLE guest")
	assert.Equal(t, "42501", db.Refusal("EXPLAIN SELECT * FROM list_files('*')"))
	db.Rows("RESET ROLE; GRANT pg_read_server_files TO guest; SET ROLE guest; SELECT * FROM list_files('*.csv')")
}
