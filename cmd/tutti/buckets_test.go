package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeS3 is a bucket named b on loopback, of which scripts may use the prefix in/.
type fakeS3 struct {
	t       *testing.T
	objects *s3mem.Backend
	url     string

	mu sync.Mutex
	// requests has the method and path of each, and fetched counts the bytes of the ranges asked for.
	requests []string
	fetched  int
	// intercept may answer a request in place of the bucket.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newFakeS3(t *testing.T) *fakeS3 {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_PROFILE":     "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	s := &fakeS3{t: t, objects: s3mem.New()}
	require.NoError(t, s.objects.CreateBucket("b"))
	bucket := gofakes3.New(s.objects).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.note(w, r) {
			bucket.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = "s3://b/in?region=us-east-1&use_path_style=true&endpoint=" + server.URL
	return s
}

func (s *fakeS3) note(w http.ResponseWriter, r *http.Request) (answered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	var first, last int
	if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil {
		s.fetched += last + 1 - first
	}
	return s.intercept != nil && s.intercept(w, r)
}

func (s *fakeS3) put(key, content string) {
	_, err := s.objects.PutObject("b", key, map[string]string{"Last-Modified": "Tue, 13 Feb 2024 10:00:00 GMT"},
		strings.NewReader(content), int64(len(content)), nil)
	assert.NoError(s.t, err)
}

func (s *fakeS3) get(key string) string {
	object, err := s.objects.GetObject("b", key, nil)
	require.NoError(s.t, err)
	content, err := io.ReadAll(object.Contents)
	require.NoError(s.t, err)
	return string(content)
}

func (s *fakeS3) run(script string) (string, error) {
	s.requests, s.fetched = nil, 0
	return run(s.t, script, "--file-buckets", s.url, "--nodes", "3", "--memory", "256MiB")
}

// expect runs a script whose last statement is a query.
func (s *fakeS3) expect(script, query, want string) {
	s.t.Helper()
	got, err := s.run(script + "; COPY (" + query + ") TO STDOUT (FORMAT csv)")
	require.NoError(s.t, err)
	lines := strings.Split(strings.TrimSpace(got), "\n")
	assert.Equal(s.t, want, lines[len(lines)-1], query)
}

func TestEveryFormatGoesThroughABucket(t *testing.T) {
	s := newFakeS3(t)
	// The text is longer than a range and than a part of an upload.
	const table = `CREATE TABLE t AS SELECT i, repeat(md5(i::text), 28) || E'\n"' AS s FROM generate_series(1, ` +
		`20000) i; CREATE TABLE u (LIKE t);`
	var script strings.Builder
	for _, f := range []struct{ name, options, reader string }{
		{"t.csv", "csv, HEADER", "read_csv"}, {"t.csv.zst", "csv, HEADER", "read_csv"}, {"t.json", "json", "read_json"},
		{"t.parquet", "parquet", "read_parquet"},
	} {
		fmt.Fprintf(&script,
			"COPY t TO '%s' (FORMAT %s); COPY u FROM '%[1]s' (FORMAT %[2]s); INSERT INTO u SELECT * FROM %s('%[1]s');",
			"s3://b/in/"+f.name, f.options, f.reader)
	}
	s.expect(table+script.String(), "SELECT count(*), count(t.i) FROM u LEFT JOIN t USING (i, s)", "160000,160000")

	s.expect("", "SELECT sum(i) FROM read_parquet('s3://b/in/t.parquet')", "200010000")
	assert.Less(t, s.fetched, len(s.get("in/t.parquet"))/4, "only the wanted column is fetched")
	s.put("in/t.txt", "name  n\nZoë  12\nAl    3\n")
	s.expect("", "SELECT sum(n) FROM read_fixed('s3://b/in/t.txt', widths => ARRAY[5, 2])", "15")
}

func TestPatternsInABucket(t *testing.T) {
	s := newFakeS3(t)
	for _, key := range []string{
		"in/a.csv", "in/b c%2f.csv", "in/.hidden.csv", "in/[x].csv", "in/2024/a.csv", "in/2025/a.csv",
		"in/2025/deep/a.csv", "inner/a.csv",
	} {
		s.put(key, "n\n1\n")
	}
	for pattern, want := range map[string]string{
		"*.csv": "[x].csv a.csv b c%2f.csv", "*/a.csv": "2024/a.csv 2025/a.csv", "202[5]/*": "2025/a.csv",
		"[x].csv": "[x].csv",
	} {
		s.expect("", "SELECT string_agg(substr(f, 11), ' ' ORDER BY f) FROM read_csv('s3://b/in/"+pattern+
			"', file_column => 'f')", want)
	}
	for path, want := range map[string]string{
		"*.json": "58P01: no file matches", "none.csv": "58P01", "[": "22023", "a.csv?endpoint=elsewhere": "58P01",
	} {
		_, err := s.run("SELECT * FROM read_csv('s3://b/in/" + path + "')")
		assert.ErrorContains(t, err, want)
	}
}

func TestListingABucket(t *testing.T) {
	s := newFakeS3(t)
	s.put("in/a.csv", "n\n1\n")
	s.put("in/deep/b.csv", "")
	s.expect("", "SELECT path, size, modified::date FROM list_files('s3://b/in/*')", "s3://b/in/a.csv,4,2024-02-13")
}

func TestJoinKeysSpareTheFetchOfRowGroups(t *testing.T) {
	s := newFakeS3(t)
	const read = "SELECT count(s) FROM read_parquet('s3://b/in/p')"
	s.expect("COPY (SELECT i, md5(i::text) AS s FROM generate_series(1, 400000) i) TO 's3://b/in/p' (FORMAT parquet)",
		"SELECT 1", "1")
	s.expect("", read, "400000")
	whole := s.fetched
	s.expect("CREATE TABLE k AS SELECT i FROM generate_series(399001, 399010) i", read+" JOIN k USING (i)", "10")
	assert.Less(t, s.fetched, whole/4)
}

func TestStatementsStayUnderThePrefix(t *testing.T) {
	s := newFakeS3(t)
	var paths []string
	for _, rest := range []string{
		"b/secret", "b/inner/a", "b/in", "b/in*/a", "b/*", "b/in/../secret", "b/in/*/../../secret", "b/in//a",
		"b/in/./a", `b/in/..\secret`, "b/in/", "c/in/a", "b.c/in/a", "b@c/in/a",
	} {
		paths = append(paths, "s3://"+rest)
	}
	data := t.TempDir()
	for _, path := range append(paths, "S3://b/in/a", "file:///a", "mem://b/in/a") {
		for _, statement := range []string{"SELECT * FROM read_csv('%s')", "COPY (SELECT 1) TO '%s'"} {
			_, err := run(t, fmt.Sprintf(statement, path), "--file-buckets", s.url, "--data", data)
			assert.ErrorContains(t, err, "42501", path)
		}
	}
	_, err := run(t, "SELECT * FROM read_csv('s3://b/in/a')")
	assert.ErrorContains(t, err, "--file-buckets")
	for _, statement := range []string{
		"SELECT * FROM read_parquet('s3://b/in/a')", "COPY (SELECT 1) TO 's3://b/in/a'",
	} {
		_, err = run(t, "CREATE ROLE ann; SET ROLE ann;"+statement, "--file-buckets", s.url)
		assert.ErrorContains(t, err, "42501")
	}
	assert.Empty(t, s.requests)
	for _, url := range []string{"b/in", "s3://user:secret@b/", "s3://b/../c", "s3://b?prefix=in/", "file:///"} {
		_, err := run(t, "", "--file-buckets", url)
		assert.ErrorContains(t, err, "file-buckets: ")
	}
}

func TestAnObjectThatChangesFailsTheStatement(t *testing.T) {
	s := newFakeS3(t)
	// The first range is schema inference's and the second the job's. Size and time stay the same.
	for changeAt := 1; changeAt <= 2; changeAt++ {
		s.put("in/a.csv", "n\n1\n")
		ranges := 0
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodGet {
				ranges++
				if ranges == changeAt {
					s.put("in/a.csv", "n\n2\n")
				}
			}
			return false
		}
		_, err := s.run("SELECT * FROM read_csv('s3://b/in/a.csv')")
		assert.ErrorContains(t, err, "changed while it was being read")
	}
}

func TestAnAnswerThatBreaksOffIsAskedForAgain(t *testing.T) {
	s := newFakeS3(t)
	s.put("in/a.csv", "n\n1\n22\n")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") {
			return false
		}
		w.Header().Set("Content-Length", "7")
		w.WriteHeader(http.StatusPartialContent)
		_, _ = io.WriteString(w, "n\n1")
		return true
	}
	s.expect("", "SELECT sum(n) FROM read_csv('s3://b/in/a.csv')", "23")
}

func TestAFailedWriteLeavesTheOldObject(t *testing.T) {
	s := newFakeS3(t)
	s.put("in/out", "old")
	for _, rows := range []int{10, 30000} {
		_, err := run(t, fmt.Sprintf(
			"COPY (SELECT repeat('x', 1000), 1 / (%d - i) FROM generate_series(1, %[1]d) i) TO 's3://b/in/out'", rows),
			"--file-buckets", s.url, "--nodes", "1", "--memory", "256MiB")
		assert.ErrorContains(t, err, "division by zero")
		assert.Equal(t, "old", s.get("in/out"))
	}
	assert.Contains(t, s.requests, "DELETE /b/in/out", "the parts of the upload are deleted")

	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>AccessDenied</Code></Error>")
		return true
	}
	for _, rows := range []int{10, 60000} {
		_, err := s.run(fmt.Sprintf("COPY (SELECT repeat('x', 1000) FROM generate_series(1, %d)) TO 's3://b/in/out'",
			rows))
		assert.ErrorContains(t, err, "42501: could not write")
	}
}

func TestABucketThatIgnoresRangesGivesAnError(t *testing.T) {
	s, data := newFakeS3(t), t.TempDir()
	// The columns' chunks have one length, so the first would pass for the second.
	const load = "CREATE TABLE t AS SELECT md5(i::text) AS a, md5((-i)::text) AS b FROM generate_series(1, 5000) i"
	_, err := run(t, load, "--data", data, "--bucket", s.url)
	require.NoError(t, err)
	_, err = s.run(load + "; COPY t TO 's3://b/in/t.parquet' (FORMAT parquet)")
	require.NoError(t, err)
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Range")
		return false
	}
	_, err = run(t, "SELECT max(b) FROM t", "--data", data, "--bucket", s.url)
	assert.ErrorContains(t, err, "did not answer with the range")
	_, err = s.run("SELECT max(b) FROM read_parquet('s3://b/in/t.parquet')")
	assert.ErrorContains(t, err, "did not answer with the range")
}

// The script is empty, so no request is made whether or not the settings are refused.
func TestAProfilesEndpointNeedsTLS(t *testing.T) {
	newFakeS3(t)
	profile := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(profile, []byte("[default]\nendpoint_url = http://bucket.invalid\n"), 0o600))
	t.Setenv("AWS_CONFIG_FILE", profile)
	_, err := run(t, "", "--file-buckets", "s3://b?region=us-east-1")
	assert.ErrorContains(t, err, "--allow-unencrypted")
}
