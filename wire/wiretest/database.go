package wiretest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

// Database is a superuser's connection to a new server that has three nodes.
type Database struct {
	Conn *pgconn.PgConn
	// Folder is the one that the server may use.
	Folder string
	t      testing.TB
}

// OpenDatabase starts a server, which lasts as long as the test.
func OpenDatabase(t testing.TB) *Database {
	t.Helper()
	folder := t.TempDir()
	server := Start(t, session.Options{Nodes: configs.LocalNodes(3), Memory: 1 << 30, Files: folder})
	conn, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	require.NoError(t, err)
	return &Database{Conn: conn, Folder: folder, t: t}
}

// Write makes a file in the folder.
func (db *Database) Write(name, content string) {
	db.t.Helper()
	path := filepath.Join(db.Folder, name)
	require.NoError(db.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(db.t, os.WriteFile(path, []byte(content), 0o600))
}

// Rows runs a script, and returns the rows of its last statement with a bar between values.
func (db *Database) Rows(script string) (rows []string) {
	db.t.Helper()
	results, err := db.Conn.Exec(db.t.Context(), script).ReadAll()
	require.NoError(db.t, err, script)
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return rows
}

// Refusal runs a script that must fail, and returns the SQLSTATE.
func (db *Database) Refusal(script string) string {
	db.t.Helper()
	_, err := db.Conn.Exec(db.t.Context(), script).ReadAll()
	var refusal *pgconn.PgError
	require.ErrorAs(db.t, err, &refusal, script)
	return refusal.Code
}
