package session

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestChangingLabelsLeavesWritersAlone(t *testing.T) {
	a, b := twoSessions(t)
	a.run(`CREATE TYPE e AS ENUM ('a', 'c'); CREATE TABLE x (v e PRIMARY KEY)`)
	a.run(`BEGIN; INSERT INTO x VALUES ('c'), ('a'); CREATE TABLE y AS SELECT v FROM x`)
	b.run(`ALTER TYPE e ADD VALUE 'b' BEFORE 'c'`)
	b.run(`ALTER TYPE e RENAME VALUE 'a' TO 'first'`)
	b.run(`INSERT INTO x VALUES ('b')`)
	a.run(`COMMIT`)
	b.run(`INSERT INTO y VALUES ('b')`)
	b.expect(`SELECT v FROM x ORDER BY v`, "first", "b", "c")
	b.expect(`SELECT v FROM y ORDER BY v`, "first", "b", "c")
}

func TestKeysAreCheckedAmongLabelsThatAWriterLacks(t *testing.T) {
	const setup = `CREATE TYPE e AS ENUM ('y', 'z'); CREATE TABLE x (v e, k int, PRIMARY KEY (v, k))`
	for _, end := range []string{"COMMIT", "SELECT"} {
		a, b := twoSessions(t)
		b.run(setup + "; COMMIT" + olderSnapshot)
		a.run(`ALTER TYPE e ADD VALUE 'a' BEFORE 'y'`)
		a.run(
			`BEGIN; INSERT INTO x SELECT 'a', generate_series(1, 500); INSERT INTO x VALUES ('a', ` +
				`0), ('a', -1), ('y', 1); ` + end)
		second := b.start(`INSERT INTO x VALUES ('y', 1)`)
		if end != "COMMIT" {
			a.run("COMMIT")
		}
		assert.Equal(t, failsWith(sqlerr.UniqueViolation), <-second)
	}
}

func TestConcurrentLabelsGetDifferentIDs(t *testing.T) {
	a, b := twoSessions(t)
	a.run(`CREATE TYPE e AS ENUM ('a')`)
	a.run(`BEGIN; ALTER TYPE e ADD VALUE 'b' BEFORE 'a'`)
	second := b.start(`ALTER TYPE e ADD VALUE 'c'`)
	a.run(`COMMIT`)
	assert.Empty(t, (<-second).code)
	a.expect(`SELECT enum_range(NULL::e)`, "{b,a,c}")
}
