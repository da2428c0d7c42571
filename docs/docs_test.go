// Package docs_test runs the manual's examples.
package docs_test

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// pages are those whose sql blocks make a script that runs from an empty database.
var pages = []string{"access.md", "etl.md", "files.md", "tuning.md", "tutorial.md"}

// example is an sql block, and perhaps a text block whose lines its output must contain.
var example = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:```text\n(.*?)```)?")

func TestExamples(t *testing.T) {
	for _, page := range pages {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			server := wiretest.Start(t,
				session.Options{Nodes: configs.LocalNodes(2), Memory: 1 << 30, Files: t.TempDir()})
			conn, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
			require.NoError(t, err)
			defer conn.Close(t.Context())

			examples := example.FindAllStringSubmatch(string(text), -1)
			require.NotEmpty(t, examples)
			for _, e := range examples {
				results, err := conn.Exec(t.Context(), e[1]).ReadAll()
				require.NoError(t, err, e[1])
				var output strings.Builder
				for _, result := range results {
					for _, row := range result.Rows {
						output.Write(append(bytes.Join(row, []byte(" | ")), '\n'))
					}
				}
				for line := range strings.Lines(e[2]) {
					assert.Contains(t, output.String(), strings.TrimSpace(line), e[1])
				}
			}
		})
	}
}
