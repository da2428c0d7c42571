package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// FuzzStatement checks that a statement runs, or fails with a SQLSTATE of its own.
func FuzzStatement(f *testing.F) {
	for _, seed := range []string{
		"SELECT a, GROUP_CONCAT(DISTINCT s) FROM t WHERE s LIKE 'a%' GROUP BY 1 WITH ROLLUP LIMIT 1, 2",
		"INSERT INTO t VALUES (-1.5e0,_binary 'a\\'',NULL),(0x41,b'1','24-1-2 3:4')",
		"/*!40101 SET @x = STR_TO_DATE('1 May 24', '%e %M %y') + INTERVAL 1 DAY */",
		"SELECT (SELECT s FROM t u WHERE a = t.a), CAST(d AS CHAR(2)) FROM t UNION SELECT 1 / 3, TRIM('x' FROM 0x41)",
	} {
		f.Add(seed)
	}
	c := connect(f)
	c.run("CREATE TABLE t (a int, s text, d datetime)")
	f.Fuzz(func(t *testing.T, script string) {
		lower := strings.ToLower(script)
		if strings.Contains(lower, "recursive") || strings.Contains(lower, "sql_dialect") {
			t.Skip()
		}
		if err := c.Run(t.Context(), script, &client{}); err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, err)
		}
	})
}
