package wire_test

import (
	"testing"

	p "github.com/jackc/pgx/v5/pgproto3"
)

func TestAChangeIsWholeBeforeItReturnsRows(t *testing.T) {
	c, _ := logIn(t, start(t))
	c.check(`SET, CREATE TABLE, INSERT 0 50, Ready I`,
		query(
			"SET apt_batch_rows = 3; CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t SELECT i, "+
				"0 FROM generate_series(1, 50) i"))
	c.check(`ParseComplete, BindComplete, ["1"], PortalSuspended, Ready I`,
		parse("UPDATE t SET v = 1 RETURNING v"), bind, &p.Execute{MaxRows: 1}, sync)
	c.check(`ParseComplete, BindComplete, ERROR 23505, Ready I`, parse("UPDATE t SET k = 1 WHERE k = 2 RETURNING k"),
		bind, execute, sync)
	c.check(`DELETE 50, Ready I`, query("DELETE FROM t WHERE v = 1"))
}
