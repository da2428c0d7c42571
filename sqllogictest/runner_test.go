package sqllogictest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

func TestRunner(t *testing.T) {
	server := wiretest.Start(t, session.Options{}).Config(t)
	run := func(rewrite bool, text string) sqllogictest.Report {
		t.Helper()
		file, err := sqllogictest.Parse("x", text)
		require.NoError(t, err)
		report, err := (&sqllogictest.Runner{Server: server, Rewrite: rewrite}).Run(t.Context(), file)
		require.NoError(t, err)
		return report
	}

	// Each case is a file with "|" for a line's end, and the start of its problem.
	for text, problem := range map[string]string{
		"query IIRTTT|SELECT -0.5, true, 2.0 / 3, '', NULL, E'a\\nb'|----|0 1 0.667 (empty) NULL a@b": "",
		"query II rowsort|VALUES (9, 1), (10, 2)|----|10|2|9|1":                                       "",
		"query II valuesort|VALUES (3, 1), (4, 2)|----|1|2|3|4":                                       "",
		"query I|VALUES (1)|----|1 values hashing to b026324c6904b2a9cb4b88d6d61c81d1":                "",
		"skipif postgresql|statement ok|x||onlyif mysql # why|statement ok|x||halt||statement ok|x":   "",
		"query I|VALUES (2)|----|1 values hashing to b026324c6904b2a9cb4b88d6d61c81d1":                "wrong result",
		"query I nosort|VALUES (2), (1)|----|1|2":                                                     "wrong result",
		"query I|VALUES (1)|----":                                        "wrong result",
		"query II|VALUES (1)|----|1":                                     "1 columns",
		"query I nosort same|VALUES (1)||query I nosort same|VALUES (2)": "result differs",
		"onlyif tutti|statement ok|x":                                    "error 42601",
		"statement error|SELECT 1":                                       "succeeded",
		"query error 22003|SELECT 1 / 0":                                 "error 22012",
		"statement count 2|SELECT 1":                                     "tag",
	} {
		failures := run(false, strings.ReplaceAll(text, "|", "\n")).Failures
		if problem == "" {
			assert.Empty(t, failures, text)
		} else if assert.Len(t, failures, 1, text) {
			assert.True(t, strings.HasPrefix(failures[0].Problem, problem), failures[0])
		}
	}

	report := run(true,
		"# kept\nquery\nSELECT 1, 2\n\nstatement error\nx\n\nstatement count 0\nSELECT 1\n\nquery\n"+
			"SELECT 3\n----\n4\n5\n")
	assert.Empty(t, report.Failures)
	assert.Equal(t,
		"# kept\nquery\nSELECT 1, 2\n----\n1 2\n\nstatement error 42601\nx\n\nstatement count 1\n"+
			"SELECT 1\n\nquery\nSELECT 3\n----\n3\n",
		report.Text)
}

func TestParseErrorsNameTheLine(t *testing.T) {
	for _, record := range []string{
		"statement maybe\nx", "query X\nx", "query error oops\nx", "statement ok\n", "hash-threshold x", "SELECT 1",
	} {
		_, err := sqllogictest.Parse("x", "# comment\n\n"+record)
		assert.ErrorContains(t, err, "x:3: ", record)
	}
}

func TestEmptyFileFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "empty.test")
	require.NoError(t, os.WriteFile(path, []byte("# Only a comment.\n"), 0o600))
	_, err := sqllogictest.Load(path)
	assert.ErrorContains(t, err, "tests nothing")
}
