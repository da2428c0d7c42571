package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const family = `CREATE TABLE parent (id int PRIMARY KEY, name varchar(5));
	CREATE TABLE child (p int, CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
	CREATE VIEW names AS SELECT name FROM parent;
	INSERT INTO parent VALUES (1, 'a'); INSERT INTO child VALUES (1);`

func TestDependentsOutliveTheSessionThatDroppedTheirTable(t *testing.T) {
	first := connect(t)
	first.run(family)
	first.fails(sqlerr.DependentObjectsStillExist, "DROP TABLE parent")
	first.run("SET foreign_key_checks = 0; DROP TABLE parent")
	first.disconnect()

	c := connectTo(t, first.engine)
	c.fails(sqlerr.UndefinedTable, "SELECT COUNT(*) FROM names")
	c.fails(sqlerr.ForeignKeyViolation, "INSERT INTO child VALUES (1)")
	c.run("INSERT INTO child VALUES (NULL)")
	c.run("CREATE TABLE parent (id int PRIMARY KEY, name varchar(5)); INSERT INTO parent VALUES (1, 'b')")
	assert.Equal(t, "name\nb\n", c.run("SELECT * FROM names WHERE name = 'B'"))
	c.fails(sqlerr.ForeignKeyViolation, "INSERT INTO child VALUES (2)")
	assert.Equal(t, "n\n0\n", c.run("DELETE FROM parent; SELECT COUNT(p) n FROM child"))
	assert.Empty(t, c.warnings)
}

func TestViewStaysSuspendedOverAColumnOfAnotherMeaning(t *testing.T) {
	c := connect(t)
	c.run("CREATE TABLE t (s varchar(5)); CREATE VIEW v AS SELECT s = 'a' AS same FROM t; DROP TABLE t")
	c.run("CREATE TABLE t (s varchar(5) COLLATE utf8mb4_bin)")
	c.fails(sqlerr.UndefinedTable, "SELECT * FROM v")
}

func TestDroppingADatabaseKeepsTheViewsOfOthers(t *testing.T) {
	c := connect(t)
	const load = "CREATE DATABASE d; CREATE TABLE d.t (n int); INSERT INTO d.t VALUES (1);"
	c.run(load + "CREATE VIEW v AS SELECT n FROM d.t; DROP DATABASE d;" + load)
	assert.Equal(t, "n\n1\n", c.run("SELECT * FROM v"))
}

func TestFailedLoadNamesItsKeysAndThenMakesThem(t *testing.T) {
	loader := connect(t)
	_, err := loader.try(`SET foreign_key_checks = 0, unique_checks = 0;
		CREATE TABLE child (p int, u int UNIQUE, FOREIGN KEY (p) REFERENCES parent (id));
		INSERT INTO child VALUES (1, 1); BEGIN; INSERT INTO child VALUES (1, 'x')`)
	require.Error(t, err)
	assert.Contains(t, sqlerr.From(err).Detail,
		`the unique key ("u") of table "child", the foreign key ("p") of table "child"`)
	loader.disconnect()

	c := connectTo(t, loader.engine)
	c.fails(sqlerr.UniqueViolation, "INSERT INTO child VALUES (NULL, 1)")
	c.fails(sqlerr.ForeignKeyViolation, "INSERT INTO child VALUES (2, 2)")
	c.run("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (2); INSERT INTO child VALUES (2, 2)")
}

func TestActionsDoNotRunWhileChecksAreOff(t *testing.T) {
	c := connect(t)
	c.run(family + "SET foreign_key_checks = 0; UPDATE parent SET name = 'b'")
	c.fails(sqlerr.FeatureNotSupported, "DELETE FROM parent")
}

func TestCommitOfAFailedTransactionIsAnError(t *testing.T) {
	c := connect(t)
	c.run(family + "BEGIN; DELETE FROM child")
	c.fails(sqlerr.UniqueViolation, "INSERT INTO parent VALUES (1, 'a')")
	c.fails(sqlerr.InFailedTransaction, "COMMIT")
	assert.Equal(t, "p\n1\n", c.run("SELECT * FROM child"))
}

func TestLockTablesHoldsAcrossTransactions(t *testing.T) {
	holder := connect(t)
	other := connectTo(t, holder.engine)
	other.run(family + "SET lock_timeout = 1")
	holder.run("LOCK TABLES parent WRITE, child READ; INSERT INTO parent VALUES (2, 'b')")
	holder.fails(sqlerr.UniqueViolation, "INSERT INTO parent VALUES (2, 'b')")
	for _, statement := range []string{
		"INSERT INTO parent VALUES (3, 'c')", "SELECT * FROM names", "DELETE FROM child",
	} {
		other.fails(sqlerr.LockNotAvailable, statement)
	}
	assert.Equal(t, "p\n1\n", other.run("SELECT * FROM child"))
	holder.run("UNLOCK TABLES")
	assert.Equal(t, "n\n2\n", other.run("SELECT COUNT(*) n FROM names"))
	holder.run("LOCK TABLES child WRITE")
	holder.disconnect()
	other.run("DELETE FROM child")
}

func TestSkippedTimeIsNotStored(t *testing.T) {
	c := connect(t)
	c.run(
		"SET time_zone = 'Europe/Berlin'; " +
			"CREATE TABLE t (at timestamp DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, n int)")
	c.fails(sqlerr.InvalidDatetimeFormat, "INSERT INTO t VALUES ('2024-03-31 02:30:00', 1)")
	c.fails(sqlerr.InvalidDatetimeFormat, "INSERT INTO t SELECT CONCAT('2024-03-31', ' 02:30:00'), 1")
	assert.Equal(t, "n\n2\n",
		c.run(
			"INSERT INTO t (n) VALUES (1); UPDATE t SET n = 2; SELECT n FROM t "+
				"WHERE UNIX_TIMESTAMP(at) <= UNIX_TIMESTAMP()"))
}
